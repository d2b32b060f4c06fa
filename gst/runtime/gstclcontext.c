/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcontext.h"

#include "gstclsignals.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_context_debug);
#define GST_CAT_DEFAULT gst_cl_context_debug

G_DEFINE_TYPE_WITH_CODE (GstClContext, gst_cl_context, GST_TYPE_OBJECT,
    GST_DEBUG_CATEGORY_INIT (
        gst_cl_context_debug, "clcontext", 0, "OpenCL contexts"));

/* GWeakRefs to the live contexts. */
static GList *registry;
G_LOCK_DEFINE_STATIC (registry);

static void
gst_cl_context_finalize (GObject *object)
{
  GstClContext *self = GST_CL_CONTEXT (object);

  g_clear_pointer (&self->idle_helper, gst_cl_helper_free);
  g_clear_pointer (&self->urgent_helper, gst_cl_helper_free);
  g_clear_pointer (&self->cache, gst_cl_cache_free);
  g_clear_pointer (&self->service_queue, clReleaseCommandQueue);
  g_clear_pointer (&self->handle, clReleaseContext);

  G_OBJECT_CLASS (gst_cl_context_parent_class)->finalize (object);
}

static void
gst_cl_context_class_init (GstClContextClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_context_finalize;
}

static void
gst_cl_context_init (GstClContext *self)
{
}

static gboolean
open_handle (GstClContext *self, cl_context adopted, GError **error)
{
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) self->device.platform, 0 };
  cl_int status;

  if (adopted) {
    if (!gst_cl_check (
            clRetainContext (adopted), "use the application's context", error))
      return FALSE;
    self->handle = adopted;
    self->adopted = TRUE;
  } else {
    self->handle =
        clCreateContext (properties, 1, &self->device.id, NULL, NULL, &status);
    if (!gst_cl_check (status, "create a context", error))
      return FALSE;
  }

  self->service_queue =
      clCreateCommandQueue (self->handle, self->device.id, 0, &status);
  return gst_cl_check (
      status, "create a queue for the context's device", error);
}

static GstClContext *
context_new (cl_context adopted, cl_device_id id, GError **error)
{
  GST_CL_GUARD_SIGNALS ();
  g_autoptr (GstClContext) self =
      gst_object_ref_sink (g_object_new (GST_TYPE_CL_CONTEXT, NULL));

  if (!gst_cl_device_describe (&self->device, id, error) ||
      !open_handle (self, adopted, error))
    return NULL;

  self->cache =
      gst_cl_cache_new (self->handle, &self->device, self->service_queue);
  self->idle_helper = gst_cl_helper_new (self->cache, &self->device, FALSE);
  self->urgent_helper = gst_cl_helper_new (self->cache, &self->device, TRUE);
  GST_INFO_OBJECT (self, "opened %s", self->device.name);
  return g_steal_pointer (&self);
}

/* Also drops the entries of contexts that are gone. */
static GstClContext *
find_registered (cl_context handle, cl_device_id device)
{
  for (GList *link = registry, *next; link; link = next) {
    g_autoptr (GstClContext) context = g_weak_ref_get (link->data);

    next = link->next;
    if (!context) {
      g_weak_ref_clear (link->data);
      g_free (link->data);
      registry = g_list_delete_link (registry, link);
    } else if (context->device.id == device &&
        (handle ? context->handle == handle : !context->adopted)) {
      return g_steal_pointer (&context);
    }
  }
  return NULL;
}

GstClContext *
gst_cl_context_adopt (cl_context handle, cl_device_id device, GError **error)
{
  G_LOCK (registry);
  GstClContext *context = find_registered (handle, device);
  if (!context && (context = context_new (handle, device, error))) {
    GWeakRef *entry = g_new (GWeakRef, 1);

    g_weak_ref_init (entry, context);
    registry = g_list_prepend (registry, entry);
  }
  G_UNLOCK (registry);
  return context;
}

GstClContext *
gst_cl_context_for_device (cl_device_id device, GError **error)
{
  return gst_cl_context_adopt (NULL, device, error);
}

cl_mem
gst_cl_context_new_buffer (GstClContext *self, cl_mem_flags flags, gsize size,
    gpointer host, const gchar *step, GError **error)
{
  cl_int status;
  cl_mem buffer = clCreateBuffer (self->handle, flags, size, host, &status);

  return gst_cl_check (status, step, error) ? buffer : NULL;
}

cl_mem
gst_cl_context_wrap (
    GstClContext *self, cl_mem_flags flags, gsize size, gpointer host)
{
  g_autoptr (GError) error = NULL;
  cl_mem buffer = gst_cl_context_new_buffer (self, flags | CL_MEM_USE_HOST_PTR,
      size, host, "use the host's memory in place", &error);

  if (!buffer)
    GST_INFO_OBJECT (self, "%s", error->message);
  return buffer;
}
