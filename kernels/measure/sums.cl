/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The extremes and sums of each patch, a work-group each. Floats are added in a
 * fixed order, so the results repeat. */

#include "patch.clh"

/* These many work-items each merge a share of the group's tallies. */
#define LEADERS (GROUP < 8 ? GROUP : 8)
#define LOADS_AT_ONCE 8

typedef struct
{
  /* A key above its row, so that the earlier of two rows wins. That of @most
   * has its bits inverted. */
  ulong least, most;
#if SRC_IS_FLOAT
  float2 sum;
  uint count;
#else
  ulong sum, squares;
#endif
} Tally;

INLINE void
note_extremes (Tally *tally, vuint least, vuint most, int y)
{
  const ulong low = (ulong) fold_least (least) << 32 | (uint) y;
  const ulong high = (ulong) ~fold_most (most) << 32 | (uint) y;

  tally->least = AT_MOST (tally->least, low);
  tally->most = AT_MOST (tally->most, high);
}

#if SRC_IS_FLOAT

/* The rounding error of @sum = @a + @b. */
#define SUM_ERROR(a, b, sum) \
  (((a) - ((sum) - ((sum) - (a)))) + ((b) - ((sum) - (a))))

INLINE float2
add_pairs (float2 a, float2 b)
{
  const float sum = a.x + b.x;
  return (float2) (sum, SUM_ERROR (a.x, b.x, sum) + (a.y + b.y));
}

INLINE float
value_of (uint key)
{
  return as_float (key & KEY_SIGN ? key ^ KEY_SIGN : ~key);
}

INLINE void
tally_row (const Frame *f, const KernelPatch *p, int y, Tally *tally)
{
  vuint least = NO_KEY, most = 0, count = 0;

  GROUP_LOOP (x, 0, p->columns) {
    const vuint key = load_keys (f, p, x, y);
    const vuint counts = AS (uint, key != NO_KEY);

    least = AT_MOST (least, key);
    most = AT_LEAST (most, key & counts);
    count -= counts;
  }
  note_extremes (tally, least, most, y);
  tally->count += fold_sum (count);
}

/* The sum of value * @scale - @pivot, or of its square. */
INLINE float2
add_values (const Frame *f, const KernelPatch *p, float scale, float pivot,
    bool squared)
{
  vfloat sum = 0.0f, error = 0.0f;
  float sums[N], errors[N];
  float2 total = 0.0f;

  for (int y = 0; y < p->rows; y++) {
    vfloat row_error = 0.0f;

    GROUP_LOOP (x, 0, p->columns) {
      const vfloat value = load_values (f, p, x, y);
      const vfloat term =
          is_finite (value) ? value * scale - pivot : (vfloat) 0.0f;
      const vfloat next = squared ? term * term : term, before = sum;

      sum += next;
      row_error += SUM_ERROR (before, next, sum);
    }

    /* Or the error would grow until it had errors of its own. */
    const vfloat before = sum;
    error += row_error;
    sum += error;
    error = SUM_ERROR (before, error, sum);
  }

  STORE_UNALIGNED (__private, float, N, sums, sum);
  STORE_UNALIGNED (__private, float, N, errors, error);
  for (int i = 0; i < N; i++)
    total = add_pairs (total, (float2) (sums[i], errors[i]));
  return total;
}

#else

/* A row's squares are added modulo 2^32, and their upper halves apart. */
typedef struct
{
  vsrc least, most;
  vuint sum, squares, upper_halves;
} Lanes;

INLINE void
add_codes (Lanes *lanes, vsrc codes, vuint counted)
{
  const vuint wide = CONVERT (uint, codes) & counted;

  lanes->least = AT_MOST (lanes->least, codes);
  lanes->most = AT_LEAST (lanes->most, codes);
  lanes->sum += wide;
  lanes->squares += wide * wide;
  if (!SRC_IS_BYTES)
    lanes->upper_halves += wide * wide >> 16;
}

INLINE void
tally_row (const Frame *f, const KernelPatch *p, int y, Tally *tally)
{
  const __global SRC *row = patch_row (f, p, y);
  const int last = is_plain (f, p) ? p->columns - N : -1;
  int x = WORK_ITEM * N;
  Lanes lanes;

  lanes.least = (SRC) USHRT_MAX;
  lanes.most = 0;
  lanes.sum = lanes.squares = lanes.upper_halves = 0;
#if CPU_VARIANT
  UNROLL_TWICE
  for (; x <= last; x += N) {
    PREFETCH (row + x + 64 * N);
    add_codes (&lanes, LOAD (__global, SRC, N, row + x), (vuint) UINT_MAX);
  }
#else
  /* Only many loads in flight keep a GPU's memory busy. */
  while (x <= last && IS_ALIGNED (SRC, N, row)) {
    vsrc codes[LOADS_AT_ONCE];

    UNROLL
    for (int i = 0; i < LOADS_AT_ONCE; i++) {
      const int at = x + i * GROUP * N;
      codes[i] = *(const __global vsrc *) (row + (at <= last ? at : x));
    }
    UNROLL
    for (int i = 0; i < LOADS_AT_ONCE; i++) {
      if (x <= last) {
        add_codes (&lanes, codes[i], (vuint) UINT_MAX);
        x += GROUP * N;
      }
    }
  }
#endif
  for (; x < p->columns; x += GROUP * N)
    add_codes (&lanes, load_spaced (f, p, row, x), AS (uint, is_in_row (p, x)));

  const ulong upper = (ulong) fold_sum (lanes.upper_halves) << 16;
  note_extremes (
      tally, CONVERT (uint, lanes.least), CONVERT (uint, lanes.most), y);
  tally->sum += fold_sum (lanes.sum);
  tally->squares += upper + (fold_sum (lanes.squares) - (uint) upper);
}

#endif

INLINE void
merge (Tally *tally, const __local Tally *other)
{
  tally->least = AT_MOST (tally->least, other->least);
  tally->most = AT_MOST (tally->most, other->most);
#if SRC_IS_FLOAT
  tally->sum = add_pairs (tally->sum, other->sum);
  tally->count += other->count;
#else
  tally->sum += other->sum;
  tally->squares += other->squares;
#endif
}

/* Turns each work-item's @tally into that of the group. */
INLINE void
share (Tally *tally, LINE_SPACE Tally *all)
{
#if GROUP > 1
  const int id = WORK_ITEM;

  all[LEADERS + id] = *tally;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (id < LEADERS) {
    for (int i = id + LEADERS; i < GROUP; i += LEADERS)
      merge (tally, &all[LEADERS + i]);
    all[id] = *tally;
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  *tally = all[0];
  for (int i = 1; i < LEADERS; i++)
    merge (tally, &all[i]);
#endif
}

/* The first of this work-item's columns in row @y that has @key. */
INLINE int
find_column (const Frame *f, const KernelPatch *p, uint key, int y)
{
  int found = INT_MAX;

  for (int x = WORK_ITEM * N; y < p->rows && x < p->columns && found == INT_MAX;
       x += GROUP * N) {
    const vint differs = load_keys (f, p, x, y) != key;

    if (!all_lanes (differs))
      found = x + fold_least (AS (uint, differs | LANE_NUMBERS));
  }
  return found;
}

#if CPU_VARIANT
#define LOWER_TO(at, v) (*(at) = (v))
#else
#define LOWER_TO atomic_min
#endif

KERNEL (sums, KernelPatches)
{
  LINE_SPACE Tally tallies[LEADERS + GROUP];
  LINE_SPACE int columns[2];
  DECLARE_FRAME (frame);
  const int index = settings.first + frame.group.y;
  KernelPatch patch = { 0 };
  Tally own = { ULONG_MAX, ULONG_MAX };
  KernelSums result = { 0 };

  if (settings.count > 0)
    patch = get_patch (&frame, index);
  if (WORK_ITEM == 0)
    columns[0] = columns[1] = INT_MAX;
  for (int y = 0; WORK_ITEM * N < patch.columns && y < patch.rows; y++)
    tally_row (&frame, &patch, y, &own);

  Tally all = own;
  share (&all, tallies);
  result.least = all.least >> 32;
  result.most = ~all.most >> 32;
  result.least_row = all.least & INT_MAX;
  result.most_row = all.most & INT_MAX;

  NO_UNROLL
  for (int i = 0; i < 2; i++) {
    if (i ? own.most == all.most : own.least == all.least)
      LOWER_TO (&columns[i],
          find_column (&frame, &patch, i ? result.most : result.least,
              i ? result.most_row : result.least_row));
  }

#if SRC_IS_FLOAT
  const int largest = AT_LEAST (as_int (value_of (result.least)) & INT_MAX,
      as_int (value_of (result.most)) & INT_MAX);
  result.count = all.count;
  result.exponent = AT_MOST ((largest >> 23) - 127, 126);
  result.exponent = AT_LEAST (result.exponent, -126);

  const float scale = as_float ((127 - result.exponent) << 23);
  all.sum = add_values (&frame, &patch, scale, 0.0f, false);
  share (&all, tallies);
  result.float_sum = all.sum;

  /* Within the extremes, so that a flat patch has no distances at all. */
  result.pivot = (all.sum.x + all.sum.y) / (float) AT_LEAST (result.count, 1u);
  result.pivot = AT_LEAST (result.pivot, value_of (result.least) * scale);
  result.pivot = AT_MOST (result.pivot, value_of (result.most) * scale);
  all.sum = add_values (&frame, &patch, scale, result.pivot, true);
  share (&all, tallies);
  result.float_squares = all.sum;
#else
  result.count = patch.columns * patch.rows;
  result.sum = all.sum;
  result.squares = all.squares;
#endif

  SYNC_LINES ();
  if (WORK_ITEM == 0 && settings.count > 0) {
    result.least_column = columns[0];
    result.most_column = columns[1];
    ((__global KernelSums *) dst)[index] = result;
  }
}
