/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Adds one digit of each key to histograms that start as zeros. */

#include "patch.clh"

#define BINS (HISTOGRAMS * HISTOGRAM_BINS)
/* Neighbours tend to share a bin, and would each wait for the last one's count.
 * Every copy has one more bin, for the keys that are not wanted. */
#define COPIES (CPU_VARIANT ? 8 : 2)
#define COPY (BINS + 1)

INLINE void
count_keys (const KernelHistograms *s, vuint keys, LINE_SPACE uint *counts)
{
  const vuint prefix = keys & s->known;
  const vint first = prefix == s->prefixes[0];
  const vint wanted = (first | (prefix == s->prefixes[1])) & (keys != NO_KEY);
  int bins[N];

  if (all_lanes (~wanted))
    return;

  const vint digit = AS (int, keys >> s->shift) & (HISTOGRAM_BINS - 1);
  STORE_UNALIGNED (__private, int, N, bins,
      wanted ? digit + (~first & HISTOGRAM_BINS) : (vint) BINS);
  UNROLL
  for (int i = 0; i < N; i++) {
#if CPU_VARIANT
    /* Reading a lane from memory is cheaper than from a register. */
    counts[i % COPIES * COPY + ((volatile int *) bins)[i]]++;
#else
    if (bins[i] < BINS)
      atomic_inc (&counts[get_local_id (0) % COPIES * COPY + bins[i]]);
#endif
  }
}

KERNEL (histograms, KernelHistograms)
{
  LINE_SPACE uint counts[COPIES * COPY];
  const Frame frame = THIS_FRAME;
  const KernelHistograms s = settings;
  KernelPatch patch = { 0 };

  if (s.patches.count > 0)
    patch = get_patch (&frame, s.patches.first + get_group_id (1));
  for (int i = get_local_id (0); i < COPIES * COPY; i += GROUP)
    counts[i] = 0;
  SYNC_LINES ();

  for (int y = 0; y < patch.rows; y++) {
    GROUP_LOOP (x, 0, patch.columns)
      count_keys (&s, load_keys (&frame, &patch, x, y), counts);
  }
  SYNC_LINES ();

  for (int bin = get_local_id (0); bin < BINS; bin += GROUP) {
    uint count = 0;

    for (int i = 0; i < COPIES; i++)
      count += counts[i * COPY + bin];
    if (count > 0)
      atomic_add ((__global uint *) dst + bin, count);
  }
}
