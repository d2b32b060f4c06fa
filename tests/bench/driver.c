/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times real pipelines and prints key=value figures. For example:
 *
 *   driver --format RGBA --size 3840x2160 --feed pool \
 *       --filters "clconvolve effect=sharpen"
 */
#include "clip.h"
#include "figures.h"
#include "limit.h"
#include "measures.h"
#include "opencl.h"

static void
measure_limits (const Options *options)
{
  cl_device_id id = report_plugin_device ();
  Clip *clip = clip_new (options, 0);
  gdouble seconds = options->seconds / 4;

  if (options->feed == FEED_ORDINARY)
    report_host_limit (clip, seconds);
  else if (options->feed == FEED_DEVICE)
    report_copy_limit (id, clip, seconds);
  else
    report_transfer_limits (id, clip, seconds);
  clip_free (clip);
}

static void
save_frames (const Options *options)
{
  Clip *clip = clip_new (options, 0);

  if (!options->file)
    fail ("--measure frames needs --file");
  clip_save (clip, options->file);
  report ("clip-frames", clip->count);
  clip_free (clip);
}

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
  static const gchar *const measures[] = { "stream", "live", "limits", "frames",
    "card", "error", NULL };
  static void (*const functions[]) (const Options *) = { measure_stream,
    measure_live, measure_limits, save_frames, save_card, measure_error };
  static const gchar *measure = "stream", *size = "3840x2160";
  static const gchar *feed = "ordinary";
  static Options options = {
    .format = "RGBA",
    .filters = "clconvolve effect=sharpen",
    .check = TRUE,
    .streams = 1,
    .region_side = 400,
    .seconds = 1,
  };
  const GOptionEntry entries[] = {
    { "measure", 0, 0, G_OPTION_ARG_STRING, &measure,
        "stream (default), live, limits, frames or card to save an input, or "
        "error to check a peer's output for the card",
        "WHAT" },
    { "format", 0, 0, G_OPTION_ARG_STRING, &options.format,
        "A video, float or complex format (RGBA); for live, a list with commas",
        "NAME" },
    { "size", 0, 0, G_OPTION_ARG_STRING, &size, "Frame size (3840x2160)",
        "WxH" },
    { "filters", 0, 0, G_OPTION_ARG_STRING, &options.filters,
        "What goes between the source and the sink", "LAUNCH" },
    { "feed", 0, 0, G_OPTION_ARG_STRING, &feed,
        "ordinary (default), pool, or device to time kernels", "FEED" },
    { "queue", 0, 0, G_OPTION_ARG_NONE, &options.queue,
        "Put a queue before the sink", NULL },
    { "streams", 0, 0, G_OPTION_ARG_INT, &options.streams,
        "Pipelines to run at once (1)", "N" },
    { "frames", 0, 0, G_OPTION_ARG_INT, &options.frames,
        "Distinct frames to rotate over (enough to defeat caches)", "N" },
    { "regions", 0, 0, G_OPTION_ARG_INT, &options.regions,
        "Region metas to scatter over each frame (0)", "N" },
    { "region-side", 0, 0, G_OPTION_ARG_INT, &options.region_side,
        "Their width and height (400)", "PIXELS" },
    { "preload", 0, 0, G_OPTION_ARG_NONE, &options.preload,
        "For live, set preload=true instead of waiting for the helper", NULL },
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &options.seconds,
        "Length of the timed part (1)", "S" },
    { "no-check", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options.check,
        "Do not compare the output with the reference", NULL },
    { "file", 0, 0, G_OPTION_ARG_FILENAME, &options.file,
        "What --measure frames and card write, and error reads", "FILE" },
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
  if (options.streams < 1 || options.frames < 0 || options.seconds < 0)
    fail ("--streams starts at 1, --frames and --seconds at 0");
  parse_size (size, &options);
  if (options.regions < 0 || options.region_side < 1 ||
      (options.regions &&
          options.region_side > MIN (options.width, options.height)))
    fail ("--regions starts at 0, and --region-side must fit the frame");
  options.feed = choose ("feed", feed, feeds);
  if (options.feed == FEED_DEVICE)
    g_setenv ("GST_CL_PROFILE", "1", TRUE);

  functions[choose ("measure", measure, measures)](&options);
  return 0;
}
