/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Random filters on random frames, against the reference.
 *
 * TEST_SEED is the first case's seed and TEST_COUNT the number of cases, so
 * `TEST_SEED=n TEST_COUNT=1` repeats a failure. TEST_SMALL=1 draws only small
 * cases, for a simulated device. */

#include "common.h"
#include "draw.h"

/* Beyond this many multiplications a case is checked on some rows only. */
#define REFERENCE_BUDGET 4000000

static gboolean
passes (const Draw *draw)
{
  const gchar *filter = draw->filter->str;
  guint64 work = (guint64) draw->cost * draw->spec.width * draw->spec.height *
      ref_format_n_components (draw->output);

  GST_INFO ("Seed %u: %s", draw->spec.seed, filter);

  g_autoptr (TestFrame) out = run_with_idle_settings (
      filter, draw->in, draw->converts ? draw->output->name : NULL);

  fail_unless (out->picture.format == draw->output, "Seed %u gave %s, not %s",
      draw->spec.seed, out->spec.format, draw->output->name);

  /* An odd step visits both fields and every row of a tile. */
  g_autofree gchar *difference =
      test_compare (filter, draw->in, out, (work / REFERENCE_BUDGET) | 1);

  if (difference)
    g_printerr ("%s\n", difference);
  return difference == NULL;
}

GST_START_TEST (test_random_cases)
{
  guint seed = test_getenv_number ("TEST_SEED", 1);
  guint count = test_getenv_number ("TEST_COUNT", 1500);
  gboolean small = test_getenv_number ("TEST_SMALL", 0) != 0;
  guint failures = 0;

  for (guint i = 0; i < count; i++) {
    g_autoptr (Draw) draw = draw_new (seed + i, small);

    failures += !passes (draw);
  }
  fail_unless (failures == 0, "%u of %u cases differ", failures, count);
}
GST_END_TEST;

static Suite *
random_suite (void)
{
  Suite *suite = suite_create ("random");

  tcase_add_test (test_add_device_case (suite), test_random_cases);
  return suite;
}

GST_CHECK_MAIN (random)
