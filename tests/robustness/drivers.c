/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every filter, on drivers that use the freedom that OpenCL gives them. */
#include "rig.h"

#include <sys/mman.h>

#define FRAMES 24

static const LayerDevice drivers[] = {
  { .longest_delay = 4000 },
  { .kernel_delay = 3000 },
  { .longest_delay = 500, .wraps = LAYER_WRAPS_BY_COPYING },
  { .wraps = LAYER_WRAPS_AS_INTEL },
  { .wraps = LAYER_WRAPS_NOTHING },
};

static const gchar *const filters[] = {
  SHARPEN,
  "clconvolve effect=gaussian sigma=2",
  "clconvolve effect=box radius=5 roi-x=3",
  "clconvolve effect=pixelate roi-meta=*",
  "clmagnitude",
  "clthreshtop value-percentile=99 stretch=true adaptation=0",
  "clthreshtop bottom-percentile=9 adaptation=0 palette=turbo",
  "clkernel expression=\"(v + previous (1, 0)) / 2\"",
  "clstats ! clthreshtop value=30000",
  "clconvolve ! clstats ! clthreshtop bottom-percentile=50 adaptation=0",
};

typedef enum
{
  INPUT_ORDINARY,
  INPUT_MISALIGNED, /* so that no device reads it in place */
  INPUT_CAMERA,     /* a shared mapping that is read-only */
  INPUT_POOL,
  INPUT_DECODER, /* from that pool, and still mapped for writing */
  N_INPUTS,
} Input;

typedef struct
{
  GstBuffer *buffer;
  GstMapInfo map;
} Hold;

static void
hold_free (gpointer data)
{
  g_autofree Hold *hold = data;

  if (hold->buffer) {
    gst_buffer_unmap (hold->buffer, &hold->map);
    gst_buffer_unref (hold->buffer);
  } else {
    munmap (hold->map.data, hold->map.size);
  }
}

/* @holds gets what must be undone once the stream is over. */
static GstBuffer *
make_buffer (
    Input input, TestFrame *frame, GstBufferPool *pool, GPtrArray *holds)
{
  Hold hold = { .map.size = frame->size };
  GstBuffer *buffer;

  if (input == INPUT_CAMERA) {
    hold.map.data = mmap (NULL, frame->size, PROT_READ | PROT_WRITE,
        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    memcpy (hold.map.data, frame->bytes, frame->size);
    fail_unless (mprotect (hold.map.data, frame->size, PROT_READ) == 0);
    buffer = gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY,
        hold.map.data, frame->size, 0, frame->size, NULL, NULL);
  } else {
    buffer =
        pool ? rig_pool_buffer (pool, frame) : test_frame_to_buffer (frame);
  }
  gst_buffer_add_video_region_of_interest_meta (
      buffer, "moving", frame->spec.seed, 2, 9 + frame->spec.seed, 15);
  if (input == INPUT_DECODER) {
    fail_unless (gst_buffer_map (buffer, &hold.map, GST_MAP_READWRITE));
    hold.buffer = gst_buffer_ref (buffer);
  }
  if (hold.map.data)
    g_ptr_array_add (holds, g_memdup2 (&hold, sizeof (hold)));
  return buffer;
}

/* Nothing is read until all has been pushed, so that many frames are in flight.
 */
static GPtrArray *
run (const gchar *filter, Input input)
{
  g_autofree gchar *launch = g_strconcat (filter, " ! queue", NULL);
  g_autoptr (GPtrArray) holds = g_ptr_array_new_with_free_func (hold_free);
  GPtrArray *frames =
      g_ptr_array_new_with_free_func ((GDestroyNotify) test_frame_free);
  GstHarness *h = test_harness_new (launch);
  GstBufferPool *pool = NULL;

  for (guint i = 0; i < FRAMES; i++) {
    g_autoptr (TestFrame) in = test_frame_new (&(TestFrameSpec){ "GRAY16_LE",
        64, 24, .seed = i, .misalignment = input == INPUT_MISALIGNED });

    if (i == 0 && input >= INPUT_POOL)
      fail_unless ((pool = rig_offered_pool (h, in->caps, 0)));
    else if (i == 0)
      gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
    fail_unless_equals_int (
        gst_harness_push (h, make_buffer (input, in, pool, holds)),
        GST_FLOW_OK);
  }
  for (guint i = 0; i < FRAMES; i++)
    g_ptr_array_add (frames, test_harness_pull (h));

  test_expect_no_complaint (h->element);
  g_ptr_array_set_size (holds, 0);
  g_clear_pointer (&pool, rig_pool_free);
  test_harness_free (h);
  return frames;
}

GST_START_TEST (test_pictures_are_the_same_on_any_driver)
{
  const gchar *filter = filters[__i__];
  g_autoptr (GPtrArray) right = run (filter, INPUT_ORDINARY);

  for (guint n = 0; n < G_N_ELEMENTS (drivers) * N_INPUTS; n++) {
    layer ()->set_device (drivers[n / N_INPUTS]);

    g_autoptr (GPtrArray) found = run (filter, n % N_INPUTS);
    for (guint i = 0; i < FRAMES; i++) {
      const TestFrame *a = right->pdata[i], *b = found->pdata[i];

      fail_unless (memcmp (a->bytes, b->bytes, a->size) == 0,
          "%s: frame %u of input %u is wrong on driver %u", filter, i,
          n % N_INPUTS, n / N_INPUTS);
    }
  }
}
GST_END_TEST

/* As 32-bit Arm's does, unless the types say otherwise. */
GST_START_TEST (test_compiler_that_lays_arguments_out_otherwise)
{
  g_autoptr (TestFrame) in = rig_frame ("GRAY8", 1);

  rig_empty_cache ();
  layer ()->set_device ((LayerDevice){ .preamble = "#pragma pack(8)\n" });

  GstHarness *h = test_harness_new ("clthreshtop palette=turbo");
  fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_ERROR);
  test_expect_error (h->element, "is_laid_out_as_on_the_host");
  test_harness_free (h);
}
GST_END_TEST

static Suite *
drivers_suite (void)
{
  Suite *suite = suite_create ("drivers");

  tcase_add_loop_test (rig_add_case (suite, RIG_WARM),
      test_pictures_are_the_same_on_any_driver, 0, G_N_ELEMENTS (filters));
  tcase_add_test (rig_add_case (suite, RIG_COLD),
      test_compiler_that_lays_arguments_out_otherwise);
  return suite;
}

GST_CHECK_MAIN (drivers)
