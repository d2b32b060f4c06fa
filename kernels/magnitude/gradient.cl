/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The magnitude of a picture's gradient, or of its samples. */

#include "measure.clh"

/* The 3x3 neighbourhood, row by row. */
INLINE void
load_window (const Frame *f, int x, int y, int step, vsrc window[9])
{
  const __global SRC *centre = src_row (f, y) + x;
  const long down = f->pass.src_stride / (long) sizeof (SRC);

  /* One test for all nine, so that a GPU has them in flight together. */
  if (is_interior (f, x, y) && !CPU_VARIANT &&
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

/* The sample amid zeros, which have no gradient. */
INLINE void
load_centre (const Frame *f, int x, int y, vsrc window[9])
{
  UNROLL
  for (int i = 0; i < 9; i++)
    window[i] = 0;
  window[4] = load_own (f, x, y);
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
#elif SRC_BITS == 8 && CPU_VARIANT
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

KERNEL (gradient, KernelMagnitude)
{
  const Frame frame = THIS_FRAME;
  const KernelMagnitude s = settings;

  FOR_EACH_VECTOR (&frame, x, y) {
    vsrc window[9];

    if (s.of_samples)
      load_centre (&frame, x, y, window);
    else
      load_window (&frame, x, y, s.step, window);

    const vsrc in = window[4];
    const vfloat level = TO_FLOAT (in) - REPEAT4 (pass.zero);
#if DOUBLE
    GRADIENT (double, window, s);
    store_gradient (&frame, x, y,
        measure_double (
            &frame, &s, s.of_samples ? CONVERT (double, level) : gx, gy),
        in);
#else
    const vint exponent = make_headroom (window);
    GRADIENT (SLOPE, window, s);
    store_gradient (&frame, x, y,
        measure_float (
            &s, s.of_samples ? level : TO_FLOAT (gx), TO_FLOAT (gy), exponent),
        in);
#endif
  }
}
