/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Chooses formats so that a chain of filters gives the picture that its
 * working ones would give alone.
 *
 * Any filter can turn video into floats and floats into video, so two in a row
 * could link any formats, by dropping colour and misreading levels. That detour
 * is the last resort, and is reported. */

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

/* The best of the caps @allowed on @src_pad for the input @in; may be empty. */
GstCaps *gst_cl_negotiation_fixate (
    const GstClOp *op, GstPad *src_pad, GstCaps *in, GstCaps *allowed);

/* Fails, with the remedy, if the formats from @out on spoil the picture. */
gboolean gst_cl_negotiation_check (const GstClOp *op, GstPad *src_pad,
    const GstClLayout *in, const GstClLayout *out, GError **error);

/* Whether @query is a filter upstream asking what becomes of its floats. */
gboolean gst_cl_negotiation_is_query (GstQuery *query);

/* Adds to the answer. The pad must then return FALSE, so that a tee goes on to
 * its other branches. */
void gst_cl_negotiation_answer (
    const GstClOp *op, GstPad *src_pad, GstQuery *query);

G_END_DECLS
