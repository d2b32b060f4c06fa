/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* From one transfer and set of primaries to another, through linear light. */

#pragma once

#include "plane.h"

typedef enum
{
  REF_SDR,
  REF_PQ,
  REF_HLG,
} RefTransfer;

typedef struct
{
  RefTransfer transfer;
  /* Of PQ content, in cd/m², or 0 if the caps do not say. */
  gdouble peak;
  /* The x and y of red, green, blue and white. */
  gdouble primaries[4][2];
} RefLight;

typedef struct
{
  gdouble rows[3][3];
} RefColourMatrix;

RefColourMatrix ref_colour_matrix_invert (RefColourMatrix matrix);
/* The one that applies `first` and then `second`. */
RefColourMatrix ref_colour_matrix_chain (
    RefColourMatrix first, RefColourMatrix second);
void ref_colour_matrix_apply (RefColourMatrix matrix, RefValue colour[3]);

gboolean ref_light_differs (const RefLight *from, const RefLight *to);
/* Converts R'G'B' from 0 to 1 in place. */
void ref_light_convert (
    const RefLight *from, const RefLight *to, RefValue rgb[3]);
