/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "figures.h"

#include <gst/gst.h>
#include <stdio.h>
#include <stdlib.h>

void
fail (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_printerr ("driver: %s\n", g_strdup_vprintf (format, arguments));
  va_end (arguments);
  (void) fflush (stdout);
  /* Streaming threads are still running, so exit handlers must not. */
  _Exit (EXIT_FAILURE);
}

void
report (const gchar *key, gdouble value)
{
  gchar text[G_ASCII_DTOSTR_BUF_SIZE];

  g_print ("%s=%s\n", key, g_ascii_formatd (text, sizeof text, "%.6g", value));
}

gdouble
now_ms (void)
{
  return (gdouble) gst_util_get_timestamp () / GST_MSECOND;
}

GArray *
series_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (gdouble));
}

void
series_add (GArray *series, gdouble value)
{
  g_array_append_val (series, value);
}

static gint
compare_doubles (gconstpointer left, gconstpointer right)
{
  gdouble a = *(const gdouble *) left, b = *(const gdouble *) right;

  return (a > b) - (a < b);
}

gdouble
series_median (GArray *series)
{
  if (series->len == 0)
    fail ("nothing was timed");
  g_array_sort (series, compare_doubles);
  return series_at (series, (series->len - 1) / 2);
}

gdouble
median_of (gdouble (*step) (gpointer data, guint number), gpointer data,
    gdouble seconds)
{
  g_autoptr (GArray) times = series_new ();
  gdouble start = now_ms () + seconds * 250, end = start + seconds * 1000;

  for (guint number = 0; times->len < 5 || now_ms () < end; number++) {
    gboolean warm = number > 0 && now_ms () >= start;
    gdouble time = step (data, number);

    if (warm)
      series_add (times, time);
  }
  return series_median (times);
}
