/* SPDX-License-Identifier: LGPL-2.1-or-later */

// Develops demosaiced raw video: black level, white balance, colour matrix and
// gamma. Levels run from 0 to 1.
//
// param black_level = 0
// param red_gain = 1
// param blue_gain = 1
// param gamma = 2.2
//
// How much of each other colour goes into red, green and blue. Each row of the
// matrix sums to 1, so grey stays grey.
// param rg = -0.4
// param rb = -0.1
// param gr = -0.2
// param gb = -0.2
// param br = 0
// param bg = -0.5

PIXEL
{
  float3 raw = (v.xyz - black_level) / (1 - black_level);
  float3 p = min (raw * (float3) (red_gain, 1, blue_gain), 1);

  p +=
      (float3) (rg, gr, br) * (p.yxx - p) + (float3) (rb, gb, bg) * (p.zzy - p);
  return (float4) (pow (max (p, 0), 1 / gamma), v.w);
}
