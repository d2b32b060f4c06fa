/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The example kernels in $TEST_KERNELS that see whole pixels, or keep state. */

#include "colours.h"
#include "mix.h"

#include <math.h>

static Colour
develop (TestFrame *const *in, gint x, gint y)
{
  static const gdouble gains[] = { 1.5, 1, 1.2 };
  static const gdouble matrix[3][3] = { { 1.5, -0.4, -0.1 },
    { -0.2, 1.4, -0.2 }, { 0, -0.5, 1.5 } };
  Colour raw = colour_at (in[0], x, y), out = { .c[3] = raw.c[3] };

  FOR_EACH_COLOUR (k) {
    FOR_EACH_COLOUR (c)
      out.c[k] += matrix[k][c] * MIN ((raw.c[c] - 0.06) / 0.94 * gains[c], 1);
    out.c[k] = pow (MAX (out.c[k], 0), 1 / 2.2);
  }
  return out;
}

static Colour
chroma_key (TestFrame *const *in, gint x, gint y)
{
  Colour v = colour_at (in[0], x, y);
  gdouble squares = 0;

  FOR_EACH_COLOUR (k)
    squares += pow ((v.c[k] + 0.02) / (v.c[0] + v.c[1] + v.c[2] + 0.06) -
            ((k == 1) + 0.02) / 1.06,
        2);
  v.c[3] *= CLAMP ((sqrt (squares) - 0.3) / 0.15, 0, 1);
  return v;
}

static void
add_weighted (Colour *sum, gdouble *total, Colour colour, gdouble weight)
{
  *total += weight;
  for (gint k = 0; weight > 0 && k < 4; k++)
    sum->c[k] += (colour.c[k] - sum->c[k]) * weight / *total;
}

static Colour
bilateral (TestFrame *const *in, gint x, gint y)
{
  Colour mean = { 0 };
  gdouble total = 0;

  for (gint i = 0; i < 25; i++) {
    const gint dx = i % 5 - 2, dy = i / 5 - 2;
    const Colour p = colour_at (in[0], x + dx, y + dy);
    gdouble squares = (dx * dx + dy * dy) / 4.0;

    FOR_EACH_COLOUR (k)
      squares += pow ((p.c[k] - colour_at (in[0], x, y).c[k]) / 0.3, 2);
    add_weighted (&mean, &total, p, exp (-squares / 2));
  }
  return mean;
}

static Colour
flat_field (TestFrame *const *in, gint x, gint y)
{
  const Colour dark = colour_at (in[1], x, y), flat = colour_at (in[2], x, y);
  Colour v = colour_at (in[0], x, y);

  FOR_EACH_COLOUR (k)
    v.c[k] = flat.c[k] > dark.c[k]
        ? 0.8 * (v.c[k] - dark.c[k]) / (flat.c[k] - dark.c[k])
        : 0;
  return v;
}

static Colour
background_blur (TestFrame *const *in, gint x, gint y)
{
  const gdouble person = colour_at (in[1], x, y).c[0];
  Colour mean = colour_at (in[0], x, y);
  gdouble total = 1e-4;

  for (gint i = 0; i < 81; i++) {
    const gint across = x + 3 * (i % 9 - 4), down = y + 3 * (i / 9 - 4);

    add_weighted (&mean, &total, colour_at (in[0], across, down),
        MAX (1 - 4 * colour_at (in[1], across, down).c[0], 0));
  }
  total = 1 - person;
  add_weighted (&mean, &total, colour_at (in[0], x, y), person);
  return mean;
}

static Colour
privacy_mask (TestFrame *const *in, gint x, gint y)
{
  const Colour mask = colour_at (in[1], x, y);
  gboolean is_painted = FALSE;

  FOR_EACH_COLOUR (k)
    is_painted |= mask.c[3] * (1 - mask.c[k]) > 0.01;
  return is_painted ? (Colour){ .c[3] = 1 } : colour_at (in[0], x, y);
}

/* For these two, the second frame is the one before. */
static Colour
denoise (TestFrame *const *in, gint x, gint y)
{
  Colour v = colour_at (in[0], x, y);

  FOR_EACH_COLOUR (k) {
    const gdouble change = v.c[k] - colour_at (in[1], x, y).c[k];

    v.c[k] -= change * 0.85 * CLAMP (2 - 255 * fabs (change) / 40, 0, 1);
  }
  return v;
}

static Colour
background (TestFrame *const *in, gint x, gint y)
{
  Colour v = colour_at (in[0], x, y);

  FOR_EACH_COLOUR (k)
    v.c[k] = 255 * fabs (v.c[k] - colour_at (in[1], x, y).c[k]) > 25.5;
  return v;
}

static const struct
{
  const gchar *name, *params;
  ColourFormula formula;
  guint inputs;
} examples[] = {
  { "develop", ",black_level=0.06,red_gain=1.5,blue_gain=1.2", develop, 1 },
  { "chroma-key", "", chroma_key, 1 },
  { "bilateral", ",spread=0.3", bilateral, 1 },
  { "denoise", ",noise=40", denoise, 1 },
  { "background", "", background, 1 },
  { "flat-field", "", flat_field, 3 },
  { "background-blur", "", background_blur, 2 },
  { "privacy-mask", "", privacy_mask, 2 },
};

GST_START_TEST (test_example_matches_its_reference)
{
  g_autofree gchar *settings = g_strdup_printf (
      "location=\"%s/%s.cl\" params=p%s", g_getenv ("TEST_KERNELS"),
      examples[__i__].name, examples[__i__].params);
  g_autoptr (Mix) mix = mix_new (settings, examples[__i__].inputs);
  TestFrame *frames[3];

  for (guint i = 0; i < 3; i++) {
    frames[i] =
        test_frame_new (&(TestFrameSpec){ "RGBA", 67, 31, .seed = i + 1 });
    if (i > 0 && i < examples[__i__].inputs)
      mix_push_still (mix, i, frames[i]);
  }
  mix_push (mix, 0, frames[1], 0, 100);
  mix_push (mix, 0, frames[0], 100, 100);
  test_frame_free (mix_pull (mix));

  g_autoptr (TestFrame) out = mix_pull (mix);
  expect_colours (
      out, examples[__i__].formula, frames, 1e-3, examples[__i__].name);
  test_expect_no_complaint (mix->pipeline);
  for (guint i = 0; i < 3; i++)
    test_frame_free (frames[i]);
}
GST_END_TEST;

static Suite *
colourgallery_suite (void)
{
  Suite *suite = suite_create ("colourgallery");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_loop_test (
      tcase, test_example_matches_its_reference, 0, G_N_ELEMENTS (examples));
  return suite;
}

GST_CHECK_MAIN (colourgallery)
