/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpixelplanner.h"

#include "convert/gstclchannels.h"
#include "convert/gstclcolour.h"

GstClLayout
gst_cl_user_pixels_layout (const GstClLayout *like)
{
  GstClLayout pixels = { .name = g_intern_static_string ("RGBA_F32LE"),
    .width = like->width,
    .height = like->height,
    .interlace_mode = like->interlace_mode,
    .bits = 32,
    .colorimetry = like->colorimetry,
    .par_n = like->par_n,
    .par_d = like->par_d,
    .n_planes = 1 };

  pixels.planes[0] = (GstClPlane){ CHANNELS, .samples = CHANNELS * like->width,
    .rows = like->height, .field_rows = like->height };
  for (gint c = 0; c < CHANNELS; c++)
    pixels.planes[0].lanes[c] =
        (GstClLane){ GST_CL_COMPONENT_RED << c, CHANNELS, 0, c };
  gst_cl_layout_lay_out (&pixels);
  return pixels;
}

/* Results for another format are first written as floats, in the input's codes.
 */
static GstClLayout
find_written (const GstClLayout *in, const GstClLayout *out)
{
  return in->name == out->name ? *out : gst_cl_layout_in_floats (in);
}

static GstClSites
find_chroma_rows (const GstClLayout *layout, GstClField field)
{
  const GstClChannel chroma =
      gst_cl_channel_find (layout, GST_VIDEO_COMP_U, FALSE);

  return gst_cl_channel_find_sites (layout, &chroma,
      &(GstClArea){ .width = layout->width, .height = layout->height }, field,
      1, FALSE);
}

/* Four bytes a pixel on both sides; see kernels/language/rgba-x86.clh. */
static gboolean
is_rgb_in_words (const GstClLayout *in, const GstClLayout *written)
{
  return written->bits == 8 && in->n_planes == 1 && in->planes[0].period == 4 &&
      gst_cl_layout_components (in) & GST_CL_COMPONENT_RED;
}

/* Sets what depends on the formats, and returns a new reference to the variant.
 */
static const gchar *
describe (const GstClUserOp *self, const GstClImage *source,
    const GstClLayout *written, GstClField field,
    const GstClLayout *const *inputs, KernelUserPixel *settings, gint *buffers)
{
  static const gint in_order[] = { 0, 1, 2, 3 };
  const GstClLayout *in = &source->layout;
  const GstClColourMatrix decode = gst_cl_colour_decode (in, NULL),
                          encode = gst_cl_colour_encode (in, NULL);
  const GstClChannel chroma = gst_cl_channel_find (in, GST_VIDEO_COMP_U, FALSE);
  GstClField fields[] = { field, field };
  GstClOutputs outputs[CHANNELS] = { [1].first.period = 1 };
  g_autoptr (GString) words = g_string_new (NULL);
  guint used = 0, numbers = 0;

  /* A tiny frame may have no chroma row of this field. */
  fields[1].index ^= find_chroma_rows (in, field).last < 0;
  settings->chroma_rows = find_chroma_rows (in, fields[1]).last + 1;
  settings->written_chroma_rows = find_chroma_rows (written, field).last + 1;

  gst_cl_outputs_list (written, outputs);
  for (gint g = 0, row = 0; g < 2; g++) {
    gst_cl_outputs_write (
        outputs, g, written, field, 0, 0, &settings->write, words);
    for (gint k = 0; k < outputs[g].count; k++) {
      used |= 1U << outputs[g].numbers[k];
      numbers |= (guint) outputs[g].numbers[k] << 4 * row++;
    }
  }
  gst_cl_channels_read (
      source, used, fields, settings->sources, buffers, words);
  g_string_append_printf (words,
      " SRC_BITS=%d pass.swaps=%d X_SHIFT=%d Y_SHIFT=%d WRITTEN=%uu "
      "DECODING=%u ENCODING=%u IS_RGB_IN_WORDS=%d INPUTS=%u",
      in->bits, in->bits == 16 && in->rotation + in->depth > 16,
      chroma.shifts[0], chroma.shifts[1], numbers,
      gst_cl_colour_fit (&decode, in_order, CHANNELS, &settings->decode),
      gst_cl_colour_fit (&encode, in_order, CHANNELS, &settings->encode),
      is_rgb_in_words (in, written),
      gst_cl_user_op_describe_inputs (self, in, inputs));
  return gst_cl_user_code_get_variant (self->code, words->str);
}

const gchar *
gst_cl_user_pixels_variant (const GstClUserOp *self,
    const GstClLayout *const *inputs, const GstClLayout *out)
{
  const GstClLayout written = find_written (inputs[0], out);
  KernelUserPixel settings = { 0 };
  gint buffers[CHANNELS];

  return describe (self, &(GstClImage){ .layout = *inputs[0] }, &written,
      (GstClField){ 0, 1 }, inputs, &settings, buffers);
}

static gint
compare_spans (gconstpointer a, gconstpointer b)
{
  const GstClArea *first = a, *second = b;

  return first->y != second->y ? first->y - second->y : first->x - second->x;
}

static void
add_region (GstClPlan *plan, const GArray *region, GstClField field, gint rows,
    KernelUserPixel *settings)
{
  g_autoptr (GArray) pieces = gst_cl_areas_new ();
  g_autofree cl_int *starts = g_new0 (cl_int, rows + 1);

  for (guint i = 0; i < region->len; i++) {
    const GstClArea *area = GST_CL_AREA (region, i);

    for (gint y = area->y; y < area->y + area->height; y++) {
      const GstClArea piece = { area->x, y / field.count,
        .width = area->width };

      if (y % field.count == field.index)
        g_array_append_val (pieces, piece);
    }
  }
  g_array_sort (pieces, compare_spans);

  g_autofree cl_int2 *spans = g_new (cl_int2, pieces->len);
  for (guint i = 0; i < pieces->len; i++) {
    const GstClArea *piece = GST_CL_AREA (pieces, i);

    spans[i] = (cl_int2){ { piece->x, piece->x + piece->width } };
    starts[piece->y + 1]++;
  }
  for (gint y = 0; y < rows; y++)
    starts[y + 1] += starts[y];
  settings->rows =
      gst_cl_plan_add_items (plan, starts, rows + 1, sizeof (*starts));
  settings->spans =
      gst_cl_plan_add_items (plan, spans, pieces->len, sizeof (*spans)).offset;
}

/* A bit for each channel. `auto` is all of them. */
static guint
select_channels (const GstClLayout *layout, GstClComponents named)
{
  guint selected = 0;

  for (gint c = 0, plane, lane; c < CHANNELS; c++) {
    if (gst_cl_layout_find_number (layout, c, &plane, &lane) &&
        (!named || named & layout->planes[plane].lanes[lane].component))
      selected |= 1U << c;
  }
  return selected;
}

static void
plan_field (const GstClUserOp *self, GstClPlan *plan, const GstClImage *source,
    const GstClImage *target, const GArray *region, GstClField field)
{
  const GstClUserCode *code = self->code;
  const GstClLayout *in = &source->layout,
                    pixels = gst_cl_user_pixels_layout (in),
                    *inputs[GST_CL_MAX_INPUTS];
  const GstClChannel chroma = gst_cl_channel_find (in, GST_VIDEO_COMP_U, FALSE);
  const gint64 stride = pixels.placement.stride[0],
               first = field.index * stride, size = (gint64) pixels.size;
  const gint rows = gst_cl_divide_up (in->height - field.index, field.count),
             slot = code->reads_previous && plan->moment.n_kept % 2;
  const gboolean keeps = code->reads_neighbours || code->reads_previous;
  gint sources[GST_CL_MAX_SOURCES] = { 0 };
  KernelUserPixel settings = { .kept_offset = slot * size + first };

  for (gint i = 0; i < GST_CL_MAX_INPUTS; i++)
    inputs[i] = &plan->inputs[i].layout;
  settings.moment = gst_cl_user_op_get_moment (
      self, plan, 0, field.index, field.count, sources + CHANNELS + 1);
  settings.moment.previous.offset =
      (plan->moment.n_kept && !slot) * size + first;
  settings.moment.state = (KernelRows){ first, stride * field.count };
  sources[CHANNELS] = code->has_state
      ? gst_cl_plan_add_buffer (plan, "state", size)
      : GST_CL_BUFFER_NONE;
  if (gst_cl_areas_sum_sizes (region) < (gint64) in->width * in->height)
    add_region (plan, region, field, rows, &settings);

  const gchar *variant = describe (
      self, source, &target->layout, field, inputs, &settings, sources);
  for (gint step = 0; rows > 0 && step < 3; step++) {
    const gchar *const bodies[] = { "keep pixels", "reset state",
      plan->device->cpu_variants && is_rgb_in_words (in, &target->layout)
          ? "user's pixels, untransposed"
          : "user's pixels" };

    settings.keeps = step == 0;
    settings.resets = step == 1;
    if ((settings.keeps && !keeps) ||
        (settings.resets && !(code->has_state && plan->moment.is_new_code)))
      continue;

    GstClLaunch *launch =
        gst_cl_plan_add_launch (plan, variant, &settings, sizeof (settings));
    launch->pass = (KernelPass){
      .x1 = in->width,
      .y1 = GST_VIDEO_SUB_SCALE (chroma.shifts[1], rows),
      .rows = rows,
      .border = (cl_int) self->border,
      .selected = select_channels (in, self->parent.scope.components),
      .rotation = in->rotation,
      .top = gst_cl_layout_top (in),
      .overflows_cache =
          in->size + target->layout.size > plan->device->cache_size,
    };
    memcpy (launch->sources, sources, sizeof (sources));
    launch->target = target->buffers[0];
    launch->scratch = keeps ? gst_cl_plan_add_buffer (plan, "kept pixels",
                                  size << code->reads_previous)
                            : GST_CL_BUFFER_NONE;
    launch->bits = in->bits;
    launch->body = bodies[step];
    gst_cl_launch_by_runs (launch, plan, PIXEL_GPU_SPAN (chroma.shifts[0]), 1);
  }
  gst_cl_variant_unref (variant);
}

void
gst_cl_plan_user_pixels (const GstClUserOp *self, GstClPlan *plan,
    const GstClImage *in, const GstClImage *out, const GArray *region)
{
  const GstClLayout written = find_written (&in->layout, &out->layout);
  const gboolean converts = in->layout.name != out->layout.name;
  const GstClImage target =
      converts ? gst_cl_plan_add_image (plan, "results", &written) : *out;
  const gint fields = plan->moment.interlaced ? 2 : 1;

  for (gint field = 0; field < fields; field++)
    plan_field (self, plan, in, &target, region, (GstClField){ field, fields });
  if (converts)
    gst_cl_plan_pixels (plan, &target, out, NULL, NULL);
}
