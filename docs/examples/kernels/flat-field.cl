/* SPDX-License-Identifier: LGPL-2.1-or-later */

// For clmixer, with a dark frame on sink_1 and a flat field on sink_2. What is
// as bright as the flat field comes out at level, of 0 to 1.
//
// param level = 0.8

PIXEL
{
  float3 dark = input (1).xyz, range = input (2).xyz - dark;

  // A dead pixel has no range, and becomes black.
  return (float4) (range > 0 ? (v.xyz - dark) / range * level : 0, v.w);
}
