/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "harness.h"

#define COMPLAINTS (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)
#define MESSAGE_TIMEOUT (60 * GST_SECOND)

static GstElement *device_holder;

GstElement *
test_element_new (const gchar *launch)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstBus) bus = gst_bus_new ();
  GstElement *element = gst_parse_bin_from_description_full (launch, TRUE, NULL,
      GST_PARSE_FLAG_FATAL_ERRORS | GST_PARSE_FLAG_NO_SINGLE_ELEMENT_BINS,
      &error);

  fail_unless (element, "%.1500s: %s", launch, error ? error->message : "");
  gst_element_set_bus (element, bus);
  return gst_object_ref_sink (element);
}

GstElement *
test_pipeline_new (const gchar *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list args;

  va_start (args, format);
  g_autofree gchar *launch = g_strdup_vprintf (format, args);
  va_end (args);

  GstElement *pipeline =
      gst_parse_launch_full (launch, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  fail_unless (pipeline, "%s: %s", launch, error ? error->message : "");
  return gst_object_ref_sink (pipeline);
}

void
test_element_free (GstElement *element)
{
  gst_element_set_state (element, GST_STATE_NULL);
  /* Queued messages refer to the element. */
  gst_bus_set_flushing (GST_ELEMENT_BUS (element), TRUE);
  gst_object_unref (element);
}

GstHarness *
test_harness_new (const gchar *launch)
{
  GstElement *element = test_element_new (launch);

  /* GstHarness would abort without saying why. */
  if (gst_element_set_state (element, GST_STATE_READY) ==
      GST_STATE_CHANGE_FAILURE)
    test_expect_no_complaint (element);

  GstHarness *h = gst_harness_new_with_element (element, "sink", "src");

  gst_object_unref (element);
  return h;
}

void
test_harness_free (GstHarness *h)
{
  gst_bus_set_flushing (GST_ELEMENT_BUS (h->element), TRUE);
  gst_harness_teardown (h);
}

void
test_harness_want (GstHarness *h, const gchar *format)
{
  gst_harness_set_sink_caps (h, test_format_caps (format));
}

GstFlowReturn
test_harness_push (GstHarness *h, TestFrame *in)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (h->srcpad);

  if (!current || !gst_caps_is_equal (current, in->caps))
    gst_harness_set_src_caps (h, gst_caps_ref (in->caps));
  return gst_harness_push (h, test_frame_to_buffer (in));
}

TestFrame *
test_harness_pull (GstHarness *h)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  TestFrame *out =
      buffer && caps ? test_frame_new_from_buffer (buffer, caps) : NULL;

  if (!out)
    test_expect_no_complaint (h->element);
  fail_unless (out, "No readable output");
  return out;
}

static gchar *
message_text (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  else
    gst_message_parse_warning (message, &error, NULL);
  return g_strdup (error->message);
}

/* The text of the next message of these types, or NULL. */
static gchar *
pop_text (GstElement *element, GstMessageType types)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (element), types);

  return message ? message_text (message) : NULL;
}

TestFrame *
test_harness_process (GstHarness *h, TestFrame *in)
{
  g_autofree gchar *input = test_frame_describe (in);
  GstFlowReturn flow = test_harness_push (h, in);

  if (flow != GST_FLOW_OK) {
    g_autofree gchar *cause = pop_text (h->element, COMPLAINTS);

    fail ("Pushing %s gave %s: %s", input, gst_flow_get_name (flow),
        GST_STR_NULL (cause));
  }

  TestFrame *out = test_harness_pull (h);

  fail_unless (test_frame_buffer_is_intact (in), "%s was written to", input);
  return out;
}

void
test_harness_check (GstHarness *h, const gchar *filter, TestFrame *in)
{
  g_autoptr (TestFrame) out = test_harness_process (h, in);
  g_autofree gchar *difference = test_compare (filter, in, out, 1);

  fail_if (difference, "%s", difference);
}

static void
expect_message (GstElement *element, GstMessageType type, const gchar *text)
{
  const gchar *kind = gst_message_type_get_name (type);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (element), MESSAGE_TIMEOUT, type | GST_MESSAGE_ERROR);

  fail_unless (message, "No %s about \"%s\"", kind, text);

  g_autofree gchar *actual = message_text (message);

  fail_unless (GST_MESSAGE_TYPE (message) == type && strstr (actual, text),
      "Wanted %s about \"%s\", got %s \"%s\"", kind, text,
      GST_MESSAGE_TYPE_NAME (message), actual);
}

void
test_expect_error (GstElement *element, const gchar *text)
{
  expect_message (element, GST_MESSAGE_ERROR, text);
}

void
test_expect_warning (GstElement *element, const gchar *text)
{
  expect_message (element, GST_MESSAGE_WARNING, text);
}

void
test_expect_no_complaint (GstElement *element)
{
  g_autofree gchar *complaint = pop_text (element, COMPLAINTS);

  fail_if (complaint, "Unexpected message: %s", complaint);
}

void
test_allow_warnings (GstElement *element)
{
  for (gchar *text; (text = pop_text (element, COMPLAINTS)); g_free (text))
    fail_unless (
        g_regex_match_simple (
            "has no effect|nothing|outside the frame|passes over", text, 0, 0),
        "Unexpected message: %s", text);
}

guint64
test_stat (GstElement *filter, const gchar *name)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;

  g_object_get (filter, "stats", &stats, NULL);
  fail_unless (stats && gst_structure_get_uint64 (stats, name, &value),
      "stats has no guint64 %s", name);
  return value;
}

void
test_device_hold (void)
{
  device_holder = test_element_new ("clthreshtop");
  gst_element_set_state (device_holder, GST_STATE_READY);
  test_expect_no_complaint (device_holder);
}

void
test_device_release (void)
{
  g_clear_pointer (&device_holder, test_element_free);
}

TCase *
test_add_device_case (Suite *suite)
{
  TCase *tcase = tcase_create ("device-held");

  g_setenv ("CK_FORK", "no", TRUE);
  tcase_add_unchecked_fixture (tcase, test_device_hold, test_device_release);
  suite_add_tcase (suite, tcase);
  return tcase;
}

void __lsan_disable (void) __attribute__ ((weak));
void __lsan_enable (void) __attribute__ ((weak));

void
test_count_leaks (gboolean count)
{
  if (__lsan_enable)
    (count ? __lsan_enable : __lsan_disable) ();
}

void
test_listen_to_log (GstLogFunction func, gpointer data)
{
  static GstLogFunction listener = gst_debug_log_default;

  TEST_IGNORING_LEAKS (gst_debug_remove_log_function (listener));
  TEST_IGNORING_LEAKS (gst_debug_add_log_function (func, data, NULL));
  listener = func;
}

guint
test_getenv_number (const gchar *name, guint fallback)
{
  const gchar *text = g_getenv (name);

  return text ? (guint) g_ascii_strtoull (text, NULL, 10) : fallback;
}
