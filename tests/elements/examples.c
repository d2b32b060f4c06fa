/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Results worked out from the formulas. Each is asked of the plugin and of the
 * reference, which the other tests rely on. */

#include "common.h"

typedef struct
{
  const gchar *filter, *format, *samples, *output_format, *expected;
} Example;

#define GREY "GRAY8"
#define DEEP "GRAY16_LE"
#define FLOAT "GRAY_F32LE"
#define COMPLEX "GRAY_CF32LE"

/* Correlation turns the taps half round. */
#define IMPULSE "0 0 0; 0 1 0; 0 0 0"
#define SHIFT_RIGHT_2 "clconvolve matrix=\"1 0 0 0 0\" "
#define STEP "0 0 10 10"

/* clang-format off */
static const Example taps[] = {
  { "clconvolve", GREY, "0 0 0 0 0; 0 0 0 0 0; 0 0 13 0 0; 0 0 0 0 0; 0 0 0 0 0",
    GREY, "0 0 1 0 0; 0 1 1 1 0; 1 1 1 1 1; 0 1 1 1 0; 0 0 1 0 0" },
  { "clconvolve effect=detect-edges", GREY, IMPULSE, FLOAT, "-1 -1 -1; -1 8 -1; -1 -1 -1" },
  { "clconvolve effect=sharpen", GREY, IMPULSE, FLOAT, "-1 -1 -1; -1 9 -1; -1 -1 -1" },
  { "clconvolve effect=emboss", FLOAT, IMPULSE, FLOAT, "1 1 0; 1 0 -1; 0 -1 -1" },
  { "clconvolve effect=gradient-horizontal", GREY, IMPULSE, FLOAT, "1 1 1; 0 0 0; -1 -1 -1" },
  { "clconvolve effect=gradient-vertical", GREY, IMPULSE, FLOAT, "1 0 -1; 1 0 -1; 1 0 -1" },
  { "clconvolve effect=sobel-x", GREY, IMPULSE, FLOAT, "1 0 -1; 2 0 -2; 1 0 -1" },
  { "clconvolve effect=sobel-y", GREY, IMPULSE, FLOAT, "1 2 1; 0 0 0; -1 -2 -1" },
  { "clconvolve effect=sobel-complex", GREY, IMPULSE,
    COMPLEX, "1:1 0:2 -1:1; 2:0 0:0 -2:0; 1:-1 0:-2 -1:-1" },
  { "clconvolve effect=box", GREY, "0 0 30 0 0", GREY, "0 10 10 10 0" },
  { "clconvolve effect=gaussian", DEEP, "0 0 0 0 1000 0 0 0 0", DEEP, "0 4 54 242 399 242 54 4 0" },
  { "clconvolve effect=unsharp", DEEP, "0 0 0 0 1000 0 0 0 0", DEEP, "0 0 0 0 1601 0 0 0 0" },
  { "clconvolve matrix=\"1 2; 3 4\" divisor=1", GREY, IMPULSE, GREY, "0 0 0; 0 4 3; 0 2 1" },
  { "clconvolve matrix=\"1 2 3 4\" divisor=1", GREY, IMPULSE, GREY, "0 0 0; 0 4 3; 0 2 1" },
  { "clconvolve matrix=2 matrix-imag=\"1 0 0\" bias=9 strength=3", GREY, "1 2 3",
    COMPLEX, "2:1 4:1 6:2" },
  { "clconvolve matrix=\"1 1\"", COMPLEX, "2:4 4:8", COMPLEX, "2:4 3:6" },
  { "clconvolve matrix=\"1 0 1\"", FLOAT, "2 nan 4", FLOAT, "nan 3 nan" },
};

static const Example arithmetic[] = {
  { SHIFT_RIGHT_2, GREY, "1 2 3 4", GREY, "1 1 1 2" },
  { SHIFT_RIGHT_2 "border=mirror", GREY, "1 2 3 4", GREY, "3 2 1 2" },
  { SHIFT_RIGHT_2 "border=wrap", GREY, "1 2 3 4", GREY, "3 4 1 2" },
  { SHIFT_RIGHT_2 "border=constant", GREY, "1 2 3 4", GREY, "0 0 1 2" },
  { SHIFT_RIGHT_2 "border=constant", "Y444", "50 60 70 | 9 | 200",
    "Y444", "16 16 50 | 128 128 9 | 128 128 200" },
  { "clconvolve matrix=1 bias=20", GREY, "0 100 250", GREY, "20 120 255" },
  { "clconvolve matrix=1 bias=20", "Y444", "100 | 90 | 80", "Y444", "120 | 90 | 80" },
  { "clconvolve matrix=1 divisor=2", GREY, "1 3 5 255", GREY, "1 2 3 128" },
  { "clconvolve matrix=1 divisor=-2 bias=9", GREY, "1 3 5 255", GREY, "9 8 7 0" },
  { "clconvolve matrix=1 divisor=2", "P010_10LE", "264 | 612 | 412", "P010_10LE", "164 | 562 | 462" },
  { "clconvolve matrix=\"-1 0 1\"", GREY, STEP, GREY, "0 10 10 0" },
  { "clconvolve matrix=\"0.1 0.2 -0.3\" bias=100", GREY, STEP, GREY, "100 97 99 100" },
  { "clconvolve matrix=\"0.3333 -0.6667 0.3333\" bias=100", GREY, STEP, GREY, "100 103 97 100" },
  { "clconvolve matrix=\"1 0 -1\" absolute=true", GREY, STEP, GREY, "0 10 10 0" },
  { "clconvolve matrix=1 bias=40 strength=0.25", GREY, "100", GREY, "110" },
  { "clconvolve effect=sobel-x", GREY, "0 0 255 0 0", FLOAT, "0 1020 0 -1020 0" },
  { "clconvolve effect=emboss", GREY, "7 7; 7 7", GREY, "128" },
  { "clconvolve effect=emboss", "Y444_10LE", "70 | 9 | 9", "Y444_10LE", "512 | 512 | 512" },
  { "clconvolve effect=detect-edges", "I420", "90 90; 90 90 | 30 | 220", "I420", "16 | 128 | 128" },
  { "clconvolve effect=sharpen", "Y444", "90 90 | 30 200 | 5 6", "Y444", "90 | 30 200 | 5 6" },
  { "clconvolve matrix=1 bias=1 roi-x=1 roi-width=2", GREY, "1 1 1 1", GREY, "1 2 2 1" },
  { "clconvolve effect=sobel-complex roi-x=2", GREY, STEP, COMPLEX, "0 0 40 0" },
  { "clconvolve matrix=1", FLOAT, "nan inf -inf 0.5 254.5 -0.6 0.49", GREY, "0 255 0 1 255 0 0" },
  { "clconvolve matrix=1", "RGB_F32LE", "1 | 2 | 300", "BGRx", "1 | 2 | 255 | 255" },
};

static const Example magnitudes[] = {
  { "clmagnitude", COMPLEX, "3e20:4e20 3e-25:4e-25 -3:4 0:0", FLOAT, "~5e20 ~5e-25 ~5 0" },
  { "clmagnitude", COMPLEX, "inf:nan nan:-inf -inf:1 nan:1 1:nan", FLOAT, "inf inf inf nan nan" },
  { "clmagnitude precision=double", COMPLEX, "inf:nan nan:-inf nan:1", FLOAT, "inf inf nan" },
  { "clmagnitude mapping=power", COMPLEX, "3:4 inf:nan nan:0 3e20:0", FLOAT, "~25 inf nan inf" },
  { "clmagnitude mapping=db", COMPLEX, "60:80 0:0 0:1 nan:inf nan:1", FLOAT, "~40 -inf 0 inf nan" },
  { "clmagnitude mapping=db", FLOAT, "0 0 1e38 1e38", FLOAT, "-inf ~772.0412 ~772.0412 -inf" },
  { "clmagnitude scale=2 offset=3", COMPLEX, "3:4 300:400 nan:0 inf:0", GREY, "13 255 0 255" },
  { "clmagnitude", "RGB_CF32LE", "3:4 | 5:12 | 8:15", "RGB_F32LE", "~5 | ~13 | ~17" },
  { "clmagnitude roi-x=1", COMPLEX, "3:4 3:4", FLOAT, "0 ~5" },
  { "clmagnitude", GREY, STEP, GREY, "0 40 40 0" },
  { "clmagnitude gradient=scharr", GREY, STEP, GREY, "0 160 160 0" },
  { "clmagnitude gradient=prewitt", GREY, "0; 0; 10; 10", GREY, "0; 30; 30; 0" },
  { "clmagnitude", "YUY2", "50 50 60 60 | 9 | 200", "YUY2", "16 56 56 16 | 128 | 128" },
  { "clmagnitude", FLOAT, "0 0 1e30 1e30", FLOAT, "0 ~4e30 ~4e30 0" },
};

static const Example thresholds[] = {
  { "clthreshtop value=0.2", FLOAT, "2 0.1 3 4", FLOAT, "0.2 0.1 0.2 0.2" },
  { "clthreshtop bottom=0 value=1", FLOAT, "nan inf -inf", FLOAT, "nan 1 0" },
  { "clthreshtop", FLOAT, "nan inf -inf", GREY, "0 255 0" },
  { "clthreshtop bottom=10.1 value=20.9", GREY, "0 15 255", GREY, "11 15 20" },
  { "clthreshtop value=200", "P010_10LE", "199 900 | 800 | 700", "P010_10LE", "199 200 | 800 | 700" },
  { "clthreshtop value=200", "Y444", "100 235", FLOAT, "100 200" },
  { "clthreshtop value=5", COMPLEX, "30:-40 1:2 nan:99 -inf:1 3e30:4e30",
    COMPLEX, "~3:-4 1:2 nan:99 ~-5:0 ~3:4" },
  { "clthreshtop value=10 stretch=true", COMPLEX, "30:40 5:0", COMPLEX, "~0.6:0.8 ~0.5:0" },
  { "clthreshtop bottom=10 value=61 stretch=true", GREY, "0 10 11 61 99", GREY, "0 0 5 255 255" },
  { "clthreshtop value=89 stretch=true", "Y444", "0 16 17 89 | 3 | 4", "Y444", "16 16 19 235 | 3 | 4" },
  { "clthreshtop bottom=8 value=16 stretch=true", DEEP, "0 10 99", FLOAT, "0 ~0.25 ~1" },
  { "clthreshtop stretch=true", FLOAT, "0 0.2 1 2", GREY, "0 51 255 255" },
  { "clthreshtop value=0 index=2 length=3", GREY, "1 2 3; 4 5 6", GREY, "1 2 0; 0 0 6" },
  { "clthreshtop value=0 index=4", GREY, "1 2 3; 4 5 6", GREY, "1 2 3; 4 0 0" },
  { "clthreshtop value=4 index=0 length=3 src-index=2", GREY, "1 2 3; 4 5 6", GREY, "3 4 4; 4 5 6" },
};
/* clang-format on */

static void
check_examples (const Example *examples, gsize count)
{
  for (const Example *example = examples; example < examples + count;
       example++) {
    g_autofree gchar *context =
        g_strconcat ("The reference for ", example->filter, NULL);
    g_autoptr (TestFrame) in =
        frame_from_text (example->format, example->samples);
    g_autoptr (TestFrame) reference =
        test_reference_output (example->filter, in, example->output_format);

    assert_samples (reference, example->expected, context);

    g_autoptr (TestFrame) out =
        run_with_idle_settings (example->filter, in, example->output_format);

    assert_samples (out, example->expected, example->filter);
  }
}

GST_START_TEST (test_convolve)
{
  check_examples (taps, G_N_ELEMENTS (taps));
  check_examples (arithmetic, G_N_ELEMENTS (arithmetic));
}
GST_END_TEST;

GST_START_TEST (test_magnitude)
{
  check_examples (magnitudes, G_N_ELEMENTS (magnitudes));
}
GST_END_TEST;

GST_START_TEST (test_threshtop)
{
  check_examples (thresholds, G_N_ELEMENTS (thresholds));
}
GST_END_TEST;

static Suite *
examples_suite (void)
{
  Suite *suite = suite_create ("examples");
  TCase *tcase = test_add_device_case (suite);

  tcase_add_test (tcase, test_convolve);
  tcase_add_test (tcase, test_magnitude);
  tcase_add_test (tcase, test_threshtop);
  return suite;
}

GST_CHECK_MAIN (examples)
