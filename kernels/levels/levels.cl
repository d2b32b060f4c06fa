/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sample by sample: copy, convert, bound and stretch. Every filter copies what
 * it leaves alone with this. */

#include "../include/frame.clh"
#include "arguments.h"

KERNEL (levels, KernelLevels)
{
  const Frame frame = THIS_FRAME;
  const KernelLevels s = settings;

  FOR_EACH_VECTOR (&frame, x, y) {
    const vsrc in = load_own (&frame, x, y);
    vfloat out = TO_FLOAT (in);

    if (s.mapped) {
      out = out - REPEAT4 (s.origin) - REPEAT4 (s.origin_residue);
      out = out * REPEAT4 (s.gain) / REPEAT4 (s.span) + REPEAT4 (s.offset);
    }
    out = AT_LEAST (out, REPEAT4 (s.low));
    store (&frame, x, y, AT_MOST (out, REPEAT4 (s.high)), in);
  }
}
