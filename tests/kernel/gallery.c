/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The example kernels in the folder $TEST_KERNELS. */

#include "expect.h"

#include <math.h>

static int
compare (const void *a, const void *b)
{
  const gdouble difference = *(const gdouble *) a - *(const gdouble *) b;

  return (difference > 0) - (difference < 0);
}

/* Only the median works on chroma. */
static gdouble
rank (const Place *p)
{
  gdouble window[9];

  if (p->numbers[0] != 4 && ref_format_is_chroma (p->in->format, p->component))
    return place_at (p, 0, 0);
  for (gint i = 0; i < 9; i++)
    window[i] = place_at (p, i / 3 - 1, i % 3 - 1);
  qsort (window, 9, sizeof (*window), compare);
  return window[(gint) p->numbers[0]];
}

static gdouble
binary (const Place *p)
{
  return place_at (p, 0, 0) > 127 ? p->white : p->black;
}

static gdouble
motion (const Place *p)
{
  return fabs (place_at (p, 0, 0) - place_previous (p, 0, 0)) > 20 ? p->white
                                                                   : p->black;
}

static gdouble
thin (const Place *p)
{
  static const gint across[][2] = { { 1, 0 }, { 0, 1 }, { 1, 1 }, { -1, 1 } };
  const gdouble v = place_at (p, 0, 0);
  gdouble before = INFINITY, after = 0;

  for (guint i = 0; i < G_N_ELEMENTS (across); i++) {
    const gdouble a = place_at (p, -across[i][0], -across[i][1]);
    const gdouble b = place_at (p, across[i][0], across[i][1]);

    if (a + b < before + after) {
      before = a;
      after = b;
    }
  }
  return v > before && v >= after ? v : p->black;
}

static gdouble
undistort (const Place *p)
{
  const gdouble x0 = (p->width - 1) / 2.0, y0 = (p->height - 1) / 2.0;
  const gdouble radius =
      hypot (1.7778 * (p->x - x0) / p->width, (p->y - y0) / p->height) /
      hypot (1.7778 / 2, 0.5);
  const gdouble scale = 1 - 0.15 * radius * radius;

  return place_sample (p, x0 + (p->x - x0) * scale, y0 + (p->y - y0) * scale);
}

static const struct
{
  const gchar *name;
  Formula formula;
  gdouble number, slack;
} examples[] = {
  { "median", rank, 4, 0 },
  { "erode", rank, 0, 0 },
  { "dilate", rank, 8, 0 },
  { "binary", binary, 0, 0 },
  { "motion", motion, 0, 0 },
  { "thin", thin, 0, 0 },
  { "undistort", undistort, 0, 0.02 },
};

GST_START_TEST (test_example_matches_its_reference)
{
  static const gchar *const formats[] = { "RGBA", "NV12", "YUY2", "RGB" };
  g_autofree gchar *path = g_strdup_printf (
      "%s/%s.cl", g_getenv ("TEST_KERNELS"), examples[__i__].name);
  GstHarness *h = test_harness_new ("clkernel");

  g_object_set (h->element, "location", path, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (TestFrame) before =
        test_frame_new (&(TestFrameSpec){ formats[i], 304, 21, .seed = 1 });
    g_autoptr (TestFrame) in =
        test_frame_new (&(TestFrameSpec){ formats[i], 304, 21, .seed = 2 });

    test_frame_free (test_harness_process (h, before));
    g_autoptr (TestFrame) out = test_harness_process (h, in);
    expect_picture (out, examples[__i__].formula,
        (Place){ &in->picture, &before->picture,
            .numbers = { examples[__i__].number } },
        examples[__i__].slack, examples[__i__].name);
  }
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}
GST_END_TEST;

static Suite *
gallery_suite (void)
{
  Suite *suite = suite_create ("gallery");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_loop_test (
      tcase, test_example_matches_its_reference, 0, G_N_ELEMENTS (examples));
  return suite;
}

GST_CHECK_MAIN (gallery)
