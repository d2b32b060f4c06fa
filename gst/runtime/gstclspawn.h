/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds and starts the helper, as a child that shares no file or terminal
 * signal with the application. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _GstClChild GstClChild;

/* NULL if no helper is to run. */
gchar *gst_cl_spawn_find_helper (void);

/* With a socket for its standard input. NULL if it does not start. */
GstClChild *gst_cl_child_spawn (
    const gchar *program, const gchar *device, gboolean urgent);
/* Ends the process, and has it reaped without waiting for that. */
void gst_cl_child_free (GstClChild *child);

/* Sends a text, and waits for the answer. Each travels escaped, as one line.
 * NULL if the process has gone. */
gchar *gst_cl_child_ask (GstClChild *child, const gchar *question);
/* Ends the process, and with it a wait in another thread. */
void gst_cl_child_hang_up (GstClChild *child);

G_END_DECLS
