/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclprograms.h"

#include "gstclbytewindow.h"
#include "gstcllaunch.h"

static gchar *
general_options (const GstClDevice *device, gint bits)
{
  return g_strdup_printf ("-DSRC_BITS=%d -DCPU_VARIANT=%d -DGROUP=%u "
                          "-DPORTABLE=%d -DHAS_DOUBLE=%d%s",
      bits, device->cpu_variants, device->group_size, device->portable,
      device->has_double,
      device->has_exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt"
                                 : "");
}

/* NULL if there is no such program. */
static gchar *
window_options (const GstClDevice *device, const GstClOpClass *klass,
    const GstClLayout *in, gint plane)
{
  g_autofree gchar *general = general_options (device, in->bits);
  g_autofree gchar *defines = gst_cl_byte_window_defines (device, in, plane);

  return klass->window_source && defines
      ? g_strconcat (general, " ", defines, NULL)
      : NULL;
}

static gboolean
warm_up (cl_program program, gpointer queues, GError **error)
{
  return gst_cl_launch_all_idle (program, queues, error);
}

static gboolean
build (GstClQueues *queues, const gchar *source, const gchar *options,
    GError **error)
{
  gboolean built;
  const gboolean ready = gst_cl_context_build_program (
      queues->context, source, options, warm_up, queues, &built, error);

  gst_cl_queues_count (queues, GST_CL_COUNT_BUILDS, built);
  return ready;
}

static gboolean
build_windows (GstClQueues *queues, const GstClOpClass *klass,
    const GstClLayout *in, GError **error)
{
  for (gint plane = 0; plane < in->n_planes; plane++) {
    g_autofree gchar *options =
        window_options (&queues->context->device, klass, in, plane);

    if (options && !build (queues, klass->window_source, options, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_programs_build (GstClQueues *queues, const GstClOpClass *klass,
    const GstCaps *likely, GError **error)
{
  g_autoptr (GstCaps) formats = gst_caps_normalize (gst_cl_caps_new_all ());

  for (gint bits = 8; bits <= 32; bits *= 2) {
    g_autofree gchar *options =
        general_options (&queues->context->device, bits);

    if (!build (queues, klass->source, options, error))
      return FALSE;
  }

  for (guint i = 0; i < gst_caps_get_size (formats); i++) {
    g_autoptr (GstCaps) format = gst_caps_copy_nth (formats, i);
    GstClLayout in;

    if (!gst_caps_can_intersect (format, likely))
      continue;
    format = gst_caps_fixate (format);
    if (!gst_cl_layout_from_caps (&in, format, error) ||
        !build_windows (queues, klass, &in, error))
      return FALSE;
  }
  return TRUE;
}

cl_program
gst_cl_programs_get_general (
    GstClContext *context, const GstClOpClass *klass, const GstClLayout *in)
{
  g_autofree gchar *options = general_options (&context->device, in->bits);

  return gst_cl_context_find_program (context, klass->source, options);
}

cl_program
gst_cl_programs_get_window (GstClContext *context, const GstClOpClass *klass,
    const GstClLayout *in, gint plane)
{
  g_autofree gchar *options =
      window_options (&context->device, klass, in, plane);

  return options
      ? gst_cl_context_find_program (context, klass->window_source, options)
      : NULL;
}
