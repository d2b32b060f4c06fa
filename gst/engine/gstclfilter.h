/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base of the OpenCL video filters: an engine in a GstVideoFilter. A
 * subclass installs its properties and turns their values into an operation. */

#pragma once

#include "gstclproperties.h"

#include <gst/video/gstvideofilter.h>

G_BEGIN_DECLS

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClFilter, gst_cl_filter, GST, CL_FILTER, GstVideoFilter)

struct _GstClFilterClass
{
  GstVideoFilterClass parent_class;

  GstClEngineClass engine;
  /* As gst_cl_negotiation_query_caps(), which is the default. */
  GstCaps *(*query_caps) (
      const GstClOp *op, GstPad *pad, GstPad *other, GstCaps *filter);
  /* Optional: whether the settings of the next frame call for a new
   * negotiation. */
  gboolean (*wants_caps) (GstClFilter *filter);
  /* Optional: how @buffer is to be converted, where that is more than a change
   * of format. */
  GstClConversion (*get_conversion) (GstClFilter *filter, GstBuffer *buffer);
};

/* Replaces the pad templates. It takes the plain caps @in and @out. */
void gst_cl_filter_class_set_caps (
    GstClFilterClass *klass, GstCaps *in, GstCaps *out);

/* Installs a subclass's properties, and those of regions and components. */
void gst_cl_filter_class_install_settings (
    GstClFilterClass *klass, GParamSpec **properties, guint count);

G_END_DECLS
