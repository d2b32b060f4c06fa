/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the reference makes of one frame, for checking the peers. */
#include "driver.h"
#include "figures.h"
#include "reference/reference.h"
#include "support/frame.h"

#include <string.h>

static TestFrame *
frame_new (const Options *options, const gchar *format)
{
  return test_frame_new (&(TestFrameSpec){
      .format = format, .width = options->width, .height = options->height });
}

/* @out gets what the next element of a chain would, and @values the same before
 * it is rounded. */
static void
apply (const RefFilter *filter, const RefPicture *in, RefPicture *out,
    GArray *values)
{
  const RefFormat *format = out->format;
  const guint n_components = ref_format_n_components (format);
  g_autofree RefResult *row = g_new (RefResult, in->width);

  g_array_set_size (values, out->height * out->width * n_components);
  for (guint c = 0; c < n_components; c++) {
    for (guint y = 0; y < ref_picture_rows (out, c); y++) {
      ref_filter_row (filter, in, format, c, y, row);
      for (guint x = 0; x < ref_picture_columns (out, c); x++) {
        RefSample sample = row[x].value;
        gdouble value = sample.re;

        if (ref_format_is_integer (format)) {
          value = CLAMP (value, 0, ref_format_top_code (format));
          sample.re = ref_format_quantise (format, value);
        }
        series_at (values, (y * out->width + x) * n_components + c) = value;
        ref_picture_set (out, c, x, y, sample);
      }
    }
  }
}

void
save_expected (const Options *options)
{
  g_auto (GStrv) descriptions = g_strsplit (options->filters, "!", -1);
  g_autoptr (TestFrame) in = frame_new (options, options->format);
  g_autoptr (GArray) values = series_new ();
  g_autofree gchar *bytes = NULL;
  gsize size = 0;

  if (!g_file_get_contents (options->input, &bytes, &size, NULL) ||
      size != in->size)
    fail ("--input must hold one frame");
  memcpy (in->bytes, bytes, size);

  for (guint i = 0; descriptions[i]; i++) {
    g_autoptr (RefFilter) filter = ref_filter_new (descriptions[i]);
    TestFrame *out = frame_new (
        options, ref_filter_natural_output (filter, in->picture.format)->name);

    apply (filter, &in->picture, &out->picture, values);
    test_frame_free (in);
    in = out;
  }
  if (!g_file_set_contents (options->output, values->data,
          (gssize) (values->len * sizeof (gdouble)), NULL))
    fail ("could not write \"%s\"", options->output);
}
