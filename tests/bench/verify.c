/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reference takes seconds for a large frame, so it is asked once for each
 * distinct neighbourhood: where the input repeats itself, an output row that
 * equals a checked one is right too. */
#include "verify.h"

#include "clip.h"
#include "figures.h"
#include "reference/reference.h"
#include "support/frame.h"

#include <math.h>
#include <string.h>

#define EVERY_ROW G_MAXINT16

typedef struct
{
  gchar *description;
  RefFilter *reference;
  guint reach; /* no fewer than the rows read above or below an output row */
  TestFrame *in;
  GArray *regions; /* of RefRegion: the metas of `in` */
} Verifier;

static guint
rows_reached (GstElement *filter, const gchar *description)
{
  guint radius = 0, taps = 0;
  gdouble sigma = 0;

  if (strstr (description, "roi-"))
    return EVERY_ROW;
  if (!g_str_has_prefix (description, "clconvolve"))
    return 1;
  g_object_get (filter, "radius", &radius, "sigma", &sigma, NULL);
  for (const gchar *c = description; *c; c++)
    taps += g_ascii_isdigit (*c);
  return MAX (MAX (2, taps / 2), MAX (radius, (guint) ceil (3 * sigma)));
}

static gboolean
row_repeats (const RefPicture *picture, guint component, guint y)
{
  guint plane = picture->format->places[component].plane;
  gssize stride = picture->strides[plane];
  const guint8 *row = picture->planes[plane] + y * stride;

  return y >= ROW_PERIOD &&
      memcmp (row, row - ROW_PERIOD * stride, stride) == 0;
}

static void
check_row (const Verifier *verifier, const RefPicture *out, guint c, guint y)
{
  g_autofree RefResult *expected = g_new (RefResult, out->width);

  ref_filter_row (
      verifier->reference, &verifier->in->picture, out->format, c, y, expected);
  for (guint x = ref_picture_columns (out, c); x-- > 0;) {
    RefSample got = ref_picture_get (out, c, x, y);

    if (!ref_result_allows (&expected[x], out->format, got))
      fail ("wrong output from %s: %c at %u,%u is %g instead of %g",
          verifier->description, out->format->components[c], x, y, got.re,
          expected[x].value.re);
  }
}

static void
check_component (const Verifier *verifier, const RefPicture *out, guint c)
{
  const RefPicture *in = &verifier->in->picture;
  guint source = MIN (c, ref_format_n_components (in->format) - 1);
  guint rows = ref_picture_rows (out, c);
  guint ahead = 0, repeating = 0;

  for (guint y = 0; y < rows; y++) {
    /* Counts the repeating input rows that end at the last one reached. */
    for (; ahead <= MIN (y + verifier->reach, rows); ahead++)
      repeating =
          ahead < rows && row_repeats (in, source, ahead) ? repeating + 1 : 0;
    if (repeating <= 2 * verifier->reach || !row_repeats (out, c, y))
      check_row (verifier, out, c, y);
  }
}

static void
read_regions (Verifier *verifier, GstBuffer *buffer)
{
  const GstVideoRegionOfInterestMeta *meta;
  gpointer state = NULL;

  g_array_set_size (verifier->regions, 0);
  while ((meta = (gpointer) gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    RefRegion region = { g_quark_to_string (meta->roi_type), meta->x, meta->y,
      meta->w, meta->h };

    g_array_append_val (verifier->regions, region);
  }
  verifier->in->picture.regions = (const RefRegion *) verifier->regions->data;
  verifier->in->picture.n_regions = verifier->regions->len;
}

static GstPadProbeReturn
on_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Verifier *verifier = data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  TestFrame *frame =
      test_frame_new_from_buffer (GST_PAD_PROBE_INFO_BUFFER (info), caps);

  if (!frame)
    fail ("a frame at %s could not be read", verifier->description);
  if (GST_PAD_IS_SINK (pad)) {
    verifier->in = frame;
    read_regions (verifier, GST_PAD_PROBE_INFO_BUFFER (info));
    return GST_PAD_PROBE_OK;
  }
  if (frame->spec.width != verifier->in->spec.width ||
      frame->spec.height != verifier->in->spec.height)
    fail ("wrong output from %s: the size changed", verifier->description);
  for (guint c = 0; c < ref_format_n_components (frame->picture.format); c++)
    check_component (verifier, &frame->picture, c);
  test_frame_free (frame);
  g_clear_pointer (&verifier->in, test_frame_free);
  return GST_PAD_PROBE_OK;
}

static void
verifier_free (gpointer data)
{
  Verifier *verifier = data;

  ref_filter_free (verifier->reference);
  g_array_unref (verifier->regions);
  g_free (verifier->description);
  g_free (verifier);
}

static void
verify_filter (GstElement *filter, const gchar *description)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (filter, "sink");
  g_autoptr (GstPad) source = gst_element_get_static_pad (filter, "src");
  Verifier *verifier = g_new0 (Verifier, 1);

  verifier->description = g_strdup (description);
  verifier->reference = ref_filter_new (description);
  verifier->regions = g_array_new (FALSE, FALSE, sizeof (RefRegion));
  verifier->reach = rows_reached (filter, description);
  gst_pad_add_probe (
      sink, GST_PAD_PROBE_TYPE_BUFFER, on_buffer, verifier, NULL);
  gst_pad_add_probe (
      source, GST_PAD_PROBE_TYPE_BUFFER, on_buffer, verifier, verifier_free);
}

void
verify_filters (GPtrArray *filters, const gchar *launch)
{
  g_auto (GStrv) descriptions = g_strsplit (launch, "!", -1);

  if (g_strv_length (descriptions) != filters->len)
    fail ("--filters must be a plain chain of elements");
  for (guint i = 0; i < filters->len; i++) {
    const gchar *description = g_strstrip (descriptions[i]);

    if (g_str_has_prefix (description, "cl"))
      verify_filter (filters->pdata[i], description);
    else if (!g_str_has_prefix (description, "video/") &&
        !g_str_has_prefix (description, "queue"))
      fail ("the reference has no %s: use --no-check", description);
  }
}
