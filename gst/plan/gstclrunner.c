/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrunner.h"

#include "gstcllaunch.h"
#include "gstclprograms.h"
#include "runtime/gstcldebug.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_runner_debug);
#define GST_CAT_DEFAULT gst_cl_runner_debug

/* Enough for the built-in effects, so that changing them allocates nothing. */
#define MIN_TABLE_SIZE ((gsize) 128 * 1024)

typedef struct
{
  cl_mem buffer;
  gsize size;
} Storage;

struct _GstClRunner
{
  GstClQueues *queues;
  const GstClOpClass *klass;
  GHashTable *by_name;
  gboolean has_windows;
  const gchar *logged;

  Storage table, scratch;
  GBytes *table_contents;
};

GstClRunner *
gst_cl_runner_new (GstClQueues *queues, const GstClOpClass *klass,
    const GstCaps *likely, GError **error)
{
  if (!gst_cl_programs_build (queues, klass, likely, error))
    return NULL;

  GstClRunner *self = g_new0 (GstClRunner, 1);
  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_runner_debug, "clkernels", "OpenCL kernel launches");
  self->queues = gst_object_ref (queues);
  self->klass = klass;
  self->by_name = gst_cl_launch_new_kernel_table ();
  return self;
}

void
gst_cl_runner_free (GstClRunner *self)
{
  g_hash_table_unref (self->by_name);
  g_clear_pointer (&self->table.buffer, clReleaseMemObject);
  g_clear_pointer (&self->scratch.buffer, clReleaseMemObject);
  g_clear_pointer (&self->table_contents, g_bytes_unref);
  gst_object_unref (self->queues);
  g_free (self);
}

/* If @storage is too small, it gets @roomy bytes and loses its contents. */
static gboolean
reserve (GstClRunner *self, Storage *storage, gsize needed, gsize roomy,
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
reserve_table (GstClRunner *self, gsize size, GError **error)
{
  return reserve (self, &self->table, size, MAX (2 * size, MIN_TABLE_SIZE),
      "allocate the table of taps", error);
}

/* With room to spare, so that a growing region or radius seldom allocates. */
static gboolean
reserve_scratch (GstClRunner *self, const GstClPlan *plan, GError **error)
{
  return plan->scratch_size == 0 ||
      reserve (self, &self->scratch, plan->scratch_size,
          MIN (2 * plan->scratch_size, gst_cl_plan_scratch_limit (plan)),
          "allocate a frame of partial sums", error);
}

gboolean
gst_cl_runner_prepare (GstClRunner *self, const GstClLayout *in, GError **error)
{
  GstClContext *context = self->queues->context;

  g_hash_table_remove_all (self->by_name);
  g_clear_pointer (&self->scratch.buffer, clReleaseMemObject);

  self->has_windows = TRUE;
  for (gint i = 0; self->has_windows && i < in->n_planes; i++) {
    cl_program window =
        gst_cl_programs_get_window (context, self->klass, in, i);

    self->has_windows = window != NULL;
    if (window && !gst_cl_launch_add_kernels (self->by_name, window, error))
      return FALSE;
  }
  return reserve_table (self, 0, error) &&
      gst_cl_launch_add_kernels (self->by_name,
          gst_cl_programs_get_general (context, self->klass, in), error);
}

gboolean
gst_cl_runner_have_windows (GstClRunner *self)
{
  return self->has_windows;
}

/* The queue is in order, so earlier frames have read the table by then. It
 * waits because a driver may run a kernel after a failed write, and kernels
 * find their indices here. */
static gboolean
write_table (GstClRunner *self, const GByteArray *table, GError **error)
{
  g_autoptr (GstClBatch) write =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);

  return gst_cl_batch_write (
             write, self->table.buffer, 0, table->data, table->len, error) &&
      gst_cl_batch_wait (write, error);
}

static gboolean
update_table (GstClRunner *self, const GByteArray *table, GError **error)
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
gst_cl_runner_run (GstClRunner *self, const GstClPlan *plan,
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
