/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One real convolution of one pass, and the bodies that can sum it. */

#pragma once

#include "gstcltaps.h"
#include "plan/gstclfinish.h"

G_BEGIN_DECLS

typedef struct
{
  const GstClTaps *taps;
  GstClFinish finish;
  KernelBorder border;
  gboolean weighted; /* by alpha; only some bodies can be asked for that */
} GstClConvolution;

typedef struct
{
  /* Declines if the matrix or the pass does not suit it, or if its sums cannot
   * keep the promised accuracy. It may change @pass either way. */
  gboolean (*launch) (const GstClConvolution *convolution, GstClPass *pass);
  void (*list_variants) (const GstClDevice *device, const GstClPlaneKind *kind,
      GPtrArray *variants);
} GstClBody;

extern const GstClBody gst_cl_window_body, gst_cl_word_taps_body,
    gst_cl_taps_body, gst_cl_box_body, gst_cl_gpu_box_body, gst_cl_smooth_body,
    gst_cl_cosines_body, gst_cl_gpu_separable_body, gst_cl_separable_body;

/* Up to this many taps, the plainest body wins. */
#define GST_CL_FEW_TAPS 9

/* Launches @body with a copy of @pass, unless it declines. */
gboolean gst_cl_body_try (const GstClBody *body,
    const GstClConvolution *convolution, const GstClPass *pass);

/* Launches the cheapest body. */
void gst_cl_convolution_launch (
    const GstClConvolution *convolution, const GstClPass *pass);
void gst_cl_convolution_list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants);

/* The same, with colours weighted by their alpha. */
void gst_cl_convolution_launch_weighted (
    const GstClConvolution *convolution, const GstClPass *pass);
void gst_cl_alpha_list_variants (
    const GstClDevice *device, const GstClPlaneKind *kind, GPtrArray *variants);
/* Whether a body can weigh such a plane as it reads it, and the end of its
 * variant's name. */
gboolean gst_cl_alpha_suits_bodies (const GstClPlaneKind *kind);
const gchar *gst_cl_alpha_get_words (
    const GstClPlaneKind *kind, gboolean weighted);

/* The range of the taps' sums, times @unit, with no error. */
GstClSums gst_cl_convolution_get_sums (const GstClConvolution *convolution,
    const GstClPass *pass, GstClSumType type, gdouble unit);
/* The same for the taps as floats, after @additions that round, and as longs.
 */
GstClSums gst_cl_convolution_sum_floats (const GstClConvolution *convolution,
    const GstClPass *pass, guint additions);
GstClSums gst_cl_convolution_sum_longs (
    const GstClConvolution *convolution, const GstClPass *pass);

/* FALSE unless the matrix is a box that is worth summing as one. */
gboolean gst_cl_box_fit (const GstClConvolution *convolution,
    const GstClPass *pass, KernelBox *settings);

/* GST_CL_PASS_LAUNCH() for settings that start with a KernelFinish. */
#define GST_CL_BODY_LAUNCH(pass, body, variant, settings) \
  gst_cl_body_describe_finish ( \
      GST_CL_PASS_LAUNCH (pass, body, variant, settings), &(settings).finish)
GstClLaunch *gst_cl_body_describe_finish (
    GstClLaunch *launch, const KernelFinish *finish);

/* See LINE_ENTRIES. */
gint gst_cl_body_line_entries (const GstClDevice *device);

G_END_DECLS
