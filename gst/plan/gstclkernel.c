/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclkernel.h"

#include "runtime/gstclcache.h"

const gchar *
gst_cl_kernel_get_variant (
    const GstClKernel *kernel, const GstClLayout *in, gint plane)
{
  if (kernel->use & GST_CL_USER_CODE)
    return kernel->file;

  const GstClPlane *samples = &in->planes[plane];
  const gint even = samples->lanes[0].step;
  const gint odd = samples->lanes[1 % samples->period].step;
  g_autoptr (GString) defines = g_string_new (kernel->defines);

  g_string_append_printf (defines, " -DSRC_BITS=%d", in->bits);
  if (kernel->use & GST_CL_BY_STEP)
    g_string_append_printf (
        defines, " -DEVEN_STEP=%d -DODD_STEP=%d", even, odd);
  if (kernel->use & GST_CL_BY_GRIDS && even != odd)
    g_string_append (defines, " -DTWO_GRIDS");
  return gst_cl_variant_name (
      kernel->file, kernel->settings_size, g_strchug (defines->str));
}

static gboolean
may_be_launched (
    const GstClKernel *kernel, const GstClDevice *device, const GstClLayout *in)
{
  const guint first = device->cpu_variants ? GST_CL_CPU_8 : GST_CL_GPU_8;

  return kernel->use & first << (in->bits / 16 + in->is_complex) &&
      (!(kernel->use & GST_CL_WITH_ALPHA) ||
          gst_cl_layout_components (in) & GST_CL_COMPONENT_ALPHA) &&
      (device->has_double || !(kernel->use & GST_CL_WITH_DOUBLE));
}

guint
gst_cl_kernels_classify_plane (const GstClLayout *in, gint plane)
{
  const GstClPlane *samples = &in->planes[plane];

  return in->bits << 24 | samples->lanes[0].step << 16 |
      samples->lanes[1 % samples->period].step << 8 | !!in->is_complex << 1 |
      !!(gst_cl_layout_components (in) & GST_CL_COMPONENT_ALPHA);
}

void
gst_cl_kernels_list_variants (const GstClKernel *table,
    const GstClDevice *device, const GstClLayout *in, gint plane,
    GPtrArray *variants)
{
  for (const GstClKernel *kernel = table; kernel->file; kernel++) {
    if (!may_be_launched (kernel, device, in))
      continue;

    const gchar *variant = gst_cl_kernel_get_variant (kernel, in, plane);
    if (!g_ptr_array_find (variants, variant, NULL))
      g_ptr_array_add (variants, (gpointer) variant);
  }
}
