/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Chooses a filter's formats. It keeps its input's format if downstream takes
 * it, and converts only as a last resort, so a chain converts once, at its end.
 */

#pragma once

#include "plan/gstclop.h"

G_BEGIN_DECLS

/* As GstBaseTransform's transform_caps(). */
GstCaps *gst_cl_negotiation_transform (const GstClOp *op,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter);

/* The answer to a caps query on @pad. The parent class would transform the
 * question and the answer apart, and the settings may change in between. */
GstCaps *gst_cl_negotiation_query_caps (
    const GstClOp *op, GstPad *pad, GstPad *other, GstCaps *filter);

/* The best caps that the peer of @src_pad takes for the input @in; may be
 * empty. */
GstCaps *gst_cl_negotiation_fixate (
    const GstClOp *op, GstPad *src_pad, GstCaps *in, const GstClDevice *device);

/* Those of @offer that the peer takes, in the offer's order but for their kinds
 * of memory. */
GstCaps *gst_cl_negotiation_find_taken (
    GstPad *src_pad, GstCaps *offer, const GstClDevice *device);
/* gst_cl_caps_fixate_conversion() for such caps. */
GstCaps *gst_cl_negotiation_choose_conversion (
    const GstClLayout *in, GstCaps *in_caps, GstCaps *taken);

/* What @op writes before that is converted to @out; NULL if it writes @out
 * itself. */
GstCaps *gst_cl_negotiation_find_result (
    const GstClOp *op, GstCaps *in, GstCaps *out);

/* Takes @caps, the answer of an element that would round floats to codes. A
 * stretch upstream offers both video and floats, and the latter would come out
 * black. */
GstCaps *gst_cl_negotiation_prefer_video (GstCaps *caps);

G_END_DECLS
