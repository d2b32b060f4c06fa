/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A kernel has one input buffer, and upstream gets its frames back at once. So
 * code that reads other planes or the previous frame reads a copy, which is
 * kept in a named buffer. */

#include "gstcluserplanner.h"

#include "format/gstclplacement.h"
#include "gstclpixelplanner.h"

#define GPU_ROWS 4

static gint64
kept_stride (const GstClLayout *in, gint plane)
{
  return GST_ROUND_UP_64 (gst_cl_layout_row_bytes (in, plane));
}

/* In a slot. That of the plane after the last is the size of one. */
static gint64
kept_offset (const GstClLayout *in, gint plane)
{
  gint64 offset = 0;

  for (gint i = 0; i < plane; i++)
    offset += kept_stride (in, i) * in->planes[i].field_rows;
  return offset;
}

static gint64
slot_offset (const GstClLayout *in, gint slot)
{
  return slot * kept_offset (in, in->n_planes);
}

static gint
own_slot (const GstClUserOp *self, const GstClPlan *plan)
{
  return self->code->reads_previous && plan->moment.n_kept % 2;
}

static gboolean
reads_kept_planes (const GstClUserOp *self, const GstClLayout *in)
{
  return self->code->reads_components && in->n_planes > 1;
}

static gint
count_rows (const GstClLayout *in, gint plane)
{
  return gst_cl_layout_count_rows (in, &in->placement, plane);
}

static gint
get_kept_buffer (
    const GstClUserOp *self, GstClPlan *plan, const GstClLayout *in)
{
  if (!self->code->reads_previous && !reads_kept_planes (self, in))
    return GST_CL_BUFFER_NONE;
  return gst_cl_plan_add_buffer (
      plan, "kept", slot_offset (in, self->code->reads_previous ? 2 : 1));
}

static gint
count_components (const GstClLayout *in)
{
  if (in->format != GST_VIDEO_FORMAT_UNKNOWN)
    return (gint) gst_video_format_get_info (in->format)->n_components;
  return in->is_bayer ? 3 : in->planes[0].period;
}

typedef struct
{
  gint plane, field, position;
  const GstClLane *lane;
} Site;

/* Of a mosaic's two greens, it is the one in the rows of @field. */
static Site
find_site (const GstClLayout *in, gint component, gint field)
{
  Site site = { .field = field, .position = component };

  if (in->is_bayer) {
    for (gint i = 3; i >= 0; i--) {
      const gint row = field ^ i / 2;
      const GstClLane *lane = &(row ? &in->odd_rows : in->planes)->lanes[i % 2];

      if (lane->component == (guint) GST_CL_COMPONENT_RED << component)
        site = (Site){ 0, row, i % 2, lane };
    }
    return site;
  }

  gst_cl_layout_find_number (in, component, &site.plane, &site.position);
  site.lane = &in->planes[site.plane].lanes[site.position];
  return site;
}

static KernelComponent
describe_component (
    const GstClLayout *in, const Site *site, gint fields, gboolean kept)
{
  const gint plane = site->plane;
  const gint64 stride =
      kept ? kept_stride (in, plane) : in->placement.stride[plane];
  const gint rows = fields > 1 ? (count_rows (in, plane) - site->field + 1) / 2
                               : in->planes[plane].rows;
  const gint columns =
      gst_cl_layout_count_columns (in, site->lane, site->position);

  /* A tiny frame may lack a row or column, and the first then stands in. */
  return (KernelComponent){
    .offset = (kept ? kept_offset (in, plane) : in->placement.offset[plane]) +
        (rows ? site->field : 0) * stride +
        (gint64) (columns ? site->position : 0) * in->bits / 8,
    .stride = stride * fields,
    .step = site->lane->step,
    .columns = MAX (columns, 1),
    .rows = MAX (rows, 1),
    .x_shift = site->lane->x_shift,
    .y_shift = in->planes[plane].y_shift,
  };
}

static void
add_components (
    const GstClUserOp *self, const GstClPass *pass, KernelUser *settings)
{
  const GstClLayout *in = &pass->image->layout;
  const gboolean kept = reads_kept_planes (self, in);
  g_autoptr (GArray) components =
      g_array_new (FALSE, FALSE, sizeof (KernelComponent));

  for (gint c = 0; c < count_components (in); c++) {
    const Site site = find_site (in, c, pass->grid.field);
    const KernelComponent component =
        describe_component (in, &site, pass->grid.fields, kept);

    g_array_append_val (components, component);
    if (site.plane != pass->plane || site.field != pass->grid.field)
      continue;

    for (gint x = site.position; x < 12; x += site.lane->step)
      settings->numbers |= (gint64) c << 4 * x;
    if (site.lane->step == pass->kind.steps[0]) {
      settings->x_shift = site.lane->x_shift;
      settings->even_columns = gst_cl_layout_count_columns (in, site.lane, 0);
      settings->odd_columns = gst_cl_layout_count_columns (in, site.lane, 1);
    }
  }

  settings->kept_offset =
      kept ? slot_offset (in, own_slot (self, pass->plan)) : -1;
  if (self->code->reads_components)
    settings->components = gst_cl_plan_add_list (pass->plan, components);
}

static gboolean
is_grey (const GstClLayout *layout)
{
  return gst_cl_layout_components (layout) == GST_CL_COMPONENT_LUMA;
}

guint
gst_cl_user_op_describe_inputs (const GstClUserOp *self,
    const GstClLayout *first, const GstClLayout *const *inputs)
{
  guint kinds = 0;

  for (gint i = 1; self->code->input_names && i < GST_CL_MAX_INPUTS; i++) {
    const GstClLayout *input = inputs[i];
    const guint kind =
        !self->code->is_pixel && is_grey (input) && input->name != first->name
        ? INPUT_GREY_8 + input->bits / 16
        : INPUT_ALIKE;

    kinds |= (input->n_planes ? kind : INPUT_ABSENT) << 4 * (i - 1);
  }
  return kinds;
}

KernelMoment
gst_cl_user_op_get_moment (const GstClUserOp *self, GstClPlan *plan, gint plane,
    gint field, gint fields, gint *sources)
{
  KernelMoment moment = { .frame_number = plan->moment.number,
    .time = plan->moment.time };
  KernelRows rows[GST_CL_MAX_INPUTS] = { 0 };

  G_STATIC_ASSERT (USER_MAX_INPUTS == GST_CL_MAX_INPUTS);
  memcpy (moment.params, self->params, sizeof (moment.params));
  for (gint i = 1; self->code->input_names && i < GST_CL_MAX_INPUTS; i++) {
    const GstClLayout *input = &plan->inputs[i].layout;
    const gint own = plane < input->n_planes ? plane : 0;

    rows[i] = (KernelRows){ input->placement.offset[own] +
          MIN (field, input->height - 1) * input->placement.stride[own],
      input->placement.stride[own] * fields };
    sources[i - 1] =
        input->n_planes ? plan->inputs[i].buffers[own] : GST_CL_BUFFER_NONE;
  }
  if (self->code->input_names)
    moment.inputs =
        gst_cl_plan_add_items (plan, rows, G_N_ELEMENTS (rows), sizeof (*rows));
  return moment;
}

static const gchar *
name_variant (
    const GstClUserOp *self, gint bits, const GstClLayout *const *inputs)
{
  g_autofree gchar *words = g_strdup_printf ("SRC_BITS=%d INPUTS=%u", bits,
      gst_cl_user_op_describe_inputs (self, inputs[0], inputs));

  return gst_cl_user_code_get_variant (self->code, words);
}

static GstClImage
add_state (GstClPlan *plan, const GstClLayout *in)
{
  const GstClLayout floats = gst_cl_layout_in_floats (in);

  return gst_cl_plan_add_image (plan, "state", &floats);
}

static gboolean
can_clamp (const GstClPass *pass, const KernelUser *settings)
{
  const KernelPass *kernel = &pass->kernel;
  const gint64 size = kernel->src_stride * kernel->rows;

  return GST_CL_PASS_IS_ON_CPU (pass) && pass->kind.bits < 32 &&
      kernel->border == BORDER_REPLICATE && kernel->rows > 1 &&
      settings->odd_columns > 1 && size > 0 && size < G_MAXINT;
}

static void
user_launch (const GstClOp *op, GstClPass *pass)
{
  const GstClUserOp *self = (const GstClUserOp *) op;
  const GstClLayout *in = &pass->image->layout;
  /* Conversions rescale nothing, so floats then count in the other's codes. */
  const GstClLayout *codes =
      GST_CL_LAYOUT_IS_FLOAT (pass->in) ? pass->out : pass->in;
  const gint64 stride = kept_stride (in, pass->plane);
  const GstClGrid *grid = &pass->grid;
  gint sources[GST_CL_MAX_SOURCES] = { pass->source };
  KernelUser settings = {
    .moment = gst_cl_user_op_get_moment (
        self, pass->plan, pass->plane, grid->field, grid->fields, sources + 2),
    .y_shift = grid->y_shift,
    .is_mosaic = in->is_bayer,
    .last_grey_row = MAX (in->height - 1 - grid->field, 0) / grid->fields,
  };

  settings.moment.previous = (KernelRows){
    slot_offset (in,
        pass->plan->moment.n_kept && self->code->reads_previous
            ? !own_slot (self, pass->plan)
            : 0) +
        kept_offset (in, pass->plane) + grid->field * stride,
    stride * grid->fields,
  };
  if (self->code->has_state) {
    const GstClImage state = add_state (pass->plan, in);
    const gint64 pitch = state.layout.placement.stride[pass->plane];

    settings.moment.state = (KernelRows){
      state.layout.placement.offset[pass->plane] + grid->field * pitch,
      pitch * grid->fields
    };
    sources[1] = state.buffers[0];
  }
  for (gint i = 0; i < 4; i++) {
    const GstClComponents component = pass->components[i];

    settings.black.s[i] = (gfloat) gst_cl_layout_zero (codes, component);
    settings.white.s[i] = component == GST_CL_COMPONENT_CHROMA
        ? settings.black.s[i]
        : (gfloat) gst_cl_layout_white (codes, component);
  }
  add_components (self, pass, &settings);
  pass->kernel.border = (cl_int) self->border;
  settings.clamps = self->code->reads_between && can_clamp (pass, &settings);

  const GstClLayout *inputs[GST_CL_MAX_INPUTS];
  for (gint i = 0; i < GST_CL_MAX_INPUTS; i++)
    inputs[i] = &pass->plan->inputs[i].layout;

  const gchar *variant = name_variant (self, pass->kind.bits, inputs);
  GstClLaunch *launch = GST_CL_PASS_LAUNCH (pass,
      settings.clamps ? "user's code with clamped samples" : "user's code",
      variant, settings);
  gst_cl_variant_unref (variant);
  memcpy (launch->sources, sources, sizeof (sources));
  launch->scratch = get_kept_buffer (self, pass->plan, in);
  gst_cl_launch_by_blocks (launch, pass->plan, GPU_ROWS);
}

static void
user_prepare (const GstClOp *op, GstClPlan *plan, const GstClImage *source)
{
  const GstClUserOp *self = (const GstClUserOp *) op;
  const GstClLayout *in = &source->layout;
  const gint kept = get_kept_buffer (self, plan, in);

  if (self->code->has_state && plan->moment.is_new_code) {
    const GstClImage state = add_state (plan, in);

    gst_cl_plan_widening (plan, source, &state);
  }
  for (gint i = 0; kept && i < in->n_planes; i++) {
    const GstClPass pass = {
      .plan = plan,
      .kernel = { .src_offset = in->placement.offset[i],
          .src_stride = in->placement.stride[i],
          .dst_offset =
              slot_offset (in, own_slot (self, plan)) + kept_offset (in, i),
          .dst_stride = kept_stride (in, i),
          .x1 = in->planes[i].samples,
          .y1 = count_rows (in, i),
          .top = in->bits == 8 ? G_MAXUINT8 : G_MAXUINT16 },
      .kind.bits = in->bits,
      .source = source->buffers[i],
      .target = kept,
    };

    gst_cl_pass_launch_levels (&pass, NULL);
  }
}

static gboolean
user_plan (const GstClOp *op, GstClPlan *plan, const GstClImage *in,
    const GstClImage *out, const GArray *region)
{
  const GstClUserOp *self = (const GstClUserOp *) op;

  if (self->code->is_pixel)
    gst_cl_plan_user_pixels (self, plan, in, out, region);
  return self->code->is_pixel;
}

static gboolean
user_check (const GstClOp *op, const GstClLayout *in, const GstClLayout *out,
    GError **error)
{
  if (in->is_bayer && ((const GstClUserOp *) op)->code->is_pixel)
    return GST_CL_BAD_FORMAT (error,
        "PIXEL takes whole pixels, but %s is a mosaic. Put clconvertscale "
        "before it",
        in->name);
  return TRUE;
}

static void
user_list_warnings (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GstStructure *warnings)
{
  const GstClUserCode *code = ((const GstClUserOp *) op)->code;

  if (code->reads_components &&
      code->highest_component >= count_components (in))
    gst_cl_warn (warnings, "source",
        "%s: component (%d) is 0, as the last component of %s is number %d",
        code->origin, code->highest_component, in->name,
        count_components (in) - 1);
}

static gboolean
user_is_idle (const GstClOp *op, const GstClLayout *layout)
{
  return ((const GstClUserOp *) op)->is_idle;
}

/* A FILTER that changes the format works in floats. */
static const gchar *
user_name_code (
    const GstClOp *op, const GstClLayout *layouts, const GstClLayout *out)
{
  const GstClUserOp *self = (const GstClUserOp *) op;
  const GstClLayout *inputs[GST_CL_MAX_INPUTS];

  for (gint i = 0; i < GST_CL_MAX_INPUTS; i++)
    inputs[i] = &layouts[i];
  return self->code->is_pixel
      ? gst_cl_user_pixels_variant (self, inputs, out)
      : name_variant (
            self, layouts->name == out->name ? layouts->bits : 32, inputs);
}

static void
user_explain (const GstClOp *op, GError *error)
{
  gst_cl_user_code_explain (((const GstClUserOp *) op)->code, error);
}

static void
user_clear (GstClOp *op)
{
  GstClUserOp *self = (GstClUserOp *) op;

  gst_cl_user_code_unref (self->code);
}

static const GstClOpClass user_class = {
  .launch = user_launch,
  .plan = user_plan,
  .prepare = user_prepare,
  .check = user_check,
  .list_warnings = user_list_warnings,
  .is_idle = user_is_idle,
  .name_code = user_name_code,
  .explain = user_explain,
  .clear = user_clear,
};

GstClUserOp *
gst_cl_user_op_new (GstClUserCode *code, KernelBorder border)
{
  GstClUserOp *self = gst_cl_op_alloc (&user_class, sizeof (GstClUserOp));

  self->parent.auto_chroma =
      code->is_brightness ? GST_CL_ACTION_COPY : GST_CL_ACTION_FILTER;
  self->parent.scope.components = code->components;
  self->parent.reads_other_components = code->reads_components;
  self->parent.history = code->reads_previous ? 1 + code->is_pixel : 0;
  self->parent.has_state = code->has_state;
  self->parent.code = code->appendix;
  self->code = gst_cl_user_code_ref (code);
  self->border = border;
  return self;
}
