/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "light.h"

#include <math.h>

/* In cd/m². */
#define SDR_WHITE 203.0
#define HLG_PEAK 1000.0
#define PQ_PEAK 10000.0
#define USUAL_PQ_PEAK 1000.0

#define SDR_GAMMA 2.4

/* From ITU-R BT.2100. */
#define PQ_M1 (2610.0 / 16384)
#define PQ_M2 (2523.0 / 4096 * 128)
#define PQ_C1 (3424.0 / 4096)
#define PQ_C2 (2413.0 / 4096 * 32)
#define PQ_C3 (2392.0 / 4096 * 32)
#define HLG_A 0.17883277
#define HLG_B (1 - 4 * HLG_A)
#define HLG_C (0.5 - HLG_A * log (4 * HLG_A))
#define HLG_GAMMA 1.2

/* What float32 may leave of a component that the primaries' matrix cancels, as
 * a part of the brightest. The curves are steep enough at black to show it. */
#define CANCELLATION 1e-5

RefColourMatrix
ref_colour_matrix_invert (RefColourMatrix matrix)
{
  gdouble (*m)[3] = matrix.rows;
  gdouble determinant = 0;
  RefColourMatrix inverse;

  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++)
      inverse.rows[j][i] =
          m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3] -
          m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
    determinant += m[i][0] * inverse.rows[0][i];
  }
  for (guint i = 0; i < 9; i++)
    inverse.rows[i / 3][i % 3] /= determinant;
  return inverse;
}

RefColourMatrix
ref_colour_matrix_chain (RefColourMatrix first, RefColourMatrix second)
{
  RefColourMatrix product = { 0 };

  for (guint i = 0; i < 9; i++) {
    for (guint k = 0; k < 3; k++)
      product.rows[i / 3][i % 3] +=
          second.rows[i / 3][k] * first.rows[k][i % 3];
  }
  return product;
}

void
ref_colour_matrix_apply (RefColourMatrix matrix, RefValue colour[3])
{
  const RefValue in[3] = { colour[0], colour[1], colour[2] };

  for (guint i = 0; i < 3; i++) {
    colour[i] = (RefValue){ 0, 0 };
    for (guint k = 0; k < 3; k++) {
      colour[i].value += matrix.rows[i][k] * in[k].value;
      colour[i].slack += fabs (matrix.rows[i][k]) * in[k].slack;
    }
  }
}

static RefColourMatrix
to_xyz (const RefLight *light)
{
  const gdouble *white = light->primaries[3];
  RefValue amounts[3] = { { white[0] / white[1], 0 }, { 1, 0 },
    { (1 - white[0] - white[1]) / white[1], 0 } };
  RefColourMatrix matrix;

  for (guint c = 0; c < 3; c++) {
    matrix.rows[0][c] = light->primaries[c][0];
    matrix.rows[1][c] = light->primaries[c][1];
    matrix.rows[2][c] = 1 - light->primaries[c][0] - light->primaries[c][1];
  }
  ref_colour_matrix_apply (ref_colour_matrix_invert (matrix), amounts);
  for (guint i = 0; i < 9; i++)
    matrix.rows[i / 3][i % 3] *= amounts[i % 3].value;
  return matrix;
}

static gboolean
primaries_differ (const RefLight *from, const RefLight *to)
{
  for (guint i = 0; i < 8; i++) {
    if (from->primaries[i / 2][i % 2] != to->primaries[i / 2][i % 2])
      return TRUE;
  }
  return FALSE;
}

gboolean
ref_light_differs (const RefLight *from, const RefLight *to)
{
  return from->transfer != to->transfer || primaries_differ (from, to);
}

static gdouble
clip (gdouble signal)
{
  return fmin (fmax (signal, 0), 1);
}

static gdouble
brightest (const gdouble rgb[3])
{
  return fmax (fmax (rgb[0], rgb[1]), rgb[2]);
}

static gdouble
luminance (const gdouble rgb[3])
{
  return 0.2627 * rgb[0] + 0.6780 * rgb[1] + 0.0593 * rgb[2];
}

static gdouble
pq_to_light (gdouble signal)
{
  gdouble root = pow (signal, 1 / PQ_M2);

  return PQ_PEAK *
      pow (fmax (root - PQ_C1, 0) / (PQ_C2 - PQ_C3 * root), 1 / PQ_M1);
}

static gdouble
light_to_pq (gdouble light)
{
  gdouble power = pow (light / PQ_PEAK, PQ_M1);

  return pow ((PQ_C1 + PQ_C2 * power) / (1 + PQ_C3 * power), PQ_M2);
}

static gdouble
hlg_to_scene (gdouble signal)
{
  return signal <= 0.5 ? signal * signal / 3
                       : (exp ((signal - HLG_C) / HLG_A) + HLG_B) / 12;
}

static gdouble
scene_to_hlg (gdouble scene)
{
  return scene <= 1.0 / 12 ? sqrt (3 * scene)
                           : HLG_A * log (12 * scene - HLG_B) + HLG_C;
}

static void
decode (RefTransfer transfer, gdouble rgb[3])
{
  for (guint c = 0; c < 3; c++) {
    gdouble signal = clip (rgb[c]);

    if (transfer == REF_SDR)
      rgb[c] = SDR_WHITE * pow (signal, SDR_GAMMA);
    else
      rgb[c] =
          transfer == REF_PQ ? pq_to_light (signal) : hlg_to_scene (signal);
  }
  if (transfer == REF_HLG) {
    gdouble gain = HLG_PEAK * pow (luminance (rgb), HLG_GAMMA - 1);

    for (guint c = 0; c < 3; c++)
      rgb[c] *= gain;
  }
}

static void
encode (RefTransfer transfer, gdouble rgb[3])
{
  gdouble display = luminance (rgb) / HLG_PEAK;

  for (guint c = 0; c < 3; c++) {
    if (transfer == REF_SDR)
      rgb[c] = pow (rgb[c] / SDR_WHITE, 1 / SDR_GAMMA);
    else if (transfer == REF_PQ)
      rgb[c] = light_to_pq (rgb[c]);
    else if (display > 0)
      rgb[c] =
          scene_to_hlg (rgb[c] / HLG_PEAK * pow (display, 1 / HLG_GAMMA - 1));
    rgb[c] = clip (rgb[c]);
  }
}

/* ITU-R BT.2390's EETF, with both blacks at 0. */
static gdouble
roll_off (gdouble light, gdouble from_peak, gdouble to_peak)
{
  gdouble unit = light_to_pq (from_peak);
  gdouble level = fmin (light_to_pq (light) / unit, 1);
  gdouble top = light_to_pq (to_peak) / unit;
  gdouble knee = 1.5 * top - 0.5;

  if (level > knee) {
    gdouble t = (level - knee) / (1 - knee);

    level = (2 * t * t * t - 3 * t * t + 1) * knee +
        (t * t * t - 2 * t * t + t) * (1 - knee) +
        (-2 * t * t * t + 3 * t * t) * top;
  }
  return pq_to_light (level * unit);
}

static gdouble
peak_of (RefTransfer transfer, gdouble pq_peak)
{
  if (transfer == REF_PQ)
    return pq_peak;
  return transfer == REF_HLG ? HLG_PEAK : SDR_WHITE;
}

/* `error` is added after the primaries' matrix, as a part of the brightest. */
static void
convert (
    const RefLight *from, const RefLight *to, gdouble error, gdouble rgb[3])
{
  gdouble from_peak =
      peak_of (from->transfer, from->peak > 0 ? from->peak : USUAL_PQ_PEAK);
  gdouble to_peak = peak_of (to->transfer, PQ_PEAK);

  decode (from->transfer, rgb);
  if (primaries_differ (from, to)) {
    RefValue mixed[3] = { { rgb[0], 0 }, { rgb[1], 0 }, { rgb[2], 0 } };

    error *= brightest (rgb);
    ref_colour_matrix_apply (to_xyz (from), mixed);
    ref_colour_matrix_apply (ref_colour_matrix_invert (to_xyz (to)), mixed);
    for (guint c = 0; c < 3; c++)
      rgb[c] = fmax (mixed[c].value + error, 0);
  }

  gdouble most = brightest (rgb);

  if (from_peak > to_peak && most > 0) {
    gdouble gain = roll_off (most, from_peak, to_peak) / most;

    for (guint c = 0; c < 3; c++)
      rgb[c] *= gain;
  }
  encode (to->transfer, rgb);
}

void
ref_light_convert (const RefLight *from, const RefLight *to, RefValue rgb[3])
{
  const RefValue in[3] = { rgb[0], rgb[1], rgb[2] };
  gdouble exact[3] = { in[0].value, in[1].value, in[2].value };
  gboolean uncertain = in[0].slack + in[1].slack + in[2].slack > 0;

  convert (from, to, 0, exact);
  for (guint c = 0; c < 3; c++)
    rgb[c] = (RefValue){ exact[c], 0 };

  /* A bit for the sign of each error, the matrix's first. */
  for (guint corner = 0; corner < (uncertain ? 16 : 2); corner++) {
    gdouble other[3];

    for (guint c = 0; c < 3; c++)
      other[c] = in[c].value + (corner >> (c + 1) & 1 ? 1 : -1) * in[c].slack;
    convert (from, to, corner & 1 ? CANCELLATION : -CANCELLATION, other);
    for (guint c = 0; c < 3; c++)
      rgb[c].slack = fmax (rgb[c].slack, fabs (other[c] - exact[c]));
  }
}
