/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Undoes a lens's radial distortion. A negative k1 straightens a barrel. The
 * radius is 1 in the corners, and aspect is the picture's width over its
 * height, which subsampled chroma and fields do not show. */

// param k1 = -0.15
// param k2 = 0
// param aspect = 1.7778

FILTER
{
  const float dx = x - (width - 1) / 2.0f, dy = y - (height - 1) / 2.0f;
  const float across = 2 * dx / width * aspect, down = 2 * dy / height;
  const float r2 = (across * across + down * down) / (aspect * aspect + 1);
  const float shift = (k1 + k2 * r2) * r2;

  return sample (x + dx * shift, y + dy * shift);
}
