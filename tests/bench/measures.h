/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What --measure chooses from. Each prints figures, or ends the program. */
#pragma once

#include "options.h"

void measure_stream (const Options *options);
void measure_live (const Options *options);

void save_card (const Options *options);
/* How far the frame in the file is from the reference's unrounded result for
 * the card, at worst, away from the borders and in all components but alpha. */
void measure_error (const Options *options);
