/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One pass over a user's text, which learns its names and readies it for the
 * compiler. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  gchar *bare;           /* the text without its comments, line for line */
  GHashTable *mentioned; /* a set of names */
  GHashTable *declared;  /* those of them that it defines itself */
  GHashTable *functions; /* and of those, the functions and macros */
} GstClScan;

/* Fails for mistakes that would compile, naming @origin and the line. It must
 * be cleared either way. */
gboolean gst_cl_scan_init (
    GstClScan *scan, const gchar *origin, const gchar *text, GError **error);
void gst_cl_scan_clear (GstClScan *scan);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClScan, gst_cl_scan_clear)

/* Whether the text mentions @name, and means the language's own. */
gboolean gst_cl_scan_uses (const GstClScan *scan, const gchar *name);

/* The bare text, with the calls that functions.clh takes over. */
gchar *gst_cl_scan_rewrite (const GstClScan *scan);

G_END_DECLS
