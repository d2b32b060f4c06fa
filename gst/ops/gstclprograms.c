/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclprograms.h"

#include "gstcllaunch.h"

static const gint sample_bits[] = { 8, 16, 32 };

struct _GstClPrograms
{
  GstClQueues *queues;
  const GstClOpClass *klass;
  cl_program general[G_N_ELEMENTS (sample_bits)];
  GThreadPool *builder; /* takes interned defines */
};

static gchar *
build_options (GstClPrograms *self, gint bits, const gchar *defines)
{
  const GstClDevice *device = &self->queues->context->device;

  return g_strdup_printf ("-DSRC_BITS=%d -DCPU_SHAPE=%d -DGROUP=%u "
                          "-DPORTABLE=%d -DHAS_DOUBLE=%d %s %s",
      bits, device->cpu_shape, device->group_size, device->portable,
      device->has_double, defines,
      device->has_exact_division ? "-cl-fp32-correctly-rounded-divide-sqrt"
                                 : "");
}

static gboolean
warm_up (cl_program program, gpointer queues, GError **error)
{
  return gst_cl_launch_all_idle (program, queues, error);
}

static cl_program
build (GstClPrograms *self, const gchar *source, gint bits,
    const gchar *defines, GError **error)
{
  g_autofree gchar *options = build_options (self, bits, defines);
  gboolean built;
  cl_program program = gst_cl_context_get_program (self->queues->context,
      source, options, warm_up, self->queues, &built, error);

  gst_cl_queues_count (self->queues, GST_CL_COUNT_BUILDS, built);
  return program;
}

static void
build_in_background (gpointer defines, gpointer data)
{
  GstClPrograms *self = data;
  g_autoptr (GError) error = NULL;

  if (!gst_cl_programs_build_window (self, defines, FALSE, &error))
    gst_cl_queues_fail (self->queues, error);
}

GstClPrograms *
gst_cl_programs_new (
    GstClQueues *queues, const GstClOpClass *klass, GError **error)
{
  g_autoptr (GstClPrograms) self = g_new0 (GstClPrograms, 1);

  self->queues = gst_object_ref (queues);
  self->klass = klass;
  /* These cannot wait for the background too: while PoCL compiles a kernel, it
   * starts no other. */
  for (guint i = 0; i < G_N_ELEMENTS (sample_bits); i++) {
    self->general[i] = build (self, klass->source, sample_bits[i], "", error);
    if (!self->general[i])
      return NULL;
  }
  return g_steal_pointer (&self);
}

void
gst_cl_programs_free (GstClPrograms *self)
{
  if (self->builder)
    g_thread_pool_free (self->builder, TRUE, TRUE);
  gst_object_unref (self->queues);
  g_free (self);
}

cl_program
gst_cl_programs_get_general (GstClPrograms *self, gint bits)
{
  return self->general[g_bit_nth_lsf (bits / 8, -1)];
}

cl_program
gst_cl_programs_find_window (GstClPrograms *self, const gchar *defines)
{
  g_autofree gchar *options = build_options (self, 8, defines);

  return gst_cl_context_find_program (
      self->queues->context, self->klass->window_source, options);
}

gboolean
gst_cl_programs_build_window (GstClPrograms *self, const gchar *defines,
    gboolean background, GError **error)
{
  if (!background)
    return build (self, self->klass->window_source, 8, defines, error) != NULL;
  if (gst_cl_programs_find_window (self, defines))
    return TRUE;

  if (!self->builder)
    self->builder =
        g_thread_pool_new (build_in_background, self, 1, FALSE, NULL);
  return g_thread_pool_push (
      self->builder, (gpointer) g_intern_string (defines), error);
}
