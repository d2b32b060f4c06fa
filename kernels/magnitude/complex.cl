/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The magnitude of complex frames. */

#include "measure.clh"

INLINE void
load_complex (const Frame *f, int x, int y, vfloat *re, vfloat *im)
{
  if (is_full_run (f, x, N)) {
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

KERNEL (magnitude, KernelMagnitude)
{
  const Frame frame = THIS_FRAME;
  const KernelMagnitude s = settings;

  FOR_EACH_VECTOR (&frame, x, y) {
    vfloat re, im;

    load_complex (&frame, x, y, &re, &im);
#if DOUBLE
    store (&frame, x, y,
        measure_double (&frame, &s, CONVERT (double, re), CONVERT (double, im)),
        0.0f);
#else
    store (&frame, x, y, measure_float (&s, re, im, 0), 0.0f);
#endif
  }
}
