/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the parsers promise for any input. The seeded tests and the fuzzers
 * check the same promises. */

#pragma once

#include <glib.h>

gboolean matrix_parser_behaves (const gchar *text);
gboolean npy_parser_behaves (const guint8 *data, gsize size);

/* Inserts, replaces or removes a few bytes, taking new ones from @alphabet. */
void damage (GString *text, GRand *rand, const gchar *alphabet);
