/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmeter.h"

/* Some drivers take no more work-groups along a launch's second axis. */
#define MAX_LAUNCH_PATCHES G_MAXINT16
/* Work-groups that take turns at a patch's rows, to keep more of a GPU's loads
 * in flight. That costs nothing where they add to the same results. */
#define GPU_SHARERS 2

void
gst_cl_meter_clear (GstClMeter *self)
{
  g_clear_pointer (&self->listed, g_bytes_unref);
  g_clear_pointer (&self->list, clReleaseMemObject);
  g_clear_pointer (&self->results, clReleaseMemObject);
}

void
gst_cl_meter_add_patches (const GstClMeter *self, GArray *patches, gint number,
    const GstClArea *areas, guint count, guint owner)
{
  gst_cl_patches_add (patches, &self->queues->context->device, self->layout,
      &self->input->placement, number, areas, count, owner);
}

/* A new buffer cannot be left half written, as an enqueued write can, for a
 * kernel to take its addresses from. */
static gboolean
list_patches (GstClMeter *self, const GArray *patches, GError **error)
{
  const gsize size = patches->len * sizeof (KernelPatch);
  KernelPatch *list = g_malloc (size);

  for (guint i = 0; i < patches->len; i++)
    list[i] = g_array_index (patches, GstClPatch, i).kernel;

  g_autoptr (GBytes) bytes = g_bytes_new_take (list, size);
  if (self->list && g_bytes_equal (bytes, self->listed))
    return TRUE;

  g_clear_pointer (&self->listed, g_bytes_unref);
  g_clear_pointer (&self->list, clReleaseMemObject);
  self->list = gst_cl_context_new_buffer (self->queues->context,
      CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size, list,
      "list the areas to measure", error);
  self->listed = g_steal_pointer (&bytes);
  return self->list != NULL;
}

static gboolean
reserve_results (GstClMeter *self, gsize size, GError **error)
{
  if (self->results && size <= self->results_size)
    return TRUE;

  g_clear_pointer (&self->results, clReleaseMemObject);
  self->results_size = 2 * size;
  self->results =
      gst_cl_context_new_buffer (self->queues->context, CL_MEM_READ_WRITE,
          self->results_size, NULL, "allocate room for measurements", error);
  return self->results != NULL;
}

static const GstClKernel *
load_kernel (GstClMeter *self, const gchar *variant, GError **error)
{
  g_autoptr (GPtrArray) variants = g_ptr_array_new ();

  g_ptr_array_add (variants, (gpointer) variant);
  return gst_cl_loader_load (self->loader, variants, self->pad, error)
      ? gst_cl_loader_get (self->loader, variant)
      : NULL;
}

static cl_mem
get_source (GstClMeter *self, const GArray *patches, guint index)
{
  return self->input->buffers[g_array_index (patches, GstClPatch, index).plane];
}

/* Once for each stretch of patches that lie in one buffer. */
static gboolean
launch (GstClMeter *self, const GstClMeasurement *measurement,
    const GstClKernel *kernel, const GArray *patches, GstClBatch *batch,
    GError **error)
{
  const KernelPass pass = { .rotation = self->layout->rotation,
    .top = gst_cl_layout_top (self->layout) };
  const gboolean shares =
      measurement->accumulates && !self->queues->context->device.cpu_variants;

  for (guint first = 0, end = 0; first < patches->len; first = end) {
    const GstClArguments arguments = { &pass, measurement->settings,
      measurement->settings_size, self->list, NULL, self->results,
      { get_source (self, patches, first) } };

    while (end < MIN (patches->len, first + MAX_LAUNCH_PATCHES) &&
        get_source (self, patches, end) == arguments.sources[0])
      end++;

    const gsize groups[] = { shares ? GPU_SHARERS : 1, end - first };
    *(KernelPatches *) measurement->settings =
        (KernelPatches){ (cl_int) first, (cl_int) groups[1] };
    if (!gst_cl_arguments_set (&arguments, kernel, error) ||
        !gst_cl_batch_launch (
            batch, kernel->handle, kernel->group_size, groups, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_meter_run (GstClMeter *self, const GstClMeasurement *measurement,
    const GArray *patches, GError **error)
{
  const GstClKernel *kernel = load_kernel (self, measurement->variant, error);
  const gsize size = measurement->results_size;
  g_autoptr (GstClBatch) batch =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);

  gst_cl_batch_mark_as_part (batch);
  return kernel && list_patches (self, patches, error) &&
      reserve_results (self, size, error) &&
      (!measurement->accumulates ||
          gst_cl_batch_clear (batch, self->results, size, error)) &&
      launch (self, measurement, kernel, patches, batch, error) &&
      gst_cl_batch_read (
          batch, self->results, measurement->results, size, error) &&
      gst_cl_batch_wait (batch, error);
}

gdouble
gst_cl_meter_decode (const GstClMeter *self, guint32 key)
{
  const guint32 bits = key & KEY_SIGN ? key ^ KEY_SIGN : ~key;
  gfloat value;

  if (!GST_CL_LAYOUT_IS_FLOAT (self->layout))
    return key;
  memcpy (&value, &bits, sizeof (value));
  return value;
}
