/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The filters between NVIDIA's elements, on a real GPU. $TEST_H264 names a
 * short H.264 byte stream of at least 40 frames. Under the test layer, the GPU
 * is the stand-in of nvidia/. Each pipeline must give the same bytes as its
 * like that goes through the host. */
#include "playback.h"

#include <gmodule.h>

#define SKIPPED 77

#define DECODER "filesrc name=file ! h264parse ! nvh264dec name=decoder"
#define PATTERN(frames) \
  "videotestsrc pattern=zone-plate kx2=20 ky2=20 kt=9 num-buffers=" #frames
#define FILTER SHARPEN " name=filter"
#define IDLE FILTER " roi-meta=face"
#define DOWNLOAD "cudadownload name=download ! " ON_HOST
#define PICTURE ",format=RGBA,width=200,height=120"

/* Far less than one of CUDA's pages for each restart. */
#define MEMORY_SLACK (is_real () ? (gssize) 32 << 20 : (gssize) 256 << 10)

static gboolean
is_real (void)
{
  return !g_getenv ("OPENCL_LAYERS");
}

static void
hold_gpu (void)
{
  if (!is_real ())
    layer ()->set_device (
        rig_importing_device (CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR));
  test_device_hold ();
}

static void
play_and_check (GstElement *pipeline, const GPtrArray *right)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  playback_check_rest (pipeline, right, 0);
}

GST_START_TEST (test_decoder_and_download_get_cuda_memory_unasked)
{
  g_autoptr (GPtrArray) right = playback_record (DECODER
      " ! " ON_HOST " ! " FILTER " ! clconvertscale ! " ON_HOST PICTURE);
  GstElement *pipeline = playback_new (
      DECODER " ! " FILTER " ! clconvertscale name=last ! " DOWNLOAD PICTURE);
  const Traffic *in = playback_watch (pipeline, "filter", "sink");
  const Traffic *out = playback_watch (pipeline, "last", "src");

  play_and_check (pipeline, right);
  playback_check_no_transfer (pipeline);
  fail_unless_equals_int (in->exportable, right->len);
  fail_unless_equals_int (out->exportable, right->len);
  fail_unless (in->context == playback_cuda_context (pipeline, "decoder"));
  fail_unless (out->context == playback_cuda_context (pipeline, "download"));
  fail_unless (in->context == out->context);
  test_element_free (pipeline);

  /* This also shows that the device is one whose copies are counted. */
  pipeline = playback_new (
      DECODER " ! clstats ! " FILTER " ! clconvertscale ! " ON_HOST PICTURE);
  play_and_check (pipeline, right);
  fail_unless_equals_uint64 (playback_count (pipeline, "uploads"), 0);
  fail_unless_equals_uint64 (
      playback_count (pipeline, "downloads"), right->len);
  test_element_free (pipeline);
}
GST_END_TEST

/* Nothing waits for the converter, so it may still be reading a frame that is
 * back in the filter's pool. */
GST_START_TEST (test_between_upload_and_converter)
{
#define SOURCE PATTERN (30) " ! " ON_HOST ",format=NV12,width=642,height=362"
#define CONVERTER "cudaconvertscale name=converter ! queue ! " DOWNLOAD PICTURE
  g_autoptr (GPtrArray) right = playback_record (SOURCE
      " ! " FILTER " ! " ON_HOST ",format=NV12 ! cudaupload ! " CONVERTER);
  GstElement *pipeline =
      playback_new (SOURCE " ! cudaupload ! " FILTER " ! " CONVERTER);
  const Traffic *out = playback_watch (pipeline, "filter", "src");

  play_and_check (pipeline, right);
  playback_check_no_transfer (pipeline);
  fail_unless_equals_int (out->exportable, right->len);
  fail_unless (out->context == playback_cuda_context (pipeline, "converter"));
  test_element_free (pipeline);
}
GST_END_TEST

/* The frames go on without a pause, in ever new pools. */
GST_START_TEST (test_changes_of_size_and_format)
{
#define PART(fields) PATTERN (5) " ! " ON_HOST "," fields " ! parts. "
#define PARTS \
  PART ("format=NV12,width=64,height=48") \
  PART ("format=NV12,width=1282,height=722") \
  PART ("format=I420,width=322,height=182") \
  PART ("format=RGBA,width=131,height=37") \
  PART ("format=NV12,width=64,height=48") "concat name=parts"
  static const gchar *const launches[] = {
    PARTS " ! cudaupload ! " FILTER " ! " DOWNLOAD,
    PARTS " ! cudaupload ! identity drop-allocation=true ! " FILTER
          " ! " DOWNLOAD,
  };
  g_autoptr (GPtrArray) right = playback_record (PARTS " ! " FILTER);

  for (guint i = 0; i < G_N_ELEMENTS (launches); i++) {
    GstElement *pipeline = playback_new (launches[i]);
    const Traffic *in = playback_watch (pipeline, "filter", "sink");

    play_and_check (pipeline, right);
    playback_check_no_transfer (pipeline);
    fail_unless_equals_int (in->in_cuda, right->len);
    fail_unless_equals_int (in->exportable, i == 0 ? right->len : 0);
    test_element_free (pipeline);
  }
}
GST_END_TEST

/* The decoder hands out its own two surfaces, which cannot be exported, while
 * the sink keeps many more frames than that. */
GST_START_TEST (test_decoder_with_few_surfaces)
{
  g_autoptr (GPtrArray) right =
      playback_record (DECODER " ! " ON_HOST " ! " FILTER);
  GstElement *pipeline =
      playback_new (DECODER " num-output-surfaces=2 ! " FILTER " ! " IN_CUDA);
  const Traffic *in = playback_watch (pipeline, "filter", "sink");
  GstSample *kept[20];

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < G_N_ELEMENTS (kept); i++)
    kept[i] = playback_pull (pipeline, "sink");
  for (guint i = 0; i < G_N_ELEMENTS (kept); i++)
    playback_check (kept[i], right, i);
  playback_check_rest (pipeline, right, G_N_ELEMENTS (kept));

  playback_check_no_transfer (pipeline);
  fail_unless_equals_int (in->in_cuda, right->len);
  fail_unless_equals_int (in->exportable, 0);
  test_element_free (pipeline);
}
GST_END_TEST

GST_START_TEST (test_cpu_device_goes_through_the_host)
{
  g_autoptr (GPtrArray) right =
      playback_record (DECODER " ! " ON_HOST " ! " FILTER " device=cpu");
  GstElement *pipeline = playback_new (DECODER
      " ! " IN_CUDA " ! " FILTER " device=cpu ! " IN_CUDA " ! " DOWNLOAD);
  const Traffic *out = playback_watch (pipeline, "filter", "src");

  play_and_check (pipeline, right);
  fail_unless_equals_int (out->in_cuda, right->len);
  fail_unless_equals_int (out->exportable, 0);
  fail_unless (out->context == playback_cuda_context (pipeline, "download"));
  test_element_free (pipeline);
}
GST_END_TEST

GST_START_TEST (test_flushing_seeks)
{
  static const gchar *const launches[] = {
    DECODER " ! " FILTER " ! queue ! " DOWNLOAD,
    DECODER " num-output-surfaces=2 ! queue ! " FILTER " ! " IN_CUDA,
  };
  g_autoptr (GPtrArray) right =
      playback_record (DECODER " ! " ON_HOST " ! " FILTER);

  for (guint n = 0; n < G_N_ELEMENTS (launches); n++) {
    GstElement *pipeline = playback_start (launches[n]);

    for (guint seek = 0; seek < 6; seek++) {
      for (guint i = 0; i < 30 - 5 * seek; i++)
        playback_check (playback_pull (pipeline, "sink"), right, i);
      fail_unless (gst_element_seek_simple (
          pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
    }
    playback_check_rest (pipeline, right, 0);
    playback_check_no_transfer (pipeline);
    test_element_free (pipeline);
  }
}
GST_END_TEST

/* Two filters read each of the decoder's frames at once, and a filter and the
 * download each of the first filter's. */
GST_START_TEST (test_both_sides_of_a_tee)
{
#define LIMIT "clthreshtop value=99"
  static const gchar *const sinks[] = { "limited", "both", "sink" };
  GPtrArray *right[] = {
    playback_record (DECODER " ! " ON_HOST " ! " LIMIT),
    playback_record (DECODER " ! " ON_HOST " ! " FILTER " ! " LIMIT),
    playback_record (DECODER " ! " ON_HOST " ! " FILTER),
  };
  /* clang-format off */
  GstElement *pipeline = playback_start (DECODER " ! tee name=before "
      "before. ! queue ! " LIMIT " ! " IN_CUDA " ! " SINK ("limited") " "
      "before. ! queue ! " FILTER " ! " IN_CUDA " ! tee name=after "
      "after. ! queue ! " LIMIT " ! " IN_CUDA " ! " SINK ("both") " "
      "after. ! queue ! " DOWNLOAD);
  /* clang-format on */

  for (guint i = 0; i < right[0]->len; i++) {
    for (guint s = 0; s < G_N_ELEMENTS (sinks); s++)
      playback_check (playback_pull (pipeline, sinks[s]), right[s], i);
  }
  playback_check_no_transfer (pipeline);
  test_element_free (pipeline);
  for (guint s = 0; s < G_N_ELEMENTS (sinks); s++)
    g_ptr_array_unref (right[s]);
}
GST_END_TEST

static gboolean
is_idle_at (guint frame)
{
  return frame / 5 % 2 == 0;
}

static GstPadProbeReturn
switch_filter (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_object_set (GST_PAD_PARENT (pad), "roi-meta",
      is_idle_at ((*(guint *) count)++) ? "face" : NULL, NULL);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_filter_that_is_idle_at_times)
{
  static const gchar *const launches[] = {
    DECODER " ! " IDLE " ! queue ! " DOWNLOAD,
    DECODER " num-output-surfaces=2 ! " IDLE " ! " DOWNLOAD,
    DECODER " ! " IDLE " ! " ON_HOST,
  };
  g_autoptr (GPtrArray) plain = playback_record (DECODER " ! " ON_HOST);
  g_autoptr (GPtrArray) sharp =
      playback_record (DECODER " ! " ON_HOST " ! " FILTER);

  for (guint n = 0; n < G_N_ELEMENTS (launches); n++) {
    GstElement *pipeline = playback_new (launches[n]);
    guint count = 0;

    gst_pad_add_probe (playback_find (pipeline, "filter")->sinkpads->data,
        GST_PAD_PROBE_TYPE_BUFFER, switch_filter, &count, NULL);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    for (guint i = 0; i < plain->len; i++)
      playback_check (
          playback_pull (pipeline, "sink"), is_idle_at (i) ? plain : sharp, i);
    fail_unless_equals_uint64 (playback_count (pipeline, "uploads"), 0);
    if (strstr (launches[n], DOWNLOAD))
      playback_check_no_transfer (pipeline);
    test_element_free (pipeline);
  }
}
GST_END_TEST

typedef struct
{
  guint descriptors;
  gssize free_bytes;
} Usage;

/* Any context tells of the whole GPU. */
static Usage
measure (GstCudaContext *context)
{
  GModule *driver = g_module_open ("libcuda.so.1", G_MODULE_BIND_LOCAL);
  gint (*get_info) (gsize *, gsize *) = NULL;
  gsize free_bytes = 0, total = 0;

  fail_unless (driver &&
      g_module_symbol (driver, "cuMemGetInfo_v2", (gpointer *) &get_info));
  fail_unless (gst_cuda_context_push (context));
  fail_unless_equals_int (get_info (&free_bytes, &total), 0);
  gst_cuda_context_pop (NULL);
  g_module_close (driver);
  return (Usage){ rig_count_descriptors (), (gssize) free_bytes };
}

static GstCudaContext *
open_cuda (void)
{
  fail_unless (gst_cuda_load_library () && CuInit (0) == 0);
  return gst_cuda_context_new (0);
}

static void
check_flat (Usage before, Usage after, guint descriptor_slack)
{
  const gint descriptors = (gint) (after.descriptors - before.descriptors);
  const gssize bytes = before.free_bytes - after.free_bytes;

  g_print ("Growth: %d descriptors, %" G_GSSIZE_FORMAT " bytes of the GPU's\n",
      descriptors, bytes);
  fail_unless (descriptors <= (gint) descriptor_slack);
  fail_unless (bytes <= MEMORY_SLACK);
}

/* The first filter's input can be exported, and the second's cannot. */
GST_START_TEST (test_many_frames)
{
#define SMALL(frames) \
  "videotestsrc pattern=ball num-buffers=" #frames " ! " ON_HOST \
  ",format=NV12,width=64,height=16"
#define TWICE \
  " ! cudaupload ! " SHARPEN " ! " IN_CUDA " ! " DOWNLOAD \
  " ! cudaupload ! identity drop-allocation=true ! " FILTER " ! " IN_CUDA
  /* Each pool may yet grow by the few frames that the sink holds. */
  const guint slack = 16, frames = is_real () ? 10000 : 1000;
  g_autoptr (GstObject) cuda = GST_OBJECT (open_cuda ());
  g_autoptr (GPtrArray) right =
      playback_record (SMALL (100) " ! " SHARPEN " ! " FILTER);
  GstElement *pipeline = playback_start (SMALL (-1) TWICE);

  for (guint i = 0; i < right->len; i++)
    playback_check (playback_pull (pipeline, "sink"), right, i);

  const Usage before = measure (GST_CUDA_CONTEXT (cuda));

  for (guint i = 0; i < frames; i++)
    gst_sample_unref (playback_pull (pipeline, "sink"));
  check_flat (before, measure (GST_CUDA_CONTEXT (cuda)), slack);
  playback_check_no_transfer (pipeline);
  test_element_free (pipeline);
}
GST_END_TEST

/* Each run is stopped with frames under way, and one outlives it. */
GST_START_TEST (test_many_restarts)
{
  const guint warm_up = 4, restarts = is_real () ? 100 : 20;
  g_autoptr (GstObject) cuda = GST_OBJECT (open_cuda ());
  g_autoptr (GPtrArray) right =
      playback_record (DECODER " ! " ON_HOST " ! " FILTER);
  /* GStreamer 1.28's decoder keeps delayed pictures for the next run. */
  GstElement *pipeline =
      playback_new (DECODER " max-display-delay=0 ! " FILTER " ! " IN_CUDA);
  Usage before = { 0 };

  for (guint run = 1; run <= warm_up + restarts; run++) {
    g_object_set (playback_find (pipeline, "decoder"), "num-output-surfaces",
        run % 3 ? 1 : 2, NULL);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    playback_check (playback_pull (pipeline, "sink"), right, 0);

    GstSample *last = playback_pull (pipeline, "sink");

    gst_element_set_state (
        pipeline, run % 4 ? GST_STATE_READY : GST_STATE_NULL);
    /* Short of NULL, it would keep its frames for the next run. */
    gst_element_set_state (playback_find (pipeline, "sink"), GST_STATE_NULL);
    playback_check (last, right, 1);
    playback_check_no_transfer (pipeline);
    if (run == warm_up)
      before = measure (GST_CUDA_CONTEXT (cuda));
  }
  check_flat (before, measure (GST_CUDA_CONTEXT (cuda)), 0);
  test_element_free (pipeline);
}
GST_END_TEST

/* A real GPU's time is dear, so a hang must end soon. */
static TCase *
add_case (Suite *suite, const gchar *name, gdouble seconds)
{
  TCase *tests = tcase_create (name);

  tcase_set_timeout (tests, is_real () ? seconds : 600);
  suite_add_tcase (suite, tests);
  return tests;
}

static Suite *
nvdec_suite (void)
{
  Suite *suite = suite_create ("nvdec");
  TCase *gpu = add_case (suite, "gpu", 60);
  TCase *cpu = add_case (suite, "cpu", 60);
  TCase *soak = add_case (suite, "soak", 150);

  tcase_add_checked_fixture (gpu, hold_gpu, test_device_release);
  tcase_add_test (gpu, test_decoder_and_download_get_cuda_memory_unasked);
  tcase_add_test (gpu, test_between_upload_and_converter);
  tcase_add_test (gpu, test_changes_of_size_and_format);
  tcase_add_test (gpu, test_decoder_with_few_surfaces);
  tcase_add_test (gpu, test_flushing_seeks);
  tcase_add_test (gpu, test_both_sides_of_a_tee);
  tcase_add_test (gpu, test_filter_that_is_idle_at_times);

  tcase_add_test (cpu, test_cpu_device_goes_through_the_host);

  tcase_add_checked_fixture (soak, hold_gpu, test_device_release);
  tcase_add_test (soak, test_many_frames);
  tcase_add_test (soak, test_many_restarts);
  return suite;
}

int
main (void)
{
  if (!g_getenv ("TEST_H264")) {
    g_print ("Skipped: TEST_H264 names no H.264 byte stream\n");
    return SKIPPED;
  }
  return playback_main (nvdec_suite, "nvdec");
}
