/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each fast path is still chosen. The other tests would pass without them. */

#include "robustness/rig.h"

#define BYTES(stages) "read input (8 bits) -> " stages " -> write output"
#define WORDS(stages) "read input (16 bits) -> " stages " -> write output"
#define FLOATS(stages) "read input (32 bits) -> " stages " -> write output"
#define TWICE(launch) launch " | " launch
#define WEIGHTED(bits, sums) \
  "read input (" #bits " bits) -> times alpha -> write products | " \
  "read products (32 bits) -> " sums " | " \
  "read input (" #bits " bits) -> over alpha -> in floats -> write output"
#define CONVERT "clconvertscale ! capsfilter caps=video/x-raw,format="
#define EFFECT "clconvolve effect="

static const struct
{
  const gchar *format, *launch, *cpu, *gpu; /* NULL if that is the same */
} plans[] = {
  { "RGBA", EFFECT "sharpen", BYTES ("centre-surround 3x3 window -> in words"),
      BYTES ("centre-surround 3x3 window -> in floats") },
  { "GRAY8", EFFECT "detect-edges",
      BYTES ("centre-surround 3x3 window -> in words"),
      BYTES ("centre-surround 3x3 window -> in floats") },
  { "RGBA", EFFECT "emboss", BYTES ("diagonal 3x3 window -> in words, add"),
      BYTES ("diagonal 3x3 window -> in floats") },
  { "RGBA", EFFECT "sobel-x", BYTES ("left-right 3x3 window -> in words"),
      BYTES ("left-right 3x3 window -> in floats") },
  { "RGBA", EFFECT "gradient-horizontal",
      BYTES ("top-down 3x3 window -> in words"),
      BYTES ("top-down 3x3 window -> in floats") },
  { "RGBA", EFFECT "box radius=1",
      BYTES ("box 3x3 window -> in words, multiply"),
      BYTES ("box 3x3 window -> in floats") },
  { "RGBA", EFFECT "blur", BYTES ("flat diamond window -> in words, multiply"),
      BYTES ("flat diamond window -> in floats") },
  { "RGBA", EFFECT "sharpen threshold=1 strength=0.5 absolute=true",
      BYTES ("centre-surround 3x3 window -> in words, absolute, threshold, "
             "strength"),
      BYTES ("3x3 window -> in floats, absolute, threshold, strength") },
  { "RGBA", EFFECT "blur strength=0.5 absolute=true",
      BYTES ("flat diamond window -> in words, multiply, absolute, strength"),
      BYTES ("flat diamond window -> in floats, absolute, strength") },
  { "RGBA", "clconvolve matrix=\"1 2 3; 4 5 6; 7 8 10\"",
      BYTES ("paired 3x3 window -> in words, multiply"),
      BYTES ("3x3 window -> in floats") },
  { "RGBA", "clconvolve matrix=\"65 -1 64\" bias=-9",
      BYTES ("3x3 window -> in words, multiply"),
      BYTES ("3x3 window -> in floats") },
  { "RGBA", "clconvolve matrix=\"1 2 3 4 5; 2 1 1 1 1; 0 1 0 1 3; 1 1 1 2 1\"",
      BYTES ("paired 5x5 window -> in words, multiply"),
      BYTES ("5x5 window -> in floats") },
  { "RGBA", "clconvolve matrix=\"1 2 3 4 5 6 7; 1 1 1 1 1 1 1\"",
      BYTES ("taps in words -> in words, multiply"),
      BYTES ("taps in floats -> in floats") },
  { "NV12", EFFECT "sharpen",
      BYTES ("centre-surround 3x3 window -> in words") " | " BYTES ("copy"),
      BYTES ("centre-surround 3x3 window + copy -> in floats") },
  { "NV12", EFFECT "blur",
      TWICE (BYTES ("flat diamond window -> in words, multiply")),
      BYTES ("flat diamond window + the same -> in floats") },
  { "I420", EFFECT "detect-edges",
      BYTES ("centre-surround 3x3 window -> in words, add") " | " TWICE (
          BYTES ("bounds")),
      BYTES ("centre-surround 3x3 window + copy + copy -> in floats") },
  { "GRAY16_LE", EFFECT "sharpen",
      WORDS ("centre-surround 3x3 window -> in floats"),
      WORDS ("taps in floats -> in floats") },
  { "RGBA", EFFECT "box radius=30", BYTES ("sliding box -> in floats"), NULL },
  { "RGBA", EFFECT "box radius=30 threshold=1",
      BYTES ("sliding box -> in floats, threshold"), NULL },
  { "GRAY_F32LE", EFFECT "box radius=30",
      "read input (32 bits) -> box down -> write scratch | " FLOATS (
          "box across -> in floats, divide"),
      NULL },
  { "RGBA", EFFECT "gaussian sigma=3",
      BYTES ("separable in words -> in words, multiply"),
      BYTES ("separable in rings -> in floats") },
  { "RGBA", EFFECT "gaussian sigma=20", BYTES ("cosines -> in floats"),
      "read input (8 bits) -> cosines down -> write scratch | " BYTES (
          "cosines across -> in floats") },
  { "GRAY16_LE", EFFECT "gaussian sigma=15",
      WORDS ("separable in floats -> in floats"), NULL },
  { "RGBA", EFFECT "blur alpha-weighted=true",
      BYTES ("taps by alpha -> in floats"), NULL },
  { "ARGB", EFFECT "gaussian sigma=3 alpha-weighted=true",
      BYTES ("separable by alpha -> in floats"), NULL },
  { "RGBA", EFFECT "box radius=15 alpha-weighted=true",
      BYTES ("sliding box by alpha -> in floats"),
      BYTES ("separable by alpha -> in floats") },
  { "RGBA", EFFECT "gaussian sigma=15 alpha-weighted=true",
      WEIGHTED (8,
          "restarting cosines -> write scratch | read scratch (32 bits) "
          "-> restarting cosines -> write products"),
      BYTES ("separable by alpha -> in floats") },
  { "RGBA64_LE", EFFECT "gaussian sigma=3 alpha-weighted=true",
      WEIGHTED (16, "separable in floats -> in floats -> write sums"), NULL },
  { "RGBA", EFFECT "pixelate", BYTES ("copy and pixelate"),
      BYTES ("copy") " | " BYTES ("pixelate") },
  { "I420", EFFECT "pixelate",
      BYTES ("copy and pixelate + the same + the same"),
      BYTES ("copy") " | " BYTES ("pixelate") " | " BYTES ("copy") " | " BYTES (
          "pixelate") " | " BYTES ("copy") " | " BYTES ("pixelate") },
  { "GRAY8", "clmagnitude", BYTES ("gradient in words"), NULL },
  { "GRAY_CF32LE", "clmagnitude", FLOATS ("complex magnitude"), NULL },
  { "RGBA", "clthreshtop value=200", BYTES ("bounds"), NULL },
  { "NV12", CONVERT "RGBA", BYTES ("direct in words -> matrix"),
      BYTES ("direct -> matrix") },
  { "NV12", CONVERT "NV12,width=160,height=48",
      BYTES ("halve bytes + halve bytes -> matrix"),
      BYTES ("direct + direct -> matrix") },
  { "NV12", CONVERT "I420,width=160,height=48",
      BYTES ("halve bytes + direct in words -> matrix"),
      BYTES ("direct + direct -> matrix") },
  { "NV12", CONVERT "RGB,width=100,height=30", BYTES ("scale -> matrix"),
      NULL },
  { "NV12", CONVERT "NV12,width=100,height=100,pixel-aspect-ratio=1/1",
      BYTES ("scale + scale -> matrix, borders"), NULL },
  { "NV12",
      "clconvertscale method=lanczos ! capsfilter "
      "caps=video/x-raw,format=RGB,width=100,height=30",
      BYTES ("scale in shared rows -> matrix"), NULL },
  { "rggb", CONVERT "RGBx", BYTES ("demosaic to bytes -> matrix"), NULL },
  { "NV12", "clkernel pixel=v.zyxw", BYTES ("user's pixels"), NULL },
  { "BGRx", "clkernel pixel=v.zyxw", BYTES ("user's pixels, untransposed"),
      BYTES ("user's pixels") },
  { "GRAY8", "clkernel expression=\"sample (x * 0.5, y)\"",
      BYTES ("user's code with clamped samples"), BYTES ("user's code") },
  { "GRAY16_LE", "clthreshtop palette=inferno",
      WORDS ("pixels -> levels, palette"), NULL },
};

static void
keep_plan (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message,
    gpointer data)
{
  const gchar *text = gst_debug_message_get (message);

  if (g_str_equal (gst_debug_category_get_name (category), "clplan") &&
      g_str_has_prefix (text, "plan:\n"))
    g_string_assign (data, text + strlen ("plan:\n"));
}

/* The printed plan, with " | " between the launches. */
static gchar *
find_plan (const gchar *launch, TestFrame *in)
{
  GString *plan = g_string_new (NULL);
  GstHarness *h = test_harness_new (launch);

  test_listen_to_log (keep_plan, plan);
  gst_debug_set_threshold_for_name ("clplan", GST_LEVEL_INFO);
  layer ()->set_device ((LayerDevice){ .skips_kernels = TRUE });
  test_frame_free (test_harness_process (h, in));
  test_harness_free (h);
  test_listen_to_log (gst_debug_log_default, NULL);

  g_string_truncate (plan, MAX (plan->len, 1) - 1);
  g_string_replace (plan, "\n", " | ", 0);
  return g_string_free (plan, FALSE);
}

GST_START_TEST (test_plan)
{
  const gboolean gpu = g_str_equal (g_getenv ("GST_CL_SHAPE"), "gpu");
  g_autoptr (TestFrame) in = test_frame_new (
      &(TestFrameSpec){ plans[__i__].format, .width = 320, .height = 96 });
  g_autofree gchar *plan = find_plan (plans[__i__].launch, in);

  fail_unless_equals_string (
      plan, gpu && plans[__i__].gpu ? plans[__i__].gpu : plans[__i__].cpu);
}
GST_END_TEST;

static Suite *
plans_suite (void)
{
  Suite *suite = suite_create ("plans");

  g_setenv ("GST_CL_SHAPE", "cpu", FALSE);
  tcase_add_loop_test (
      test_add_device_case (suite), test_plan, 0, G_N_ELEMENTS (plans));
  return suite;
}

TEST_LISTENING_MAIN (plans)
