/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclnegotiation.h"

#include "format/gstclfixate.h"
#include "memory/gstclfeature.h"

#define VIDEO "video/x-raw"
#define FLOATS "video/x-float"

/* How far a filter goes to link two formats. */
typedef enum
{
  REACH_BASIC,  /* it keeps video as it is */
  REACH_WRITES, /* all that its operation can write */
  REACH_CONVERTS,
} Reach;

static GstCaps *
transform_plain (
    const GstClOp *op, Reach reach, GstPadDirection direction, GstCaps *caps)
{
  const GstClRoutes routes = reach == REACH_BASIC
      ? GST_CL_ROUTES_BASIC
      : GST_CL_ROUTES_TO_FLOAT | (op->stretches ? GST_CL_ROUTES_TO_GRAY8 : 0);
  GstCaps *other = gst_cl_caps_transform (caps, direction, op->output, routes);

  if (reach != REACH_CONVERTS)
    return other;
  if (direction == GST_PAD_SINK)
    return gst_caps_merge (
        other, gst_cl_caps_convert (other, direction, FALSE));

  g_autoptr (GstCaps) results = gst_cl_caps_convert (caps, direction, FALSE);
  return gst_caps_merge (
      other, gst_cl_caps_transform (results, direction, op->output, routes));
}

static GstCaps *
transform (const GstClOp *op, Reach reach, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) plain = gst_cl_feature_remove (caps);
  g_autoptr (GstCaps) other = op->klass->launch
      ? gst_cl_feature_offer (transform_plain (op, reach, direction, plain))
      : gst_caps_ref (caps);

  return filter
      ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (other);
}

GstCaps *
gst_cl_negotiation_transform (const GstClOp *op, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  return transform (op, REACH_CONVERTS, direction, caps, filter);
}

static gboolean
has (GstCaps *caps, const gchar *name)
{
  g_autoptr (GstCaps) some = gst_cl_caps_select (caps, name);

  return !gst_caps_is_empty (some);
}

GstCaps *
gst_cl_negotiation_prefer_video (GstCaps *caps)
{
  if (!has (caps, VIDEO))
    return caps;

  caps = gst_caps_make_writable (caps);
  for (guint i = gst_caps_get_size (caps); i-- > 0;) {
    if (gst_structure_has_name (gst_caps_get_structure (caps, i), FLOATS))
      gst_caps_remove_structure (caps, i);
  }
  return caps;
}

static GstCaps *
ask (const GstClOp *op, Reach reach, GstPad *pad, GstPadDirection direction,
    GstCaps *caps)
{
  g_autoptr (GstCaps) offer = transform (op, reach, direction, caps, NULL);

  return gst_caps_is_empty (offer) ? g_steal_pointer (&offer)
                                   : gst_pad_peer_query_caps (pad, offer);
}

/* The formats of more than 8 bits: the grey ones, and the first that upstream
 * names, which videoconvert puts its own input before. */
static GstCaps *
find_deep_formats (GstPad *sink_pad)
{
  g_autoptr (GstCaps) upstream = gst_pad_peer_query_caps (sink_pad, NULL);
  GstCaps *deep =
      gst_caps_from_string (VIDEO ", format = { GRAY16_LE, GRAY16_BE }");
  const gchar *name = gst_caps_get_size (upstream) > 0
      ? gst_structure_get_string (
            gst_caps_get_structure (upstream, 0), "format")
      : NULL;

  if (name &&
      gst_video_format_get_info (gst_video_format_from_string (name))
              ->depth[0] > 8)
    deep = gst_caps_merge_structure (
        deep, gst_structure_new (VIDEO, "format", G_TYPE_STRING, name, NULL));
  return gst_cl_feature_offer (deep);
}

/* videoconvert converts nothing that is accepted, however far down the list. So
 * if upstream can give video that the chain keeps, it hears of no other, unless
 * that would cost depth which @op needs. */
static GstCaps *
find_inputs (
    const GstClOp *op, GstPad *sink_pad, GstPad *src_pad, GstCaps *filter)
{
  g_autoptr (GstCaps) peer = filter
      ? ask (op, REACH_BASIC, src_pad, GST_PAD_SINK, filter)
      : gst_caps_new_empty ();
  GstCaps *inputs = transform (op, REACH_BASIC, GST_PAD_SRC, peer, filter);
  const gboolean keeps_video = has (inputs, VIDEO);

  if (!keeps_video || op->needs_depth) {
    g_autoptr (GstCaps) all = gst_pad_peer_query_caps (src_pad, NULL);
    GstCaps *rest =
        gst_caps_merge (transform (op, REACH_BASIC, GST_PAD_SRC, all, filter),
            transform (op, REACH_CONVERTS, GST_PAD_SRC, all, filter));

    if (keeps_video) {
      g_autoptr (GstCaps) deep = find_deep_formats (sink_pad);

      gst_caps_take (&rest,
          gst_caps_intersect_full (rest, deep, GST_CAPS_INTERSECT_FIRST));
    }
    inputs = gst_caps_merge (inputs, rest);
  }
  return filter && !op->stretches && !has (peer, FLOATS)
      ? gst_cl_negotiation_prefer_video (inputs)
      : inputs;
}

GstCaps *
gst_cl_negotiation_query_caps (
    const GstClOp *op, GstPad *pad, GstPad *other, GstCaps *filter)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (pad);

  /* A source that offers a list of formats takes the first in the answer, and
   * videotestsrc's own list begins with 16 bits. */
  if (GST_PAD_IS_SINK (pad)) {
    g_autoptr (GstCaps) inputs = op->klass->launch
        ? find_inputs (op, pad, other, filter)
        : gst_pad_peer_query_caps (other, filter);

    return gst_caps_intersect_full (all, inputs, GST_CAPS_INTERSECT_FIRST);
  }

  g_autoptr (GstCaps) peer = filter
      ? ask (op, REACH_CONVERTS, other, GST_PAD_SRC, filter)
      : gst_pad_peer_query_caps (other, NULL);
  g_autoptr (GstCaps) caps =
      transform (op, REACH_CONVERTS, GST_PAD_SINK, peer, filter);
  GstCaps *known =
      gst_caps_intersect_full (caps, all, GST_CAPS_INTERSECT_FIRST);
  return gst_caps_merge (
      gst_caps_intersect_full (peer, known, GST_CAPS_INTERSECT_FIRST), known);
}

GstCaps *
gst_cl_negotiation_find_taken (
    GstPad *src_pad, GstCaps *offer, const GstClDevice *device)
{
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (src_pad, offer);

  return gst_cl_feature_suit (
      gst_caps_intersect_full (offer, taken, GST_CAPS_INTERSECT_FIRST), taken,
      device);
}

GstCaps *
gst_cl_negotiation_choose_conversion (
    const GstClLayout *in, GstCaps *in_caps, GstCaps *taken)
{
  g_autoptr (GstCaps) plain = gst_cl_feature_remove (taken);

  return gst_cl_feature_restore (
      gst_cl_caps_fixate_conversion (in, in_caps, plain), taken);
}

/* Each offer is a query of its own, or the next filter would pick from them
 * all. A stretch wants just that, as its picture is the same in any of them. */
GstCaps *
gst_cl_negotiation_fixate (
    const GstClOp *op, GstPad *src_pad, GstCaps *in, const GstClDevice *device)
{
  if (!op->klass->launch)
    return gst_caps_ref (in);

  g_autoptr (GstCaps) basic =
      transform (op, REACH_BASIC, GST_PAD_SINK, in, NULL);
  g_autoptr (GstCaps) written =
      transform (op, REACH_WRITES, GST_PAD_SINK, in, NULL);
  g_autoptr (GstCaps) first = gst_caps_is_empty (basic) || op->stretches
      ? gst_caps_ref (written)
      : gst_cl_caps_select (
            basic, gst_structure_get_name (gst_caps_get_structure (basic, 0)));
  GstCaps *const offers[] = { first, written };

  for (guint i = 0; i < G_N_ELEMENTS (offers); i++) {
    g_autoptr (GstCaps) taken =
        gst_cl_negotiation_find_taken (src_pad, offers[i], device);

    if (!gst_caps_is_empty (taken))
      return gst_caps_fixate (g_steal_pointer (&taken));
  }

  g_autoptr (GstCaps) converted =
      transform (op, REACH_CONVERTS, GST_PAD_SINK, in, NULL);
  g_autoptr (GstCaps) taken =
      gst_cl_negotiation_find_taken (src_pad, converted, device);
  g_autoptr (GstCaps) result =
      gst_caps_is_empty (taken) ? NULL : gst_caps_fixate (gst_caps_ref (basic));
  GstClLayout layout;

  return result && gst_cl_layout_from_caps (&layout, result, NULL)
      ? gst_cl_negotiation_choose_conversion (&layout, result, taken)
      : gst_caps_new_empty ();
}

/* Floats become video first, as they do for any sink. A stretch then has as
 * many levels as @out can hold. */
GstCaps *
gst_cl_negotiation_find_result (const GstClOp *op, GstCaps *in, GstCaps *out)
{
  g_autoptr (GstCaps) written =
      transform (op, REACH_WRITES, GST_PAD_SINK, in, NULL);
  GstClLayout layout;

  if (gst_caps_is_empty (written) || gst_caps_can_intersect (written, out) ||
      !gst_cl_feature_get_layout (&layout, out, NULL))
    return NULL;

  GstCaps *result = gst_caps_fixate (g_steal_pointer (&written));
  GstStructure *fields = gst_caps_get_structure (result, 0);
  if (gst_structure_has_name (fields, FLOATS) &&
      !GST_CL_LAYOUT_IS_FLOAT (&layout)) {
    static const gchar *const formats[2][2] = { { "GRAY8", "GRAY16_LE" },
      { "RGBx", "RGBA64_LE" } };
    const gboolean is_rgb =
        g_str_has_prefix (gst_structure_get_string (fields, "format"), "RGB");

    gst_structure_set_name (fields, VIDEO);
    gst_structure_set (fields, "format", G_TYPE_STRING,
        formats[is_rgb][op->stretches && layout.depth > 8], NULL);
  }
  return result;
}
