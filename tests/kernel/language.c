/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* All that a user's code can read. One kernel does it all, to spare builds. */

#include "expect.h"

#include <math.h>

#define PROBE \
  "// param mode = 0\n" \
  "// param a = 0\n" \
  "// param b = 0\n" \
  "FILTER {\n" \
  "  switch ((int) mode) {\n" \
  "  case 0: return white + black - v;\n" \
  "  case 1: return at (a, b);\n" \
  "  case 2: return previous (a, b);\n" \
  "  case 3: return sample (x + a, y + b);\n" \
  "  case 4: return component (a);\n" \
  "  case 5: return (x + 3 * y + 50 * c + 5 * width + 7 * height) % 256;\n" \
  "  case 6: return 10 * n + t;\n" \
  "  case 7: return 100 / (int) a + 100 % (int) a;\n" \
  "  }\n" \
  "  return at (a / b, a) + previous (a, a / b) + sample (a / b, a / b) +\n" \
  "      component (a / b);\n" \
  "}\n"

enum
{
  NEGATIVE,
  AT,
  PREVIOUS,
  SAMPLE,
  COMPONENT,
  GRID,
  TIME,
  DIVISION,
  WILD,
};

static gdouble
probe (const Place *p)
{
  const gdouble a = p->numbers[1], b = p->numbers[2];

  switch ((gint) p->numbers[0]) {
    case NEGATIVE:
      return p->white + p->black - place_at (p, 0, 0);
    case AT:
      return place_at (p, (gint) a, (gint) b);
    case PREVIOUS:
      return place_previous (p, (gint) a, (gint) b);
    case SAMPLE:
      return place_sample (p, p->x + a, p->y + b);
    case COMPONENT:
      return place_component (p, (gint) a);
    default:
      return (p->x + 3 * p->y + 50 * p->component + 5 * p->width +
                 7 * p->height) %
          256;
  }
}

static GstHarness *
probe_new (const gchar *settings)
{
  g_autofree gchar *launch = g_strconcat ("clkernel ", settings, NULL);
  GstHarness *h = test_harness_new (launch);

  g_object_set (h->element, "source", PROBE, NULL);
  return h;
}

static void
set_mode (GstHarness *h, gint mode, gdouble a, gdouble b)
{
  g_autoptr (GstStructure) params = gst_structure_new ("params", "mode",
      G_TYPE_INT, mode, "a", G_TYPE_DOUBLE, a, "b", G_TYPE_DOUBLE, b, NULL);

  g_object_set (h->element, "params", params, NULL);
}

static void
check (GstHarness *h, TestFrame *in, const TestFrame *previous,
    const gchar *border, gint mode, gdouble a, gdouble b)
{
  g_autofree gchar *context =
      g_strdup_printf ("Mode %d (%g, %g), %s", mode, a, b, border);

  set_mode (h, mode, a, b);
  gst_util_set_object_arg (G_OBJECT (h->element), "border", border);
  g_autoptr (TestFrame) out = test_harness_process (h, in);
  expect_picture (out, probe,
      (Place){
          &in->picture, &previous->picture, border, .numbers = { mode, a, b } },
      ref_format_is_integer (in->picture.format) ? 0 : 1e-4, context);
}

static const gchar *const borders[] = { "replicate", "mirror", "wrap",
  "constant", "reflect" };

static void
check_each_name (GstHarness *h, TestFrameSpec spec, guint turn)
{
  const gchar *border = borders[turn % G_N_ELEMENTS (borders)];
  g_autoptr (TestFrame) first = test_frame_new (&spec);
  spec.seed++;
  g_autoptr (TestFrame) second = test_frame_new (&spec);

  check (h, first, first, border, PREVIOUS, 0, 0);
  check (h, second, first, border, PREVIOUS, -1, 2);
  check (h, first, second, border, PREVIOUS, 7, 0);
  check (h, first, first, border, NEGATIVE, 0, 0);
  check (h, first, first, border, AT, 4, -4);
  check (h, first, first, border, AT, -45, 19);
  check (h, first, first, border, SAMPLE, -1.25, 0.5);
  check (h, first, first, border, GRID, 0, 0);
  for (gint c = 0; c <= 4; c++)
    check (h, c % 2 ? first : second, first, border, COMPONENT, c, 0);
}

GST_START_TEST (test_every_real_format)
{
  GstHarness *h = probe_new ("");

  for (guint i = 0; i < ref_n_formats; i++) {
    const gchar *format = ref_formats[i].name;

    if (ref_formats[i].type == REF_COMPLEX)
      continue;
    check_each_name (h, (TestFrameSpec){ format, 37, 13, .seed = i }, i);
    check_each_name (
        h, (TestFrameSpec){ format, 288, 24, .interlaced = TRUE }, i + 1);
    check_each_name (h, (TestFrameSpec){ format, 1, 1, .seed = i }, i + 2);
  }
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_odd_layouts_and_conversions)
{
  GstHarness *h = probe_new ("");

  check_each_name (h,
      (TestFrameSpec){ "I420", 33, 11, .stride = 52, .bottom_up = TRUE,
          .split = TEST_SPLIT_PLANES },
      1);
  check_each_name (
      h, (TestFrameSpec){ "RGBA", 21, 11, .misalignment = 3, .stride = 91 }, 2);
  test_harness_free (h);

  h = probe_new ("");
  test_harness_want (h, "GRAY_F32LE");
  check_each_name (h, (TestFrameSpec){ "YUY2", 21, 11, .seed = 1 }, 3);
  test_harness_free (h);
}
GST_END_TEST;

/* Oclgrind judges the reads. Here, the result must come from the flat frame. */
GST_START_TEST (test_wild_places_are_safe)
{
  static const gdouble wild[][2] = { { 0, 0 }, { 1, 0 }, { -1, 0 }, { 3e38, 1 },
    { -3e38, 1 }, { 2147483648.0, 1 }, { -40000.5, 1 } };
  static const gchar *const formats[] = { "NV12", "YUY2", "GRAY16_LE" };
  GstHarness *h = probe_new ("components=luma");

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ formats[f], 11, 10, .seed = 1 });

    for (guint i = 0; i < 110; i++)
      ref_picture_set (&in->picture, 0, i % 11, i / 11, (RefSample){ 40, 0 });
    for (guint i = 0; i < G_N_ELEMENTS (wild); i++) {
      const gchar *border = borders[(i + f) % G_N_ELEMENTS (borders)];

      set_mode (h, WILD, wild[i][0], wild[i][1]);
      gst_util_set_object_arg (G_OBJECT (h->element), "border", border);
      g_autoptr (TestFrame) out = test_harness_process (h, in);
      const gdouble got = ref_picture_get (&out->picture, 0, 5, 5).re;
      fail_unless (g_str_equal (border, "constant") ? got <= 120 : got == 120,
          "%s, case %u gave %g", formats[f], i, got);
    }
  }
  test_harness_free (h);
}
GST_END_TEST;

static guint8
first_byte_at (GstHarness *h, TestFrame *in, GstClockTime time)
{
  GstBuffer *buffer = test_frame_to_buffer (in);
  guint8 byte = 0;

  GST_BUFFER_PTS (buffer) = time;
  g_autoptr (GstBuffer) out = gst_harness_push_and_pull (h, buffer);
  gst_buffer_extract (out, 0, &byte, 1);
  return byte;
}

GST_START_TEST (test_time_and_flushes)
{
  g_autoptr (TestFrame) a =
      test_frame_new (&(TestFrameSpec){ "GRAY8", 8, 8, .seed = 1 });
  g_autoptr (TestFrame) b =
      test_frame_new (&(TestFrameSpec){ "GRAY8", 8, 8, .seed = 2 });
  GstHarness *h = probe_new ("");
  GstSegment segment;

  gst_harness_set_src_caps (h, gst_caps_ref (a->caps));
  set_mode (h, TIME, 0, 0);
  fail_unless_equals_int (first_byte_at (h, a, 2 * GST_SECOND), 2);
  fail_unless_equals_int (first_byte_at (h, a, 3 * GST_SECOND), 13);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.time = 100 * GST_SECOND;
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  check (h, b, b, "replicate", PREVIOUS, 0, 0);
  set_mode (h, TIME, 0, 0);
  fail_unless_equals_int (first_byte_at (h, a, GST_SECOND), 131);
  test_harness_free (h);
}
GST_END_TEST;

static gdouble
previous_in_box (const Place *p)
{
  const gboolean inside = p->x >= 3 && p->x < 23 && p->y >= 2 && p->y < 6;

  return inside && p->component != 1 ? place_previous (p, 1, 0)
                                     : place_at (p, 0, 0);
}

/* The first frame has no region, but is the second one's previous. */
GST_START_TEST (test_regions_and_components)
{
  static const RefRegion box = { "face", 3, 2, 20, 4 };
  g_autoptr (TestFrame) a =
      test_frame_new (&(TestFrameSpec){ "RGB", 40, 9, .seed = 1 });
  g_autoptr (TestFrame) b = test_frame_new (
      &(TestFrameSpec){ "RGB", 40, 9, .regions = &box, .n_regions = 1 });
  GstHarness *h = probe_new ("roi-meta=face components=red+blue");

  set_mode (h, PREVIOUS, 1, 0);
  g_autoptr (TestFrame) untouched = test_harness_process (h, a);
  g_autoptr (TestFrame) out = test_harness_process (h, b);
  expect_picture (untouched, probe, (Place){ &a->picture, .numbers = { AT } },
      0, "No region");
  expect_picture (out, previous_in_box,
      (Place){ &b->picture, .previous = &a->picture }, 0, "A region");
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_each_bayer_site_is_a_picture)
{
  static const struct
  {
    gint mode, a;
    const gchar *out;
  } cases[] = { { AT, 1, "cdcdghgh" }, { COMPONENT, 0, "bbddbbdd" },
    { COMPONENT, 1, "aaccffhh" }, { COMPONENT, 2, "eeggeegg" } };
  GstHarness *h = probe_new ("");

  gst_harness_set_src_caps_str (
      h, "video/x-bayer,format=grbg,width=4,height=2,framerate=0/1");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    set_mode (h, cases[i].mode, cases[i].a, 0);
    g_autoptr (GstBuffer) out =
        gst_harness_push_and_pull (h, gst_buffer_new_memdup ("abcdefgh", 8));

    gst_check_buffer_data (out, cases[i].out, 8);
  }
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_division_by_zero_is_no_crash)
{
  g_autoptr (TestFrame) in =
      test_frame_new (&(TestFrameSpec){ "GRAY8", 8, 8, .seed = 1 });
  GstHarness *h = probe_new ("");

  set_mode (h, DIVISION, 0, 0);
  test_frame_free (test_harness_process (h, in));
  set_mode (h, DIVISION, 7, 0);
  fail_unless_equals_int (first_byte_at (h, in, 0), 16);
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
language_suite (void)
{
  Suite *suite = suite_create ("language");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_every_real_format);
  tcase_add_test (tcase, test_odd_layouts_and_conversions);
  tcase_add_test (tcase, test_wild_places_are_safe);
  tcase_add_test (tcase, test_time_and_flushes);
  tcase_add_test (tcase, test_regions_and_components);
  tcase_add_test (tcase, test_each_bayer_site_is_a_picture);
  tcase_add_test (tcase, test_division_by_zero_is_no_crash);
  return suite;
}

GST_CHECK_MAIN (language)
