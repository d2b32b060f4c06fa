/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sample by sample: copy, convert, bound and stretch. Every filter copies what
 * it leaves alone with this. */

#include "levels.clh"

KERNEL (levels, KernelLevels)
{
  const Frame frame = THIS_FRAME;
  const KernelLevels s = settings;

  FOR_EACH_VECTOR (&frame, x, y)
    apply_levels (&frame, &s, x, y);
}
