/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The test card that peers are checked on. A wide blur of plain noise is flat
 * whatever its shape, so the card lays noise over blocks. */
#include "figures.h"
#include "measures.h"
#include "reference/reference.h"
#include "support/frame.h"

#include <math.h>
#include <string.h>

#define BLOCK_SIDE 48
#define NOISE_CODES 32
/* Peers treat borders in their own ways. The widest filter reaches 120. */
#define MARGIN 128

static TestFrame *
frame_new (const Options *options, const gchar *format)
{
  if (MIN (options->width, options->height) <= 2 * MARGIN)
    fail ("a card's sides must be over %d", 2 * MARGIN);
  return test_frame_new (&(TestFrameSpec){
      .format = format, .width = options->width, .height = options->height });
}

static TestFrame *
card_new (const Options *options)
{
  TestFrame *card = frame_new (options, options->format);
  g_autoptr (TestFrame) levels = frame_new (options, options->format);
  RefPicture *picture = &card->picture;

  if (picture->format->type != REF_U8)
    return card;
  for (guint c = 0; c < ref_format_n_components (picture->format); c++) {
    for (guint y = 0; y < ref_picture_rows (picture, c); y++) {
      for (guint x = 0; x < ref_picture_columns (picture, c); x++) {
        RefSample level = ref_picture_get (
            &levels->picture, c, x / BLOCK_SIDE, y / BLOCK_SIDE);
        RefSample noise = ref_picture_get (picture, c, x, y);

        level.re = floor (level.re * (256 - NOISE_CODES) / 255) +
            fmod (noise.re, NOISE_CODES);
        ref_picture_set (picture, c, x, y, level);
      }
    }
  }
  return card;
}

void
save_card (const Options *options)
{
  g_autoptr (TestFrame) card = card_new (options);

  if (!options->file ||
      !g_file_set_contents (
          options->file, (const gchar *) card->bytes, card->size, NULL))
    fail ("--measure card needs a --file that it can write");
}

static void
load_frame (TestFrame *frame, const gchar *path)
{
  g_autofree gchar *bytes = NULL;
  gsize size = 0;

  if (!path || !g_file_get_contents (path, &bytes, &size, NULL) ||
      size != frame->size)
    fail ("--measure error needs a --file that holds one output frame");
  memcpy (frame->bytes, bytes, size);
}

/* What the next element of a chain gets. */
static void
store_reference (const RefFilter *filter, const RefPicture *in, RefPicture *out)
{
  g_autofree RefResult *row = g_new (RefResult, in->width);

  for (guint c = 0; c < ref_format_n_components (out->format); c++) {
    for (guint y = 0; y < ref_picture_rows (out, c); y++) {
      ref_filter_row (filter, in, out->format, c, y, row);
      for (guint x = 0; x < ref_picture_columns (out, c); x++) {
        if (ref_format_is_integer (out->format))
          row[x].value.re = ref_format_quantise (out->format, row[x].value.re);
        ref_picture_set (out, c, x, y, row[x].value);
      }
    }
  }
}

static gdouble
worst_error (
    const RefFilter *filter, const RefPicture *in, const RefPicture *out)
{
  g_autofree RefResult *row = g_new (RefResult, in->width);
  gdouble worst = 0;

  for (guint c = 0; c < ref_format_n_components (out->format); c++) {
    if (strchr ("Ax", out->format->components[c]))
      continue;
    for (guint y = MARGIN; y + MARGIN < ref_picture_rows (out, c); y++) {
      ref_filter_row (filter, in, out->format, c, y, row);
      for (guint x = MARGIN; x + MARGIN < ref_picture_columns (out, c); x++) {
        gdouble expected = row[x].value.re, error;

        if (ref_format_is_integer (out->format))
          expected = CLAMP (expected, 0, ref_format_top_code (out->format));
        error = fabs (ref_picture_get (out, c, x, y).re - expected);
        worst = isnan (error) ? INFINITY : fmax (worst, error);
      }
    }
  }
  return worst;
}

void
measure_error (const Options *options)
{
  g_auto (GStrv) descriptions = g_strsplit (options->filters, "!", -1);
  TestFrame *in = card_new (options);

  for (guint i = 0; descriptions[i]; i++) {
    g_autoptr (RefFilter) filter = ref_filter_new (descriptions[i]);
    TestFrame *out = frame_new (
        options, ref_filter_natural_output (filter, in->picture.format)->name);

    if (descriptions[i + 1]) {
      store_reference (filter, &in->picture, &out->picture);
    } else {
      load_frame (out, options->file);
      report ("worst-error", worst_error (filter, &in->picture, &out->picture));
    }
    test_frame_free (in);
    in = out;
  }
  test_frame_free (in);
}
