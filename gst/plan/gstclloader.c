/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclloader.h"

struct _GstClLoader
{
  GstClQueues *queues;
  GHashTable *kernels;
  GstClOrder *order;
  gboolean announced; /* that it is waiting for a build */
};

typedef struct
{
  GstClLoader *loader;
  GstPad *pad;
  const gchar *variant, *announced;
} Wait;

static void
kernel_free (gpointer kernel)
{
  clReleaseKernel (((GstClKernel *) kernel)->handle);
  g_free (kernel);
}

GstClLoader *
gst_cl_loader_new (GstClQueues *queues)
{
  GstClLoader *self = g_new0 (GstClLoader, 1);

  self->queues = gst_object_ref (queues);
  self->kernels = g_hash_table_new_full (
      NULL, NULL, (GDestroyNotify) gst_cl_variant_unref, kernel_free);
  return self;
}

void
gst_cl_loader_free (GstClLoader *self)
{
  g_clear_pointer (&self->order, gst_cl_order_withdraw);
  g_hash_table_unref (self->kernels);
  gst_object_unref (self->queues);
  g_free (self);
}

static void
post_progress (GstClQueues *queues, GstProgressType type, const gchar *text)
{
  g_autoptr (GstElement) element = gst_cl_queues_get_element (queues);

  if (element)
    gst_element_post_message (element,
        gst_message_new_progress (GST_OBJECT (element), type, "build", text));
}

static void
announce_build (GstClLoader *self, const gchar *variant)
{
  g_autofree gchar *text =
      g_strdup_printf ("Compiling %.*s for %s", (gint) strcspn (variant, " "),
          variant, self->queues->context->device.name);

  post_progress (self->queues,
      self->announced ? GST_PROGRESS_TYPE_CONTINUE : GST_PROGRESS_TYPE_START,
      text);
  self->announced = TRUE;
}

static void
announce_end (GstClLoader *self, gboolean loaded, const GError *error)
{
  if (self->announced && loaded)
    post_progress (self->queues, GST_PROGRESS_TYPE_COMPLETE, "Compiled");
  else if (self->announced && error)
    post_progress (self->queues, GST_PROGRESS_TYPE_ERROR, "Could not compile");
  else if (self->announced)
    post_progress (self->queues, GST_PROGRESS_TYPE_CANCELED, "Stopped");
  self->announced = FALSE;
}

static gboolean
is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  const gboolean flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

static gboolean
keep_waiting (gpointer data)
{
  Wait *wait = data;

  if (wait->announced != wait->variant)
    announce_build (wait->loader, wait->variant);
  wait->announced = wait->variant;
  return !wait->pad || !is_flushing (wait->pad);
}

static gboolean
load_variant (GstClLoader *self, Wait *wait, GError **error)
{
  gboolean built;
  g_autoptr (GstClProgram) program =
      gst_cl_cache_get (self->queues->context->cache, wait->variant,
          keep_waiting, wait, &built, error);

  gst_cl_queues_count (self->queues, GST_CL_COUNT_BUILDS, built);
  if (!program)
    return FALSE;

  GstClKernel kernel = program->kernel;
  if (!gst_cl_check (
          clCreateKernelsInProgram (program->handle, 1, &kernel.handle, NULL),
          "create a kernel", error))
    return FALSE;

  g_hash_table_insert (self->kernels,
      (gpointer) gst_cl_variant_ref (wait->variant),
      g_memdup2 (&kernel, sizeof (kernel)));
  return TRUE;
}

gboolean
gst_cl_loader_load (
    GstClLoader *self, const GPtrArray *variants, GstPad *pad, GError **error)
{
  Wait wait = { .loader = self, .pad = pad };
  gboolean loaded = TRUE;

  for (guint i = 0; loaded && i < variants->len; i++) {
    wait.variant = variants->pdata[i];
    loaded = gst_cl_loader_get (self, wait.variant) ||
        load_variant (self, &wait, error);
  }

  if (!self->order)
    announce_end (self, loaded, *error);
  return loaded;
}

static gboolean
is_live (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if ((GST_PAD_IS_SINK (pad) ? gst_pad_peer_query : gst_pad_query) (pad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

gboolean
gst_cl_loader_poll (GstClLoader *self, const gchar *variant, gint64 deadline,
    GstPad *pad, GError **error)
{
  GstClContext *context = self->queues->context;
  g_autoptr (GPtrArray) variants = g_ptr_array_new ();

  if (!self->order && !gst_cl_cache_has (context->cache, variant) &&
      is_live (pad)) {
    self->order = gst_cl_helper_order (context->urgent_helper, variant);
    announce_build (self, variant);
  }
  if (self->order && !gst_cl_order_is_finished (self->order, error) &&
      g_get_monotonic_time () < deadline)
    return FALSE;

  g_clear_pointer (&self->order, gst_cl_order_withdraw);
  if (*error) {
    announce_end (self, FALSE, *error);
    return FALSE;
  }
  g_ptr_array_add (variants, (gpointer) variant);
  return gst_cl_loader_load (self, variants, pad, error);
}

static gboolean
has_other_code (gpointer variant, gpointer kernel, gpointer code)
{
  const gchar *own = gst_cl_variant_get_code (variant);

  return own && !g_str_equal (own, code);
}

void
gst_cl_loader_keep_code (GstClLoader *self, const gchar *code)
{
  g_hash_table_foreach_remove (self->kernels, has_other_code, (gpointer) code);
}

const GstClKernel *
gst_cl_loader_get (GstClLoader *self, const gchar *variant)
{
  return g_hash_table_lookup (self->kernels, variant);
}
