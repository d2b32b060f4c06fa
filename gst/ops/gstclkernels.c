/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclkernels.h"

#include "gstclbytewindow.h"
#include "gstcllaunch.h"
#include "gstclprograms.h"
#include "runtime/gstcldebug.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_kernels_debug);
#define GST_CAT_DEFAULT gst_cl_kernels_debug

/* Enough for the built-in effects, so that changing them allocates nothing. */
#define MIN_TABLE_SIZE ((gsize) 128 * 1024)

typedef struct
{
  cl_mem buffer;
  gsize size;
} Storage;

struct _GstClKernels
{
  GstClQueues *queues;
  const GstClOpClass *klass;
  GstClPrograms *programs;
  GHashTable *by_name;
  /* The defines of the window programs that are not in @by_name yet. */
  GPtrArray *awaited;
  const gchar *logged;

  Storage table, scratch;
  GBytes *table_contents;
};

GstClKernels *
gst_cl_kernels_new (
    GstClQueues *queues, const GstClOpClass *klass, GError **error)
{
  GstClPrograms *programs = gst_cl_programs_new (queues, klass, error);

  if (!programs)
    return NULL;

  GstClKernels *self = g_new0 (GstClKernels, 1);
  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_kernels_debug, "clkernels", "OpenCL kernel launches");
  self->queues = gst_object_ref (queues);
  self->klass = klass;
  self->programs = programs;
  self->by_name = gst_cl_launch_new_kernel_table ();
  self->awaited = g_ptr_array_new ();
  return self;
}

void
gst_cl_kernels_free (GstClKernels *self)
{
  gst_cl_programs_free (self->programs);
  g_hash_table_unref (self->by_name);
  g_ptr_array_unref (self->awaited);
  g_clear_pointer (&self->table.buffer, clReleaseMemObject);
  g_clear_pointer (&self->scratch.buffer, clReleaseMemObject);
  g_clear_pointer (&self->table_contents, g_bytes_unref);
  gst_object_unref (self->queues);
  g_free (self);
}

/* If @storage is too small, it gets @roomy bytes and loses its contents. */
static gboolean
reserve (GstClKernels *self, Storage *storage, gsize needed, gsize roomy,
    const gchar *step, GError **error)
{
  if (storage->buffer && needed <= storage->size)
    return TRUE;

  g_clear_pointer (&storage->buffer, clReleaseMemObject);
  storage->size = MAX (needed, roomy);
  storage->buffer = gst_cl_context_new_buffer (self->queues->context,
      CL_MEM_READ_WRITE, storage->size, NULL, step, error);
  return storage->buffer != NULL;
}

static gboolean
reserve_table (GstClKernels *self, gsize size, GError **error)
{
  return reserve (self, &self->table, size, MAX (2 * size, MIN_TABLE_SIZE),
      "allocate the table of taps", error);
}

/* A whole frame's worth, so that a growing region allocates only once. */
static gboolean
reserve_scratch (GstClKernels *self, const GstClPlan *plan, GError **error)
{
  return plan->scratch_size == 0 ||
      reserve (self, &self->scratch, plan->scratch_size, plan->in->size,
          "allocate a frame of partial sums", error);
}

gboolean
gst_cl_kernels_prepare (GstClKernels *self, const GstClLayout *in,
    gboolean may_wait, GError **error)
{
  g_hash_table_remove_all (self->by_name);
  g_ptr_array_set_size (self->awaited, 0);
  g_clear_pointer (&self->scratch.buffer, clReleaseMemObject);

  for (gint i = 0; self->klass->window_source && i < in->n_planes; i++) {
    const gchar *defines =
        gst_cl_byte_window_defines (&self->queues->context->device, in, i);

    if (!defines || g_ptr_array_find (self->awaited, defines, NULL))
      continue;
    g_ptr_array_add (self->awaited, (gpointer) defines);
    if (!gst_cl_programs_build_window (
            self->programs, defines, !may_wait, error))
      return FALSE;
  }
  return reserve_table (self, 0, error) &&
      gst_cl_launch_add_kernels (self->by_name,
          gst_cl_programs_get_general (self->programs, in->bits), error);
}

gboolean
gst_cl_kernels_offer (GstClKernels *self, GstClPlan *plan, GError **error)
{
  for (guint i = self->awaited->len; i-- > 0;) {
    cl_program program =
        gst_cl_programs_find_window (self->programs, self->awaited->pdata[i]);

    if (!program)
      continue;
    if (!gst_cl_launch_add_kernels (self->by_name, program, error))
      return FALSE;
    g_ptr_array_remove_index (self->awaited, i);
  }
  plan->has_windows = self->awaited->len == 0;
  return TRUE;
}

/* The queue is in order, so earlier frames have read the table by then. It
 * waits because a driver may run a kernel after a failed write, and kernels
 * find their indices here. */
static gboolean
write_table (GstClKernels *self, const GByteArray *table, GError **error)
{
  g_autoptr (GstClBatch) write =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);

  return gst_cl_batch_write (
             write, self->table.buffer, 0, table->data, table->len, error) &&
      gst_cl_batch_wait (write, error);
}

static gboolean
update_table (GstClKernels *self, const GByteArray *table, GError **error)
{
  g_autoptr (GBytes) contents = g_bytes_new (table->data, table->len);

  if (table->len == 0 ||
      (self->table_contents && g_bytes_equal (contents, self->table_contents)))
    return TRUE;

  g_clear_pointer (&self->table_contents, g_bytes_unref);
  if (!reserve_table (self, table->len, error) ||
      !write_table (self, table, error))
    return FALSE;
  self->table_contents = g_steal_pointer (&contents);
  return TRUE;
}

gboolean
gst_cl_kernels_run (GstClKernels *self, const GstClPlan *plan,
    const cl_mem *sources, cl_mem target, GstClBatch *batch, GError **error)
{
  const GstClLaunch *launches = (const GstClLaunch *) plan->launches->data;

  if (!update_table (self, plan->table, error) ||
      !reserve_scratch (self, plan, error) ||
      (plan->clears_output &&
          !gst_cl_batch_clear (batch, target, plan->out->size, error)))
    return FALSE;

  if (plan->launches->len > 0 && launches[0].kernel != self->logged) {
    self->logged = launches[0].kernel;
    GST_INFO_OBJECT (self->queues, "launches a frame: %u, the first of %s",
        plan->launches->len, self->logged);
  }

  for (guint i = 0; i < plan->launches->len; i++) {
    const GstClLaunch *next = &launches[i];
    const GstClLaunchBuffers buffers = { sources[next->src_plane], target,
      self->table.buffer, self->scratch.buffer };

    GST_LOG_OBJECT (self->queues, "%s on plane %d, samples %d-%d, rows %d-%d",
        next->kernel, next->src_plane, next->pass.x0, next->pass.x1,
        next->pass.y0, next->pass.y1);
    if (!gst_cl_launch_enqueue (next,
            g_hash_table_lookup (self->by_name, next->kernel), &buffers, batch,
            error))
      return FALSE;
  }
  return TRUE;
}
