/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The magnitude of complex samples, and of a picture's gradient. */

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

/* Of (re + i im) * 2^exponent; integer samples have an exponent of 0. */
INLINE vfloat
measure_float (const KernelMagnitude *s, vfloat re, vfloat im, vint exponent)
{
#if SRC_IS_FLOAT
  const vint endless =
      (without_sign (re) == INFINITY) | (without_sign (im) == INFINITY);
  re = endless ? (vfloat) INFINITY : re;
  im = endless ? (vfloat) 0.0f : im;
  exponent += normalise (&re, &im);
#endif
  vfloat value;

  if (s->mapping == MAPPING_DB) {
    vfloat log = log_power (re, im, exponent);
#if SRC_IS_FLOAT
    /* ln (1 + tiny^2) is tiny^2, which would underflow unless scaled. */
    const vfloat a = without_sign (re), b = without_sign (im);
    const vfloat tiny = AT_MOST (a, b) * 0x1p80f;
    const vint beside_one =
        (exponent == 0) & (a + b == 1.0f) & (tiny < 0x1p40f);

    log = beside_one ? tiny * tiny : log;
    exponent = beside_one & -160;
#endif
    value = without_sign (log) < INFINITY
        ? fma (log, (vfloat) s->mantissa, log * s->residue)
        : log * s->mantissa;
  } else {
    value = multiply_add (re, re, im * im);
    if (s->mapping == MAPPING_POWER)
      exponent *= 2;
    else
      value = sqrt (value);
#if SRC_IS_FLOAT
    value *= s->mantissa;
#else
    return multiply_add (value, s->scale, REPEAT4 (s->offset));
#endif
  }
  return scale_by (value, exponent + s->exponent) + REPEAT4 (s->offset);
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

/* The 3x3 neighbourhood, row by row. */
INLINE void
load_window (const Frame *f, int x, int y, int step, vsrc window[9])
{
  const __global SRC *centre = src_row (f, y) + x;
  const long down = f->pass.src_stride / (long) sizeof (SRC);

  /* One test for all nine, so that a GPU has them in flight together. */
  if (is_interior (f, x, y) && !CPU_SHAPE &&
      ((size_t) centre / sizeof (SRC) | down | step) % N == 0) {
    UNROLL
    for (int i = 0; i < 9; i++)
      window[i] = decode (f,
          *(const __global vsrc *) (centre + (i / 3 - 1) * down +
              (i % 3 - 1) * step));
  } else if (is_interior (f, x, y)) {
    UNROLL
    for (int i = 0; i < 9; i++)
      window[i] = decode (f,
          LOAD_UNALIGNED (__global, SRC, N,
              centre + (i / 3 - 1) * down + (i % 3 - 1) * step));
  } else {
    vsrc edge[9];

    NO_UNROLL
    for (int i = 0; i < 9; i++)
      edge[i] = load_bordered (f, x + (i % 3 - 1) * step, y + i / 3 - 1);
    UNROLL
    for (int i = 0; i < 9; i++)
      window[i] = edge[i];
  }
}

/* Declares gx and gy, computed in @type. */
#define GRADIENT(type, w, s) \
  const VECTOR (type) falling = CONVERT (type, w[8]) - CONVERT (type, w[0]); \
  const VECTOR (type) rising = CONVERT (type, w[2]) - CONVERT (type, w[6]); \
  const VECTOR (type) gx = (falling + rising) * (type) (s).side + \
      (CONVERT (type, w[5]) - CONVERT (type, w[3])) * (type) (s).middle; \
  const VECTOR (type) gy = (falling - rising) * (type) (s).side + \
      (CONVERT (type, w[7]) - CONVERT (type, w[1])) * (type) (s).middle

/* The narrowest type that holds a gradient. */
#if SRC_IS_FLOAT
#define SLOPE float
#elif SRC_BITS == 8 && CPU_SHAPE
#define SLOPE short
#else
#define SLOPE int
#endif

/* Divides a window by 2 ^ the result, where its gradient could overflow. */
INLINE vint
make_headroom (vsrc window[9])
{
#if SRC_IS_FLOAT
  vint huge = 0;

  UNROLL
  for (int i = 0; i < 9; i++)
    huge |= i == 4 ? (vint) 0 : without_sign (window[i]) > 0x1p122f;
  UNROLL
  for (int i = 0; i < 9; i++)
    window[i] *= power_of_two (huge & -6);
  return huge & 6;
#else
  return 0;
#endif
}

INLINE void
store_gradient (const Frame *f, int x, int y, vfloat value, vsrc in)
{
  if (f->pass.neutral)
    value = lane_mask (f->pass.neutral, 0) ? REPEAT4 (f->pass.zero) : value;
  store (f, x, y, value, in);
}

KERNEL (gradient_float)
{
  const Frame frame = THIS_FRAME;
  const KernelMagnitude s = settings.magnitude;

  FOR_EACH_VECTOR (&frame, x, y) {
    vsrc window[9];

    load_window (&frame, x, y, s.step, window);
    const vsrc in = window[4];
    const vint exponent = make_headroom (window);
    GRADIENT (SLOPE, window, s);
    store_gradient (&frame, x, y,
        measure_float (&s, TO_FLOAT (gx), TO_FLOAT (gy), exponent), in);
  }
}

#if HAS_DOUBLE
KERNEL (gradient_double)
{
  const Frame frame = THIS_FRAME;
  const KernelMagnitude s = settings.magnitude;

  FOR_EACH_VECTOR (&frame, x, y) {
    vsrc window[9];

    load_window (&frame, x, y, s.step, window);
    GRADIENT (double, window, s);
    store_gradient (
        &frame, x, y, measure_double (&frame, &s, gx, gy), window[4]);
  }
}
#endif
