/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Usage: convert ELEMENT IN_CAPS OUT_CAPS <INPUT >OUTPUT
 *
 * Runs clconvertscale's reference on one frame. Both files hold the samples of
 * each component in turn, as float64, and the output is not rounded. */

#include <stdio.h>

#include "support/conversion.h"

static void
read_component (RefPicture *picture, guint c)
{
  for (guint y = 0; y < ref_picture_rows (picture, c); y++) {
    for (guint x = 0; x < ref_picture_columns (picture, c); x++) {
      RefSample sample = { 0, 0 };

      if (fread (&sample.re, sizeof sample.re, 1, stdin) != 1)
        g_error ("The input is too short");
      ref_picture_set (picture, c, x, y, sample);
    }
  }
}

static void
write_plane (const RefPlane *plane)
{
  for (gsize i = 0; i < ref_plane_size (plane); i++) {
    if (fwrite (&plane->samples[i].value, sizeof (gdouble), 1, stdout) != 1)
      g_error ("Could not write the output");
  }
}

int
main (int argc, char **argv)
{
  gst_init (NULL, NULL);
  if (argc != 4) {
    g_printerr ("Usage: %s ELEMENT IN_CAPS OUT_CAPS <INPUT >OUTPUT\n", argv[0]);
    return 2;
  }

  g_autoptr (GstCaps) in_caps = gst_caps_from_string (argv[2]);
  g_autoptr (GstCaps) out_caps = gst_caps_from_string (argv[3]);
  const RefConversion conversion = test_conversion (argv[1], in_caps, out_caps);
  g_autoptr (TestFrame) in = test_frame_new (&(TestFrameSpec){
      conversion.in.format->name, conversion.in.size[REF_ACROSS],
      conversion.in.size[REF_DOWN], .interlaced = conversion.interlaced });
  RefPlane *out[REF_MAX_COMPONENTS];

  for (guint c = 0; c < ref_format_n_components (conversion.in.format); c++)
    read_component (&in->picture, c);
  ref_convert (&conversion, &in->picture, out);
  for (guint c = 0; c < REF_MAX_COMPONENTS && out[c]; c++) {
    write_plane (out[c]);
    ref_plane_free (out[c]);
  }
  return 0;
}
