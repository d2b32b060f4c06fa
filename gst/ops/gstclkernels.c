/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclkernels.h"

#include "gstclbytewindow.h"
#include "runtime/gstcldebug.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_kernels_debug);
#define GST_CAT_DEFAULT gst_cl_kernels_debug

/* Enough for the built-in effects, so that changing them allocates nothing. */
#define MIN_TABLE_SIZE ((gsize) 128 * 1024)

struct _GstClKernels
{
  GstClQueues *queues;
  gint src_bits, dst_bits;
  GHashTable *by_name; /* interned names */
  const gchar *logged;

  cl_mem table;
  gsize table_size;
  GBytes *table_contents;
};

static void
release_kernel (gpointer kernel)
{
  clReleaseKernel (kernel);
}

GstClKernels *
gst_cl_kernels_new (GstClQueues *queues)
{
  GstClKernels *self = g_new0 (GstClKernels, 1);

  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_kernels_debug, "clkernels", "OpenCL kernel launches");
  self->queues = gst_object_ref (queues);
  self->by_name = g_hash_table_new_full (NULL, NULL, NULL, release_kernel);
  return self;
}

void
gst_cl_kernels_free (GstClKernels *self)
{
  g_hash_table_unref (self->by_name);
  g_clear_pointer (&self->table, clReleaseMemObject);
  g_clear_pointer (&self->table_contents, g_bytes_unref);
  gst_object_unref (self->queues);
  g_free (self);
}

static gboolean
launch (GstClBatch *batch, cl_kernel kernel, const GstClLaunch *what,
    cl_mem source, cl_mem target, cl_mem table, GError **error)
{
  const struct
  {
    gsize size;
    gconstpointer value;
  } arguments[] = {
    { sizeof (cl_mem), &source },
    { sizeof (cl_mem), &target },
    { sizeof (cl_mem), &table },
    { sizeof (what->pass), &what->pass },
    { sizeof (what->settings), &what->settings },
  };

  for (guint i = 0; i < G_N_ELEMENTS (arguments); i++) {
    if (!gst_cl_check (
            clSetKernelArg (kernel, i, arguments[i].size, arguments[i].value),
            "set a kernel's argument", error))
      return FALSE;
  }
  return gst_cl_batch_launch (batch, kernel, what->groups, error);
}

static GPtrArray *
create_kernels (cl_program program, GError **error)
{
  g_autoptr (GPtrArray) kernels =
      g_ptr_array_new_with_free_func (release_kernel);
  cl_kernel handles[16];
  cl_uint count = 0;

  if (!gst_cl_check (clCreateKernelsInProgram (
                         program, G_N_ELEMENTS (handles), handles, &count),
          "create the kernels", error))
    return NULL;
  for (guint i = 0; i < count; i++)
    g_ptr_array_add (kernels, handles[i]);
  return g_steal_pointer (&kernels);
}

static gboolean
ensure_table (GstClKernels *self, gsize size, GError **error)
{
  cl_int status;

  if (self->table && size <= self->table_size)
    return TRUE;

  g_clear_pointer (&self->table, clReleaseMemObject);
  g_clear_pointer (&self->table_contents, g_bytes_unref);
  self->table_size = MAX (2 * size, MIN_TABLE_SIZE);
  self->table = clCreateBuffer (self->queues->context->handle,
      CL_MEM_READ_WRITE, self->table_size, NULL, &status);
  return gst_cl_check (status, "allocate the table of taps", error);
}

/* Launches every kernel on an empty rectangle, which writes nothing, and
 * away from the compute queue, whose time counts as a frame's. */
static gboolean
warm_up (cl_program program, gpointer data, GError **error)
{
  static const GstClLaunch nothing = { .pass.period = 1, .groups = { 1, 1 } };
  GstClKernels *self = data;
  g_autoptr (GPtrArray) kernels = create_kernels (program, error);
  g_autoptr (GstClBatch) batch =
      gst_cl_batch_new (self->queues, GST_CL_QUEUE_UPLOAD);

  for (guint i = 0; kernels && i < kernels->len; i++) {
    if (!launch (batch, kernels->pdata[i], &nothing, self->table, self->table,
            self->table, error))
      return FALSE;
  }
  return kernels && gst_cl_batch_wait (batch, error);
}

static gboolean
load_program (GstClKernels *self, const char *source, const gchar *defines,
    GError **error)
{
  GstClContext *context = self->queues->context;
  const GstClDevice *device = &context->device;
  g_autofree gchar *options =
      g_strdup_printf ("-DSRC_BITS=%d  -DCPU_SHAPE=%d -DGROUP=%u -DPORTABLE=%d "
                       "-DHAS_DOUBLE=%d %s %s",
          self->src_bits, device->cpu_shape, device->group_size,
          device->portable, device->has_double, defines,
          device->has_exact_division ? "-cl-fp32-correctly-rounded-divide-sqrt"
                                     : "");
  gboolean built;
  cl_program program = gst_cl_context_get_program (
      context, source, options, warm_up, self, &built, error);
  g_autoptr (GPtrArray) kernels =
      program ? create_kernels (program, error) : NULL;

  gst_cl_queues_count (self->queues, GST_CL_COUNT_BUILDS, built);
  while (kernels && kernels->len > 0) {
    gchar name[64];

    if (!gst_cl_check (clGetKernelInfo (kernels->pdata[0],
                           CL_KERNEL_FUNCTION_NAME, sizeof (name), name, NULL),
            "get a kernel's name", error))
      return FALSE;
    g_hash_table_insert (self->by_name, (gpointer) g_intern_string (name),
        g_ptr_array_steal_index_fast (kernels, 0));
  }
  return kernels != NULL;
}

gboolean
gst_cl_kernels_prepare (GstClKernels *self, const GstClOpClass *klass,
    const GstClLayout *in, const GstClLayout *out, GError **error)
{
  g_hash_table_remove_all (self->by_name);
  self->src_bits = in->bits;
  self->dst_bits = out->bits;

  if (!ensure_table (self, 0, error) ||
      !load_program (self, klass->source, "", error))
    return FALSE;

  for (gint i = 0; klass->window_source && i < in->n_planes; i++) {
    g_autofree gchar *defines =
        gst_cl_byte_window_defines (&self->queues->context->device, in, out, i);

    if (defines && !load_program (self, klass->window_source, defines, error))
      return FALSE;
  }
  return TRUE;
}

/* The queue is in order, so earlier frames have read the table by then. */
static gboolean
update_table (GstClKernels *self, const GByteArray *table, GstClBatch *batch,
    GError **error)
{
  g_autoptr (GBytes) contents = g_bytes_new (table->data, table->len);

  if (table->len == 0 ||
      (self->table_contents && g_bytes_equal (contents, self->table_contents)))
    return TRUE;

  g_clear_pointer (&self->table_contents, g_bytes_unref);
  if (!ensure_table (self, table->len, error) ||
      !gst_cl_batch_write_bytes (batch, self->table, contents, error))
    return FALSE;
  self->table_contents = g_steal_pointer (&contents);
  return TRUE;
}

gboolean
gst_cl_kernels_run (GstClKernels *self, const GstClPlan *plan,
    const cl_mem *sources, cl_mem target, GstClBatch *batch, GError **error)
{
  const GstClLaunch *launches = (const GstClLaunch *) plan->launches->data;

  if (!update_table (self, plan->table, batch, error) ||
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

    GST_LOG_OBJECT (self->queues, "%s on plane %d, samples %d-%d, rows %d-%d",
        next->kernel, next->src_plane, next->pass.x0, next->pass.x1,
        next->pass.y0, next->pass.y1);
    if (!launch (batch, g_hash_table_lookup (self->by_name, next->kernel), next,
            sources[next->src_plane], target, self->table, error))
      return FALSE;
  }
  return TRUE;
}
