/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclqueues.h"

G_DEFINE_TYPE (GstClQueues, gst_cl_queues, GST_TYPE_OBJECT);

static void
gst_cl_queues_finalize (GObject *object)
{
  GstClQueues *self = GST_CL_QUEUES (object);

  for (gint role = 0; role < GST_CL_N_QUEUES; role++)
    g_clear_pointer (&self->handles[role], clReleaseCommandQueue);
  g_weak_ref_clear (&self->element);
  gst_object_unref (self->context);

  G_OBJECT_CLASS (gst_cl_queues_parent_class)->finalize (object);
}

static void
gst_cl_queues_class_init (GstClQueuesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_queues_finalize;
}

static void
gst_cl_queues_init (GstClQueues *self)
{
}

GstClQueues *
gst_cl_queues_new (GstClContext *context, GstElement *element, GError **error)
{
  g_autoptr (GstClQueues) self =
      gst_object_ref_sink (g_object_new (GST_TYPE_CL_QUEUES, NULL));

  self->context = gst_object_ref (context);
  g_weak_ref_init (&self->element, element);
  /* The log then names the element. */
  g_autofree gchar *name = gst_element_get_name (element);
  gst_object_set_name (GST_OBJECT (self), name);

  for (gint role = 0; role < GST_CL_N_QUEUES; role++) {
    const gboolean timed =
        context->device.profiled && role == GST_CL_QUEUE_COMPUTE;
    cl_int status;

    self->handles[role] = clCreateCommandQueue (context->handle,
        context->device.id, timed ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    if (!gst_cl_check (status, "create a command queue", error))
      return NULL;
  }
  return g_steal_pointer (&self);
}

GstElement *
gst_cl_queues_get_element (GstClQueues *self)
{
  return g_weak_ref_get (&self->element);
}

void
gst_cl_queues_count (GstClQueues *self, GstClCount count, guint64 amount)
{
  GST_OBJECT_LOCK (self);
  self->counts[count] += amount;
  GST_OBJECT_UNLOCK (self);
}

GstStructure *
gst_cl_queues_get_stats (GstClQueues *self)
{
  static const gchar *const names[GST_CL_N_COUNTS] = { "frames", "uploads",
    "downloads", "builds", "regions", "frames-without-region", "kernel-time",
    "timed-frames" };
  const gint shown = self && self->context->device.profiled
      ? GST_CL_N_COUNTS
      : GST_CL_COUNT_KERNEL_TIME;
  GstStructure *stats = gst_structure_new_empty ("application/x-opencl-stats");
  guint64 counts[GST_CL_N_COUNTS] = { 0 };

  if (self) {
    GST_OBJECT_LOCK (self);
    memcpy (counts, self->counts, sizeof (counts));
    GST_OBJECT_UNLOCK (self);
  }
  for (gint i = 0; i < shown; i++)
    gst_structure_set (stats, names[i], G_TYPE_UINT64, counts[i], NULL);
  gst_structure_set (stats, "pending-builds", G_TYPE_UINT64,
      (guint64) (self ? gst_cl_helper_count_pending (self->context->idle_helper)
                      : 0),
      NULL);
  return stats;
}

void
gst_cl_queues_fail (GstClQueues *self, const GError *error)
{
  g_autoptr (GstElement) element = gst_cl_queues_get_element (self);

  if (g_atomic_int_compare_and_exchange (&self->failed, FALSE, TRUE) && element)
    GST_CL_POST (element, GST_MESSAGE_ERROR, error);
}

gboolean
gst_cl_queues_have_failed (GstClQueues *self)
{
  return g_atomic_int_get (&self->failed);
}
