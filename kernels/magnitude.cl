/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The magnitude of complex numbers, and of complex frames. */

/* The rounding error of @sum = @a + @b. */
INLINE vfloat
sum_error (vfloat a, vfloat b, vfloat sum)
{
  const vfloat b_taken = sum - a;
  return (a - (sum - b_taken)) + (b - b_taken);
}

/* ln ((re^2 + im^2) * 4^exponent). Near a magnitude of 1 the result is made of
 * the bits that a float sum of squares drops, so those are carried along. */
INLINE vfloat
log_power (vfloat re, vfloat im, vint exponent)
{
  const vfloat a = re * re, b = im * im, sum = a + b;
  const vfloat a_error = fma (re, re, -a), b_error = fma (im, im, -b);
  const vfloat errors = a_error + b_error;

  /* sum = (1 + f) * 2^n, with 1 + f between the roots of a half and of two. */
  const vint n = (AS (int, sum) - as_int (M_SQRT1_2_F)) >> 23;
  const vfloat down = power_of_two (-n);
  vfloat f = (sum * down - 1.0f) + sum_error (a, b, sum) * down;
  f = (f + errors * down) + sum_error (a_error, b_error, errors) * down;

  /* ln (1 + f) = 2 atanh (z), and 2 z = f - z f. */
  const vfloat z = f / (2.0f + f), zz = z * z;
  const vfloat tail =
      zz * (2.0f / 3 + zz * (2.0f / 5 + zz * (2.0f / 7 + zz * (2.0f / 9))));
  const vfloat fraction = fma (z, tail - f, f);

  /* ln 2 in two parts, the first of which multiplies exactly. */
  const vfloat octaves = CONVERT (float, n + 2 * exponent);
  const vfloat result =
      octaves * 0x1.62e4p-1f + (octaves * 0x1.7f7d1cp-20f + fraction);
  return sum == 0.0f ? (vfloat) -INFINITY : (sum < INFINITY ? result : sum);
}

/* @value * 2^exponent, for a value within 2^60 of 1 either way. */
INLINE vfloat
scale_by (vfloat value, vint exponent)
{
  exponent = AT_LEAST (exponent, (vint) -252);
  exponent = AT_MOST (exponent, (vint) 254);
  return value * power_of_two (exponent >> 1) *
      power_of_two (exponent - (exponent >> 1));
}

/* Of (re + i im) * 2^exponent. */
INLINE vfloat
measure_with_care (
    const KernelMagnitude *s, vfloat re, vfloat im, vint exponent)
{
  const vint endless =
      (without_sign (re) == INFINITY) | (without_sign (im) == INFINITY);
  vfloat value;

  re = endless ? (vfloat) INFINITY : re;
  im = endless ? (vfloat) 0.0f : im;
  exponent += normalise (&re, &im);

  if (s->mapping == MAPPING_DB) {
    /* ln (1 + tiny^2) is tiny^2, which would underflow unless scaled. */
    const vfloat a = without_sign (re), b = without_sign (im);
    const vfloat tiny = AT_MOST (a, b) * 0x1p80f;
    const vint beside_one =
        (exponent == 0) & (a + b == 1.0f) & (tiny < 0x1p40f);
    const vfloat log = beside_one ? tiny * tiny : log_power (re, im, exponent);

    exponent = beside_one & -160;
    value = without_sign (log) < INFINITY
        ? fma (log, (vfloat) s->mantissa, log * s->residue)
        : log * s->mantissa;
  } else if (s->mapping == MAPPING_POWER) {
    value = multiply_add (re, re, im * im) * s->mantissa;
    exponent *= 2;
  } else {
    value = sqrt (multiply_add (re, re, im * im)) * s->mantissa;
  }
  return scale_by (value, exponent + s->exponent) + REPEAT4 (s->offset);
}

INLINE vfloat
measure_power (const KernelMagnitude *s, vfloat power)
{
  return multiply_add (s->mapping == MAPPING_POWER ? power : sqrt (power),
      REPEAT4 (s->scale), REPEAT4 (s->offset));
}

/* Most samples can simply be squared. */
INLINE vfloat
measure_float (const KernelMagnitude *s, vfloat re, vfloat im, vint exponent)
{
  const vfloat power = multiply_add (re, re, im * im);
  const vint is_zero = (AS (int, re) | AS (int, im)) << 1 == 0;
  const vint is_modest =
      (power < 0x1p100f) & ((power > 0x1p-100f) | is_zero) & (exponent == 0);

  return s->plain && (!SRC_IS_FLOAT || all_lanes (is_modest))
      ? measure_power (s, power)
      : measure_with_care (s, re, im, exponent);
}

#if HAS_DOUBLE

typedef VECTOR (double) vdouble;

INLINE vfloat
measure_double (
    const Frame *f, const KernelMagnitude *s, vdouble re, vdouble im)
{
  const vdouble a = re * re, b = im * im;
  const vdouble endless = (double) INFINITY;
  vdouble value = (a == endless) | (b == endless) ? endless : a + b;

  if (s->mapping == MAPPING_DB) {
    const vdouble error = a > b ? b - (value - a) : a - (value - b);
    value = log (value) +
        ((value > 0.5) & (value < 2.0) ? error / value : (vdouble) 0.0);
  } else if (s->mapping == MAPPING_LINEAR) {
    value = sqrt (value);
  }
  return CONVERT (float,
      value *as_double (s->double_scale) + as_double (s->double_offset) +
          CONVERT (double, REPEAT4 (f->pass.zero)));
}

#endif

#if SRC_IS_FLOAT

INLINE void
load_complex (const Frame *f, int x, int y, vfloat *re, vfloat *im)
{
  if (is_whole_run (f, x, N)) {
    const vfloat first = load_at (f, src_row (f, y) + 2 * x);
    const vfloat second = load_at (f, src_row (f, y) + 2 * x + N);

    /* A CPU's own prefetcher stops at each page. */
    PREFETCH (src_row (f, y) + 2 * x + 32 * N);
    PREFETCH (src_row (f, y) + 2 * x + 33 * N);
    *re = (vfloat) (first.even, second.even);
    *im = (vfloat) (first.odd, second.odd);
  } else {
    *re = load_ragged (f, x, y, 0, 2);
    *im = load_ragged (f, x, y, 1, 2);
  }
}

KERNEL (magnitude_float)
{
  const Frame frame = THIS_FRAME;
  const KernelMagnitude s = settings.magnitude;

  FOR_EACH_VECTOR (&frame, x, y) {
    vfloat re, im;

    load_complex (&frame, x, y, &re, &im);
    store (&frame, x, y, measure_float (&s, re, im, 0), 0.0f);
  }
}

#if HAS_DOUBLE
KERNEL (magnitude_double)
{
  const Frame frame = THIS_FRAME;
  const KernelMagnitude s = settings.magnitude;

  FOR_EACH_VECTOR (&frame, x, y) {
    vfloat re, im;

    load_complex (&frame, x, y, &re, &im);
    store (&frame, x, y,
        measure_double (&frame, &s, CONVERT (double, re), CONVERT (double, im)),
        0.0f);
  }
}
#endif

#endif
