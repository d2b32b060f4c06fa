/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Copies a list of rectangles, a work-group each. */

#include "../stages/write.clh"

KERNEL (copy, KernelList)
{
  DECLARE_WRITING_FRAME (frame);

  FOR_EACH_ITEM (&frame, item, settings)
    copy_area (&frame, LIST (int4, &frame, settings)[item]);
}
