/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base of the OpenCL video filters. A subclass installs its properties and
 * turns their values into an operation; all the rest happens here. */

#pragma once

#include "gstclsettings.h"
#include "plan/gstclloader.h"
#include "measure/gstclmeter.h"
#include "plan/gstclop.h"

#include <gst/video/gstvideofilter.h>

G_BEGIN_DECLS

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClFilter, gst_cl_filter, GST, CL_FILTER, GstVideoFilter)

struct _GstClFilterClass
{
  GstVideoFilterClass parent_class;

  /* @settings has a field for each property. An error names the property. */
  GstClOp *(*create_op) (const GstStructure *settings, GError **error);

  /* These are optional, and for kernels that stand in no table. Each fails with
   * no error if a flush has ended its wait for a build. */
  gboolean (*preload) (GstClFilter *filter, const GstClOp *op,
      GstClLoader *loader, GstPad *pad, GError **error);
  /* Whether a change is an edit, which takes effect only once it is built. */
  gboolean (*is_edit) (const GstClOp *before, const GstClOp *after);
  /* As gst_cl_loader_poll(), for what @op needs. */
  gboolean (*build_edit) (GstClFilter *filter, const GstClOp *op,
      GstClLoader *loader, gint bits, gint64 deadline, GError **error);
  /* A new operation for this one @frame, in place of @op. */
  GstClOp *(*adapt_op) (GstClFilter *filter, GstClOp *op, GstClLoader *loader,
      gint bits, GstBuffer *frame, GError **error);

  /* For operations that measure: looks at the GstClAreas @areas of @buffer, on
   * the streaming thread, and may set the @range that its plan gets. */
  gboolean (*measure) (GstClFilter *filter, const GstClOp *op,
      GstClMeter *meter, GstBuffer *buffer, const GArray *areas,
      GstClRange *range, GError **error);
  /* Optional: whether @buffer is to pass as it is, and unmeasured. */
  gboolean (*skips_frame) (
      GstClFilter *filter, const GstClOp *op, GstBuffer *buffer);
  /* Optional: adds fields of its own to `stats`, on any thread. */
  void (*add_stats) (
      GstClFilter *filter, const GstClOp *op, GstStructure *stats);
};

/* Installs a subclass's properties, whose values the base class stores. */
void gst_cl_filter_class_install_settings (
    GstClFilterClass *klass, GParamSpec **properties, guint count);

/* For a subclass's own set_property(). */
void gst_cl_filter_set_setting (
    GstClFilter *filter, const gchar *name, const GValue *value);

G_END_DECLS
