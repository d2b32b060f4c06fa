/* SPDX-License-Identifier: LGPL-2.1-or-later */

// White where the picture differs from its running background by more than
// level codes. The background takes in this rate of each frame.
//
// param level = 25
// param rate = 0.02

FILTER
{
  bool moves = abs (v - state) > level;

  state = mix (state, v, rate);
  return moves ? white : black;
}
