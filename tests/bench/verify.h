/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks whole frames against the reference, element by element. */
#pragma once

#include <glib.h>

/* From now on, a wrong sample out of any of @filters ends the program. @launch
 * is the text that they were made from. */
void verify_filters (GPtrArray *filters, const gchar *launch);
