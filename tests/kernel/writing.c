/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Kernels as people write them. */

#include "support/harness.h"

#include <glib/gstdio.h>
#include <gst/controller/controller.h>

#define GREY "video/x-raw,format=GRAY8,width=4,height=1,framerate=1/1"

static GstHarness *
start (const gchar *caps, const gchar *property, const gchar *text)
{
  GstHarness *h = test_harness_new ("clkernel");

  g_object_set (h->element, property, text, NULL);
  gst_harness_set_src_caps_str (h, caps);
  return h;
}

/* What the last of four samples of @value becomes, or -1. */
static gint
result_at (GstHarness *h, guint8 value, GstClockTime time)
{
  GstBuffer *in = gst_buffer_new_and_alloc (4);

  gst_buffer_memset (in, 0, value, 4);
  GST_BUFFER_PTS (in) = time;
  if (gst_harness_push (h, in) != GST_FLOW_OK)
    return -1;

  g_autoptr (GstBuffer) out = gst_harness_pull (h);
  return gst_buffer_extract (out, 3, &value, 1) ? value : -1;
}

static gint
result (GstHarness *h, guint8 value)
{
  return result_at (h, value, 0);
}

/* For v = 10, x = 3 and y = 0. */
static const struct
{
  const gchar *code;
  gint result;
} idioms[] = {
  { "abs (v - 128)", 118 },
  { "clamp (v, 16, 235)", 16 },
  { "max (v, 100)", 100 },
  { "min (200, max (v, x))", 10 },
  { "10 * sqrt (x * x + (y + 4) * (y + 4))", 50 },
  { "100 * fract (v / 8)", 25 },
  { "pow (v, 2)", 100 },
  { "mix (0, 200, 0.25)", 50 },
  { "100 * step (5, v)", 100 },
  { "max (x, 7) / 2 * 10", 30 },
  { "abs (x - 10) % 4", 3 },
  { "clamp (x, 0, 2) << 4", 32 },
  { "multiply_add (v)", 21 },
  { "level", 100 },
  { "gain", 3 },
  { "input + state + Frame", 12 },
  { "(5 < v) < 2 && v > 5 ? 9 : 0", 9 },
};

GST_START_TEST (test_idioms_give_what_they_say)
{
  g_autoptr (GString) text =
      g_string_new ("\xef\xbb\xbf"
                    "// param level = 100 // in codes\r\n"
                    "// param gain = 3;\r\n"
                    "float multiply_add (float a) { return 2 * a + 1; }\r\n"
                    "FILTER {\r\n"
                    "  float input = 3, state = 4, Frame = 5;\r\n");

  for (guint i = 0; i < G_N_ELEMENTS (idioms); i++)
    g_string_append_printf (
        text, "  if (n == %u) return %s;\r\n", i, idioms[i].code);
  g_string_append (text, "  return 0;\r\n}\r\n");

  GstHarness *h = start (GREY, "source", text->str);
  for (guint i = 0; i < G_N_ELEMENTS (idioms); i++) {
    const gint got = result (h, 10);

    test_expect_no_complaint (h->element);
    fail_unless (got == idioms[i].result, "%s gave %d", idioms[i].code, got);
  }
  test_harness_free (h);
}
GST_END_TEST;

static const struct
{
  const gchar *property, *text, *message;
} mistakes[] = {
  { "expression", "v * 0,5", "expression:1: a value is computed and dropped" },
  { "source", "FILTER {\n  return 50 < v < 100;\n}",
      "source:2: Comparisons do not chain" },
  { "source", "FILTER {\n  // C:\\\n  v = 0;\n  return v;\n}",
      "source:2: This comment ends in a backslash" },
  { "source", "FILTER { return v; }\n/* open",
      "source:2: This comment is not closed" },
  { "source",
      "float left (void) {\n  return at (-1, 0);\n}\nFILTER { return left (); "
      "}",
      "source:2: at, previous, sample, component, input and state exist only "
      "inside" },
  { "expression", "v - input (1)", "Use clmixer" },
};

GST_START_TEST (test_mistakes_name_their_line)
{
  GstHarness *h = start (GREY, "expression", "1");

  fail_unless_equals_int (result (h, 0), 1);
  for (guint i = 0; i < G_N_ELEMENTS (mistakes); i++) {
    g_object_set (h->element, mistakes[i].property, mistakes[i].text, NULL);
    fail_unless_equals_int (result (h, 0), 1);
    test_expect_warning (h->element, mistakes[i].message);
  }
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_other_encodings_are_refused)
{
  static const gchar utf16[] = "\xff\xfe"
                               "F\0I\0",
                     latin1[] = "// \xb5m\nFILTER { return v; }";
  g_autofree gchar *path = NULL;
  GstElement *element = test_element_new ("clkernel");

  g_close (g_file_open_tmp ("XXXXXX.cl", &path, NULL), NULL);
  fail_unless (g_file_set_contents (path, __i__ ? utf16 : latin1,
      __i__ ? (gssize) sizeof (utf16) - 1 : -1, NULL));
  g_object_set (element, "location", path, NULL);
  fail_if (g_remove (path));
  fail_unless_equals_int (gst_element_set_state (element, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  test_expect_error (element, "UTF-8");
  test_element_free (element);
}
GST_END_TEST;

GST_START_TEST (test_brightness_leaves_chroma_alone)
{
  static const gchar *const cases[][2] = { { "expression", "v + 1" },
    { "expression", "v + 1 + 0 * c" },
    { "source", "// components = luma\nFILTER { return at (1, 0) + 1; }" } };
  GstHarness *h =
      start ("video/x-raw,format=VUYA,width=1,height=1,framerate=0/1",
          cases[__i__][0], cases[__i__][1]);
  g_autoptr (GstBuffer) out =
      gst_harness_push_and_pull (h, gst_buffer_new_memdup ("dc\0a", 4));
  const guint8 step = __i__ == 1;

  gst_check_buffer_data (out, (guint8[]){ 'd' + step, 'c' + step, 1, 'a' }, 4);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_state_is_unrounded_and_starts_as_v)
{
  GstHarness *h =
      start (GREY, "source", "FILTER { state += 0.3; return state; }");
  GstSegment segment;

  fail_unless_equals_int (result (h, 10), 10);
  fail_unless_equals_int (result (h, 99), 11);
  fail_unless_equals_int (result (h, 99), 11);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  fail_unless_equals_int (result (h, 20), 20);

  gst_harness_set_src_caps_str (
      h, "video/x-raw,format=GRAY8,width=4,height=1,framerate=2/1");
  fail_unless_equals_int (result (h, 30), 30);
  g_object_set (h->element, "source", "FILTER { return ++state; }", NULL);
  fail_unless_equals_int (result (h, 40), 41);
  fail_unless_equals_int (result (h, 99), 42);
  test_harness_free (h);
}
GST_END_TEST;

GST_START_TEST (test_parameters_are_children)
{
  GstHarness *h;

  /* GStreamer 1.22's parser keeps a reference to each child that it sets. */
  TEST_IGNORING_LEAKS (
      h = test_harness_new (
          "clkernel gain::value=2 expression=gain*v+lift lift::value=1"));
  g_autoptr (GObject) lift =
      gst_child_proxy_get_child_by_name (GST_CHILD_PROXY (h->element), "lift");
  g_autoptr (GstControlSource) ramp = gst_interpolation_control_source_new ();
  gdouble gain = 0;

  gst_harness_set_src_caps_str (h, GREY);
  fail_unless_equals_int (result (h, 10), 21);

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 0, 0);
  gst_timed_value_control_source_set (
      GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 10 * GST_SECOND, 100);
  gst_object_add_control_binding (GST_OBJECT (lift),
      gst_direct_control_binding_new_absolute (
          GST_OBJECT (lift), "value", ramp));
  fail_unless_equals_int (result_at (h, 10, 3 * GST_SECOND), 50);
  fail_unless_equals_int (result_at (h, 10, 4 * GST_SECOND), 60);

  /* Another property of text leaves the code alone. */
  g_object_set (h->element, "roi-meta", "face", NULL);
  g_object_set (h->element, "roi-meta", NULL, NULL);
  fail_unless_equals_int (result_at (h, 10, 5 * GST_SECOND), 70);

  gst_child_proxy_get (
      GST_CHILD_PROXY (h->element), "gain::value", &gain, NULL);
  fail_unless_equals_float (gain, 2);
  fail_unless_equals_int (
      gst_child_proxy_get_children_count (GST_CHILD_PROXY (h->element)), 2);
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
writing_suite (void)
{
  Suite *suite = suite_create ("writing");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_idioms_give_what_they_say);
  tcase_add_test (tcase, test_mistakes_name_their_line);
  tcase_add_loop_test (tcase, test_other_encodings_are_refused, 0, 2);
  tcase_add_loop_test (tcase, test_brightness_leaves_chroma_alone, 0, 3);
  tcase_add_test (tcase, test_state_is_unrounded_and_starts_as_v);
  tcase_add_test (tcase, test_parameters_are_children);
  return suite;
}

GST_CHECK_MAIN (writing)
