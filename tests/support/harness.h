/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GstHarness with a bus. These functions fail the running Check test. */

#pragma once

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>

#include "compare.h"

/* For calls in which GStreamer itself loses memory. */
#define TEST_IGNORING_LEAKS(calls) \
  G_STMT_START \
  { \
    test_count_leaks (FALSE); \
    calls; \
    test_count_leaks (TRUE); \
  } \
  G_STMT_END
void test_count_leaks (gboolean count);

/* Gives the log's messages to `func` alone. GStreamer abandons its list of
 * listeners at each change, so such a test needs this main(). */
void test_listen_to_log (GstLogFunction func, gpointer data);
#define TEST_LISTENING_MAIN(name) \
  int main (int argc, char **argv) \
  { \
    TEST_IGNORING_LEAKS (gst_check_init (&argc, &argv)); \
    return gst_check_run_suite (name##_suite (), #name, __FILE__); \
  }

guint test_getenv_number (const gchar *name, guint fallback);

/* One element, or a bin for several, with a bus of its own and in NULL. */
GstElement *test_element_new (const gchar *launch);
GstElement *test_pipeline_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
/* Also stops it and drops its messages. */
void test_element_free (GstElement *element);

/* Those elements, playing; it is h->element. */
GstHarness *test_harness_new (const gchar *launch);
void test_harness_free (GstHarness *h);

/* Makes downstream take only this format. */
void test_harness_want (GstHarness *h, const gchar *format);
/* Sends the frame's caps if they are new, then a buffer. */
GstFlowReturn test_harness_push (GstHarness *h, TestFrame *in);
/* The next output, which must come and be readable. */
TestFrame *test_harness_pull (GstHarness *h);
/* Both of those; the push must succeed and leave the input intact. */
TestFrame *test_harness_process (GstHarness *h, TestFrame *in);
/* That, and the output agrees with the reference for `filter`. */
void test_harness_check (GstHarness *h, const gchar *filter, TestFrame *in);

/* These take an element with a bus, such as h->element or a pipeline. The next
 * message of that kind must contain `text`, and no other error may come first.
 */
void test_expect_error (GstElement *element, const gchar *text);
void test_expect_warning (GstElement *element, const gchar *text);
void test_expect_no_complaint (GstElement *element);
/* Drops the warnings that a setting does nothing; there must be no others. */
void test_allow_warnings (GstElement *element);

/* A field of a filter's `stats`. */
guint64 test_stat (GstElement *filter, const gchar *name);

/* A checked fixture that holds the device, and so its compiled programs, while
 * a test makes and drops elements. */
void test_device_hold (void);
void test_device_release (void);
/* A new case whose tests share the device. The whole suite then runs in one
 * process, as PoCL needs a second to start its compiler in each. */
TCase *test_add_device_case (Suite *suite);
