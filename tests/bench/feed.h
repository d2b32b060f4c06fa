/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A clip's frames as the buffers that one kind of upstream would push. */
#pragma once

#include "pipeline.h"

typedef struct Feeder Feeder;

/* Call this from the streaming thread: it may query the filters for a pool. */
Feeder *feeder_new (
    const Options *options, const Clip *clip, Pipeline *pipeline);
void feeder_free (Feeder *feeder);

/* Pushes the stream's frame @number, rotating over the clip. */
void feeder_push (Feeder *feeder, guint number);

/* Makes the sink look like another OpenCL element, so that no download starts
 * before a frame is mapped. */
void keep_output_on_device (Pipeline *pipeline);
