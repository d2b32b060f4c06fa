/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GstClFilter: caps, allocation and the other queries. */

#include "gstclfilter-private.h"

#include "runtime/gstclsharing.h"

static GstBaseTransformClass *parent_class;

static GstCaps *
gst_cl_filter_transform_caps (GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) other = gst_cl_caps_transform (caps, direction,
      g_atomic_int_get (&gst_cl_filter_get_private (trans)->output_kind));

  return filter
      ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (other);
}

/* By this element's preference, which is to keep the format. */
static GstCaps *
gst_cl_filter_fixate_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *allowed)
{
  g_autoptr (GstCaps) preferred =
      gst_cl_filter_transform_caps (trans, direction, caps, NULL);
  GstCaps *result =
      gst_caps_intersect_full (preferred, allowed, GST_CAPS_INTERSECT_FIRST);

  gst_caps_unref (allowed);
  return gst_caps_is_empty (result) ? result : gst_caps_fixate (result);
}

static gboolean
accept_layouts (GstClFilterPrivate *priv, const GstClLayout *in,
    const GstClLayout *out, GError **error)
{
  if (GST_CL_LAYOUT_IS_FLOAT (out) &&
      out->placement.stride[0] != gst_cl_layout_row_bytes (out, 0))
    return GST_CL_BAD_SETTING (error,
        "Downstream asks for a stride, but output rows are tightly packed");

  GST_CL_FILTER_LOCK_SCOPE (priv);
  gst_cl_filter_take_newest_op (priv);
  priv->in = *in;
  priv->out = *out;
  priv->has_caps = gst_cl_op_check (priv->op, in, out, error);
  return priv->has_caps;
}

static gboolean
gst_cl_filter_set_caps (
    GstBaseTransform *trans, GstCaps *in_caps, GstCaps *out_caps)
{
  GstClFilterPrivate *priv = gst_cl_filter_get_private (trans);
  GstVideoFilter *filter = GST_VIDEO_FILTER (trans);
  g_autoptr (GError) error = NULL;
  GstClLayout in, out;

  filter->negotiated = gst_cl_layout_from_caps (&in, in_caps, &error) &&
      gst_cl_layout_from_caps (&out, out_caps, &error) &&
      accept_layouts (priv, &in, &out, &error) &&
      gst_cl_stream_configure (priv->stream, &in, &out, &error);
  if (filter->negotiated)
    GST_INFO_OBJECT (
        trans, "%dx%d %s to %s", in.width, in.height, in.name, out.name);
  return gst_cl_filter_report (trans, error);
}

static gboolean
gst_cl_filter_propose_allocation (
    GstBaseTransform *trans, GstQuery *decided, GstQuery *query)
{
  return gst_cl_stream_propose_allocation (
      gst_cl_filter_get_private (trans)->stream, query);
}

static gboolean
gst_cl_filter_decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  gst_cl_stream_decide_allocation (
      gst_cl_filter_get_private (trans)->stream, query);
  return TRUE;
}

/* A source that offers a list of formats takes the first in the answer, and
 * videotestsrc's own list begins with 16 bits. */
static void
prefer_8_bits (GstQuery *query)
{
  g_autoptr (GstCaps) all = gst_cl_caps_new_all ();
  GstCaps *answer;

  gst_query_parse_caps_result (query, &answer);
  g_autoptr (GstCaps) sorted =
      gst_caps_intersect_full (all, answer, GST_CAPS_INTERSECT_FIRST);
  gst_query_set_caps_result (query, sorted);
}

static gboolean
gst_cl_filter_query (
    GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (gst_cl_sharing_answer (GST_ELEMENT (trans), query))
    return TRUE;
  if (!parent_class->query (trans, direction, query))
    return FALSE;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && direction == GST_PAD_SINK)
    prefer_8_bits (query);
  return TRUE;
}

void
gst_cl_filter_class_init_negotiation (GstBaseTransformClass *transform_class)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (transform_class);
  g_autoptr (GstCaps) caps = gst_cl_caps_new_all ();

  parent_class = g_type_class_peek_parent (transform_class);
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));

  transform_class->transform_caps = gst_cl_filter_transform_caps;
  transform_class->fixate_caps = gst_cl_filter_fixate_caps;
  transform_class->set_caps = gst_cl_filter_set_caps;
  transform_class->propose_allocation = gst_cl_filter_propose_allocation;
  transform_class->decide_allocation = gst_cl_filter_decide_allocation;
  transform_class->query = gst_cl_filter_query;

  /* Applications find the marker by its name, before any negotiation. */
  g_type_ensure (GST_CL_CONSUMER_META_API_TYPE);
}
