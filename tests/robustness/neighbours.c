/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filters next to cameras, decoders, tees and encoders. The device is slow
 * throughout, so that whoever does not wait for it gets a wrong picture. */
#include "rig.h"

#include <sys/mman.h>

#define H264_ENCODER "x264enc threads=1 bframes=2 ref=3"

/* Each frame is written into a buffer the moment it is back in the pool, and
 * the outputs are read only at the end. */
static void
check_refilled_at_once (GstHarness *h, GstBufferPool *pool)
{
  const guint frames = 12;

  layer ()->set_device (SLOW_DEVICE);
  for (guint i = 0; i < frames; i++) {
    g_autoptr (TestFrame) in = rig_frame ("YUY2", i);
    GstBuffer *buffer = rig_pool_buffer (pool, in);

    fail_unless (buffer, "The source has no buffer left for frame %u", i);
    fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
  }
  for (guint i = 0; i < frames; i++) {
    g_autoptr (TestFrame) in = rig_frame ("YUY2", i);
    g_autoptr (GstBuffer) out = gst_harness_pull (h);

    rig_check_buffer (ALL_THREE, in, out);
  }
  rig_pool_free (pool);
  test_harness_free (h);
}

GST_START_TEST (test_source_with_four_buffers_of_its_own)
{
  g_autoptr (TestFrame) in = rig_frame ("YUY2", 0);
  GstHarness *h = test_harness_new (ALL_THREE);
  GstBufferPool *pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, in->caps, in->size, 4, 4);
  fail_unless (gst_buffer_pool_set_config (pool, config));
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  check_refilled_at_once (h, pool);
}
GST_END_TEST

GST_START_TEST (test_source_with_one_buffer_of_the_offered_pool)
{
  g_autoptr (TestFrame) in = rig_frame ("YUY2", 0);
  GstHarness *h = test_harness_new (ALL_THREE);

  check_refilled_at_once (h, rig_offered_pool (h, in->caps, 1));
}
GST_END_TEST

/* Any write to the input is a crash, and so is a read after the push. */
GST_START_TEST (test_input_in_write_protected_pages)
{
  static const gchar *const filters[] = { SHARPEN, "clmagnitude",
    "clthreshtop value=99" };
  g_autoptr (TestFrame) in = rig_frame ("RGBA", 1);

  layer ()->set_device (SLOW_DEVICE);
  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    GstHarness *h = test_harness_new (filters[i]);
    guint8 *pages = mmap (NULL, in->size, PROT_READ | PROT_WRITE,
        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    memcpy (pages, in->bytes, in->size);
    fail_unless (mprotect (pages, in->size, PROT_READ) == 0);
    gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
    g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h,
        gst_buffer_new_wrapped_full (
            0, pages, in->size, 0, in->size, NULL, NULL));
    fail_unless (mprotect (pages, in->size, PROT_NONE) == 0);

    rig_check_buffer (filters[i], in, out);
    test_harness_free (h);
    munmap (pages, in->size);
  }
}
GST_END_TEST

/* Each raw branch shows that the filters beside it left their input alone. */
GST_START_TEST (test_both_sides_of_a_tee)
{
  static const gchar *const branches[] = { "clthreshtop", "clmagnitude",
    SHARPEN, SHARPEN " ! clthreshtop value=99", SHARPEN " ! clmagnitude" };
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (12));
  GstElement *pipeline = test_pipeline_new (MOVING_SOURCE (
      12) " ! tee name=before "
          "before. ! queue ! fakesink name=sink0 "
          "before. ! queue ! clmagnitude ! fakesink name=sink1 "
          "before. ! queue ! " SHARPEN " ! tee name=after "
          "after. ! queue ! fakesink name=sink2 "
          "after. ! queue ! clthreshtop value=99 ! fakesink name=sink3 "
          "after. ! queue ! clmagnitude ! fakesink name=sink4");
  GPtrArray *out[G_N_ELEMENTS (branches)];

  for (guint i = 0; i < G_N_ELEMENTS (branches); i++) {
    g_autofree gchar *name = g_strdup_printf ("sink%u", i);

    out[i] = rig_record (pipeline, name);
  }
  layer ()->set_device (SLOW_DEVICE);
  rig_play_to_eos (pipeline);
  test_element_free (pipeline);
  for (guint i = 0; i < G_N_ELEMENTS (branches); i++) {
    rig_check_frames (branches[i], in, out[i]);
    g_ptr_array_unref (out[i]);
  }
}
GST_END_TEST

/* The decoder draws into our memory only if it may pad it. */
static GstPadProbeReturn
count_direct_frames (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);

  *(guint *) count +=
      gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), "OpenCLMemory") &&
      gst_buffer_get_size (buffer) > 64 * 48 * 3 / 2;
  return GST_PAD_PROBE_OK;
}

#define DECODED \
  MOVING_SOURCE (30) " ! " H264_ENCODER " ! avdec_h264 direct-rendering=true"

/* The decoder predicts from frames that it has pushed, so a write to one would
 * spoil those that follow. */
GST_START_TEST (test_behind_a_decoder_with_direct_rendering)
{
  g_autoptr (GPtrArray) in = rig_frames_of (DECODED);
  GstElement *pipeline =
      test_pipeline_new (DECODED " name=decoder ! " ALL_THREE " ! queue "
                                 "! fakesink name=sink");
  g_autoptr (GPtrArray) out = rig_record (pipeline, "sink");
  g_autoptr (GstElement) decoder =
      gst_bin_get_by_name (GST_BIN (pipeline), "decoder");
  guint direct = 0;

  gst_pad_add_probe (decoder->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      count_direct_frames, &direct, NULL);
  layer ()->set_device (SLOW_DEVICE);
  rig_play_to_eos (pipeline);
  test_element_free (pipeline);

  rig_check_frames (ALL_THREE, in, out);
  fail_unless (direct > 0, "The decoder did not render into the pool");
}
GST_END_TEST

/* The encoder is lossless, and holds frames back to look ahead. */
GST_START_TEST (test_into_an_encoder)
{
  g_autoptr (GPtrArray) in = rig_frames_of (MOVING_SOURCE (30));

  layer ()->set_device (SLOW_DEVICE);
  g_autoptr (GPtrArray) out =
      rig_frames_of (MOVING_SOURCE (30) " ! " SHARPEN " ! " H264_ENCODER
                                        " pass=quant quantizer=0 ! avdec_h264");

  rig_check_frames (SHARPEN, in, out);
}
GST_END_TEST

static gboolean
has_factory (const gchar *name)
{
  return gst_registry_check_feature_version (
      gst_registry_get (), name, 1, 0, 0);
}

static Suite *
neighbours_suite (void)
{
  Suite *suite = suite_create ("neighbours");
  TCase *warm = rig_add_case (suite, RIG_WARM);

  tcase_add_test (warm, test_source_with_four_buffers_of_its_own);
  tcase_add_test (warm, test_source_with_one_buffer_of_the_offered_pool);
  tcase_add_test (warm, test_input_in_write_protected_pages);
  tcase_add_test (warm, test_both_sides_of_a_tee);
  if (has_factory ("x264enc") && has_factory ("avdec_h264")) {
    tcase_add_test (warm, test_behind_a_decoder_with_direct_rendering);
    tcase_add_test (warm, test_into_an_encoder);
  } else {
    g_print ("Without x264enc and avdec_h264, the codec tests are left out\n");
  }
  return suite;
}

GST_CHECK_MAIN (neighbours)
