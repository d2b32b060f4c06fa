/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclplan.h"

/* Kernels read vectors, so they look this far past what they need. */
#define COLUMN_MARGIN 64
#define TABLE_ALIGNMENT 16
#define CPU_STRIP 16
/* More than the longest row of partial sums. */
#define MIN_SCRATCH_LIMIT ((gsize) 1024 * 1024)

/* Long lists differ early, and hashing all of them would show in a profile. */
static guint
hash_start (gconstpointer list)
{
  g_autoptr (GBytes) start = g_bytes_new_from_bytes (
      (GBytes *) list, 0, MIN (g_bytes_get_size ((GBytes *) list), 128));

  return g_bytes_hash (start);
}

void
gst_cl_plan_init (GstClPlan *plan, const GstClDevice *device,
    const GstClLayout *in, const GstClLayout *out, const GstClPlacement *source,
    gboolean interlaced)
{
  *plan = (GstClPlan){
    .device = device,
    .in = in,
    .out = out,
    .source = *source,
    .interlaced = interlaced,
    .launches = g_array_new (FALSE, FALSE, sizeof (GstClLaunch)),
    .variants = g_ptr_array_new (),
    .table = g_byte_array_new (),
    .table_offsets = g_hash_table_new_full (
        hash_start, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL),
  };
}

void
gst_cl_plan_clear (GstClPlan *plan)
{
  g_clear_pointer (&plan->launches, g_array_unref);
  g_clear_pointer (&plan->variants, g_ptr_array_unref);
  g_clear_pointer (&plan->table, g_byte_array_unref);
  g_clear_pointer (&plan->table_offsets, g_hash_table_unref);
}

gsize
gst_cl_plan_scratch_limit (const GstClPlan *plan)
{
  return MAX (plan->in->size, MIN_SCRATCH_LIMIT);
}

KernelList
gst_cl_plan_add_list (GstClPlan *plan, GArray *array)
{
  static const guint8 padding[TABLE_ALIGNMENT];
  const guint size = array->len * g_array_get_element_size (array);
  g_autoptr (GBytes) bytes = g_bytes_new (array->data, size);
  gpointer offset = NULL;

  if (size > 0 &&
      !g_hash_table_lookup_extended (
          plan->table_offsets, bytes, NULL, &offset)) {
    offset = GUINT_TO_POINTER (plan->table->len);
    g_hash_table_insert (plan->table_offsets, g_bytes_ref (bytes), offset);
    g_byte_array_append (plan->table, (const guint8 *) array->data, size);
    g_byte_array_append (plan->table, padding, -size % TABLE_ALIGNMENT);
  }
  return (KernelList){ GPOINTER_TO_INT (offset), (cl_int) array->len };
}

/* Lists where the positions @start to @end of a row read, and returns the
 * index in the table that position 0 would have. */
static gint
add_columns (GstClPlan *plan, const GstClPass *pass, gint start, gint end)
{
  const GstClPlane *plane = &plan->in->planes[pass->src_plane];
  const gint parts = plan->in->is_complex ? 2 : 1;
  g_autoptr (GArray) columns =
      g_array_sized_new (FALSE, FALSE, sizeof (cl_int), end - start);

  for (gint x = start; x < end; x++) {
    const GstClLane *lane =
        &plane->lanes[(x % plane->period + plane->period) % plane->period];
    const gint step = lane->step * parts;
    const gint phase = (x % step + step) % step;
    const gint found = border_position ((x - phase) / step,
        gst_cl_layout_count_columns (plan->in, lane, phase),
        pass->kernel.border);
    const cl_int column = found < 0 ? -1 : found * step + phase;

    g_array_append_val (columns, column);
  }
  return gst_cl_plan_add_list (plan, columns).offset / (gint) sizeof (cl_int) -
      start;
}

void
gst_cl_plan_add_borders (GstClPlan *plan, GstClPass *pass,
    const GstClReach *reach, KernelBorder border)
{
  KernelPass *kernel = &pass->kernel;
  const gint step = MAX (pass->steps[0], pass->steps[1]);

  kernel->border = (cl_int) border;
  kernel->left = reach->left * step;
  kernel->right = reach->right * step;
  kernel->above = reach->above;
  kernel->below = reach->below;
  kernel->left_columns =
      add_columns (plan, pass, -kernel->left - COLUMN_MARGIN, COLUMN_MARGIN);
  kernel->right_columns =
      add_columns (plan, pass, kernel->inner - COLUMN_MARGIN,
          kernel->inner + kernel->right + COLUMN_MARGIN);
}

gint
gst_cl_plan_fit_tile (const GstClPlan *plan, GstClPass *pass, gint capacity,
    gint cpu_tile, gint halos)
{
  KernelPass *kernel = &pass->kernel;

  kernel->left = GST_ROUND_UP_16 (kernel->left);
  kernel->right = GST_ROUND_UP_16 (kernel->right);

  const gint halo = kernel->left + kernel->right;
  const gint wanted =
      plan->device->cpu_variants ? MAX (cpu_tile, halos * halo) : capacity;
  const gint widest = MIN (wanted, capacity - halo);
  const gint width = kernel->x1 - GST_ROUND_DOWN_4 (kernel->x0);
  const gint tiles = gst_cl_divide_up (width, widest);

  return GST_ROUND_UP_16 (gst_cl_divide_up (width, tiles));
}

static GstClLaunch *
add_launch (GstClPlan *plan, const GstClKernel *kernel, const GstClPass *pass,
    gconstpointer settings, gint strip)
{
  GstClLaunch launch = {
    .pass = pass->kernel,
    .variant = gst_cl_kernel_get_variant (kernel, plan->in, pass->src_plane),
    .src_plane = pass->src_plane,
    .settings_size = kernel->settings_size,
  };

  g_assert (kernel->settings_size <= sizeof (launch.settings));
  memcpy (launch.settings, settings, kernel->settings_size);
  launch.pass.strip = strip;
  launch.pass.overflows_cache =
      plan->in->size + plan->out->size > plan->device->cache_size;
  if (!g_ptr_array_find (plan->variants, launch.variant, NULL))
    g_ptr_array_add (plan->variants, (gpointer) launch.variant);
  g_array_append_val (plan->launches, launch);
  return &g_array_index (plan->launches, GstClLaunch, plan->launches->len - 1);
}

void
gst_cl_plan_launch_tiles (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings, gint tile, gint strip)
{
  add_launch (plan, kernel, pass, settings, strip)->pass.tile = tile;
}

void
gst_cl_plan_launch_runs (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings, gint run, gint strip)
{
  add_launch (plan, kernel, pass, settings, strip)->run = run;
}

static void
launch_rows_or_runs (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings, gint run, gint rows)
{
  if (plan->device->cpu_variants)
    gst_cl_plan_launch_tiles (
        plan, kernel, pass, settings, pass->kernel.x1, CPU_STRIP);
  else
    gst_cl_plan_launch_runs (plan, kernel, pass, settings, run, rows);
}

void
gst_cl_plan_launch (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings)
{
  launch_rows_or_runs (plan, kernel, pass, settings, GPU_VECTOR, GPU_STRIP);
}

void
gst_cl_plan_launch_bytes (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings)
{
  launch_rows_or_runs (plan, kernel, pass, settings, GPU_BYTES, GPU_BYTE_ROWS);
}

gboolean
gst_cl_plan_is_bytewise (const GstClPlan *plan, const GstClPass *pass)
{
  return plan->in->bits == 8 && plan->out->bits == 8 && !pass->kernel.scatter;
}

gboolean
gst_cl_plan_suits_windows (const GstClPlan *plan, const GstClPass *pass)
{
  const KernelPass *area = &pass->kernel;
  const gint samples = plan->in->planes[pass->src_plane].samples;
  const gint64 places = area->src_offset | area->src_stride | area->dst_offset |
      area->dst_stride | samples;

  return !plan->device->cpu_variants && gst_cl_plan_is_bytewise (plan, pass) &&
      area->x0 == 0 && area->x1 == samples && area->inner == samples &&
      places % GPU_BYTES == 0;
}

void
gst_cl_plan_share_launch (
    GstClPlan *plan, const GstClPass *pass, GstClShare share)
{
  const GstClPlane *planes = plan->in->planes;

  /* Only the kernels for a step of 1 serve other planes, with steps up to 2. */
  if (gst_cl_plan_suits_windows (plan, pass) && planes[0].period == 1 &&
      planes[pass->src_plane].period <= 2)
    g_array_index (plan->launches, GstClLaunch, plan->launches->len - 1).share =
        share;
}
