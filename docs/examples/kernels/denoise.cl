/* SPDX-License-Identifier: LGPL-2.1-or-later */

// Averages each sample over time, and starts afresh where it moves. A change of
// up to noise codes is noise, and one of twice that is motion.
//
// param noise = 10
// param rate = 0.15

FILTER
{
  float motion = clamp (abs (v - state) / noise - 1, 0, 1);

  state = mix (state, v, mix (rate, 1, motion));
  return state;
}
