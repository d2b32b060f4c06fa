/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clkernel's benchmarked arithmetic, for FFmpeg's program_opencl. */

constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define HERE ((int2) (get_global_id (0), get_global_id (1)))
#define AT(dx, dy) read_imagef (in, edge, HERE + (int2) (dx, dy))

#define LEAST(a, b, c) min (min (a, b), c)
#define MOST(a, b, c) max (max (a, b), c)
#define MIDDLE(a, b, c) max (min (a, b), min (max (a, b), c))

kernel void
negative (write_only image2d_t out, uint index, read_only image2d_t in)
{
  const float4 v = AT (0, 0);

  write_imagef (out, HERE, (float4) (1.0f - v.xyz, v.w));
}

kernel void
median (write_only image2d_t out, uint index, read_only image2d_t in)
{
  float4 low[3], middle[3], high[3];
  float alpha = 0;

#pragma unroll
  for (int i = 0; i < 3; i++) {
    const float4 a = AT (-1, i - 1), b = AT (0, i - 1), c = AT (1, i - 1);

    low[i] = LEAST (a, b, c);
    middle[i] = MIDDLE (a, b, c);
    high[i] = MOST (a, b, c);
    alpha = i == 1 ? b.w : alpha;
  }

  const float4 a = MOST (low[0], low[1], low[2]);
  const float4 b = MIDDLE (middle[0], middle[1], middle[2]);
  const float4 c = LEAST (high[0], high[1], high[2]);
  write_imagef (out, HERE, (float4) (MIDDLE (a, b, c).xyz, alpha));
}
