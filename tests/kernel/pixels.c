/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* PIXEL, and state. One kernel does it all, to spare builds. */

#include "colours.h"

#include <math.h>

#define PROBE \
  "// param mode = 0\n" \
  "// param far = 0\n" \
  "PIXEL {\n" \
  "  state = 0.5f * (state + v);\n" \
  "  switch ((int) mode) {\n" \
  "  case 0: return v;\n" \
  "  case 1: return 0.25f + 0.5f * v.yzxw;\n" \
  "  case 2: return at (far, -1);\n" \
  "  case 3: return sample (x + 0.25, y);\n" \
  "  case 4: return previous (-1, 0);\n" \
  "  case 5: return state;\n" \
  "  }\n" \
  "  return (at (far, far) + previous (-far, far) + sample (far, -far)) / " \
  "3;\n" \
  "}\n"

enum
{
  SAME,
  MATRIX,
  AT,
  SAMPLE,
  PREVIOUS,
  STATE,
  WILD,
};

static Colour
blend (Colour a, Colour b, gdouble share)
{
  for (gint k = 0; k < 4; k++)
    a.c[k] += (b.c[k] - a.c[k]) * share;
  return a;
}

static Colour
same (TestFrame *const *frames, gint x, gint y)
{
  return colour_at (frames[0], x, y);
}

static Colour
matrix (TestFrame *const *frames, gint x, gint y)
{
  const Colour v = same (frames, x, y);

  return blend ((Colour){ { v.c[1], v.c[2], v.c[0], v.c[3] } },
      (Colour){ { 0.5, 0.5, 0.5, 0.5 } }, 0.5);
}

static Colour
at (TestFrame *const *frames, gint x, gint y)
{
  return same (frames, x + 2, y - 1);
}

static Colour
sample (TestFrame *const *frames, gint x, gint y)
{
  return blend (same (frames, x, y), same (frames, x + 1, y), 0.25);
}

static Colour
previous (TestFrame *const *frames, gint x, gint y)
{
  return same (frames + 1, x - 1, y);
}

static Colour
state (TestFrame *const *frames, gint x, gint y)
{
  return blend (same (frames, x, y), same (frames + 1, x, y), 0.5);
}

static GstHarness *
probe_new (const gchar *settings)
{
  g_autofree gchar *launch = g_strconcat ("clkernel ", settings, NULL);
  GstHarness *h = test_harness_new (launch);

  g_object_set (h->element, "source", PROBE, NULL);
  return h;
}

static TestFrame *
run (GstHarness *h, TestFrame *in, gint mode, gdouble far)
{
  gst_child_proxy_set (GST_CHILD_PROXY (h->element), "mode::value",
      (gdouble) mode, "far::value", far, NULL);
  return test_harness_process (h, in);
}

static void
check_each_name (GstHarness *h, TestFrameSpec spec)
{
  g_autoptr (TestFrame) a = test_frame_new (&spec);
  spec.seed++;
  g_autoptr (TestFrame) b = test_frame_new (&spec);
  const struct
  {
    gint mode;
    ColourFormula formula;
    TestFrame *frames[2];
  } steps[] = { { PREVIOUS, previous, { a, a } }, { STATE, state, { b, a } },
    { PREVIOUS, previous, { a, b } }, { SAME, same, { a } },
    { MATRIX, matrix, { a } }, { AT, at, { b } }, { SAMPLE, sample, { b } } };

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_autoptr (TestFrame) out = run (h, steps[i].frames[0], steps[i].mode, 2);
    g_autofree gchar *context = g_strdup_printf ("Step %u", i);

    expect_colours (out, steps[i].formula, steps[i].frames, 2e-6, context);
  }
}

static void
check_format (GstHarness *h, const gchar *format)
{
  check_each_name (h, (TestFrameSpec){ format, 291, 7, .seed = 1 });
  check_each_name (h, (TestFrameSpec){ format, 1, 1, .seed = 3 });
  test_expect_no_complaint (h->element);
}

static const gchar *const formats[] = { "RGBA", "NV12", "YUY2", "GRAY16_BE",
  "RGB_F32LE" };

GST_START_TEST (test_common_formats)
{
  GstHarness *h = probe_new ("");

  check_format (h, formats[__i__]);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_every_real_format)
{
  GstHarness *h = probe_new ("");

  for (guint i = 0; i < ref_n_formats; i++) {
    if (ref_formats[i].type != REF_COMPLEX)
      check_format (h, ref_formats[i].name);
  }
  test_harness_free (h);
}
GST_END_TEST;

static gboolean
samples_agree (
    const TestFrame *a, const TestFrame *b, guint c, guint x, guint y)
{
  return ref_picture_get (&a->picture, c, x, y).re ==
      ref_picture_get (&b->picture, c, x, y).re;
}

GST_START_TEST (test_samples_outside_the_region_are_kept)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "NV12", 40, 22, .interlaced = __i__ });
  GstHarness *whole = probe_new (""),
             *part = probe_new ("roi-x=6 roi-y=4 roi-width=20 roi-height=8");
  g_autoptr (TestFrame) all = run (whole, in, MATRIX, 0);
  g_autoptr (TestFrame) out = run (part, in, MATRIX, 0);

  for (guint c = 0; c < 3; c++) {
    const guint size = c ? 2 : 1;

    for (guint y = 0; y < 22; y += size) {
      for (guint x = 0; x < 40; x += size) {
        const gboolean inside = x >= 6 && x < 26 && y >= 4 && y < 12;

        if (!samples_agree (out, inside ? all : in, c, x / size, y / size))
          fail ("Component %u at %u,%u is wrong", c, x, y);
      }
    }
  }
  test_harness_free (whole);
  test_harness_free (part);
}
GST_END_TEST;

/* Oclgrind judges the reads. */
GST_START_TEST (test_wild_places_are_safe)
{
  static const gdouble wild[] = { 3e38, -3e38, 2147483648.0, -40000.5 };
  static const gchar *const borders[] = { "replicate", "mirror", "wrap",
    "reflect" };
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "NV12", 11, 5, .seed = 1 });
  GstHarness *h = probe_new ("");

  memset (in->bytes, 90, in->size);
  for (guint i = 0; i < G_N_ELEMENTS (wild); i++) {
    gst_util_set_object_arg (G_OBJECT (h->element), "border", borders[i]);
    g_autoptr (TestFrame) out = run (h, in, WILD, wild[i]);

    expect_colours (out, same, &in, 1e-5, borders[i]);
  }
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_a_mosaic_has_no_pixels)
{
  GstHarness *h = test_harness_new ("clkernel pixel=v");

  gst_harness_set_src_caps_str (
      h, "video/x-bayer,format=grbg,width=4,height=2,framerate=0/1");
  fail_if (gst_harness_push (h, gst_buffer_new_memdup ("abcdefgh", 8)) ==
      GST_FLOW_OK);
  test_expect_error (h->element, "Put clconvertscale before it");
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
pixels_suite (void)
{
  Suite *suite = suite_create ("pixels");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_loop_test (tcase, test_common_formats, 0, G_N_ELEMENTS (formats));
  tcase_add_loop_test (tcase, test_samples_outside_the_region_are_kept, 0, 2);
  tcase_add_test (tcase, test_wild_places_are_safe);
  tcase_add_test (tcase, test_a_mosaic_has_no_pixels);
  if (g_getenv ("TEST_ANY_FORMAT"))
    tcase_add_test (tcase, test_every_real_format);
  return suite;
}

GST_CHECK_MAIN (pixels)
