/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcldetections.h"

#include <gst/video/video.h>
#include <math.h>

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

static gchar *
normalise (const gchar *label)
{
  g_autofree gchar *valid = g_utf8_make_valid (label ? label : "", -1);
  g_autofree gchar *folded = g_utf8_casefold (valid, -1);
  GString *packed = g_string_new (NULL);

  for (const gchar *at = folded; *at; at = g_utf8_next_char (at)) {
    const gunichar letter = g_utf8_get_char (at);
    const GUnicodeType type = g_unichar_type (letter);

    if (!g_unichar_isspace (letter) && type != G_UNICODE_DASH_PUNCTUATION &&
        type != G_UNICODE_CONNECT_PUNCTUATION)
      g_string_append_unichar (packed, letter);
  }
  return g_string_free (packed, FALSE);
}

GStrv
gst_cl_detections_parse_labels (const gchar *list)
{
  g_autofree gchar *whole = normalise (list);
  g_auto (GStrv) parts = g_strsplit_set (whole, ",;|", -1);
  GPtrArray *labels = g_ptr_array_new ();

  for (GStrv part = parts; *part; part++) {
    if (**part)
      g_ptr_array_add (labels, g_strdup (*part));
  }
  /* ImageNet's labels, for one, have commas of their own. */
  if (labels->len > 1)
    g_ptr_array_add (labels, g_steal_pointer (&whole));
  g_ptr_array_add (labels, NULL);
  return (GStrv) g_ptr_array_free (labels, FALSE);
}

static gboolean
is_wanted (GStrv labels, GQuark type, GHashTable *passed_over)
{
  if (g_strv_contains ((const gchar *const *) labels, "*"))
    return TRUE;

  g_autofree gchar *label = normalise (g_quark_to_string (type));
  if (g_strv_contains ((const gchar *const *) labels, label))
    return TRUE;

  g_hash_table_add (passed_over, GUINT_TO_POINTER (type));
  return FALSE;
}

static void
add_box (GArray *boxes, GQuark label, gdouble x, gdouble y, gdouble width,
    gdouble height)
{
  const GstClBox box = { x, y, x + width, y + height, label };

  if (width > 0 && height > 0)
    g_array_append_val (boxes, box);
}

#ifdef HAVE_ANALYTICS

/* A box turns about its centre. One at an unknown angle gets the whole circle.
 */
static void
add_object (GArray *boxes, GQuark label, const GstAnalyticsODMtd *object)
{
  gint x = 0, y = 0, width = 0, height = 0;
  gfloat angle = 0, confidence;

#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_od_mtd_get_oriented_location (
      object, &x, &y, &width, &height, &angle, &confidence);
#else
  gst_analytics_od_mtd_get_location (
      (GstAnalyticsODMtd *) object, &x, &y, &width, &height, &confidence);
#endif

  const gdouble along = isfinite (angle) ? fabs (cos ((gdouble) angle)) : 1;
  const gdouble across = isfinite (angle) ? fabs (sin ((gdouble) angle)) : 1;
  const gdouble wide = width * along + height * across;
  const gdouble tall = width * across + height * along;

  add_box (boxes, label, x + (width - wide) / 2, y + (height - tall) / 2, wide,
      tall);
}

static void
read_analytics (
    GstBuffer *buffer, GStrv labels, GArray *boxes, GHashTable *passed_over)
{
  gpointer state = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_ANALYTICS_RELATION_META_API_TYPE))) {
    gpointer place = NULL;
    GstAnalyticsODMtd object;

    while (
        gst_analytics_relation_meta_iterate ((GstAnalyticsRelationMeta *) meta,
            &place, gst_analytics_od_mtd_get_mtd_type (), &object)) {
      const GQuark label = gst_analytics_od_mtd_get_obj_type (&object);

      if (is_wanted (labels, label, passed_over))
        add_object (boxes, label, &object);
    }
  }
}

#endif

void
gst_cl_detections_read (
    GstBuffer *buffer, GStrv labels, GArray *boxes, GHashTable *passed_over)
{
  const GstVideoRegionOfInterestMeta *meta;
  gpointer state = NULL;
  GQuark judged = G_MAXUINT32;
  gboolean wanted = FALSE;

  while ((meta = (gpointer) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    if (meta->roi_type != judged)
      wanted = is_wanted (labels, judged = meta->roi_type, passed_over);
    /* Detectors put negative corners in these unsigned fields, for objects
     * that are leaving the frame. */
    if (wanted)
      add_box (boxes, judged, (gint) meta->x, (gint) meta->y, meta->w, meta->h);
  }
#ifdef HAVE_ANALYTICS
  read_analytics (buffer, labels, boxes, passed_over);
#endif
}

gboolean
gst_cl_detections_are_unreadable (GstBuffer *buffer)
{
#ifdef HAVE_ANALYTICS
  return FALSE;
#else
  const GType api = g_type_from_name ("GstAnalyticsRelationMetaAPI");

  return api && gst_buffer_get_meta (buffer, api);
#endif
}
