/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclrunner.h"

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
  GstClLoader *loader;
  const gchar *logged;

  Storage table, scratch;
  GBytes *table_contents;
};

GstClRunner *
gst_cl_runner_new (GstClQueues *queues, GstClLoader *loader)
{
  GstClRunner *self = g_new0 (GstClRunner, 1);
  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_runner_debug, "clkernels", "OpenCL kernel launches");
  self->queues = queues;
  self->loader = loader;
  return self;
}

void
gst_cl_runner_free (GstClRunner *self)
{
  g_clear_pointer (&self->table.buffer, clReleaseMemObject);
  g_clear_pointer (&self->scratch.buffer, clReleaseMemObject);
  g_clear_pointer (&self->table_contents, g_bytes_unref);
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
gst_cl_runner_prepare (GstClRunner *self, const GstClPlan *plan, GError **error)
{
  const gchar *last = plan->variants->len > 0
      ? plan->variants->pdata[plan->variants->len - 1]
      : NULL;

  if (last && last != self->logged)
    GST_INFO_OBJECT (self->queues, "launches a frame: %u, among them %s",
        plan->launches->len, last);
  self->logged = last;
  return reserve_table (self, 0, error) &&
      update_table (self, plan->table, error) &&
      reserve_scratch (self, plan, error);
}

static gint
count_strips (const KernelPass *pass)
{
  return gst_cl_divide_up (pass->y1 - pass->y0, pass->strip);
}

/* Whether the kernel of @first, for the first plane, can do @other too. */
static gboolean
can_serve (const GstClLaunch *first, const GstClLaunch *other)
{
  const gsize planes = GPU_PLANES * sizeof (KernelPlane);

  if (first->share != GST_CL_SHARE_WINDOWS || first->src_plane != 0)
    return FALSE;
  return other->share == GST_CL_SHARE_FILL ||
      (other->share == GST_CL_SHARE_WINDOWS &&
          memcmp (first->settings + planes, other->settings + planes,
              first->settings_size - planes) == 0);
}

/* Makes @other plane @index of @shared, from @first_strip on. */
static void
add_plane (GstClLaunch *shared, guint index, const GstClLaunch *other,
    gint first_strip)
{
  const KernelPass *pass = &other->pass;
  KernelPlane plane = { 0 };

  if (other->share == GST_CL_SHARE_WINDOWS)
    memcpy (&plane, other->settings, sizeof (plane));
  plane.first_strip = first_strip;
  plane.src_offset = pass->src_offset;
  plane.src_stride = pass->src_stride;
  plane.dst_offset = pass->dst_offset;
  plane.dst_stride = pass->dst_stride;
  plane.y0 = pass->y0;
  plane.y1 = pass->y1;
  plane.rows = pass->rows;
  plane.inner = pass->inner;
  plane.left_columns = pass->left_columns;
  plane.right_columns = pass->right_columns;
  plane.zero_bytes = pass->zero_bytes;
  plane.selected = pass->selected;
  memcpy (shared->settings + index * sizeof (plane), &plane, sizeof (plane));
}

/* Makes one launch of as many of the @count @launches as it can, and returns
 * how many those are. Only now is it known which planes share a buffer. */
static guint
join_planes (const GstClLaunch *launches, guint count, const cl_mem *sources,
    GstClLaunch *shared, gint *strips)
{
  guint joined = 1;

  *shared = launches[0];
  *strips = count_strips (&shared->pass);
  for (; joined < MIN (count, GPU_PLANES); joined++) {
    const GstClLaunch *other = &launches[joined];

    if (!can_serve (shared, other) || other->src_plane != (gint) joined ||
        sources[joined] != sources[0] || other->pass.x1 > shared->pass.x1)
      break;
    add_plane (shared, joined, other, *strips);
    *strips += count_strips (&other->pass);
  }
  return joined;
}

static gboolean
enqueue (GstClRunner *self, const GstClLaunch *launch, gint strips,
    cl_mem source, cl_mem target, GstClBatch *batch, GError **error)
{
  const GstClLoadedKernel *kernel =
      gst_cl_loader_get (self->loader, launch->variant);
  KernelPass pass = launch->pass;
  const GstClArguments arguments = { source, target, self->table.buffer,
    self->scratch.buffer, &pass, launch->settings, launch->settings_size };

  if (launch->run)
    pass.tile = launch->run * (gint) kernel->group_size;

  const gsize groups[] = {
    gst_cl_divide_up (pass.x1 - GST_ROUND_DOWN_4 (pass.x0), pass.tile),
    strips,
  };
  GST_LOG_OBJECT (self->queues, "%s on plane %d, samples %d-%d, rows %d-%d",
      launch->variant, launch->src_plane, pass.x0, pass.x1, pass.y0, pass.y1);
  return gst_cl_arguments_set (&arguments, kernel->handle, error) &&
      gst_cl_batch_launch (
          batch, kernel->handle, kernel->group_size, groups, error);
}

gboolean
gst_cl_runner_run (GstClRunner *self, const GstClPlan *plan,
    const cl_mem *sources, cl_mem target, GstClBatch *batch, GError **error)
{
  const GstClLaunch *launches = (const GstClLaunch *) plan->launches->data;

  if (plan->clears_output &&
      !gst_cl_batch_clear (batch, target, plan->out->size, error))
    return FALSE;

  for (guint i = 0; i < plan->launches->len;) {
    GstClLaunch launch;
    gint strips;

    i += join_planes (
        launches + i, plan->launches->len - i, sources, &launch, &strips);
    if (!enqueue (self, &launch, strips, sources[launch.src_plane], target,
            batch, error))
      return FALSE;
  }
  return TRUE;
}
