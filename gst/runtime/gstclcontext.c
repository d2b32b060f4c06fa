/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcontext.h"

#include "gstclsignals.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_context_debug);
#define GST_CAT_DEFAULT gst_cl_context_debug

G_DEFINE_TYPE_WITH_CODE (GstClContext, gst_cl_context, GST_TYPE_OBJECT,
    GST_DEBUG_CATEGORY_INIT (
        gst_cl_context_debug, "clcontext", 0, "OpenCL contexts and programs"));

/* GWeakRefs to the live contexts. */
static GList *registry;
G_LOCK_DEFINE_STATIC (registry);

static void
release_program (gpointer program)
{
  clReleaseProgram (program);
}

static void
gst_cl_context_finalize (GObject *object)
{
  GstClContext *self = GST_CL_CONTEXT (object);

  g_hash_table_unref (self->programs);
  g_clear_pointer (&self->service_queue, clReleaseCommandQueue);
  g_clear_pointer (&self->handle, clReleaseContext);
  g_mutex_clear (&self->build_lock);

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
  g_mutex_init (&self->build_lock);
  self->programs =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, release_program);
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

static void
append_build_log (GstClContext *self, cl_program program, GError **error)
{
  gsize size = 0;

  clGetProgramBuildInfo (
      program, self->device.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree gchar *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (
      program, self->device.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);

  if (*g_strstrip (log)) {
    g_autofree gchar *text = g_utf8_make_valid (log, -1);
    g_autofree gchar *sentence = g_strconcat ("The build log:\n", text, NULL);

    gst_cl_error_append (error, sentence);
  }
  if (!strstr (log, "error"))
    gst_cl_error_append_cache_hint (error);
}

static cl_program
build_program (GstClContext *self, const gchar *source, const gchar *options,
    GstClWarmUpFunc warm_up, gpointer user_data, GError **error)
{
  GST_CL_GUARD_SIGNALS ();
  /* Without -w, PoCL prints warnings on the application's stderr. Some drivers
   * default to a later language, whose address spaces differ. */
  g_autofree gchar *all_options =
      g_strconcat ("-w -cl-std=CL1.2 ", options, NULL);
  const gint64 start = g_get_monotonic_time ();
  cl_int status;
  cl_program program =
      clCreateProgramWithSource (self->handle, 1, &source, NULL, &status);

  if (!gst_cl_check (status, "create a program", error))
    return NULL;

  status =
      clBuildProgram (program, 1, &self->device.id, all_options, NULL, NULL);
  if (!gst_cl_check (status, "build the kernels", error)) {
    append_build_log (self, program, error);
  } else if (warm_up (program, user_data, error)) {
    GST_INFO_OBJECT (self, "built a program in %" G_GINT64_FORMAT " ms: %s",
        (g_get_monotonic_time () - start) / 1000, options);
    return program;
  }
  clReleaseProgram (program);
  return NULL;
}

static gchar *
program_key (const gchar *source, const gchar *options)
{
  return g_strdup_printf ("%p %s", source, options);
}

cl_program
gst_cl_context_find_program (
    GstClContext *self, const gchar *source, const gchar *options)
{
  g_autofree gchar *key = program_key (source, options);

  GST_OBJECT_LOCK (self);
  cl_program program = g_hash_table_lookup (self->programs, key);
  GST_OBJECT_UNLOCK (self);
  return program;
}

gboolean
gst_cl_context_build_program (GstClContext *self, const gchar *source,
    const gchar *options, GstClWarmUpFunc warm_up, gpointer user_data,
    gboolean *built, GError **error)
{
  cl_program program = gst_cl_context_find_program (self, source, options);

  /* A program that is ready does not wait for the build of another. */
  *built = FALSE;
  if (program)
    return TRUE;

  g_mutex_lock (&self->build_lock);
  program = gst_cl_context_find_program (self, source, options);
  if (!program &&
      (program = build_program (
           self, source, options, warm_up, user_data, error))) {
    *built = TRUE;
    GST_OBJECT_LOCK (self);
    g_hash_table_insert (
        self->programs, program_key (source, options), program);
    GST_OBJECT_UNLOCK (self);
  }
  g_mutex_unlock (&self->build_lock);
  return program != NULL;
}
