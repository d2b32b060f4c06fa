/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclnegotiation.h"

#include "memory/gstclfeature.h"

#define QUERY_NAME "GstClFloatFates"

/* What becomes of floats, real or complex, downstream. Each branch of a tee
 * adds its own. */
typedef enum
{
  FATE_REFUSED = 1 << 0,
  FATE_ASKED_FOR = 1 << 1,
  FATE_ROUNDED = 1 << 2,   /* to codes, as they are */
  FATE_NARROWED = 1 << 3,  /* and those of 8 bits, at levels that nobody set */
  FATE_STRETCHED = 1 << 4, /* over the codes of a video format */
  FATE_ALTERED = 1 << 5,   /* by a filter that is not neutral */
} Fates;

typedef struct
{
  const GstClLayout *source; /* the input of the filter that asks, or NULL */
  gboolean is_complex;
} Question;

static gboolean
peer_takes (GstPad *pad, const gchar *caps)
{
  g_autoptr (GstCaps) offered =
      gst_cl_feature_offer (gst_caps_from_string (caps));
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (pad, offered);

  return gst_caps_can_intersect (offered, taken);
}

static guint
get_fates (GstQuery *query)
{
  guint fates = 0;

  gst_structure_get_uint (gst_query_get_structure (query), "fates", &fates);
  return fates;
}

static guint
find_fates (GstPad *src_pad, const Question *question)
{
  if (!peer_takes (
          src_pad, question->is_complex ? "video/x-complex" : "video/x-float"))
    return FATE_REFUSED;
  if (!peer_takes (src_pad, "video/x-raw"))
    return FATE_ASKED_FOR;

  g_autoptr (GstQuery) query = gst_query_new_custom (GST_QUERY_CUSTOM,
      gst_structure_new (
          QUERY_NAME, "question", G_TYPE_POINTER, question, NULL));
  gst_pad_peer_query (src_pad, query);

  const guint fates = get_fates (query);
  return fates & FATE_ASKED_FOR ? fates & (FATE_ASKED_FOR | FATE_ALTERED)
                                : fates;
}

gboolean
gst_cl_negotiation_is_query (GstQuery *query)
{
  const GstStructure *fields = GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM
      ? gst_query_get_structure (query)
      : NULL;

  return fields && gst_structure_has_name (fields, QUERY_NAME);
}

static gboolean
is_neutral (const GstClOp *op, const GstClLayout *layout)
{
  return op->is_identity || !op->klass->launch ||
      (layout && op->klass->is_idle && op->klass->is_idle (op, layout));
}

/* Floats of colour have no deeper video to become. */
static gboolean
rounds_to_8_bits (GstPad *src_pad, const GstClLayout *source)
{
  return (source && gst_cl_layout_components (source) & GST_CL_COMPONENT_RED) ||
      peer_takes (src_pad, "video/x-raw, format=GRAY8");
}

void
gst_cl_negotiation_answer (const GstClOp *op, GstPad *src_pad, GstQuery *query)
{
  Question question = *(const Question *) g_value_get_pointer (
      gst_structure_get_value (gst_query_get_structure (query), "question"));

  question.is_complex &= op->output == GST_CL_OUTPUT_LIKE_INPUT;

  guint fates =
      op->output == GST_CL_OUTPUT_COMPLEX ? 0 : find_fates (src_pad, &question);
  if (fates & FATE_REFUSED && rounds_to_8_bits (src_pad, question.source))
    fates |= FATE_NARROWED;
  if (fates & (FATE_REFUSED | FATE_ROUNDED) ||
      op->output == GST_CL_OUTPUT_COLOUR)
    fates = op->stretches
        ? FATE_STRETCHED
        : FATE_ROUNDED | (op->sets_levels ? 0 : fates & FATE_NARROWED);
  if (!is_neutral (op, question.source))
    fates |= FATE_ALTERED;
  gst_structure_set (gst_query_writable_structure (query), "fates", G_TYPE_UINT,
      get_fates (query) | fates, NULL);
}

static GstCaps *
transform (const GstClOp *op, GstClRoutes routes, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) plain = gst_cl_feature_remove (caps);
  g_autoptr (GstCaps) other = gst_cl_feature_offer (
      gst_cl_caps_transform (plain, direction, op->output, routes));

  return filter
      ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (other);
}

static GstCaps *
only_video (GstCaps *caps)
{
  g_autoptr (GstCaps) video =
      gst_cl_feature_offer (gst_caps_new_empty_simple ("video/x-raw"));

  return gst_caps_intersect_full (caps, video, GST_CAPS_INTERSECT_FIRST);
}

GstCaps *
gst_cl_negotiation_transform (const GstClOp *op, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  if (!op->klass->launch)
    return filter
        ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
        : gst_caps_ref (caps);

  /* videoconvert converts nothing that is accepted, however far down the list.
   * So if upstream can give video that needs no other route, it hears of none.
   */
  if (direction == GST_PAD_SRC && filter) {
    g_autoptr (GstCaps) direct = transform (op,
        op->needs_depth ? GST_CL_ROUTES_TO_GRAY8 : GST_CL_ROUTES_BASIC,
        direction, caps, filter);
    g_autoptr (GstCaps) video = only_video (direct);

    if (!gst_caps_is_empty (video))
      return g_steal_pointer (&direct);
  }
  return transform (op,
      GST_CL_ROUTES_TO_FLOAT | (op->stretches ? GST_CL_ROUTES_TO_GRAY8 : 0),
      direction, caps, filter);
}

GstCaps *
gst_cl_negotiation_query_caps (
    const GstClOp *op, GstPad *pad, GstPad *other, GstCaps *filter)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) peer_filter = filter
      ? gst_cl_negotiation_transform (op, GST_PAD_DIRECTION (pad), filter, NULL)
      : NULL;

  if (peer_filter && gst_caps_is_empty (peer_filter))
    return g_steal_pointer (&peer_filter);

  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (other, peer_filter);
  g_autoptr (GstCaps) caps = gst_cl_negotiation_transform (
      op, GST_PAD_DIRECTION (other), peer, filter);

  /* A source that offers a list of formats takes the first in the answer, and
   * videotestsrc's own list begins with 16 bits. */
  if (GST_PAD_IS_SINK (pad))
    return gst_caps_intersect_full (all, caps, GST_CAPS_INTERSECT_FIRST);

  GstCaps *known =
      gst_caps_intersect_full (caps, all, GST_CAPS_INTERSECT_FIRST);
  return gst_caps_merge (
      gst_caps_intersect_full (peer, known, GST_CAPS_INTERSECT_FIRST), known);
}

GstCaps *
gst_cl_negotiation_fixate (
    const GstClOp *op, GstPad *src_pad, GstCaps *in, GstCaps *allowed)
{
  g_autoptr (GstCaps) preferred =
      gst_cl_negotiation_transform (op, GST_PAD_SINK, in, NULL);
  g_autoptr (GstCaps) any =
      gst_caps_intersect_full (preferred, allowed, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GstCaps) video = only_video (any);

  if (gst_caps_is_empty (any))
    return g_steal_pointer (&any);
  /* Floats are stretched to 0..1, which would round to black. */
  if (op->stretches && !gst_caps_is_empty (video) &&
      gst_structure_has_name (
          gst_caps_get_structure (any, 0), "video/x-float") &&
      find_fates (src_pad, &(Question){ NULL }) & FATE_ROUNDED)
    return gst_caps_fixate (g_steal_pointer (&video));
  return gst_caps_fixate (g_steal_pointer (&any));
}

/* NULL if the detour does no harm. */
static const gchar *
describe_harm (const GstClOp *op, const GstClLayout *in, guint fates)
{
  const GstVideoFormatInfo *format = gst_video_format_get_info (in->format);
  const gboolean rounded = (fates & FATE_ROUNDED) != 0;

  if (rounded && op->stretches)
    return "leaves the stretched picture black";
  if (GST_VIDEO_FORMAT_INFO_IS_YUV (format))
    return "drops its colour";
  if (rounded && in->depth > 8)
    return "may clip its depth";
  if (rounded && GST_VIDEO_FORMAT_INFO_IS_GRAY (format))
    return "does not rescale its levels";
  return GST_VIDEO_FORMAT_INFO_HAS_ALPHA (format) ? "drops its alpha" : NULL;
}

static gboolean
check_detour (const GstClOp *op, const GstClLayout *in, const GstClLayout *out,
    guint fates, GError **error)
{
  const gchar *harm = fates & (FATE_ROUNDED | FATE_STRETCHED)
      ? describe_harm (op, in, fates)
      : NULL;

  return !harm ||
      GST_CL_BAD_FORMAT (error,
          "Downstream does not take %s, so it goes through %s, which %s. Put "
          "videoconvert after the last OpenCL filter or, if this is meant, "
          "video/x-float after this one",
          in->name, out->name, harm);
}

static gboolean
check_complex (const GstClLayout *in, guint fates, GError **error)
{
  return in->depth <= 8 || !(fates & FATE_NARROWED) ||
      GST_CL_BAD_FORMAT (error,
          "A later filter rounds the complex results from %s to 8 bits, which "
          "may clip its depth. End the OpenCL filters with video/x-float or "
          "clthreshtop stretch=true or, if this is meant, put video/x-complex "
          "after this one",
          in->name);
}

/* Floats are made only where they are asked for, as released pipelines rely on
 * that. So a neutral filter in between makes this one round. */
static gboolean
check_rounding (
    const GstClOp *op, const GstClLayout *in, guint fates, GError **error)
{
  return fates != FATE_ASKED_FOR || is_neutral (op, in) ||
      op->output == GST_CL_OUTPUT_COLOUR ||
      GST_CL_BAD_FORMAT (error,
          "The results are rounded and clipped to %s before a later filter "
          "makes floats of them. Put video/x-float after this filter to keep "
          "them or, if this is meant, video/x-raw",
          in->name);
}

gboolean
gst_cl_negotiation_check (const GstClOp *op, GstPad *src_pad,
    const GstClLayout *in, const GstClLayout *out, GError **error)
{
  if (GST_CL_LAYOUT_IS_FLOAT (in))
    return TRUE;

  const guint fates = find_fates (src_pad, &(Question){ in, out->is_complex });
  if (out->is_complex)
    return check_complex (in, fates, error);
  return GST_CL_LAYOUT_IS_FLOAT (out) ? check_detour (op, in, out, fates, error)
                                      : check_rounding (op, in, fates, error);
}
