/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times real pipelines and prints key=value figures. For example:
 *
 *   driver --format RGBA --size 3840x2160 --feed pool \
 *       --filters "clconvolve effect=sharpen"
 */
#include "driver.h"

#include "figures.h"

#include <gst/gst.h>

static guint
choose (const gchar *option, const gchar *word, const gchar *const *words)
{
  for (guint i = 0; words[i]; i++) {
    if (g_str_equal (word, words[i]))
      return i;
  }
  fail ("--%s takes one of: %s", option, g_strjoinv (", ", (gchar **) words));
}

static void
parse_size (const gchar *size, Options *options)
{
  g_auto (GStrv) sides = g_strsplit (size, "x", -1);
  gint64 width, height;

  if (g_strv_length (sides) != 2 ||
      !g_ascii_string_to_signed (sides[0], 10, 1, 32768, &width, NULL) ||
      !g_ascii_string_to_signed (sides[1], 10, 1, 32768, &height, NULL))
    fail ("--size takes WIDTHxHEIGHT, such as 1920x1080");
  options->width = (gint) width;
  options->height = (gint) height;
}

int
main (int argc, char **argv)
{
  static const gchar *const feeds[] = { "ordinary", "pool", "device", NULL };
  static const gchar *const measures[] = { "stream", "live", "launch",
    "host-copy", "device-copy", "bus", "expected", "clip", "device", NULL };
  static void (*const functions[]) (const Options *) = { measure_stream,
    measure_live, measure_launch, measure_host_copy, measure_device_copy,
    measure_bus, save_expected, save_clip, report_device };
  static const gchar *measure = "stream", *size = "3840x2160";
  static const gchar *feed = "ordinary";
  static Options options = {
    .format = "RGBA",
    .filters = "clconvolve effect=sharpen",
    .check = TRUE,
    .streams = 1,
    .region_side = 100,
    .seconds = 1,
    .input = "",
    .output = "",
  };
  const GOptionEntry entries[] = {
    { "measure", 0, 0, G_OPTION_ARG_STRING, &measure,
        "stream (default), live, launch for filters that start with a source, "
        "host-copy, device-copy, bus or device; clip and expected write a file",
        "WHAT" },
    { "format", 0, 0, G_OPTION_ARG_STRING, &options.format,
        "A video, float or complex format (RGBA)", "NAME" },
    { "size", 0, 0, G_OPTION_ARG_STRING, &size, "Frame size (3840x2160)",
        "WxH" },
    { "caps", 0, 0, G_OPTION_ARG_STRING, &options.caps,
        "What to call those frames instead, such as Bayer for GRAY8", "CAPS" },
    { "filters", 0, 0, G_OPTION_ARG_STRING, &options.filters,
        "What goes between the source and the sink", "LAUNCH" },
    { "feed", 0, 0, G_OPTION_ARG_STRING, &feed,
        "ordinary (default), pool, or device to time kernels", "FEED" },
    { "queue", 0, 0, G_OPTION_ARG_NONE, &options.queue,
        "Put a queue before the sink", NULL },
    { "two-inputs", 0, 0, G_OPTION_ARG_NONE, &options.two_inputs,
        "Give other frames to a second pad of the filter named \"mixer\"",
        NULL },
    { "streams", 0, 0, G_OPTION_ARG_INT, &options.streams,
        "Copies of the line that launch runs at once (1)", "N" },
    { "regions", 0, 0, G_OPTION_ARG_INT, &options.regions,
        "Region metas to scatter over each frame (0)", "N" },
    { "region-side", 0, 0, G_OPTION_ARG_INT, &options.region_side,
        "Their width and height (100)", "PIXELS" },
    { "out-bytes", 0, 0, G_OPTION_ARG_INT, &options.out_bytes,
        "What device-copy writes and bus downloads (a frame)", "N" },
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &options.seconds,
        "Length of the timed part (1)", "S" },
    { "no-check", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options.check,
        "Do not compare the output with the reference", NULL },
    { "input", 0, 0, G_OPTION_ARG_FILENAME, &options.input,
        "The frame that expected reads", "FILE" },
    { "output", 0, 0, G_OPTION_ARG_FILENAME, &options.output,
        "What clip and expected write", "FILE" },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_add_group (context, gst_init_get_option_group ());
  if (!g_option_context_parse (context, &argc, &argv, &error))
    fail ("%s", error->message);
  if (argc > 1)
    fail ("unexpected argument \"%s\"", argv[1]);
  if (options.regions < 0 || options.out_bytes < 0 || options.seconds < 0)
    fail ("--regions, --out-bytes and --seconds start at 0");
  if (options.streams < 1)
    fail ("--streams starts at 1");
  parse_size (size, &options);
  if (options.regions &&
      (options.region_side < 1 ||
          options.region_side > MIN (options.width, options.height)))
    fail ("--region-side must fit the frame");
  options.feed = choose ("feed", feed, feeds);
  if (options.feed == FEED_DEVICE)
    g_setenv ("GST_CL_PROFILE", "1", TRUE);

  functions[choose ("measure", measure, measures)](&options);
  return 0;
}
