/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clmixer's code reads from inputs of other formats and sizes. */

#include "colours.h"
#include "expect.h"
#include "mix.h"

#define NEIGHBOUR "expression=\"input_at (1, dx, dy)\" params=p,dx=%g,dy=%g"

static TestFrame *
convert (TestFrame *in, const gchar *format, const TestFrame *like)
{
  GstHarness *h = test_harness_new ("clconvertscale add-borders=false");
  GstCaps *caps = test_format_caps (format);

  gst_caps_set_simple (caps, "width", G_TYPE_INT, like->spec.width, "height",
      G_TYPE_INT, like->spec.height, NULL);
  if (format[0] != 'G')
    gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING,
        format[0] == 'R' ? "sRGB" : "bt601", NULL);
  gst_harness_set_sink_caps (h, caps);

  TestFrame *out = test_harness_process (h, in);
  test_harness_free (h);
  return out;
}

/* The previous frame of a Place stands for the second input. */
static gdouble
alike (const Place *p)
{
  return place_previous (p, (gint) p->numbers[0], (gint) p->numbers[1]);
}

static gdouble
grey (const Place *p)
{
  const RefFormat *format = p->in->format;
  const gboolean is_chroma = ref_format_is_chroma (format, p->component);
  const guint x = CLAMP (p->x + (gint) p->numbers[0], 0, p->width - 1),
              y = CLAMP (p->y + (gint) p->numbers[1], 0, p->height - 1);

  return ref_picture_get (p->previous, 0,
      x * (is_chroma ? format->chroma_x : 1),
      y * (is_chroma ? format->chroma_y : 1))
      .re;
}

static const struct
{
  const gchar *first, *second;
  guint width, height; /* of the second */
} pairs[] = {
  { "NV12", "NV12", 37, 13 },
  { "NV12", "GRAY8", 37, 13 },
  { "YUY2", "GRAY8", 9, 40 },
  { "RGBA", "NV12", 20, 6 },
  { "P010_10LE", "GRAY16_BE", 37, 13 },
  { "GRAY16_LE", "GRAY_F32LE", 37, 13 },
};

GST_START_TEST (test_filter_reads_the_converted_input)
{
  static const gdouble offsets[][2] = { { 0, 0 }, { 3, -2 }, { -1e6, 1e6 } };
  g_autoptr (TestFrame) first = test_frame_new (
      &(TestFrameSpec){ pairs[__i__].first, 37, 13, .seed = 1 });
  g_autoptr (TestFrame) second =
      test_frame_new (&(TestFrameSpec){ pairs[__i__].second, pairs[__i__].width,
          pairs[__i__].height, .seed = 2 });
  const gboolean is_grey = second->picture.format->components[0] == 'L';
  g_autoptr (TestFrame) wanted =
      convert (second, (is_grey ? second : first)->spec.format, first);

  for (guint i = 0; i < G_N_ELEMENTS (offsets); i++) {
    g_autofree gchar *settings =
        g_strdup_printf (NEIGHBOUR, offsets[i][0], offsets[i][1]);
    g_autoptr (Mix) mix = mix_new (settings, 2);

    mix_push_still (mix, 0, first);
    mix_push_still (mix, 1, second);
    g_autoptr (TestFrame) out = mix_pull (mix);
    expect_picture (out, is_grey ? grey : alike,
        (Place){ &first->picture, &wanted->picture,
            .numbers = { offsets[i][0], offsets[i][1] } },
        0, settings);
  }
}
GST_END_TEST;

static Colour
mean (TestFrame *const *inputs, gint x, gint y)
{
  Colour sum = colour_at (inputs[0], x, y);

  for (gint k = 0; k < 4; k++)
    sum.c[k] = (sum.c[k] + colour_at (inputs[1], x + 1, y - 1).c[k]) / 2;
  return sum;
}

/* Both inputs change their caps on the way. */
GST_START_TEST (test_pixel_reads_any_format)
{
  static const gchar *const formats[][2] = { { "NV12", "NV12" },
    { "NV12", "RGBA" }, { "RGBA", "RGBA" }, { "RGBA", "GRAY16_LE" } };
  g_autoptr (Mix) mix = mix_new ("pixel=\"(v + input_at (1, 1, -1)) / 2\"", 2);

  for (gint i = 0; i < (gint) G_N_ELEMENTS (formats); i++) {
    g_autoptr (TestFrame) first =
        test_frame_new (&(TestFrameSpec){ formats[i][0], 21, 7, .seed = 1 });
    g_autoptr (TestFrame) second =
        test_frame_new (&(TestFrameSpec){ formats[i][1], 21, 7, .seed = 2 });

    mix_push (mix, 0, first, 100 * i, 100);
    mix_push (mix, 1, second, 100 * i, 100);
    g_autoptr (TestFrame) out = mix_pull (mix);
    expect_colours (
        out, mean, (TestFrame *[]){ first, second }, 1e-5, formats[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_metas_are_the_first_inputs)
{
  static const RefRegion face = { "face", 3, 2, 20, 4 },
                         car = { "car", 1, 1, 2, 2 };
  g_autoptr (TestFrame) first = test_frame_new (
      &(TestFrameSpec){ "NV12", 37, 13, .regions = &face, .n_regions = 1 });
  g_autoptr (TestFrame) second = test_frame_new (
      &(TestFrameSpec){ "NV12", 37, 13, .regions = &car, .n_regions = 1 });
  g_autoptr (Mix) mix =
      mix_new ("expression=\"input_at (1, dx, dy)\" params=p,dx=0,dy=0", 2);

  mix_push_still (mix, 0, first);
  mix_push_still (mix, 1, second);
  g_autoptr (GstSample) sample = mix_pull_sample (mix->pipeline);
  GstBuffer *out = gst_sample_get_buffer (sample);
  fail_unless (gst_buffer_get_n_meta (
                   out, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) == 1);
  fail_unless (gst_buffer_get_video_region_of_interest_meta (out)->w == 20);
}
GST_END_TEST;

GST_START_TEST (test_frames_stay_on_the_device)
{
  g_setenv ("GST_CL_TRANSFER", "staged", TRUE);

  GstElement *pipeline = test_pipeline_new (
      "clmixer name=m expression=\"input_at (1, dx, dy)\" params=p,dx=0,dy=0 ! "
      "clthreshtop value=100 ! appsink name=sink "
      "videotestsrc num-buffers=5 ! video/x-raw,format=NV12,width=64,height=48 "
      "! clthreshtop value=200 ! m.sink_0 "
      "videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=%d,height=48 "
      "! m.sink_1",
      __i__ ? 64 : 20);
  g_autoptr (GstElement) mixer = gst_bin_get_by_name (GST_BIN (pipeline), "m");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (gint i = 0; i < 5; i++)
    gst_sample_unref (mix_pull_sample (pipeline));
  fail_unless_equals_int (test_stat (mixer, "uploads"), 1);
  fail_unless_equals_int (test_stat (mixer, "downloads"), 0);
  test_element_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_mosaic_takes_grey_or_its_like)
{
  static const gchar *const seconds[] = { "video/x-raw,format=GRAY8",
    "video/x-bayer,format=rggb", "video/x-raw,format=RGBA" };
  GstElement *pipeline = test_pipeline_new (
      "clmixer name=m expression=\"input (1)\" ! appsink name=sink "
      "videotestsrc pattern=black ! video/x-bayer,format=rggb,width=8,height=4 "
      "! m.sink_0 "
      "appsrc name=second format=time caps=%s,width=8,height=4,framerate=0/1 ! "
      "m.sink_1",
      seconds[__i__]);
  g_autoptr (GstElement) second =
      gst_bin_get_by_name (GST_BIN (pipeline), "second");
  guint8 bytes[128];

  for (guint i = 0; i < sizeof (bytes); i++)
    bytes[i] = i;
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_app_src_push_buffer (
      GST_APP_SRC (second), gst_buffer_new_memdup (bytes, sizeof (bytes)));
  if (__i__ == 2) {
    test_expect_error (pipeline, "sink_0 is a mosaic, so sink_1 must be grey");
  } else {
    g_autoptr (GstSample) sample = mix_pull_sample (pipeline);

    gst_check_buffer_data (gst_sample_get_buffer (sample), bytes, 32);
  }
  test_element_free (pipeline);
}
GST_END_TEST;

static Suite *
mixframes_suite (void)
{
  Suite *suite = suite_create ("mixframes");
  TCase *tcase = test_add_device_case (suite);
  TCase *staged = tcase_create ("staged");

  tcase_add_loop_test (
      tcase, test_filter_reads_the_converted_input, 0, G_N_ELEMENTS (pairs));
  tcase_add_test (tcase, test_pixel_reads_any_format);
  tcase_add_test (tcase, test_metas_are_the_first_inputs);
  tcase_add_loop_test (tcase, test_mosaic_takes_grey_or_its_like, 0, 3);
  suite_add_tcase (suite, staged);
  tcase_add_loop_test (staged, test_frames_stay_on_the_device, 0, 2);
  return suite;
}

GST_CHECK_MAIN (mixframes)
