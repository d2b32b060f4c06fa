/* SPDX-License-Identifier: LGPL-2.1-or-later */

// Makes a screen transparent, however brightly it is lit. The format needs
// alpha. The first three parameters are the screen's colour.
//
// param red = 0
// param green = 1
// param blue = 0
// param tolerance = 0.3
// param softness = 0.15

float3
shares (float3 colour)
{
  return (colour + 0.02) / (colour.x + colour.y + colour.z + 0.06);
}

PIXEL
{
  float3 d = shares (v.xyz) - shares ((float3) (red, green, blue));
  float away = sqrt (d.x * d.x + d.y * d.y + d.z * d.z);

  return (float4) (v.xyz, v.w * clamp ((away - tolerance) / softness, 0, 1));
}
