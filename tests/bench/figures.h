/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Clocks, medians and key=value output. */
#pragma once

#include <glib.h>

void fail (const gchar *format, ...) G_GNUC_PRINTF (1, 2) G_GNUC_NORETURN;
void report (const gchar *key, gdouble value);

/* A monotonic clock, in milliseconds. */
gdouble now_ms (void);

GArray *series_new (void);
void series_add (GArray *series, gdouble value);
#define series_at(series, i) g_array_index (series, gdouble, i)
/* Sorts @series. */
gdouble series_median (GArray *series);

/* The median of @step's own figure, after a warm-up. */
gdouble median_of (gdouble (*step) (gpointer data, guint number), gpointer data,
    gdouble seconds);
