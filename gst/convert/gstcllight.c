/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The figures are those of ITU-R BT.2100, BT.2390 and BT.2408. Light is 1 at
 * 10,000 cd/m². */

#include "gstcllight.h"

#include "format/gstclcolorimetry.h"

#include <math.h>

#define NIT 1e-4
#define SDR_WHITE (203 * NIT)
#define SDR_GAMMA 2.4
#define USUAL_PEAK (1000 * NIT)
#define HLG_GAMMA 1.2

#define PQ_M1 (2610 / 16384.0)
#define PQ_M2 (2523 / 32.0)
#define PQ_C1 (3424 / 4096.0)
#define PQ_C2 (2413 / 128.0)
#define PQ_C3 (2392 / 128.0)

#define HLG_A 0.17883277
#define HLG_B (1 - 4 * HLG_A)
#define HLG_C (0.5 - HLG_A * log (4 * HLG_A))

/* Of the input and the output; only the tone curve needs them. */
typedef struct
{
  gdouble from, to;
} Peaks;

typedef gdouble (*Curve) (gdouble x, Peaks peaks);

static gdouble
decode_sdr (gdouble x, Peaks peaks)
{
  return SDR_WHITE * pow (x, SDR_GAMMA);
}

static gdouble
encode_sdr (gdouble x, Peaks peaks)
{
  return pow (x / SDR_WHITE, 1 / SDR_GAMMA);
}

static gdouble
decode_pq (gdouble x, Peaks peaks)
{
  const gdouble root = pow (x, 1 / PQ_M2);

  return pow (MAX (root - PQ_C1, 0) / (PQ_C2 - PQ_C3 * root), 1 / PQ_M1);
}

static gdouble
encode_pq (gdouble x, Peaks peaks)
{
  const gdouble power = pow (x, PQ_M1);

  return pow ((PQ_C1 + PQ_C2 * power) / (1 + PQ_C3 * power), PQ_M2);
}

/* These two deal in the light of the scene, from 0 to 1. */
static gdouble
decode_hlg (gdouble x, Peaks peaks)
{
  return x <= 0.5 ? x * x / 3 : (exp ((x - HLG_C) / HLG_A) + HLG_B) / 12;
}

static gdouble
encode_hlg (gdouble x, Peaks peaks)
{
  return x <= 1.0 / 12 ? sqrt (3 * x) : HLG_A * log (12 * x - HLG_B) + HLG_C;
}

static gdouble
gain_to_display (gdouble luminance, Peaks peaks)
{
  return USUAL_PEAK * pow (luminance, HLG_GAMMA - 1);
}

static gdouble
gain_to_scene (gdouble luminance, Peaks peaks)
{
  return pow (luminance / USUAL_PEAK, 1 / HLG_GAMMA - 1) / USUAL_PEAK;
}

/* A Hermite spline in PQ, from a knee up to the input's peak. */
static gdouble
gain_of_tone (gdouble light, Peaks peaks)
{
  const gdouble unit = encode_pq (peaks.from, peaks);
  const gdouble top = encode_pq (peaks.to, peaks) / unit,
                knee = 1.5 * top - 0.5;
  const gdouble t =
      (MIN (encode_pq (light, peaks) / unit, 1) - knee) / (1 - knee);

  if (t <= 0)
    return 1;
  return decode_pq (unit *
                 (knee + (top - knee) * (3 - 2 * t) * t * t +
                     (1 - knee) * t * (1 - t) * (1 - t)),
             peaks) /
      light;
}

static const struct
{
  Curve decode, encode;
  gdouble peak;
} transfers[] = {
  [GST_CL_TRANSFER_CLASS_SDR] = { decode_sdr, encode_sdr, SDR_WHITE },
  [GST_CL_TRANSFER_CLASS_PQ] = { decode_pq, encode_pq, 1 },
  [GST_CL_TRANSFER_CLASS_HLG] = { decode_hlg, encode_hlg, USUAL_PEAK },
};

gboolean
gst_cl_light_differs (const GstClLayout *in, const GstClLayout *out)
{
  return gst_cl_colorimetry_get_class (&in->colorimetry) !=
      gst_cl_colorimetry_get_class (&out->colorimetry) ||
      gst_cl_colorimetry_get_gamut (&in->colorimetry) !=
      gst_cl_colorimetry_get_gamut (&out->colorimetry);
}

static GstClColourMatrix
invert (const GstClColourMatrix *matrix)
{
  GstClColourMatrix inverse = { 0 };
  gdouble determinant = 0;

#define AT(row, column) matrix->rows[(row) % 3][(column) % 3]
#define COFACTOR(r, c) \
  (AT ((r) + 1, (c) + 1) * AT ((r) + 2, (c) + 2) - \
      AT ((r) + 1, (c) + 2) * AT ((r) + 2, (c) + 1))
  for (gint c = 0; c < 3; c++)
    determinant += AT (0, c) * COFACTOR (0, c);
  for (gint i = 0; i < 9; i++)
    inverse.rows[i % 3][i / 3] = COFACTOR (i / 3, i % 3) / determinant;
  return inverse;
}

static GstClColourMatrix
to_xyz (GstVideoColorPrimaries gamut)
{
  const GstVideoColorPrimariesInfo *p =
      gst_video_color_primaries_get_info (gamut);
  const gdouble white[CHANNELS] = { p->Wx / p->Wy, 1,
    (1 - p->Wx - p->Wy) / p->Wy };
  GstClColourMatrix matrix = { { { p->Rx, p->Gx, p->Bx },
      { p->Ry, p->Gy, p->By },
      { 1 - p->Rx - p->Ry, 1 - p->Gx - p->Gy, 1 - p->Bx - p->By } } };
  const GstClColourMatrix inverse = invert (&matrix);
  gdouble shares[CHANNELS];

  gst_cl_colour_apply (&inverse, white, shares);
  for (gint i = 0; i < 9; i++)
    matrix.rows[i / 3][i % 3] *= shares[i % 3];
  return matrix;
}

static GstClColourMatrix
change_gamut (GstVideoColorPrimaries from, GstVideoColorPrimaries to)
{
  const GstClColourMatrix first = to_xyz (from), back = to_xyz (to),
                          second = invert (&back);

  return gst_cl_colour_compose (&first, &second);
}

static gdouble
find_place (gint step, gboolean is_even)
{
  const gint octave = 1 << (FLT_MANT_DIG - 1 - CURVE_STEP_BITS);

  return is_even
      ? (gdouble) step / EVEN_CURVE_STEPS
      : ldexp (CURVE_LOWEST * (1 + (gdouble) (step % octave) / octave),
            step / octave);
}

static cl_int
add_curve (GstClPlan *plan, Curve curve, Peaks peaks, gboolean is_even)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (cl_float2));
  gdouble value = curve (find_place (0, is_even), peaks);

  for (gint step = 0;
       find_place (step, is_even) <= (is_even ? 1 : CURVE_HIGHEST); step++) {
    const gdouble next = curve (find_place (step + 1, is_even), peaks);
    const cl_float2 entry = { { (gfloat) value, (gfloat) (next - value) } };

    g_array_append_val (entries, entry);
    value = next;
  }
  return gst_cl_plan_add_list (plan, entries).offset;
}

void
gst_cl_light_fit (GstClPlan *plan, const GstClLayout *in,
    const GstClLayout *out, KernelLight *light)
{
  const GstClTransferClass from =
      gst_cl_colorimetry_get_class (&in->colorimetry);
  const GstClTransferClass to =
      gst_cl_colorimetry_get_class (&out->colorimetry);
  const GstClColourMatrix gamut =
      change_gamut (gst_cl_colorimetry_get_gamut (&in->colorimetry),
          gst_cl_colorimetry_get_gamut (&out->colorimetry));
  Peaks peaks = { transfers[from].peak, transfers[to].peak };

  if (from == GST_CL_TRANSFER_CLASS_PQ)
    peaks.from = in->peak > 0 ? MIN (in->peak * NIT, 1) : USUAL_PEAK;
  for (gint i = 0; i < 9; i++)
    light->primaries[i / 3][i % 3] = (gfloat) gamut.rows[i / 3][i % 3];

  light->decode = add_curve (plan, transfers[from].decode, peaks, TRUE);
  light->to_display = from == GST_CL_TRANSFER_CLASS_HLG
      ? add_curve (plan, gain_to_display, peaks, FALSE)
      : -1;
  light->tone =
      peaks.from > peaks.to ? add_curve (plan, gain_of_tone, peaks, FALSE) : -1;
  light->to_scene = to == GST_CL_TRANSFER_CLASS_HLG
      ? add_curve (plan, gain_to_scene, peaks, FALSE)
      : -1;
  light->encode = add_curve (plan, transfers[to].encode, peaks, FALSE);
}

void
gst_cl_light_convert_sdr (const GstClLayout *out, gdouble rgb[3])
{
  const GstClTransferClass to =
      gst_cl_colorimetry_get_class (&out->colorimetry);
  const GstClColourMatrix gamut = change_gamut (GST_VIDEO_COLOR_PRIMARIES_BT709,
      gst_cl_colorimetry_get_gamut (&out->colorimetry));
  const Peaks peaks = { 0 };
  gdouble linear[CHANNELS] = { 0 }, moved[CHANNELS];

  for (gint c = 0; c < 3; c++)
    linear[c] = decode_sdr (rgb[c], peaks);
  gst_cl_colour_apply (&gamut, linear, moved);

  const gdouble luminance = HLG_LUMINANCE (moved);
  const gdouble gain = to == GST_CL_TRANSFER_CLASS_HLG && luminance > 0
      ? gain_to_scene (luminance, peaks)
      : 1;
  for (gint c = 0; c < 3; c++)
    rgb[c] = transfers[to].encode (MAX (moved[c], 0) * gain, peaks);
}
