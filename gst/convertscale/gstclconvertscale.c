/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clconvertscale
 *
 * Converts, scales, crops, turns and demosaics video on an OpenCL device. It
 * tone-maps HDR, letterboxes with the detectors' boxes moved to match, and
 * makes normalised float tensors.
 *
 * |[
 * gst-launch-1.0 v4l2src ! clconvertscale ! \
 *     video/x-raw,format=RGB,width=640,height=640,pixel-aspect-ratio=1/1 ! \
 *     fakesink
 * ]|
 */

#include "gstclconvertscale.h"

#include "engine/gstclnegotiation.h"
#include "gstclconvertsettings.h"
#include "gstclmetas.h"

struct _GstClConvertScale
{
  GstClFilter parent;

  /* The streaming thread's. */
  GstVideoOrientationMethod tagged;
  gboolean followed_tag;      /* when the tags last went downstream */
  GstClConversion negotiated; /* the settings that the output's caps are for */
};

#define gst_cl_convert_scale_parent_class parent_class
G_DEFINE_TYPE_WITH_CODE (GstClConvertScale, gst_cl_convert_scale,
    GST_TYPE_CL_FILTER, G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL));
GST_ELEMENT_REGISTER_DEFINE (
    clconvertscale, "clconvertscale", GST_RANK_NONE, GST_TYPE_CL_CONVERT_SCALE);

static const GstClConvertOp *
get_op (gpointer self)
{
  return (const GstClConvertOp *) gst_cl_engine_of (self)->op;
}

/* @buffer may be NULL. */
static GstClConversion
gst_cl_convert_scale_get_conversion (GstClFilter *filter, GstBuffer *buffer)
{
  const GstClLayout *in = &gst_cl_engine_of (filter)->in;
  const GstVideoCropMeta *crop =
      buffer ? gst_buffer_get_video_crop_meta (buffer) : NULL;
  GstClConversion conversion = get_op (filter)->conversion;

  if (get_op (filter)->follows_tag)
    conversion.direction = GST_CL_CONVERT_SCALE (filter)->tagged;
  /* One that reaches outside the frame is refused when the planes are placed.
   */
  if (crop && !gst_cl_layout_applies_crop (in, crop)) {
    conversion.meta_crop[0] = (gint) crop->x;
    conversion.meta_crop[1] = (gint) crop->y;
    conversion.meta_crop[2] = (gint) (in->width - crop->x - crop->width);
    conversion.meta_crop[3] = (gint) (in->height - crop->y - crop->height);
  }
  return conversion;
}

/* Negotiation */

static GstCaps *
gst_cl_convert_scale_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) plain = gst_cl_feature_remove (caps);
  g_autoptr (GstCaps) other =
      gst_cl_feature_offer (gst_cl_caps_convert (plain, direction, TRUE));

  return filter
      ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (other);
}

/* What needs no work comes first. */
static GstCaps *
gst_cl_convert_scale_query_caps (
    const GstClOp *op, GstPad *pad, GstPad *other, GstCaps *filter)
{
  g_autoptr (GstCaps) offer = filter
      ? gst_cl_convert_scale_transform_caps (
            NULL, GST_PAD_DIRECTION (pad), filter, NULL)
      : NULL;
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (other, offer);
  g_autoptr (GstCaps) floats = gst_cl_caps_select (peer, "video/x-float");
  g_autoptr (GstCaps) known = gst_cl_convert_scale_transform_caps (
      NULL, GST_PAD_DIRECTION (other), peer, NULL);
  g_autoptr (GstCaps) caps = gst_caps_merge (
      gst_caps_intersect_full (peer, known, GST_CAPS_INTERSECT_FIRST),
      gst_caps_ref (known));

  if (!filter)
    return g_steal_pointer (&caps);

  GstCaps *answer =
      gst_caps_intersect_full (caps, filter, GST_CAPS_INTERSECT_FIRST);
  return GST_PAD_IS_SINK (pad) &&
          !((const GstClConvertOp *) op)->conversion.normalize &&
          gst_caps_is_empty (floats)
      ? gst_cl_negotiation_prefer_video (answer)
      : answer;
}

static GstCaps *
choose_caps (GstClConvertScale *self, GstCaps *in_caps)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  g_autoptr (GstCaps) offer =
      gst_cl_convert_scale_transform_caps (trans, GST_PAD_SINK, in_caps, NULL);
  g_autoptr (GstCaps) allowed = gst_cl_negotiation_find_taken (
      trans->srcpad, offer, &gst_cl_engine_of (self)->context->device);
  GstClLayout in;

  self->negotiated =
      gst_cl_convert_scale_get_conversion (GST_CL_FILTER (self), NULL);
  /* Bad caps and settings are reported when the caps are set. */
  if (!gst_cl_feature_get_layout (&in, in_caps, NULL))
    return gst_caps_is_empty (allowed)
        ? gst_caps_ref (allowed)
        : gst_caps_fixate (gst_caps_ref (allowed));

  GstClLayout frame = gst_cl_conversion_frame (&self->negotiated, &in);
  frame.width = MAX (frame.width, 1);
  frame.height = MAX (frame.height, 1);
  return gst_cl_negotiation_choose_conversion (&frame, in_caps, allowed);
}

static GstCaps *
gst_cl_convert_scale_fixate_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *allowed)
{
  gst_caps_unref (allowed);
  return choose_caps (GST_CL_CONVERT_SCALE (trans), caps);
}

/* A negotiation drains the queues downstream, so a zoom into a fixed size has
 * none. */
static gboolean
gst_cl_convert_scale_wants_caps (GstClFilter *filter)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (filter);
  const GstClConversion conversion =
      gst_cl_convert_scale_get_conversion (filter, NULL);
  g_autoptr (GstCaps) in =
      gst_pad_get_current_caps (GST_BASE_TRANSFORM_SINK_PAD (self));
  g_autoptr (GstCaps) out =
      gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (self));

  if (!in || !out || gst_cl_conversion_equal (&conversion, &self->negotiated))
    return FALSE;

  g_autoptr (GstCaps) wanted = choose_caps (self, in);
  return !gst_caps_is_equal (wanted, out);
}

/* Frames */

/* A picture that has been turned by its tag must not be turned again. */
static GstEvent *
follow_tag (GstClConvertScale *self, GstEvent *event)
{
  g_autoptr (GstClOp) op = gst_cl_engine_ref_op (gst_cl_engine_of (self));
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  if (!gst_video_orientation_from_tag (tags, &self->tagged))
    return event;
  self->followed_tag = ((GstClConvertOp *) op)->follows_tag;
  if (!self->followed_tag)
    return event;

  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (
      tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);

  GstEvent *upright = gst_event_new_tag (tags);
  gst_event_set_seqnum (upright, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return upright;
}

static gboolean
gst_cl_convert_scale_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    self->tagged = GST_VIDEO_ORIENTATION_IDENTITY;
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG)
    event = follow_tag (self, event);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

/* Since the tags came, video-direction may have changed to or from auto. */
static GstFlowReturn
gst_cl_convert_scale_submit_input_buffer (
    GstBaseTransform *trans, gboolean discont, GstBuffer *input)
{
  GstClConvertScale *self = GST_CL_CONVERT_SCALE (trans);
  const GstFlowReturn flow = GST_BASE_TRANSFORM_CLASS (parent_class)
                                 ->submit_input_buffer (trans, discont, input);
  GstEvent *event;

  if (self->tagged == GST_VIDEO_ORIENTATION_IDENTITY ||
      self->followed_tag == get_op (self)->follows_tag)
    return flow;
  for (guint i = 0;
       (event = gst_pad_get_sticky_event (trans->sinkpad, GST_EVENT_TAG, i));
       i++)
    gst_pad_push_event (trans->srcpad, follow_tag (self, event));
  return flow;
}

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (
      meta->info->api, g_quark_from_static_string (tag));
}

static gboolean
gst_cl_convert_scale_transform_meta (
    GstBaseTransform *trans, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  const GstClEngine *engine = gst_cl_engine_of (trans);
  const GstClConversion conversion =
      gst_cl_convert_scale_get_conversion (GST_CL_FILTER (trans), input);

  if (meta->info->api == GST_VIDEO_CROP_META_API_TYPE ||
      has_tag (meta, GST_META_TAG_VIDEO_COLORSPACE_STR))
    return FALSE;
  if (!(has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR) ||
          has_tag (meta, GST_META_TAG_VIDEO_ORIENTATION_STR)) ||
      gst_cl_conversion_keeps_places (&conversion, &engine->in, &engine->out))
    return TRUE;

  const GstClGeometry geometry =
      gst_cl_conversion_get_geometry (&conversion, &engine->in, &engine->out);
  gst_cl_meta_move (meta, input, output, &geometry, &engine->in, &engine->out);
  return FALSE;
}

/* The type */

static void
gst_cl_convert_scale_class_init (GstClConvertScaleClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClFilterClass *filter_class = GST_CL_FILTER_CLASS (klass);
  g_autoptr (GstCaps) any = gst_caps_new_empty_simple ("video/x-raw");

  gst_cl_convert_install_properties (G_OBJECT_CLASS (klass));
  gst_cl_filter_class_set_caps (filter_class,
      gst_cl_caps_convert (any, GST_PAD_SRC, TRUE),
      gst_cl_caps_convert (any, GST_PAD_SINK, TRUE));
  transform_class->transform_caps = gst_cl_convert_scale_transform_caps;
  transform_class->fixate_caps = gst_cl_convert_scale_fixate_caps;
  transform_class->sink_event = gst_cl_convert_scale_sink_event;
  transform_class->submit_input_buffer =
      gst_cl_convert_scale_submit_input_buffer;
  transform_class->transform_meta = gst_cl_convert_scale_transform_meta;
  filter_class->engine.create_op = gst_cl_convert_op_new;
  filter_class->query_caps = gst_cl_convert_scale_query_caps;
  filter_class->wants_caps = gst_cl_convert_scale_wants_caps;
  filter_class->get_conversion = gst_cl_convert_scale_get_conversion;

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL converter, scaler and debayering",
      "Filter/Converter/Video/Scaler/Colorspace",
      "Converts, resizes, letterboxes, crops, rotates, debayers (demosaics) "
      "and tone-maps video, or makes tensors of it, on an OpenCL device",
      "The gst-opencl developers");
}

static void
gst_cl_convert_scale_init (GstClConvertScale *self)
{
}
