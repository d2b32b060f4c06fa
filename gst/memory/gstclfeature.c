/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclfeature.h"

#include "gstclcuda.h"

#include <gst/allocators/allocators.h>

static const gchar *const names[] = {
  [GST_CL_FEATURE_OPENCL] = GST_CAPS_FEATURE_MEMORY_OPENCL,
#ifdef HAVE_CUDA
  [GST_CL_FEATURE_CUDA] = GST_CL_CAPS_FEATURE_CUDA,
#endif
  [GST_CL_FEATURE_DMABUF] = GST_CAPS_FEATURE_MEMORY_DMABUF,
};

static GstClFeature
find_feature (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  for (guint i = 0;
       !gst_caps_features_is_any (features) && i < G_N_ELEMENTS (names); i++) {
    if (names[i] && gst_caps_features_contains (features, names[i]))
      return i;
  }
  return GST_CL_FEATURE_PLAIN;
}

GstClFeature
gst_cl_feature_of (const GstCaps *caps)
{
  return caps && gst_caps_get_size (caps) > 0 ? find_feature (caps, 0)
                                              : GST_CL_FEATURE_PLAIN;
}

#if GST_CHECK_VERSION(1, 24, 0)

/* A DRM format with no modifier is linear. */
static gchar *
rename_format (const gchar *name, gboolean to_drm)
{
  guint64 modifier = 0;

  if (to_drm) {
    const guint32 fourcc = gst_video_dma_drm_fourcc_from_format (
        gst_video_format_from_string (name));

    return fourcc ? gst_video_dma_drm_fourcc_to_string (fourcc, modifier)
                  : NULL;
  }

  const GstVideoFormat format = gst_video_dma_drm_fourcc_to_format (
      gst_video_dma_drm_fourcc_from_string (name, &modifier));
  return format != GST_VIDEO_FORMAT_UNKNOWN && modifier == 0
      ? g_strdup (gst_video_format_to_string (format))
      : NULL;
}

/* Between `format` and `drm-format`. FALSE if no format is left. */
static gboolean
rename_formats (GstStructure *structure, gboolean to_drm)
{
  const GValue *formats =
      gst_structure_get_value (structure, to_drm ? "format" : "drm-format");
  const gboolean is_list = formats && GST_VALUE_HOLDS_LIST (formats);
  g_auto (GValue) renamed = G_VALUE_INIT;

  g_value_init (&renamed, GST_TYPE_LIST);
  for (guint i = 0;
       formats && i < (is_list ? gst_value_list_get_size (formats) : 1); i++) {
    const GValue *format =
        is_list ? gst_value_list_get_value (formats, i) : formats;
    GValue name = G_VALUE_INIT;

    g_value_take_string (g_value_init (&name, G_TYPE_STRING),
        G_VALUE_HOLDS_STRING (format)
            ? rename_format (g_value_get_string (format), to_drm)
            : NULL);
    if (g_value_get_string (&name))
      gst_value_list_append_and_take_value (&renamed, &name);
  }

  const guint count = gst_value_list_get_size (&renamed);
  gst_structure_remove_fields (structure, "format", "drm-format", NULL);
  if (to_drm)
    gst_structure_set (structure, "format", G_TYPE_STRING, "DMA_DRM", NULL);
  if (count > 0)
    gst_structure_set_value (structure, to_drm ? "drm-format" : "format",
        count == 1 ? gst_value_list_get_value (&renamed, 0) : &renamed);
  return count > 0 || !formats;
}

#else

/* DMABuf caps have the plain formats, and no modifiers. */
static gboolean
rename_formats (GstStructure *structure, gboolean to_drm)
{
  return !gst_structure_has_field (structure, "drm-format");
}

#endif

GstCaps *
gst_cl_feature_offer (GstCaps *caps)
{
  const guint count = gst_caps_get_size (caps);

  caps = gst_caps_make_writable (caps);
  for (guint feature = 0; feature < G_N_ELEMENTS (names); feature++) {
    for (guint i = 0; names[feature] && i < count; i++) {
      GstStructure *structure =
          gst_structure_copy (gst_caps_get_structure (caps, i));

      if (feature == GST_CL_FEATURE_OPENCL ||
          (gst_structure_has_name (structure, "video/x-raw") &&
              (feature != GST_CL_FEATURE_DMABUF ||
                  rename_formats (structure, TRUE))))
        gst_caps_append_structure_full (
            caps, structure, gst_caps_features_new_single (names[feature]));
      else
        gst_structure_free (structure);
    }
  }
  return caps;
}

GstCaps *
gst_cl_feature_remove (GstCaps *caps)
{
  if (gst_caps_is_any (caps))
    return gst_caps_ref (caps);

  GstCaps *plain = gst_caps_new_empty ();
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstClFeature feature = find_feature (caps, i);
    g_autoptr (GstStructure) structure =
        gst_structure_copy (gst_caps_get_structure (caps, i));

    if (feature == GST_CL_FEATURE_DMABUF && !rename_formats (structure, FALSE))
      continue;

    GstCapsFeatures *features =
        gst_caps_features_copy (gst_caps_get_features (caps, i));
    if (feature)
      gst_caps_features_remove (features, names[feature]);
    plain = gst_caps_merge_structure_full (
        plain, g_steal_pointer (&structure), features);
  }
  return plain;
}

gboolean
gst_cl_feature_get_layout (GstClLayout *layout, GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) plain = gst_cl_feature_remove (caps);

  if (gst_caps_is_empty (plain))
    return GST_CL_BAD_FORMAT (
        error, "The DMABuf's layout is not linear, or its format is unknown");
  return gst_cl_layout_from_caps (layout, plain, error);
}

static gboolean
names_feature (const GstCaps *caps, GstClFeature feature)
{
  for (guint i = 0; caps && i < gst_caps_get_size (caps); i++) {
    if (find_feature (caps, i) == feature)
      return TRUE;
  }
  return FALSE;
}

/* A neighbour that takes OpenCL memory is one of ours, or takes anything. */
GstCaps *
gst_cl_feature_suit (
    GstCaps *caps, const GstCaps *offer, const GstClDevice *device)
{
  if (!device || gst_caps_is_any (caps))
    return caps;

  const gboolean prefers_cuda = names_feature (offer, GST_CL_FEATURE_CUDA) &&
      !names_feature (offer, GST_CL_FEATURE_OPENCL) &&
      gst_cl_cuda_has_device (device);
  GstCaps *first = gst_caps_new_empty (), *rest = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstClFeature feature = find_feature (caps, i);

    if (feature != GST_CL_FEATURE_DMABUF || device->import.takes_dma_buf)
      gst_caps_append (
          prefers_cuda && feature == GST_CL_FEATURE_CUDA ? first : rest,
          gst_caps_copy_nth (caps, i));
  }
  gst_caps_unref (caps);
  gst_caps_append (first, rest);
  return first;
}

GstCaps *
gst_cl_feature_restore (GstCaps *chosen, GstCaps *allowed)
{
  g_autoptr (GstCaps) all = gst_cl_feature_offer (chosen);
  GstCaps *taken =
      gst_caps_intersect_full (allowed, all, GST_CAPS_INTERSECT_FIRST);

  return gst_caps_is_empty (taken) ? taken : gst_caps_fixate (taken);
}
