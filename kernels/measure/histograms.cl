/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Adds one digit of each key to histograms that start as zeros. */

#include "patch.clh"

#define BINS (HISTOGRAMS * HISTOGRAM_BINS)
/* Neighbours tend to share a bin, and would each wait for the last one's count.
 * Every copy has one more bin, for the keys that are not wanted. */
#define COPIES (CPU_VARIANT ? 8 : 2)
#define COPY (BINS + 1)
#define COUNTS_BELOW (CPU_VARIANT && SRC_BITS == 16)

/* Bins come cheaper from a word than from a vector's lanes. */
INLINE void
count_four (ulong bins, uint *counts)
{
  UNROLL
  for (int i = 0; i < 4; i++)
    counts[i * COPY + (ushort) (bins >> 16 * i)]++;
}

INLINE void
count_keys (const KernelHistograms *s, vuint keys, LINE_SPACE uint *counts)
{
  const vuint prefix = keys & s->known;
  const vint first = prefix == s->prefixes[0];
  const vint wanted = (first | (prefix == s->prefixes[1])) & (keys != NO_KEY);

  if (all_lanes (~wanted))
    return;

  const vint digit = AS (int, keys >> s->shift) & (HISTOGRAM_BINS - 1);
  const vushort bins = CONVERT (
      ushort, wanted ? digit + (~first & HISTOGRAM_BINS) : (vint) BINS);
#if CPU_VARIANT
  const ulong4 words = as_ulong4 (bins);

  count_four (words.x, counts);
  count_four (words.y, counts + 4 * COPY);
  count_four (words.z, counts);
  count_four (words.w, counts + 4 * COPY);
#else
  const ushort lanes[] = { bins.x, bins.y, bins.z, bins.w };

  UNROLL
  for (int i = 0; i < N; i++) {
    if (lanes[i] < BINS)
      atomic_inc (&counts[WORK_ITEM % COPIES * COPY + lanes[i]]);
  }
#endif
}

#if CPU_VARIANT && !SRC_IS_FLOAT

/* Counts the start of a row of plain codes, and returns how many those are. */
INLINE int
count_codes (const KernelHistograms *s, const __global SRC *row, int columns,
    uint *counts, vuint below[HISTOGRAMS])
{
  const SRC known = s->known;
  const SRC first = s->prefixes[0], second = s->prefixes[1];
  vsrc below_first = 0, below_second = 0;
  int x = 0;

  for (; s->known && x + N <= columns; x += N) {
    const vsrc codes = LOAD (__global, SRC, N, row + x);
    const vsrc prefix = codes & known;

    PREFETCH (row + x + 64 * N);
    below_first -= CONVERT (SRC, prefix < first);
    below_second -= CONVERT (SRC, prefix < second);
    if (!all_lanes (CONVERT (int, (prefix != first) & (prefix != second))))
      count_keys (s, CONVERT (uint, codes), counts);
  }
  below[0] += CONVERT (uint, below_first);
  below[1] += CONVERT (uint, below_second);

  /* In the first pass every code counts, by its top byte. */
  for (; x + 2 * N <= columns; x += 2 * N) {
    ulong words[2 * N * sizeof (SRC) / 8];

    PREFETCH (row + x + 64 * N);
    UNROLL
    for (int i = 0; i < sizeof (words) / 8; i++)
      words[i] = as_ulong (LOAD (
          __global, uchar, 8, (const __global uchar *) (row + x) + 8 * i));
    UNROLL
    for (int i = 0; i < 2 * N; i++) {
      const int byte = (i + 1) * sizeof (SRC) - 1;
      counts[i % COPIES * COPY + (words[byte / 8] >> byte % 8 * 8 & 255)]++;
    }
  }
  return x;
}

#endif

KERNEL (histograms, KernelHistograms)
{
  LINE_SPACE uint counts[COPIES * COPY];
  DECLARE_FRAME (frame);
  const KernelHistograms s = settings;
  __global KernelCounts *result = (__global KernelCounts *) dst;
  KernelPatch patch = { 0 };
  vuint below[HISTOGRAMS];

  below[0] = below[1] = 0;
  if (s.patches.count > 0)
    patch = get_patch (&frame, s.patches.first + frame.group.y);
  for (int i = WORK_ITEM; i < COPIES * COPY; i += GROUP)
    counts[i] = 0;
  SYNC_LINES ();

  for (int y = frame.group.x; y < patch.rows; y += frame.groups.x) {
    int done = 0;

#if CPU_VARIANT && !SRC_IS_FLOAT
    if (is_plain (&frame, &patch))
      done = count_codes (
          &s, patch_row (&frame, &patch, y), patch.columns, counts, below);
#endif
    GROUP_LOOP (x, done, patch.columns) {
      const vuint keys = load_keys (&frame, &patch, x, y);

      count_keys (&s, keys, counts);
      for (int i = 0; COUNTS_BELOW && i < HISTOGRAMS; i++)
        below[i] -= AS (uint, keys < s.prefixes[i]);
    }
  }
  SYNC_LINES ();

  for (int bin = WORK_ITEM; bin < BINS; bin += GROUP) {
    uint count = 0;

    for (int i = 0; i < COPIES; i++)
      count += counts[i * COPY + bin];
    if (count > 0)
      atomic_add ((__global uint *) result->bins + bin, count);
  }
  for (int i = 0; COUNTS_BELOW && s.known && i < HISTOGRAMS; i++)
    atomic_add (&result->below[i], fold_sum (below[i]));
}
