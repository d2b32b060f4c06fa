/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the filters make of downstream's answer to the allocation query, and
 * what they tell upstream. */
#include "rig.h"

#include <glib/gstdio.h>
#include <gst/allocators/allocators.h>
#include <unistd.h>

#define IDLE "clconvolve roi-meta=face"
#define HELD_BUFFERS 40

/* Like unixfdsink's: each memory is a file. */
typedef GstFdAllocator FileAllocator;
typedef GstFdAllocatorClass FileAllocatorClass;
GType file_allocator_get_type (void);
G_DEFINE_TYPE (FileAllocator, file_allocator, GST_TYPE_FD_ALLOCATOR);

static gboolean files_are_refused;

static GstMemory *
file_alloc (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  g_autofree gchar *path = NULL;

  if (files_are_refused)
    return NULL;

  const gint fd = g_file_open_tmp (NULL, &path, NULL);

  fail_unless (fd >= 0 && ftruncate (fd, (off_t) size) == 0);
  g_unlink (path);
  return gst_fd_allocator_alloc (allocator, fd, size, 0);
}

static void
file_allocator_class_init (FileAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->alloc = file_alloc;
}

static void
file_allocator_init (FileAllocator *self)
{
}

/* Like shmsink's, whose room is limited; the sink copies what comes elsewhere.
 */
typedef GstAllocator AreaAllocator;
typedef GstAllocatorClass AreaAllocatorClass;
GType area_allocator_get_type (void);
G_DEFINE_TYPE (AreaAllocator, area_allocator, GST_TYPE_ALLOCATOR);

static GstMemory *
area_alloc (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  return gst_allocator_alloc (NULL, size, params);
}

static void
area_allocator_class_init (AreaAllocatorClass *klass)
{
  klass->alloc = area_alloc;
}

static void
area_allocator_init (AreaAllocator *self)
{
}

/* Like a display's: its frames have margins and long rows. */
typedef GstVideoBufferPool PaddedPool;
typedef GstVideoBufferPoolClass PaddedPoolClass;
GType padded_pool_get_type (void);
G_DEFINE_TYPE (PaddedPool, padded_pool, GST_TYPE_VIDEO_BUFFER_POOL);

/* Puts rows where kernels cannot write them. */
static gboolean margin_is_odd;

static gboolean
padded_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstVideoAlignment alignment = { .padding_top = 4, .padding_left = 2 };

  /* The parent class would align the rows as the memory is. */
  if (margin_is_odd) {
    GstAllocator *borrowed = NULL;

    gst_buffer_pool_config_get_allocator (config, &borrowed, NULL);
    g_autoptr (GstAllocator) allocator =
        borrowed ? gst_object_ref (borrowed) : NULL;
    gst_buffer_pool_config_set_allocator (
        config, allocator, &(GstAllocationParams){ 0 });
  }
  for (guint i = 0; !margin_is_odd && i < GST_VIDEO_MAX_PLANES; i++)
    alignment.stride_align[i] = 63;

  gst_buffer_pool_config_add_option (
      config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (config, &alignment);
  return GST_BUFFER_POOL_CLASS (padded_pool_parent_class)
      ->set_config (pool, config);
}

static void
padded_pool_class_init (PaddedPoolClass *klass)
{
  GST_BUFFER_POOL_CLASS (klass)->set_config = padded_set_config;
}

static void
padded_pool_init (PaddedPool *self)
{
}

typedef struct
{
  GType pool, allocator; /* or 0 */
  guint min_buffers;
} Offer;

static GstPadProbeReturn
answer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Offer *offer = data;
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;

  g_autoptr (GstBufferPool) pool = offer->pool
      ? gst_object_ref_sink (g_object_new (offer->pool, NULL))
      : NULL;
  g_autoptr (GstAllocator) allocator = offer->allocator
      ? gst_object_ref_sink (g_object_new (offer->allocator, NULL))
      : NULL;

  gst_query_add_allocation_pool (query, pool, 0, offer->min_buffers, 0);
  if (allocator)
    gst_query_add_allocation_param (query, allocator, NULL);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static GstHarness *
harness_offering (const gchar *filters, const Offer *offer)
{
  GstHarness *h = test_harness_new (filters);

  gst_pad_add_probe (h->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer,
      (gpointer) offer, NULL);
  return h;
}

/* Checks a new frame, and returns the buffer that it came out in. */
static GstBuffer *
process (GstHarness *h, const gchar *filters, const gchar *format, guint seed)
{
  g_autoptr (TestFrame) in = rig_frame (format, seed);

  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_OK);

  GstBuffer *out = gst_harness_pull (h);

  rig_check_buffer (filters, in, out);
  return out;
}

static gboolean
is_staged (void)
{
  GstHarness *h = test_harness_new (SHARPEN);

  gst_buffer_unref (process (h, SHARPEN, "RGBA", 0));

  const gboolean copies = test_stat (h->element, "downloads") > 0;

  test_harness_free (h);
  return copies;
}

static const gchar *const formats[] = { "RGBA", "I420", "NV12", "GRAY_F32LE" };

GST_START_TEST (test_sink_that_needs_files_gets_them)
{
  static const gchar *const filters[] = { SHARPEN, IDLE,
    "clconvolve effect=box roi-x=9" };
  const Offer offer = { .pool = __i__ ? padded_pool_get_type () : 0,
    .allocator = file_allocator_get_type () };

  margin_is_odd = __i__ == 2;
  layer ()->set_device (SLOW_DEVICE);
  for (guint f = 0; f < G_N_ELEMENTS (filters); f++) {
    GstHarness *h = harness_offering (filters[f], &offer);

    for (guint i = 0; i < 2 * G_N_ELEMENTS (formats); i++) {
      g_autoptr (GstBuffer) out = process (h, filters[f], formats[i / 2], i);

      fail_unless (gst_is_fd_memory (gst_buffer_peek_memory (out, 0)));
    }
    test_harness_free (h);
  }
}
GST_END_TEST

GST_START_TEST (test_sink_memory_that_the_driver_copies_or_refuses)
{
  const Offer offers[] = { { .pool = padded_pool_get_type () },
    { .allocator = file_allocator_get_type () } };

  layer ()->set_device ((LayerDevice){ .longest_delay = 500, .wraps = __i__ });
  for (guint o = 0; o < G_N_ELEMENTS (offers); o++) {
    GstHarness *h = harness_offering (SHARPEN, &offers[o]);

    for (guint i = 0; i < 4; i++) {
      g_autoptr (GstBuffer) out = process (h, SHARPEN, "NV12", i);

      fail_unless_equals_int (
          gst_is_fd_memory (gst_buffer_peek_memory (out, 0)),
          offers[o].allocator != 0);
    }
    test_expect_no_complaint (h->element);
    test_harness_free (h);
  }
}
GST_END_TEST

GST_START_TEST (test_pool_is_used_where_it_saves_a_copy)
{
  const Offer offer = { .pool = padded_pool_get_type () };
  GstHarness *h = harness_offering (SHARPEN, &offer);

  layer ()->set_device (SLOW_DEVICE);
  for (guint i = 0; i < 6; i++) {
    g_autoptr (GstBuffer) out = process (h, SHARPEN, formats[i / 2], i);

    if (i == 3)
      gst_pad_push_event (h->sinkpad, gst_event_new_reconfigure ());
    fail_unless_equals_int (out->pool != NULL, !is_staged ());
    if (out->pool)
      fail_unless (gst_buffer_get_video_meta (out)->stride[0] % 64 == 0);
  }
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_offer_that_does_not_help_is_passed_over)
{
  const Offer offers[] = {
    { .pool = GST_TYPE_VIDEO_BUFFER_POOL },
    { .pool = padded_pool_get_type () },
    { .allocator = area_allocator_get_type () },
  };
  GstHarness *h = harness_offering (SHARPEN, &offers[__i__]);

  margin_is_odd = TRUE;
  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstBuffer) out = process (h, SHARPEN, "I420", i);

    fail_unless (
        gst_memory_is_type (gst_buffer_peek_memory (out, 0), "OpenCLMemory"));
  }
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_allocator_that_fails_is_named)
{
  const Offer offer = { .allocator = file_allocator_get_type () };
  g_autoptr (TestFrame) in = rig_frame ("RGBA", 1);
  GstHarness *h = harness_offering (SHARPEN, &offer);

  files_are_refused = TRUE;
  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_ERROR);
  test_expect_error (h->element, "the memory that downstream offers");
  test_harness_free (h);
}
GST_END_TEST

/* Nothing maps such memory through the plugin, so it has to notice in time. */
GST_START_TEST (test_failed_frame_does_not_reach_the_sink)
{
  const Offer offer = { .allocator = file_allocator_get_type () };
  g_autoptr (TestFrame) in = rig_frame ("RGBA", 1);
  GstHarness *h = harness_offering (SHARPEN, &offer);

  gst_buffer_unref (process (h, SHARPEN, "RGBA", 0));
  (__i__ % 2 ? layer ()->fail_call : layer ()->fail_command) (__i__ < 2
          ? "clEnqueueNDRangeKernel"
          : is_staged () ? "clEnqueueReadBuffer"
                         : "clEnqueueMapBuffer",
      1, CL_OUT_OF_RESOURCES);
  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_ERROR);
  test_expect_error (h->element, "CL_OUT_OF_RESOURCES");
  fail_unless_equals_int (gst_harness_buffers_in_queue (h), 0);
  test_harness_free (h);
}
GST_END_TEST

static GstQuery *
ask_as_source (GstHarness *h, const TestFrame *in)
{
  GstQuery *query = gst_query_new_allocation (in->caps, TRUE);

  gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  fail_unless (gst_pad_peer_query (h->srcpad, query));
  return query;
}

GST_START_TEST (test_source_hears_how_many_buffers_are_held)
{
  const Offer offer = { .min_buffers = HELD_BUFFERS };
  g_autoptr (TestFrame) in = rig_frame ("I420", 1);
  GstHarness *h = harness_offering (IDLE " ! " IDLE, &offer);
  g_autoptr (GstQuery) query = ask_as_source (h, in);
  g_autoptr (GstBufferPool) pool = NULL;
  guint size, min;

  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &min, NULL);
  fail_unless (min > HELD_BUFFERS);

  /* A busy filter would never use so many. */
  GstStructure *config = gst_buffer_pool_get_config (pool);
  const guint before = layer ()->ledger ().allocations;

  gst_buffer_pool_config_set_params (config, in->caps, size, min, 0);
  fail_unless (gst_buffer_pool_set_config (pool, config));
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  fail_unless (layer ()->ledger ().allocations - before <= 2);
  gst_buffer_pool_set_active (pool, FALSE);
  test_harness_free (h);
}
GST_END_TEST

GST_START_TEST (test_device_hint_stops_where_frames_are_mapped)
{
  static const struct
  {
    const gchar *between;
    gboolean passes;
  } cases[] = {
    { "queue", TRUE },
    { "videoconvert ! video/x-raw,format=I420", TRUE },
    { "videoconvert ! video/x-raw,format=RGBA", FALSE },
    { "videoscale ! video/x-raw,width=20", FALSE },
    { "videoflip video-direction=horiz", FALSE },
  };
  g_autoptr (TestFrame) in = rig_frame ("I420", 1);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *launch =
        g_strconcat (cases[i].between, " ! " SHARPEN, NULL);
    GstHarness *h = test_harness_new (launch);
    g_autoptr (GstQuery) query = ask_as_source (h, in);

    fail_unless (
        gst_query_find_allocation_meta (query,
            g_type_from_name ("GstClConsumerMetaAPI"), NULL) == cases[i].passes,
        "The hint is wrong before %s", cases[i].between);
    test_harness_free (h);
  }
}
GST_END_TEST

static Suite *
allocation_suite (void)
{
  Suite *suite = suite_create ("allocation");
  TCase *warm = rig_add_case (suite, RIG_WARM);

  tcase_add_loop_test (warm, test_sink_that_needs_files_gets_them, 0, 3);
  tcase_add_loop_test (warm, test_sink_memory_that_the_driver_copies_or_refuses,
      LAYER_WRAPS_BY_COPYING, LAYER_WRAPS_NOTHING + 1);
  tcase_add_test (warm, test_pool_is_used_where_it_saves_a_copy);
  tcase_add_loop_test (
      warm, test_offer_that_does_not_help_is_passed_over, 0, 3);
  tcase_add_test (warm, test_allocator_that_fails_is_named);
  tcase_add_loop_test (warm, test_failed_frame_does_not_reach_the_sink, 0, 4);
  tcase_add_test (warm, test_source_hears_how_many_buffers_are_held);
  tcase_add_test (warm, test_device_hint_stops_where_frames_are_mapped);
  return suite;
}

GST_CHECK_MAIN (allocation)
