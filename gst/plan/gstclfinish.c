/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclfinish.h"

#include <math.h>

#define WORD_STEPS (FINISH_IN_WORDS | FINISH_ADD | FINISH_MULTIPLY)
#define WORD_OPTIONS (FINISH_ABSOLUTE | FINISH_THRESHOLD | FINISH_STRENGTH)

/* A few times the spacing of floats near a byte's highest code. */
#define LEAST_NUDGE 0x1p-14f

/* What a fit works from, in the body's own units. */
typedef struct
{
  const GstClFinish *finish;
  const GstClPass *pass;
  gdouble divisor, total;
  gdouble low, high;
  gdouble size;        /* the most that a sum about the zero level can be */
  gdouble top, offset; /* the highest code, and the largest offset */
} Numbers;

static gboolean
is_whole (gdouble value)
{
  return fabs (value - rint (value)) <= 1e-13 * MAX (fabs (value), 1000);
}

/* Division as a multiplication and a shift, if that is exact for bytes. */
static gboolean
fit_multiplier (gint divisor, KernelFinish *fitted)
{
  fitted->shift = (cl_int) g_bit_storage (divisor - 1) - 1;

  const gint64 unit = (gint64) 1 << (16 + fitted->shift);
  fitted->multiplier = gst_cl_divide_up (unit, divisor);
  return ((gint64) fitted->multiplier * divisor - unit) * G_MAXUINT8 * divisor <
      unit;
}

/* The change from the input is at most @size, and is multiplied by strength /
 * divisor. */
static gboolean
fit_gain (const Numbers *n, gdouble size, KernelFinish *fitted)
{
  const gdouble gain = n->finish->strength / rint (n->divisor);

  while (ldexp (gain, 15 - fitted->gain_shift) > G_MAXINT16)
    fitted->gain_shift++;
  fitted->gain = (cl_int) rint (ldexp (gain, 15 - fitted->gain_shift));

  const gdouble error =
      fabs (ldexp (fitted->gain, fitted->gain_shift - 15) - gain);
  return ldexp (size, fitted->gain_shift) <= G_MAXINT16 - n->top &&
      error * MIN (size, (n->top + 1) / gain) <= GST_CL_MAX_ERROR;
}

static gboolean
fit_words (const Numbers *n, gboolean is_exact, KernelFinish *fitted)
{
  const gdouble divisor = rint (n->divisor);
  KernelFinish words = *fitted;
  gdouble size = 0;
  guint first_step = 0;

  if (words.steps & ~(is_exact ? WORD_OPTIONS : 0) ||
      !GST_CL_PASS_IS_ON_CPU (n->pass) || !is_whole (n->divisor) ||
      divisor < 1 || divisor > G_MAXINT16 ||
      (divisor > 1 && !fit_multiplier ((gint) divisor, &words)))
    return FALSE;

  for (gint i = 0; i < 4; i++) {
    const gdouble level = n->finish->offset[i] * divisor + floor (divisor / 2);
    const gdouble flat = n->pass->kernel.zero.s[i] * n->total;

    if (!is_whole (level) || !is_whole (flat) ||
        n->low - flat + level < G_MININT16 ||
        n->high - flat + level > G_MAXINT16)
      return FALSE;
    words.add.s[i] = (cl_int) rint (level - flat);
    words.level.s[i] = (cl_int) rint (level);
    first_step |= words.add.s[i] ? FINISH_ADD : 0;
    size = MAX (size,
        MAX (flat - n->low, n->high - flat) + fabs (level) +
            (n->top + 1) * divisor);
  }
  if ((words.steps && size >= G_MAXINT16) ||
      (words.steps & FINISH_STRENGTH && !fit_gain (n, size, &words)))
    return FALSE;

  words.whole_divisor = llrint (divisor);
  words.whole_threshold = (cl_int) MIN (ceilf (words.threshold), G_MAXINT16);
  words.steps |= FINISH_IN_WORDS | (divisor > 1 ? FINISH_MULTIPLY : first_step);
  *fitted = words;
  return TRUE;
}

/* Floats alone round exactly while their error is less than a quotient's
 * distance from a half. An even divisor can hit a half, so it gets a quarter of
 * a step more. */
static gboolean
fit_exactly (const Numbers *n, KernelFinish *fitted)
{
  const gdouble divisor = rint (n->divisor);
  const gdouble nudge = fmod (divisor, 2) != 0 ? 0 : 0.25 / divisor;
  const gdouble largest = n->size + (n->top + n->offset) * divisor;
  gint exponent;

  if (!is_whole (n->divisor) || divisor < 1)
    return FALSE;
  if ((frexp (divisor, &exponent) == 0.5 &&
          4 * largest < GST_CL_FLOAT_INTEGERS) ||
      (5 * (n->top + n->offset) / GST_CL_FLOAT_INTEGERS <
              0.5 / divisor - nudge &&
          (n->finish->threshold == 0 || largest < GST_CL_FLOAT_INTEGERS))) {
    fitted->nudge = (gfloat) nudge;
    return TRUE;
  }

  fitted->steps |= FINISH_REMAINDER;
  return divisor <= GST_CL_FLOAT_INTEGERS &&
      n->size / divisor + n->offset <= GST_CL_FLOAT_INTEGERS / 16;
}

/* An error moves the threshold in full, whatever the strength. */
static gboolean
is_close_enough (const Numbers *n, gdouble error)
{
  const GstClFinish *finish = n->finish;
  const gdouble roundings =
      4 * n->size / fabs (n->divisor) + 3 * (n->top + n->offset);

  return (error / finish->divisor + roundings / GST_CL_FLOAT_INTEGERS) *
      MAX (finish->strength, finish->threshold > 0) <=
      GST_CL_MAX_ERROR;
}

static KernelFinish
convert (const GstClFinish *finish, const Numbers *n, gdouble unit)
{
  /* The absolute value also undoes a negative unit. */
  const gdouble divisor = finish->absolute ? fabs (n->divisor) : n->divisor;
  KernelFinish fitted = {
    .whole_total = llrint (n->total),
    .whole_divisor = finish->exact ? llrint (divisor) : 1,
    .whole_centre = llrint (finish->centre * unit),
    .total = (gfloat) n->total,
    .divisor = (gfloat) divisor,
    .reciprocal = (gfloat) (1 / divisor),
    .centre = (gfloat) (finish->centre * unit),
    .strength = (gfloat) finish->strength,
    .threshold = (gfloat) (finish->threshold * fabs (divisor)),
    .steps = (finish->centre != 0 ? FINISH_CENTRE : 0) |
        (finish->absolute ? FINISH_ABSOLUTE : 0) |
        (finish->threshold > 0 ? FINISH_THRESHOLD : 0) |
        (n->pass->kernel.neutral ? FINISH_NEUTRAL : 0) |
        (finish->strength != 1 ? FINISH_STRENGTH : 0),
  };

  for (gint i = 0; i < 4; i++)
    fitted.offset.s[i] = (gfloat) finish->offset[i];
  return fitted;
}

gboolean
gst_cl_finish_fit (const GstClFinish *finish, const GstClSums *sums,
    const GstClPass *pass, KernelFinish *fitted)
{
  const gdouble unit = sums->unit, slack = sums->error * fabs (unit);
  Numbers n = { finish, pass, finish->divisor * unit, finish->total * unit,
    MIN (sums->low * unit, sums->high * unit),
    MAX (sums->low * unit, sums->high * unit) + slack,
    .top = pass->kernel.top };

  n.size = n.high - n.low + fabs (finish->centre * unit) * n.top;
  for (gint i = 0; i < 4; i++)
    n.offset = MAX (n.offset, fabs (finish->offset[i]));
  *fitted = convert (finish, &n, unit);

  if (pass->kind.bits == 32) {
    fitted->steps |= fitted->divisor != 1 ? FINISH_DIVIDE : 0;
    return TRUE;
  }
  /* There is no wider type to turn to. */
  if (sums->type == GST_CL_SUMS_LONGS) {
    fitted->steps |= finish->exact ? FINISH_REMAINDER : 0;
    return TRUE;
  }

  if ((sums->type == GST_CL_SUMS_WORDS && n.high - n.low > G_MAXUINT16) ||
      (sums->type == GST_CL_SUMS_INTS &&
          n.size > (n.low < 0 ? G_MAXINT32 : G_MAXUINT32)) ||
      (finish->exact ? sums->error > 0 : !is_close_enough (&n, sums->error)))
    return FALSE;

  if (sums->type == GST_CL_SUMS_INTS && n.size > G_MAXINT32)
    fitted->steps |= FINISH_UNSIGNED;
  if (sums->type == GST_CL_SUMS_WORDS &&
      fit_words (&n, sums->error == 0, fitted))
    return TRUE;
  for (gint i = 0; sums->type == GST_CL_SUMS_WORDS && i < 4; i++)
    fitted->add.s[i] = (cl_int) rint (-n.low);
  if (!finish->exact && !(fitted->steps & ~FINISH_MERGED))
    fitted->nudge = LEAST_NUDGE;
  if (finish->exact && !fit_exactly (&n, fitted))
    return FALSE;
  /* To find a remainder, the kernel drops a sum's fraction. */
  return !sums->weighted || !(fitted->steps & FINISH_REMAINDER) ||
      is_close_enough (&n, 1 / fabs (unit));
}

guint
gst_cl_finish_widen_steps (guint steps)
{
  if (steps & FINISH_IN_WORDS)
    return WORD_STEPS | (steps & WORD_OPTIONS ? WORD_OPTIONS : 0);
  return steps ? (guint) G_MAXUINT16 & ~WORD_STEPS : 0;
}

guint
gst_cl_finish_merge_steps (guint steps)
{
  return steps && !(steps & ~FINISH_MERGED) ? FINISH_MERGED
                                            : gst_cl_finish_widen_steps (steps);
}

const gchar *
gst_cl_finish_describe (const KernelFinish *finish)
{
  static const gchar *const names[] = { NULL, "add", "multiply", "unsigned",
    "centre", "absolute", "divide", "remainder", "threshold", "neutral",
    "strength" };
  g_autoptr (GString) text =
      g_string_new (finish->steps & FINISH_IN_WORDS ? "in words" : "in floats");

  for (guint i = 1; i < G_N_ELEMENTS (names); i++) {
    if (finish->steps >> i & 1)
      g_string_append_printf (text, ", %s", names[i]);
  }
  return g_intern_string (text->str);
}
