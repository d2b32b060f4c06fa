/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrunner.h"

#include "runtime/gstcldebug.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_runner_debug);
#define GST_CAT_DEFAULT gst_cl_runner_debug

/* Enough for the built-in effects, so that changing them allocates nothing. */
#define MIN_TABLE_SIZE ((gsize) 128 * 1024)
#define TABLE_STEP "allocate the table of taps"
#define MAX_SPARE_BYTES ((gsize) 1024 * 1024)

typedef struct
{
  cl_mem buffer;
  gsize size;
} Storage;

struct _GstClRunner
{
  GstClQueues *queues;
  GstClLoader *loader;
  gchar *logged;

  Storage table;
  GBytes *table_contents;
  GHashTable *named; /* Storages */
};

static void
storage_free (gpointer storage)
{
  g_clear_pointer (&((Storage *) storage)->buffer, clReleaseMemObject);
  g_free (storage);
}

GstClRunner *
gst_cl_runner_new (GstClQueues *queues, GstClLoader *loader)
{
  GstClRunner *self = g_new0 (GstClRunner, 1);

  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_runner_debug, "clplan", "The kernel launches of a frame");
  self->queues = queues;
  self->loader = loader;
  self->named =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, storage_free);
  return self;
}

void
gst_cl_runner_free (GstClRunner *self)
{
  g_clear_pointer (&self->table.buffer, clReleaseMemObject);
  g_clear_pointer (&self->table_contents, g_bytes_unref);
  g_hash_table_unref (self->named);
  g_free (self->logged);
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
      TABLE_STEP, error);
}

/* With room to spare, so that a growing region or radius seldom allocates. */
static gboolean
reserve_named (GstClRunner *self, const GstClPlan *plan, GError **error)
{
  for (guint i = 0; i < plan->named->len; i++) {
    const GstClNamedBuffer *named =
        &g_array_index (plan->named, GstClNamedBuffer, i);
    Storage *storage = g_hash_table_lookup (self->named, named->name);

    if (!storage)
      g_hash_table_insert (
          self->named, (gpointer) named->name, storage = g_new0 (Storage, 1));
    if (!reserve (self, storage, named->size,
            named->size + MIN (named->size, MAX_SPARE_BYTES),
            "allocate a frame of partial results", error))
      return FALSE;
  }
  return TRUE;
}

/* The queue is in order, so earlier frames have read the table by then. It
 * waits because a driver may run a kernel after a failed write, and kernels
 * find their indices here. */
static gboolean
write_table (GstClRunner *self, const GByteArray *table, GError **error)
{
  g_autoptr (GstClBatch) write =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_COMPUTE);

  return reserve_table (self, table->len, error) &&
      gst_cl_batch_write (
          write, self->table.buffer, 0, table->data, table->len, error) &&
      gst_cl_batch_wait (write, error);
}

/* Boxes change the table with each frame, and a CPU makes a new buffer sooner
 * than it wakes a thread to write one. */
static gboolean
replace_table (GstClRunner *self, const GByteArray *table, GError **error)
{
  g_clear_pointer (&self->table.buffer, clReleaseMemObject);
  self->table.size = table->len;
  self->table.buffer = gst_cl_context_new_buffer (self->queues->context,
      CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, table->len, table->data,
      TABLE_STEP, error);
  return self->table.buffer != NULL;
}

static gboolean
update_table (GstClRunner *self, const GByteArray *table, GError **error)
{
  g_autoptr (GBytes) contents = g_bytes_new (table->data, table->len);

  if (table->len == 0 ||
      (self->table_contents && g_bytes_equal (contents, self->table_contents)))
    return TRUE;

  g_clear_pointer (&self->table_contents, g_bytes_unref);
  if (self->queues->context->device.transfer == GST_CL_TRANSFER_DIRECT
          ? !replace_table (self, table, error)
          : !write_table (self, table, error))
    return FALSE;
  self->table_contents = g_steal_pointer (&contents);
  return TRUE;
}

static void
log_plan (GstClRunner *self, const GstClPlan *plan)
{
  if (gst_debug_category_get_threshold (GST_CAT_DEFAULT) < GST_LEVEL_INFO)
    return;

  g_autofree gchar *last = self->logged;
  self->logged = gst_cl_plan_describe (plan);
  if (g_strcmp0 (self->logged, last) != 0)
    GST_INFO_OBJECT (self->queues, "plan:\n%s", self->logged);
}

gboolean
gst_cl_runner_prepare (GstClRunner *self, const GstClPlan *plan, GError **error)
{
  log_plan (self, plan);
  return update_table (self, plan->table, error) &&
      reserve_table (self, 0, error) && reserve_named (self, plan, error);
}

static cl_mem
find_buffer (
    GstClRunner *self, const GstClPlan *plan, const cl_mem *frames, gint number)
{
  if (number < GST_CL_BUFFER_FIRST_NAMED)
    return frames[number];

  const GstClNamedBuffer *named = &g_array_index (
      plan->named, GstClNamedBuffer, number - GST_CL_BUFFER_FIRST_NAMED);
  return ((Storage *) g_hash_table_lookup (self->named, named->name))->buffer;
}

static gboolean
enqueue (GstClRunner *self, const GstClPlan *plan, const GstClLaunch *launch,
    const cl_mem *frames, GstClBatch *batch, GError **error)
{
  KernelPass pass = launch->pass;
  GstClArguments arguments = { &pass, launch->settings, launch->settings_size,
    self->table.buffer, find_buffer (self, plan, frames, launch->scratch),
    .target = find_buffer (self, plan, frames, launch->target) };

  if (!launch->variant)
    return gst_cl_batch_clear (batch, arguments.target, pass.dst_stride, error);

  const GstClKernel *kernel = gst_cl_loader_get (self->loader, launch->variant);
  for (gint i = 0; i < GST_CL_MAX_SOURCES; i++)
    arguments.sources[i] = find_buffer (self, plan, frames, launch->sources[i]);
  if (launch->run)
    pass.tile = launch->run * (gint) kernel->group_size;

  const gsize groups[] = {
    gst_cl_divide_up (
        pass.x1 - gst_cl_first_sample (plan->device, &pass), pass.tile),
    gst_cl_divide_up (pass.y1 - pass.y0, pass.strip) + launch->more_strips,
  };
  GST_LOG_OBJECT (self->queues, "%s on samples %d-%d, rows %d-%d",
      launch->variant, pass.x0, pass.x1, pass.y0, pass.y1);
  return gst_cl_arguments_set (&arguments, kernel, error) &&
      gst_cl_batch_launch (
          batch, kernel->handle, kernel->group_size, groups, error);
}

gboolean
gst_cl_runner_run (GstClRunner *self, const GstClPlan *plan,
    const cl_mem frames[GST_CL_BUFFER_FIRST_NAMED], GstClBatch *batch,
    GError **error)
{
  for (guint i = 0; i < plan->launches->len; i++) {
    if (!enqueue (self, plan, &g_array_index (plan->launches, GstClLaunch, i),
            frames, batch, error))
      return FALSE;
  }
  return TRUE;
}
