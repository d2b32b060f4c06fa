/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcolour.h"

#include <math.h>

#define ALPHA GST_VIDEO_COMP_A
#define CONSTANT CHANNELS

/* Less than this share of the largest is what is left of terms that cancel. */
#define CANCELLED 1e-12

GstClColourMatrix
gst_cl_colour_scaling (gdouble gain)
{
  return (GstClColourMatrix){ { { [0] = gain }, { [1] = gain }, { [2] = gain },
      { [3] = gain } } };
}

GstClColourMatrix
gst_cl_colour_compose (
    const GstClColourMatrix *first, const GstClColourMatrix *second)
{
  GstClColourMatrix both = { 0 };

  for (gint k = 0; k < CHANNELS; k++) {
    for (gint c = 0; c <= CONSTANT; c++) {
      gdouble sum = c == CONSTANT ? second->rows[k][c] : 0, size = fabs (sum);

      for (gint i = 0; i < CHANNELS; i++) {
        sum += second->rows[k][i] * first->rows[i][c];
        size += fabs (second->rows[k][i] * first->rows[i][c]);
      }
      both.rows[k][c] = fabs (sum) > CANCELLED * size ? sum : 0;
    }
  }
  return both;
}

void
gst_cl_colour_apply (const GstClColourMatrix *matrix,
    const gdouble in[CHANNELS], gdouble out[CHANNELS])
{
  for (gint k = 0; k < CHANNELS; k++) {
    out[k] = matrix->rows[k][CONSTANT];
    for (gint c = 0; c < CHANNELS; c++)
      out[k] += matrix->rows[k][c] * in[c];
  }
}

guint
gst_cl_colour_fit (const GstClColourMatrix *matrix, const gint *numbers,
    gint count, KernelMatrix *fitted)
{
  guint terms = 0;

  for (gint k = 0; k < count; k++) {
    for (gint c = 0; c <= CONSTANT; c++) {
      fitted->rows[k][c] = (gfloat) matrix->rows[numbers[k]][c];
      if (c < CONSTANT && fitted->rows[k][c] != 0)
        terms |= 1U << (CHANNELS * k + c);
    }
  }
  return terms;
}

static gboolean
has (const GstClLayout *layout, GstClComponents component)
{
  return (gst_cl_layout_components (layout) & component) != 0;
}

/* The code of a channel at 0, and the codes from there to 1. */
static void
find_codes (const GstClLayout *layout, const GstClLayout *other, gint number,
    gdouble *zero, gdouble *span)
{
  const gboolean is_chroma =
      number % ALPHA > 0 && has (layout, GST_CL_COMPONENT_CHROMA);
  GstClComponents component =
      is_chroma ? GST_CL_COMPONENT_CHROMA : GST_CL_COMPONENT_LUMA;
  GstClLayout codes = *layout;

  if (GST_CL_LAYOUT_IS_FLOAT (layout) && other) {
    codes = *other;
    codes.is_limited_range &= has (layout, GST_CL_COMPONENT_LUMA);
    if (GST_CL_LAYOUT_IS_FLOAT (other))
      codes.bits = codes.depth = 8;
  } else if (!GST_CL_LAYOUT_IS_FLOAT (layout) &&
      has (layout, GST_CL_COMPONENT_RED)) {
    codes.is_limited_range =
        layout->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  }
  if (number == ALPHA)
    component = GST_CL_COMPONENT_ALPHA;

  *zero = gst_cl_layout_zero (&codes, component);
  *span = gst_cl_layout_white (&codes, component) -
      gst_cl_layout_black (&codes, component);
}

/* To luma or colours from 0 to 1, and chroma round 0. */
static GstClColourMatrix
from_codes (const GstClLayout *layout, const GstClLayout *other)
{
  GstClColourMatrix matrix = { .rows[ALPHA][CONSTANT] = 1 };
  const gint colours =
      has (layout, GST_CL_COMPONENT_CHROMA | GST_CL_COMPONENT_RED) ? ALPHA : 1;

  for (gint c = 0; c < CHANNELS; c++) {
    gdouble zero, span;

    find_codes (layout, other, c, &zero, &span);
    if (c < colours || (c == ALPHA && has (layout, GST_CL_COMPONENT_ALPHA))) {
      matrix.rows[c][c] = 1 / span;
      matrix.rows[c][CONSTANT] = -zero / span;
    }
  }
  return matrix;
}

/* The x of RGBx takes the place of alpha, and is the top code. */
static GstClColourMatrix
to_codes (const GstClLayout *layout, const GstClLayout *other)
{
  GstClColourMatrix matrix = { 0 };

  for (gint c = 0; c < CHANNELS; c++)
    find_codes (
        layout, other, c, &matrix.rows[c][CONSTANT], &matrix.rows[c][c]);
  if (!has (layout, GST_CL_COMPONENT_ALPHA)) {
    matrix.rows[ALPHA][CONSTANT] = matrix.rows[ALPHA][ALPHA];
    matrix.rows[ALPHA][ALPHA] = 0;
  }
  return matrix;
}

/* From R'G'B' or, if @inverse, back to it. */
static GstClColourMatrix
to_yuv (const GstClLayout *layout, gboolean inverse)
{
  gdouble r, b;

  if (has (layout, GST_CL_COMPONENT_RED))
    return gst_cl_colour_scaling (1);
  if (!gst_video_color_matrix_get_Kr_Kb (layout->colorimetry.matrix, &r, &b))
    gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT601, &r, &b);

  const gdouble g = 1 - r - b, u = 2 * (1 - b), v = 2 * (1 - r);
  if (inverse)
    return (GstClColourMatrix){ { { 1, 0, v }, { 1, -u * b / g, -v * r / g },
        { 1, u, 0 }, { [ALPHA] = 1 } } };
  return (GstClColourMatrix){ { { r, g, b }, { -r / u, -g / u, 0.5 },
      { 0.5, -g / v, -b / v }, { [ALPHA] = 1 } } };
}

GstClColourMatrix
gst_cl_colour_decode (const GstClLayout *layout, const GstClLayout *other)
{
  const GstClColourMatrix first = from_codes (layout, other),
                          second = to_yuv (layout, TRUE);

  return gst_cl_colour_compose (&first, &second);
}

GstClColourMatrix
gst_cl_colour_encode (const GstClLayout *layout, const GstClLayout *other)
{
  const GstClColourMatrix first = to_yuv (layout, FALSE),
                          second = to_codes (layout, other);

  return gst_cl_colour_compose (&first, &second);
}

GstClColourMatrix
gst_cl_colour_convert (
    const GstClLayout *in, const GstClLayout *out, gboolean normalize)
{
  const gboolean takes_luma = has (in, GST_CL_COMPONENT_LUMA) &&
      gst_cl_layout_components (out) == GST_CL_COMPONENT_LUMA;
  const GstClColourMatrix first =
      (takes_luma ? from_codes : gst_cl_colour_decode) (
          in, normalize ? NULL : out);
  const GstClColourMatrix second =
      (takes_luma ? to_codes : gst_cl_colour_encode) (
          out, normalize ? NULL : in);

  return gst_cl_colour_compose (&first, &second);
}
