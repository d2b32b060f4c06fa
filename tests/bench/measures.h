/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The measurements of a pipeline. Each prints figures, or ends the program. */
#pragma once

#include "options.h"

void measure_stream (const Options *options);
void measure_live (const Options *options);
