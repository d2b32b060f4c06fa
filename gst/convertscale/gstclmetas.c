/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmetas.h"

#include <math.h>

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

/* An edge that lands on a whole number stays there, whatever its last bit says.
 */
#define ROUNDING 1e-6

/* Rounds outwards, so that a box hides all that it did. FALSE if nothing is
 * left. */
static gboolean
move_box (const GstClGeometry *geometry, gdouble x, gdouble y, gdouble width,
    gdouble height, GstClArea *moved)
{
  const gdouble starts[] = { x, y }, sizes[] = { width, height };
  gint low[2] = { 0 }, high[2] = { 0 };

  for (gint axis = 0; axis < 2; axis++) {
    const GstClMapping mapping = gst_cl_geometry_map (geometry, axis);
    const gdouble one = (starts[axis] - mapping.offset) / mapping.ratio,
                  other = one + sizes[axis] / mapping.ratio;

    low[axis != geometry->transposes] =
        (gint) CLAMP (floor (MIN (one, other) + ROUNDING), 0, G_MAXUINT16);
    high[axis != geometry->transposes] =
        (gint) CLAMP (ceil (MAX (one, other) - ROUNDING), 0, G_MAXUINT16);
  }
  *moved = (GstClArea){ low[0], low[1], high[0] - low[0],
    .height = high[1] - low[1] };
  return width > 0 && height > 0 && gst_cl_area_clip (moved, &geometry->to);
}

static void
move_region (const GstVideoRegionOfInterestMeta *region, GstBuffer *output,
    const GstClGeometry *geometry)
{
  GstClArea box;

  /* Detectors put negative corners in these unsigned fields. */
  if (!move_box (geometry, (gint) region->x, (gint) region->y, region->w,
          region->h, &box))
    return;

  GstVideoRegionOfInterestMeta *moved =
      gst_buffer_add_video_region_of_interest_meta_id (
          output, region->roi_type, box.x, box.y, box.width, box.height);
  moved->id = region->id;
  moved->parent_id = region->parent_id;
  for (const GList *link = region->params; link; link = link->next)
    gst_video_region_of_interest_meta_add_param (
        moved, gst_structure_copy (link->data));
}

#if GST_CHECK_VERSION(1, 28, 0)

#ifdef HAVE_ANALYTICS

/* An object has no setter, so it gets the bytes of a new one. */
static void
set_box (GstAnalyticsODMtd *object, const GstClArea *box, gfloat confidence)
{
  g_autoptr (GstBuffer) scratch = gst_buffer_new ();
  GstAnalyticsODMtd made;

  gst_analytics_relation_meta_add_od_mtd (
      gst_buffer_add_analytics_relation_meta (scratch),
      gst_analytics_od_mtd_get_obj_type (object), box->x, box->y, box->width,
      box->height, confidence, &made);
  memcpy (gst_analytics_relation_meta_get_mtd_data (object->meta, object->id),
      gst_analytics_relation_meta_get_mtd_data (made.meta, made.id),
      gst_analytics_mtd_get_size (object));
}

/* The meta's own transform rounds to nearest, which uncovers the edges of a box
 * and loses the smallest. */
static void
round_outwards (GstAnalyticsRelationMeta *meta, GstAnalyticsRelationMeta *moved,
    const GstClGeometry *geometry)
{
  const GstAnalyticsMtdType type = gst_analytics_od_mtd_get_mtd_type ();
  GstAnalyticsODMtd object, copy;
  gpointer place = NULL, moved_place = NULL;

  while (moved &&
      gst_analytics_relation_meta_iterate (meta, &place, type, &object) &&
      gst_analytics_relation_meta_iterate (moved, &moved_place, type, &copy)) {
    gint x, y, width, height;
    gfloat angle, confidence;
    GstClArea box;

    gst_analytics_od_mtd_get_oriented_location (
        &object, &x, &y, &width, &height, &angle, &confidence);
    if (!move_box (geometry, x, y, width, height, &box))
      box = (GstClArea){ 0 };
    if (angle == 0)
      set_box (&copy, &box, confidence);
  }
}

#endif

static void
move_other (GstMeta *meta, GstBuffer *input, GstBuffer *output,
    const GstClGeometry *geometry, const GstVideoInfo *in,
    const GstVideoInfo *out)
{
  const GstClArea *from = &geometry->from, *to = &geometry->to;
  GstVideoMetaTransformMatrix transform = { in,
    { from->x, from->y, from->width, from->height }, out,
    { to->x, to->y, to->width, to->height }, .matrix[2][2] = 1 };

  /* The matrix is between the corners of the two rectangles. */
  for (gint axis = 0; axis < 2; axis++) {
    const gint row = axis != geometry->transposes;

    transform.matrix[row][axis] =
        (gfloat) (1 / gst_cl_geometry_map (geometry, axis).ratio);
    transform.matrix[row][2] =
        geometry->flips[axis] ? (gfloat) (row ? to->height : to->width) : 0;
  }
  meta->info->transform_func (output, meta, input,
      gst_video_meta_transform_matrix_get_quark (), &transform);
#ifdef HAVE_ANALYTICS
  if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE)
    round_outwards ((GstAnalyticsRelationMeta *) meta,
        gst_buffer_get_analytics_relation_meta (output), geometry);
#endif
}

#else

#ifdef HAVE_ANALYTICS

/* Boxes cannot be changed, so they are made anew, without what related to them.
 */
static void
move_objects (GstAnalyticsRelationMeta *meta, GstBuffer *output,
    const GstClGeometry *geometry)
{
  GstAnalyticsRelationMeta *moved =
      gst_buffer_add_analytics_relation_meta (output);
  GstAnalyticsODMtd object;
  gpointer place = NULL;

  while (gst_analytics_relation_meta_iterate (
      meta, &place, gst_analytics_od_mtd_get_mtd_type (), &object)) {
    gint x, y, width, height;
    gfloat confidence;
    GstClArea box;

    gst_analytics_od_mtd_get_location (
        &object, &x, &y, &width, &height, &confidence);
    if (move_box (geometry, x, y, width, height, &box))
      gst_analytics_relation_meta_add_od_mtd (moved,
          gst_analytics_od_mtd_get_obj_type (&object), box.x, box.y, box.width,
          box.height, confidence, NULL);
  }
}

#endif

/* A meta's own transform knows only of scaling the whole frame. */
static void
move_other (GstMeta *meta, GstBuffer *input, GstBuffer *output,
    const GstClGeometry *geometry, const GstVideoInfo *in,
    const GstVideoInfo *out)
{
  GstVideoMetaTransform transform = { (GstVideoInfo *) in,
    (GstVideoInfo *) out };

  if (geometry->from.width == in->width &&
      geometry->from.height == in->height && geometry->to.width == out->width &&
      geometry->to.height == out->height && !geometry->transposes &&
      !geometry->flips[0] && !geometry->flips[1])
    meta->info->transform_func (output, meta, input,
        gst_video_meta_transform_scale_get_quark (), &transform);
#ifdef HAVE_ANALYTICS
  else if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE)
    move_objects ((GstAnalyticsRelationMeta *) meta, output, geometry);
#endif
}

#endif

void
gst_cl_meta_move (GstMeta *meta, GstBuffer *input, GstBuffer *output,
    const GstClGeometry *geometry, const GstClLayout *in,
    const GstClLayout *out)
{
  GstVideoInfo infos[2];

  /* Only their sizes count. */
  gst_video_info_set_format (
      &infos[0], GST_VIDEO_FORMAT_GRAY8, in->width, in->height);
  gst_video_info_set_format (
      &infos[1], GST_VIDEO_FORMAT_GRAY8, out->width, out->height);
  if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    move_region ((const GstVideoRegionOfInterestMeta *) meta, output, geometry);
  else if (meta->info->transform_func)
    move_other (meta, input, output, geometry, &infos[0], &infos[1]);
}
