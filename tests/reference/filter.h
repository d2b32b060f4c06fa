/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the reference's own files share. */

#pragma once

#include "reference.h"

typedef enum
{
  REF_CONVOLVE,
  REF_MAGNITUDE,
  REF_THRESHTOP,
} RefElement;

typedef enum
{
  REF_REPLICATE,
  REF_MIRROR,
  REF_WRAP,
  REF_CONSTANT,
  REF_REFLECT,
} RefBorder;

typedef struct
{
  guint width, height;
  gdouble *taps;
} RefMatrix;

struct RefFilter
{
  RefElement element;
  GHashTable *properties;
  /* clconvolve's taps or clmagnitude's two gradients. With `separable`, `real`
   * is one row, applied down and then across. */
  RefMatrix real, imaginary;
  gboolean separable;
};

/* In pixels and clipped, with the corner and the longer side that it had. */
typedef struct
{
  gint64 left, top, right, bottom;
  gint64 origin_x, origin_y, side;
} RefBox;

/* One row of one component to compute. */
typedef struct
{
  const RefFilter *filter;
  const RefPicture *in;
  const RefFormat *output;
  guint component, y, columns;
  /* Black, or the neutral value of chroma. */
  gdouble zero;
  /* Chroma under components=auto, which each element treats its own way. */
  gboolean automatic_chroma;
  const GArray *boxes;
  gboolean inverted;
  /* Makes a correlation read alpha, or the samples times alpha. */
  gboolean reads_alpha, times_alpha;
} RefRow;

/* A weighted sum, and the sum of its terms' sizes, which bounds its error. */
typedef struct
{
  RefSample value;
  gdouble size;
} RefSum;

/* Pixels `start` up to `end`, which are read from `source` on. */
typedef struct
{
  gint64 start, end, source;
} RefRun;

/* Takes `name=value`. */
void ref_set (RefFilter *filter, const gchar *assignment);
const gchar *ref_text (
    const RefFilter *filter, const gchar *name, const gchar *fallback);
gdouble ref_number (
    const RefFilter *filter, const gchar *name, gdouble fallback);
gboolean ref_is (
    const RefFilter *filter, const gchar *name, const gchar *value);

GArray *ref_list_boxes (const RefFilter *filter, const RefPicture *in);
gboolean ref_sample_is_in_box (
    const RefRow *row, guint x, guint y, const RefBox *box);
gboolean ref_sample_is_worked_on (const RefRow *row, guint x);

/* A new array of the row's cell means, less the zero level. */
RefSum *ref_pixelate (const RefRow *row);

RefMatrix ref_matrix_parse (const gchar *text);
/* Both correlate `in - zero` and return a new array of row->columns sums. */
RefSum *ref_correlate (
    const RefRow *row, const RefMatrix *matrix, RefBorder border);
RefSum *ref_correlate_separable (
    const RefRow *row, const RefMatrix *line, RefBorder border);

void ref_convolve_prepare (RefFilter *filter);
void ref_magnitude_prepare (RefFilter *filter);

/* `results` arrives holding the input, which is right for whatever is copied.
 */
void ref_convolve_row (const RefRow *row, RefResult *results);
void ref_magnitude_row (const RefRow *row, RefResult *results);
void ref_threshtop_row (const RefRow *row, RefResult *results);

/* The whole frame, read in place, unless clthreshtop's run is set. */
RefRun ref_threshtop_run (const RefFilter *filter, const RefPicture *in);
