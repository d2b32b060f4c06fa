/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* DMABufs in and out, with the layer as the driver that imports them. Memory
 * files stand in for them; the camera suite has real ones. */

#include "rig.h"

#include <gst/allocators/allocators.h>
#include <sys/mman.h>

#define SURFACES 3
#define OFFSET 4096

#if GST_CHECK_VERSION(1, 24, 0)
#define LINEAR "format=DMA_DRM,drm-format=NV12"
#else
#define LINEAR "format=NV12"
#endif
#define IN_DMABUF(format) \
  "video/x-raw(memory:DMABuf)," format ",width=70,height=22,framerate=30/1"

enum
{
  IMPORTS,
  REFUSES,
  HAS_NO_IMPORT,
  IS_TURNED_OFF,
  N_DRIVERS
};

static void
set_driver (gint driver)
{
  LayerDevice device = rig_importing_device (
      driver == HAS_NO_IMPORT ? 0 : CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR);

  device.refuses_imports = driver == REFUSES;
  layer ()->set_device (device);
  if (driver == IS_TURNED_OFF)
    g_setenv ("GST_CL_TRANSFER", "staged", TRUE);
}

static GstMemory *
dmabuf_new (gsize size)
{
  g_autoptr (GstAllocator) allocator = gst_dmabuf_allocator_new ();
  const gint fd = memfd_create ("frame", MFD_CLOEXEC);

  fail_unless (ftruncate (fd, (off_t) (OFFSET + size)) == 0);

  GstMemory *memory = gst_dmabuf_allocator_alloc (allocator, fd, OFFSET + size);
  gst_memory_resize (memory, OFFSET, size);
  return memory;
}

static TestFrame *
frame_new (guint32 seed)
{
  return test_frame_new (&(TestFrameSpec){
      "NV12", 70, 22, .seed = seed, .stride = 128, .plane_gap = 256 });
}

/* It has the frame's offsets and strides. */
static GstBuffer *
surface_new (void)
{
  g_autoptr (TestFrame) frame = frame_new (0);
  GstBuffer *buffer = test_frame_to_buffer (frame);

  gst_buffer_replace_all_memory (buffer, dmabuf_new (frame->size));
  return buffer;
}

static void
process (GstHarness *h, GstBuffer *surface, guint32 seed)
{
  g_autoptr (TestFrame) in = frame_new (seed);

  fail_unless (gst_buffer_fill (surface, 0, in->bytes, in->size) == in->size);
  fail_unless_equals_int (
      gst_harness_push (h, gst_buffer_ref (surface)), GST_FLOW_OK);

  g_autoptr (GstBuffer) out = gst_harness_pull (h);
  rig_check_buffer (SHARPEN, in, out);
}

static void
check_input (gint driver, const gchar *caps)
{
  GstBuffer *surfaces[SURFACES];

  set_driver (driver);

  GstHarness *h = test_harness_new (SHARPEN);
  gst_harness_set_caps_str (h, caps, "video/x-raw");
  for (guint i = 0; i < 4 * SURFACES; i++) {
    if (i < SURFACES)
      surfaces[i] = surface_new ();
    process (h, surfaces[i % SURFACES], i);
  }

  const LayerImports imports = layer ()->imports ();
  fail_unless_equals_int (imports.made, driver == IMPORTS ? SURFACES : 0);
  fail_unless_equals_int (imports.acquires, imports.releases);
  fail_unless_equals_int (
      test_stat (h->element, "uploads"), driver == IMPORTS ? 0 : 4 * SURFACES);

  /* An import ends with its memory, or else with the element. */
  gst_buffer_unref (surfaces[0]);
  process (h, surfaces[1], 0);
  fail_unless_equals_int (
      layer ()->imports ().descriptors, driver == IMPORTS ? SURFACES - 1 : 0);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
  fail_unless_equals_int (layer ()->imports ().descriptors, 0);
  for (guint i = 1; i < SURFACES; i++)
    gst_buffer_unref (surfaces[i]);
}

GST_START_TEST (test_input_under_plain_caps)
{
  check_input (
      __i__, "video/x-raw,format=NV12,width=70,height=22,framerate=30/1");
}
GST_END_TEST

GST_START_TEST (test_input_under_dmabuf_caps)
{
  check_input (__i__, IN_DMABUF (LINEAR));
}
GST_END_TEST

GST_START_TEST (test_only_what_can_be_imported_negotiates)
{
  g_autoptr (GstCaps) linear = gst_caps_from_string (IN_DMABUF (LINEAR));
  g_autoptr (GstCaps) tiled = gst_caps_from_string (
      IN_DMABUF ("format=DMA_DRM,drm-format=NV12:0x0100000000000002"));

  set_driver (__i__);

  GstHarness *h = test_harness_new (SHARPEN);
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (h->srcpad, NULL);
  fail_unless (gst_caps_can_intersect (offered, linear) == (__i__ <= REFUSES));
  fail_if (gst_caps_can_intersect (offered, tiled));
  fail_if (gst_pad_peer_query_accept_caps (h->srcpad, tiled));
  test_harness_free (h);
}
GST_END_TEST

/* A pool such as an encoder's. */

typedef GstBufferPool SurfacePool;
typedef GstBufferPoolClass SurfacePoolClass;

static GType surface_pool_get_type (void);
G_DEFINE_TYPE (SurfacePool, surface_pool, GST_TYPE_BUFFER_POOL);

static GstFlowReturn
surface_pool_alloc (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  *buffer = surface_new ();
  return GST_FLOW_OK;
}

static void
surface_pool_class_init (SurfacePoolClass *klass)
{
  klass->alloc_buffer = surface_pool_alloc;
}

static void
surface_pool_init (SurfacePool *pool)
{
}

static GstPadProbeReturn
offer_pool (GstPad *pad, GstPadProbeInfo *info, gpointer pool)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  g_autoptr (TestFrame) frame = frame_new (0);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool (query, pool, frame->size, SURFACES, SURFACES);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (test_output_goes_into_downstreams_pool)
{
  g_autoptr (GstBufferPool) pool =
      gst_object_ref_sink (g_object_new (surface_pool_get_type (), NULL));

  set_driver (__i__);

  GstHarness *h = test_harness_new (SHARPEN);
  gst_pad_add_probe (
      h->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_pool, pool, NULL);
  gst_harness_set_sink_caps_str (h, IN_DMABUF (LINEAR));
  for (guint i = 0; i < 4 * SURFACES; i++) {
    g_autoptr (TestFrame) in = frame_new (i);

    fail_unless_equals_int (test_harness_push (h, in), GST_FLOW_OK);
    g_autoptr (GstBuffer) out = gst_harness_pull (h);
    fail_unless (out->pool == pool);
    rig_check_buffer (SHARPEN, in, out);
  }
  fail_unless_equals_int (
      layer ()->imports ().made, __i__ == IMPORTS ? SURFACES : 0);
  fail_unless_equals_int (
      test_stat (h->element, "downloads"), __i__ == IMPORTS ? 0 : 4 * SURFACES);
  test_expect_no_complaint (h->element);
  test_harness_free (h);
  fail_unless_equals_int (layer ()->imports ().descriptors, 0);
}
GST_END_TEST

static Suite *
dmabuf_suite (void)
{
  Suite *suite = suite_create ("dmabuf");
  TCase *cold = rig_add_case (suite, RIG_COLD);

  tcase_add_loop_test (cold, test_input_under_plain_caps, 0, N_DRIVERS);
  tcase_add_loop_test (cold, test_input_under_dmabuf_caps, 0, REFUSES + 1);
  tcase_add_loop_test (
      cold, test_only_what_can_be_imported_negotiates, 0, N_DRIVERS);
  tcase_add_loop_test (
      cold, test_output_goes_into_downstreams_pool, 0, REFUSES + 1);
  return suite;
}

GST_CHECK_MAIN (dmabuf)
