/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclfeature.h"

static gboolean
has_feature (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, GST_CAPS_FEATURE_MEMORY_OPENCL);
}

GstCaps *
gst_cl_feature_offer (GstCaps *caps)
{
  GstCaps *on_device = gst_caps_copy (caps);

  gst_caps_set_features_simple (
      on_device, gst_caps_features_new_single (GST_CAPS_FEATURE_MEMORY_OPENCL));
  caps = gst_caps_make_writable (caps);
  gst_caps_append (caps, on_device);
  return caps;
}

GstCaps *
gst_cl_feature_remove (GstCaps *caps)
{
  if (gst_caps_is_any (caps))
    return gst_caps_ref (caps);

  GstCaps *plain = gst_caps_new_empty ();
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstCapsFeatures *features =
        gst_caps_features_copy (gst_caps_get_features (caps, i));

    if (has_feature (caps, i))
      gst_caps_features_remove (features, GST_CAPS_FEATURE_MEMORY_OPENCL);
    plain = gst_caps_merge_structure_full (
        plain, gst_structure_copy (gst_caps_get_structure (caps, i)), features);
  }
  return plain;
}

gboolean
gst_cl_feature_is_negotiated (GstQuery *query)
{
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  return caps && gst_caps_get_size (caps) > 0 && has_feature (caps, 0);
}
