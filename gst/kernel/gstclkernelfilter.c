/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clkernel
 *
 * Runs the user's own OpenCL C once for each sample, or for each pixel.
 *
 * |[
 * gst-launch-1.0 v4l2src ! \
 *     clkernel pixel="(float4) (pow (v.xyz, 0.8f), v.w)" ! autovideosink
 * ]|
 */

#include "gstclkernelfilter.h"

#include "language/gstclparamproxy.h"
#include "language/gstclusersettings.h"

struct _GstClKernelFilter
{
  GstClFilter parent;
};

#define gst_cl_kernel_filter_parent_class parent_class
G_DEFINE_TYPE_WITH_CODE (GstClKernelFilter, gst_cl_kernel_filter,
    GST_TYPE_CL_FILTER,
    G_IMPLEMENT_INTERFACE (
        GST_TYPE_CHILD_PROXY, gst_cl_param_proxy_interface_init));
GST_ELEMENT_REGISTER_DEFINE (
    clkernel, "clkernel", GST_RANK_NONE, GST_TYPE_CL_KERNEL_FILTER);

static gboolean
gst_cl_kernel_filter_check_op (
    GstElement *element, const GstClOp *op, GError **error)
{
  const GstClUserCode *code = ((const GstClUserOp *) op)->code;

  return code->named_inputs <= 1 ||
      GST_CL_BAD_SETTING (error,
          "%s: clkernel has one input. Use clmixer for more", code->origin);
}

static void
gst_cl_kernel_filter_constructed (GObject *object)
{
  G_OBJECT_CLASS (parent_class)->constructed (object);
  gst_cl_user_settings_init (object);
}

static void
gst_cl_kernel_filter_class_init (GstClKernelFilterClass *klass)
{
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);
  g_autoptr (GstCaps) real = gst_cl_caps_new_real ();

  G_OBJECT_CLASS (klass)->constructed = gst_cl_kernel_filter_constructed;
  gst_cl_user_settings_class_init (
      G_OBJECT_CLASS (klass), &filter_class->engine);
  filter_class->engine.check_op = gst_cl_kernel_filter_check_op;
  gst_cl_filter_class_set_caps (filter_class, gst_caps_ref (real),
      gst_caps_merge (gst_caps_ref (real),
          gst_cl_caps_convert (real, GST_PAD_SINK, FALSE)));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL kernel", "Filter/Effect/Video",
      "Runs your own shader, in OpenCL C, for each sample or pixel on an "
      "OpenCL device",
      "The gst-opencl developers");
}

static void
gst_cl_kernel_filter_init (GstClKernelFilter *self)
{
}
