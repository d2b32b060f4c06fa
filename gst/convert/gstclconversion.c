/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A conversion is one step wherever all that it does is linear. Demosaicing,
 * weighing by alpha and linear light need every channel at every pixel, so a
 * step before or after them deals with subsampling. */

#include "gstclconversion.h"

#include "format/gstclplacement.h"
#include "gstcllight.h"
#include "plan/gstclop.h"

#include <math.h>

#define LEFT 0
#define TOP 1
#define RIGHT 2
#define BOTTOM 3

/* In codes. Where all is transparent, the colours then count equally. */
#define LEAST_WEIGHT 0x1p-16
/* Up to this depth, 16 bits are enough between two steps. */
#define SHALLOW 12

const GstClConversion gst_cl_plain_conversion = {
  .deviation = { 1, 1, 1 },
  .method = GST_CL_METHOD_BILINEAR,
  .chroma_method = GST_CL_METHOD_BILINEAR,
};

gboolean
gst_cl_conversion_equal (const GstClConversion *a, const GstClConversion *b)
{
  for (gint i = 0; i < 3; i++) {
    if (a->mean[i] != b->mean[i] || a->deviation[i] != b->deviation[i])
      return FALSE;
  }
  return memcmp (a->meta_crop, b->meta_crop, sizeof (a->meta_crop)) == 0 &&
      memcmp (a->crop, b->crop, sizeof (a->crop)) == 0 &&
      a->direction == b->direction && a->method == b->method &&
      a->chroma_method == b->chroma_method &&
      a->add_borders == b->add_borders && a->normalize == b->normalize &&
      a->background == b->background;
}

static GstClGeometry
find_source (const GstClConversion *self, const GstClLayout *in)
{
  static const GstClGeometry turns[] = {
    [GST_VIDEO_ORIENTATION_90R] = { .transposes = TRUE,
        .flips = { FALSE, TRUE } },
    [GST_VIDEO_ORIENTATION_180] = { .flips = { TRUE, TRUE } },
    [GST_VIDEO_ORIENTATION_90L] = { .transposes = TRUE,
        .flips = { TRUE, FALSE } },
    [GST_VIDEO_ORIENTATION_HORIZ] = { .flips = { TRUE, FALSE } },
    [GST_VIDEO_ORIENTATION_VERT] = { .flips = { FALSE, TRUE } },
    [GST_VIDEO_ORIENTATION_UL_LR] = { .transposes = TRUE },
    [GST_VIDEO_ORIENTATION_UR_LL] = { .transposes = TRUE,
        .flips = { TRUE, TRUE } },
  };
  GstClGeometry geometry = turns[self->direction];
  gint cut[4];

  for (gint i = 0; i < 4; i++)
    cut[i] = self->meta_crop[i] + MIN (self->crop[i], GST_CL_MAX_SIDE);
  geometry.from =
      (GstClArea){ cut[LEFT], cut[TOP], in->width - cut[LEFT] - cut[RIGHT],
        .height = in->height - cut[TOP] - cut[BOTTOM] };
  return geometry;
}

GstClLayout
gst_cl_conversion_frame (const GstClConversion *self, const GstClLayout *in)
{
  const GstClGeometry geometry = find_source (self, in);
  const gboolean turns = geometry.transposes;
  GstClLayout frame = *in;

  frame.width = turns ? geometry.from.height : geometry.from.width;
  frame.height = turns ? geometry.from.width : geometry.from.height;
  frame.par_n = turns ? in->par_d : in->par_n;
  frame.par_d = turns ? in->par_n : in->par_d;
  return frame;
}

static gboolean
shifts_levels (const GstClConversion *self)
{
  gboolean shifts = FALSE;

  for (gint c = 0; c < 3; c++)
    shifts |= self->mean[c] != 0 || self->deviation[c] != 1;
  return shifts;
}

gboolean
gst_cl_conversion_check (const GstClConversion *self, const GstClLayout *in,
    const GstClLayout *out, gboolean interlaced, GError **error)
{
  const GstClGeometry geometry = find_source (self, in);
  const gboolean across = geometry.from.width <= 0;

  if (across || geometry.from.height <= 0)
    return GST_CL_BAD_SETTING (error,
        "%s (%d) and %s (%d) leave nothing of a picture that is %d pixels %s",
        across ? "crop-left" : "crop-top", self->crop[!across],
        across ? "crop-right" : "crop-bottom", self->crop[RIGHT + !across],
        (across ? in->width : in->height) - self->meta_crop[!across] -
            self->meta_crop[RIGHT + !across],
        across ? "wide" : "high");
  if (interlaced && geometry.transposes)
    return GST_CL_BAD_SETTING (error,
        "video-direction cannot turn the rows of an interlaced frame into "
        "columns. Put deinterlace first");

  for (gint c = 1; c < 3; c++) {
    if (GST_CL_LAYOUT_IS_FLOAT (out) &&
        gst_cl_layout_components (out) == GST_CL_COMPONENT_LUMA &&
        (self->mean[c] != self->mean[0] ||
            self->deviation[c] != self->deviation[0]))
      return GST_CL_BAD_SETTING (error,
          "%s has three numbers, but %s has one channel",
          self->mean[c] != self->mean[0] ? "mean" : "deviation", out->name);
  }
  return TRUE;
}

/* Borders end between chroma samples. */
static void
centre (gdouble wanted, gint multiple, gint *start, gint *size)
{
  const gint all = *size;

  *size = (gint) MIN (MAX (floor (wanted / multiple + 0.5), 1) * multiple, all);
  *start = (all - *size) / 2 / multiple * multiple;
}

GstClGeometry
gst_cl_conversion_get_geometry (
    const GstClConversion *self, const GstClLayout *in, const GstClLayout *out)
{
  const GstClLayout frame = gst_cl_conversion_frame (self, in);
  const GstClChannel chroma =
      gst_cl_channel_find (out, GST_VIDEO_COMP_U, FALSE);
  const gint fields =
      out->interlace_mode == GST_VIDEO_INTERLACE_MODE_PROGRESSIVE ? 1 : 2;
  const gdouble wide = (gdouble) frame.width * frame.par_n * out->par_d,
                high = (gdouble) frame.height * frame.par_d * out->par_n;
  GstClGeometry geometry = find_source (self, in);
  GstClArea *to = &geometry.to;

  *to = (GstClArea){ .width = out->width, .height = out->height };
  if (self->add_borders && wide * out->height > high * out->width)
    centre (out->width * high / wide, fields << chroma.shifts[1], &to->y,
        &to->height);
  else if (self->add_borders && wide * out->height < high * out->width)
    centre (
        out->height * wide / high, 1 << chroma.shifts[0], &to->x, &to->width);
  return geometry;
}

static gboolean
is_whole (const GstClArea *area, const GstClLayout *layout)
{
  return area->width == layout->width && area->height == layout->height;
}

static gboolean
scales (const GstClGeometry *geometry)
{
  return fabs (gst_cl_geometry_map (geometry, 0).ratio) != 1 ||
      fabs (gst_cl_geometry_map (geometry, 1).ratio) != 1;
}

gboolean
gst_cl_conversion_keeps_places (
    const GstClConversion *self, const GstClLayout *in, const GstClLayout *out)
{
  const GstClGeometry geometry = gst_cl_conversion_get_geometry (self, in, out);

  return self->direction == GST_VIDEO_ORIENTATION_IDENTITY &&
      is_whole (&geometry.from, in) && is_whole (&geometry.to, out) &&
      !scales (&geometry);
}

gboolean
gst_cl_conversion_is_idle (
    const GstClConversion *self, const GstClLayout *in, const GstClLayout *out)
{
  const GstClChannel chroma = gst_cl_channel_find (in, GST_VIDEO_COMP_U, FALSE);
  const guint sited = (chroma.shifts[0] ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0) |
      (chroma.shifts[1] ? GST_VIDEO_CHROMA_SITE_V_COSITED : 0);
  const GstClColourMatrix matrix =
      gst_cl_colour_convert (in, out, self->normalize);
  gboolean idle = in->name == out->name &&
      gst_cl_conversion_keeps_places (self, in, out) &&
      !gst_cl_light_differs (in, out) &&
      !((in->chroma_site ^ out->chroma_site) & sited) &&
      !(GST_CL_LAYOUT_IS_FLOAT (out) && shifts_levels (self));

  for (gint c = 0; c < CHANNELS; c++)
    idle &= !gst_cl_channel_find (out, c, FALSE).period ||
        fabs (matrix.rows[c][c] - 1) < 1e-9;
  return idle;
}

/* For the samples of @layout, in 16-bit words. */
static GstClImage
add_unpacked (GstClPlan *plan, const gchar *name, const GstClLayout *layout)
{
  GstClLayout words = *layout;

  words.group_samples = words.group_bytes = 0;
  gst_cl_layout_lay_out (&words);
  return gst_cl_plan_add_image (plan, name, &words);
}

static void
plan_packing (GstClPlan *plan, const GstClImage *from, const GstClImage *to)
{
  const gboolean packs = to->layout.group_samples != 0;
  const GstClLayout *packed = packs ? &to->layout : &from->layout;

  for (gint i = 0; i < packed->n_planes; i++) {
    const KernelPacking settings = { packed->planes[i].samples,
      (cl_int) gst_cl_layout_row_bytes (packed, i) };
    GstClLaunch *launch = gst_cl_plan_add_launch (plan,
        gst_cl_variant_name ("convert/packing.cl", sizeof (settings),
            "SRC_BITS=8 PACKS=%d GROUP_SAMPLES=%d GROUP_BYTES=%d", packs,
            packed->group_samples, packed->group_bytes),
        &settings, sizeof (settings));

    launch->pass = (KernelPass){
      .src_offset = from->layout.placement.offset[i],
      .src_stride = from->layout.placement.stride[i],
      .dst_offset = to->layout.placement.offset[i],
      .dst_stride = to->layout.placement.stride[i],
      .x1 = gst_cl_divide_up (settings.samples, packed->group_samples),
      .y1 = gst_cl_layout_count_rows (packed, &packed->placement, i),
    };
    launch->sources[0] = from->buffers[i];
    launch->target = to->buffers[i];
    launch->bits = packs ? from->layout.bits : packed->depth;
    launch->body = packs ? "pack" : "unpack";
    gst_cl_launch_by_runs (launch, plan, 1, 4);
  }
}

/* A plane for each channel of @like, at every pixel. It holds the codes times
 * @gain. */
static GstClImage
add_full_planes (GstClPlan *plan, const gchar *name, const GstClLayout *like,
    const GstClLayout *out, gdouble *gain)
{
  const gboolean is_deep =
      GST_CL_LAYOUT_IS_FLOAT (out) || MAX (like->depth, out->depth) > SHALLOW;
  GstClLayout full = { .width = like->width,
    .height = like->height,
    .bits = is_deep ? 32 : 16,
    .depth = is_deep ? 0 : 16,
    .n_planes = gst_cl_layout_components (like) & GST_CL_COMPONENT_ALPHA
        ? CHANNELS
        : 3 };

  for (gint c = 0; c < full.n_planes; c++)
    full.planes[c] =
        (GstClPlane){ 1, { { GST_CL_COMPONENT_RED << c, 1, 0, c } },
          like->width, 0, like->height, like->height };
  gst_cl_layout_lay_out (&full);
  *gain = is_deep ? 1 : 1 << (16 - like->depth);
  return gst_cl_plan_add_image (plan, name, &full);
}

/* Copies @area to the same place, times @gain. */
static void
plan_resampling (GstClPlan *plan, const GstClImage *from, const GstClImage *to,
    const GstClArea *area, gdouble gain, const gdouble *background)
{
  GstClStep step = { from, to, { .from = *area, .to = *area },
    .chroma_method = GST_CL_METHOD_BILINEAR, .background = background,
    .matrix = gst_cl_colour_scaling (gain) };

  gst_cl_plan_step (plan, &step);
}

static void
scale_result (GstClColourMatrix *matrix, gdouble gain)
{
  const GstClColourMatrix scaling = gst_cl_colour_scaling (gain);

  *matrix = gst_cl_colour_compose (matrix, &scaling);
}

/* Follows @matrix, which gives the codes of @out, with the mean and the
 * deviation. */
static GstClColourMatrix
standardise (const GstClConversion *self, const GstClLayout *out,
    GstClColourMatrix matrix)
{
  GstClColourMatrix last = gst_cl_colour_scaling (1);

  for (gint c = 0; GST_CL_LAYOUT_IS_FLOAT (out) && c < 3; c++) {
    last.rows[c][c] = 1 / self->deviation[c];
    last.rows[c][CHANNELS] = -self->mean[c] / self->deviation[c];
  }
  return gst_cl_colour_compose (&matrix, &last);
}

static void
encode_background (const GstClConversion *self, const GstClLayout *in,
    const GstClLayout *out, gdouble codes[CHANNELS])
{
  const GstClColourMatrix encode = standardise (
      self, out, gst_cl_colour_encode (out, self->normalize ? NULL : in));
  gdouble colour[CHANNELS];

  for (gint c = 0; c < CHANNELS; c++)
    colour[c] = (self->background >> (c < 3 ? 16 - 8 * c : 24) & G_MAXUINT8) /
        (gdouble) G_MAXUINT8;
  gst_cl_light_convert_sdr (out, colour);
  gst_cl_colour_apply (&encode, colour, codes);
}

static void
plan_picture (GstClPlan *plan, const GstClConversion *self, GstClStep step)
{
  const GstClImage *source = step.source, *target = step.target;
  const GstClLayout *in = &source->layout, *out = &target->layout;
  const gboolean weighs = scales (&step.geometry) &&
      gst_cl_layout_components (in) & GST_CL_COMPONENT_ALPHA;
  const gboolean subsamples = gst_cl_layout_has_subsampling (out);
  GstClColourMatrix *first = &step.matrix;
  GstClImage expanded, converted;
  KernelLight light = { 0 };
  gdouble gain = 1, codes[CHANNELS];
  const gdouble *background = is_whole (&step.geometry.to, out) ? NULL : codes;

  if (background)
    encode_background (self, in, out, codes);
  step.matrix = gst_cl_colour_convert (in, out, self->normalize);
  if (gst_cl_light_differs (in, out)) {
    gst_cl_light_fit (plan, in, out, &light);
    step.light = &light;
    step.before = gst_cl_colour_decode (in, self->normalize ? NULL : out);
    step.matrix = gst_cl_colour_encode (out, self->normalize ? NULL : in);
    first = &step.before;
  }
  step.matrix = standardise (self, out, step.matrix);

  if (in->is_bayer
          ? subsamples || !gst_cl_conversion_keeps_places (self, in, out)
          : weighs && gst_cl_layout_has_subsampling (in)) {
    expanded = add_full_planes (plan, "expanded", in, out, &gain);
    plan_resampling (plan, source, &expanded,
        &(GstClArea){ .width = in->width, .height = in->height }, gain, NULL);

    const GstClColourMatrix back = gst_cl_colour_scaling (1 / gain);
    *first = gst_cl_colour_compose (&back, first);
    step.source = &expanded;
  }
  step.least_weight = weighs ? LEAST_WEIGHT * gain : 0;
  if (!subsamples || !(weighs || step.light)) {
    step.background = background;
    gst_cl_plan_step (plan, &step);
    return;
  }

  converted = add_full_planes (plan, "converted", out, out, &gain);
  scale_result (&step.matrix, gain);
  step.target = &converted;
  step.top = gst_cl_layout_top (out) * gain;
  gst_cl_plan_step (plan, &step);
  plan_resampling (
      plan, &converted, target, &step.geometry.to, 1 / gain, background);
}

void
gst_cl_plan_conversion (GstClPlan *plan, const GstClConversion *self,
    const GstClImage *in, const GstClImage *out)
{
  const GstClImage source = in->layout.group_samples
      ? add_unpacked (plan, "unpacked", &in->layout)
      : *in;
  const GstClImage target = out->layout.group_samples
      ? add_unpacked (plan, "to pack", &out->layout)
      : *out;
  const GstClGeometry geometry =
      gst_cl_conversion_get_geometry (self, &in->layout, &out->layout);

  if (in->layout.group_samples)
    plan_packing (plan, in, &source);
  /* An odd width leaves a spare sample, which nothing else writes. */
  if (out->layout.group_samples && out->layout.width % 2)
    gst_cl_plan_add_clearing (plan, &target);

  /* A zoom passes through many ratios, which must not each want a kernel. */
  plan_picture (plan, self,
      (GstClStep){ &source, &target, geometry, self->method,
          self->chroma_method,
          .is_general = !is_whole (&geometry.from, &in->layout) &&
              (scales (&geometry) || !is_whole (&geometry.to, &out->layout)) });
  if (out->layout.group_samples)
    plan_packing (plan, &target, out);
}

static void
add_variants (const GstClConversion *self, const GstClDevice *device,
    const GstClLayout *in, const GstClLayout *out, GPtrArray *variants)
{
  for (gint interlaced = FALSE; interlaced <=
       (in->interlace_mode != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE);
       interlaced++) {
    GstClPlan plan;

    if (!gst_cl_conversion_check (self, in, out, interlaced, NULL))
      continue;
    gst_cl_plan_init (
        &plan, device, &(GstClMoment){ .interlaced = interlaced }, NULL);
    gst_cl_plan_conversion (&plan, self, &(GstClImage){ .layout = *in },
        &(GstClImage){ .layout = *out });
    for (guint i = 0; i < plan.variants->len; i++)
      gst_cl_variants_add (variants, plan.variants->pdata[i]);
    gst_cl_plan_clear (&plan);
  }
}

void
gst_cl_conversion_list_variants (const GstClConversion *self,
    gboolean may_change, const GstClDevice *device, const GstClLayout *in,
    const GstClLayout *out, GPtrArray *variants)
{
  add_variants (self, device, in, out, variants);

  /* Each method, upright or not, with the crop moved by a pixel either way. */
  for (gint i = 0; may_change && i < GST_CL_N_METHODS * 8; i++) {
    GstClConversion other = *self;

    other.method = i / 8;
    other.direction =
        i & 4 ? GST_VIDEO_ORIENTATION_VERT : GST_VIDEO_ORIENTATION_IDENTITY;
    for (gint axis = 0; axis < 2; axis++) {
      const gint step = (i >> axis & 1) *
          (other.crop[axis] > 0 ? -1 : other.crop[RIGHT + axis] > 0);

      other.crop[axis] += step;
      other.crop[RIGHT + axis] -= step;
    }
    add_variants (&other, device, in, out, variants);
  }

  /* A zoom that reaches the output's size, at even and odd places. */
  for (gint i = 0; may_change && i < 8; i++) {
    const gint spare[] = { in->width - out->width, in->height - out->height };
    GstClConversion other = *self;

    other.direction =
        i & 4 ? GST_VIDEO_ORIENTATION_VERT : GST_VIDEO_ORIENTATION_IDENTITY;
    for (gint axis = 0; axis < 2; axis++) {
      other.crop[axis] = MIN (i >> axis & 1, spare[axis]);
      other.crop[RIGHT + axis] = spare[axis] - other.crop[axis];
    }
    if (spare[0] >= 0 && spare[1] >= 0)
      add_variants (&other, device, in, out, variants);
  }

  /* Each method with no crop, with a zoom and borders, and with a quarter turn.
   */
  for (gint i = 0; may_change && i < GST_CL_N_METHODS * 3; i++) {
    GstClConversion other = *self;

    memset (other.crop, 0, sizeof (other.crop));
    other.method = i / 3;
    other.add_borders |= i % 3 > 0;
    other.crop[LEFT] = i % 3 == 1 ? in->width * 3 / 4 : 0;
    other.direction =
        i % 3 == 2 ? GST_VIDEO_ORIENTATION_90R : GST_VIDEO_ORIENTATION_IDENTITY;
    add_variants (&other, device, in, out, variants);
  }
}
