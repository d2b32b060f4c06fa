/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "compare.h"

#include "reference/reference.h"

static gchar *
compare_row (
    const RefResult *expected, const RefPicture *out, guint component, guint y)
{
  guint columns = ref_picture_columns (out, component);

  for (guint x = 0; x < columns; x++) {
    RefSample actual = ref_picture_get (out, component, x, y);

    if (!ref_result_allows (&expected[x], out->format, actual))
      return g_strdup_printf ("%c at %u,%u is %.9g%+.9gi, not %.12g%+.12gi "
                              "(within %.3g before storing)",
          out->format->components[component], x, y, actual.re, actual.im,
          expected[x].value.re, expected[x].value.im, expected[x].slack);
  }
  return NULL;
}

static gchar *
find_difference (const RefFilter *filter, const RefPicture *in,
    const RefPicture *out, guint row_step)
{
  if (out->width != in->width || out->height != in->height)
    return g_strdup_printf ("the size is %ux%u", out->width, out->height);

  RefResult *expected = g_new (RefResult, in->width);
  gchar *difference = NULL;

  for (guint c = 0; c < ref_format_n_components (out->format); c++) {
    guint rows = ref_picture_rows (out, c);

    for (guint y = 0; y < rows && !difference; y++) {
      if (y % row_step != 0 && y != rows - 1)
        continue;
      ref_filter_row (filter, in, out->format, c, y, expected);
      difference = compare_row (expected, out, c, y);
    }
  }
  g_free (expected);
  return difference;
}

gchar *
test_compare (const gchar *filter, const TestFrame *in, const TestFrame *out,
    guint row_step)
{
  g_autoptr (RefFilter) reference = ref_filter_new (filter);
  g_autofree gchar *difference = out
      ? find_difference (reference, &in->picture, &out->picture, row_step)
      : g_strdup ("no readable output");

  if (!difference)
    return NULL;

  g_autofree gchar *input = test_frame_describe (in);

  /* Check limits the length of a message, and a matrix can be long. */
  return g_strdup_printf ("%s; from %s; to %s; through %.1500s", difference,
      input, out ? out->spec.format : "nothing", filter);
}

TestFrame *
test_reference_output (
    const gchar *filter, const TestFrame *in, const gchar *format)
{
  g_autoptr (RefFilter) reference = ref_filter_new (filter);
  RefResult *row = g_new (RefResult, in->spec.width);
  const RefFormat *output = format
      ? ref_format (format)
      : ref_filter_natural_output (reference, in->picture.format);
  TestFrame *out = test_frame_new (&(TestFrameSpec){ .format = output->name,
      .width = in->spec.width,
      .height = in->spec.height,
      .interlaced = in->spec.interlaced,
      .full_range = in->spec.full_range });

  for (guint c = 0; c < ref_format_n_components (output); c++) {
    for (guint y = 0; y < ref_picture_rows (&out->picture, c); y++) {
      ref_filter_row (reference, &in->picture, output, c, y, row);
      for (guint x = 0; x < ref_picture_columns (&out->picture, c); x++)
        ref_picture_set (&out->picture, c, x, y, row[x].value);
    }
  }
  g_free (row);
  return out;
}
