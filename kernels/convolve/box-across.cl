/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The second step of a box: sums along the rows. */

#include "box.clh"

#define LINE (LINE_ENTRIES (CPU_VARIANT, LOCAL_BYTES) / 2)
#define ITEM_BLOCKS ((LINE / BLOCK_SAMPLES + GROUP - 1) / GROUP)

#define Entry TOTAL
/* With room for a read that starts near the end. */
#define LINE_LENGTH (LINE + BLOCK_SAMPLES)

#include "line.clh"

/* Part @p of the block @pixels on from entry @i. */
#define SUMS(i, p, pixels) \
  load_part (LINE_FROM (line, i), (p) + (pixels) *step_at (&frame, p))

/* With a fixed count, so that a GPU can index registers by @b. */
#define FOR_EACH_ITEM_PART(b, i, p, length) \
  GPU_UNROLL \
  for (int b = 0, i = WORK_ITEM * BLOCK_SAMPLES; \
       b < ITEM_BLOCKS && (!CPU_VARIANT || i < (length)); \
       b++, i += GROUP * BLOCK_SAMPLES) \
    if (i < (length)) \
      FOR_EACH_PART (p)

/* The line holds sums of 1 pixel, then of 4, 16 and 64. Of each, a box takes as
 * many as that digit of its width in base four. */
KERNEL (box_across, KernelBox)
{
  LINE_SPACE TOTAL lines[2 * LINE_LENGTH] __attribute__ ((aligned (BLOCK)));
  DECLARE_WRITING_FRAME (frame);
  const int start = tile_start (&frame), count = tile_end (&frame) - start;
  const int length = pass.left + count + pass.right;
  const int entry = frame.group.x * pass.tile, y = strip_start (&frame);
  const int width = settings.left + 1 + settings.right;
  LINE_SPACE TOTAL *line = lines, *next = lines + LINE_LENGTH;
  vtotal totals[ITEM_BLOCKS][PARTS];

  FOR_EACH_ITEM_PART (b, i, p, length) {
    store_part (LINE_FROM (line, i), p,
        *column_sums (scratch, &frame, &settings, entry + i, y, p));
    totals[b][p] = 0;
    PREFETCH (column_sums (scratch, &frame, &settings, entry + i, y + 1, p));
    PREFETCH (src_row (&frame, y) + start + i);
  }

  for (int span = 1, pixel = -settings.left; span <= width; span *= 4) {
    const int digit = width / span % 4;

    SYNC_LINES ();
    FOR_EACH_ITEM_PART (b, i, p, digit ? count : 0) {
      vtotal sum = SUMS (pass.left + i, p, pixel);

      if (digit > 1)
        sum += SUMS (pass.left + i, p, pixel + span);
      if (digit > 2)
        sum += SUMS (pass.left + i, p, pixel + 2 * span);
      totals[b][p] += sum;
    }
    FOR_EACH_RUN (i, 0, 4 * span <= width ? length : 0, BLOCK_SAMPLES) {
      FOR_EACH_PART (p) {
        /* No box takes a sum that reaches beyond the line. */
        if (i + (4 * span - 1) * step_at (&frame, p) < length)
          store_part (LINE_FROM (next, i), p,
              (SUMS (i, p, 0) + SUMS (i, p, span)) +
                  (SUMS (i, p, 2 * span) + SUMS (i, p, 3 * span)));
      }
    }

    LINE_SPACE TOTAL *const used = line;
    line = next;
    next = used;
    pixel += digit * span;
  }

  /* Through the spare line, so that a write's long code is not unrolled. */
  FOR_EACH_ITEM_PART (b, i, p, count)
    store_part (LINE_FROM (line, i), p, totals[b][p]);
  NO_UNROLL
  FOR_EACH_RUN (i, 0, count, BLOCK_SAMPLES) {
    const Block in = read_own (&frame, start + i, y);
    vtotal sums[PARTS];

    FOR_EACH_PART (p)
      sums[p] = SUMS (i, p, 0);
#if SRC_IS_FLOAT
    const Block result =
        finish_floats (&frame, &settings.finish, sums, 0.0f, in);
#else
    const Block result = finish_ints (&frame, &settings.finish, sums, in);
#endif
    write_block (&frame, start + i, y, result, in);
  }
}
