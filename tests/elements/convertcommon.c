/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "convertcommon.h"

TestFrameSpec
convert_spec (const gchar *video)
{
  g_auto (GStrv) words = g_strsplit (video, " ", -1);
  TestFrameSpec spec = { ref_format (words[0])->name,
    .seed = g_str_hash (video), .interlaced = strstr (video, FIELDS) != NULL };
  gchar **rest = words + 1;

  if (*rest && g_ascii_isdigit (**rest)) {
    gchar *cross;

    spec.width = g_ascii_strtoull (*rest++, &cross, 10);
    spec.height = g_ascii_strtoull (cross + 1, NULL, 10);
  }

  g_autoptr (GString) fields = g_string_new (NULL);

  for (; *rest; rest++) {
    if (**rest)
      g_string_append_printf (fields, ",%s", *rest);
  }
  if (fields->len)
    spec.fields = g_intern_string (fields->str + 1);
  return spec;
}

TestFrame *
convert_frame (const gchar *video)
{
  TestFrameSpec spec = convert_spec (video);

  return test_frame_new (&spec);
}

static GstCaps *
wanted_caps (const gchar *video)
{
  TestFrameSpec spec = convert_spec (video);
  g_autoptr (GstCaps) format = test_format_caps (spec.format);
  g_autofree gchar *start = gst_caps_to_string (format);
  g_autoptr (GString) text = g_string_new (start);

  if (spec.width)
    g_string_append_printf (text, ",width=%u,height=%u,pixel-aspect-ratio=1/1",
        spec.width, spec.height);
  if (spec.fields)
    g_string_append_printf (text, ",%s", spec.fields);
  return gst_caps_from_string (text->str);
}

void
convert_want (GstHarness *h, const gchar *video)
{
  gst_harness_set_sink_caps (h, wanted_caps (video));
}

GstHarness *
convert_harness (const gchar *settings, const gchar *out)
{
  g_autofree gchar *launch = g_strconcat ("clconvertscale ", settings, NULL);
  GstHarness *h = test_harness_new (launch);

  if (out)
    convert_want (h, out);
  return h;
}

void
convert_finish (GstHarness *h)
{
  test_expect_no_complaint (h->element);
  test_harness_free (h);
}

RefConversion
convert_negotiated (GstHarness *h, const gchar *settings)
{
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (h->srcpad);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (h->sinkpad);

  fail_unless (in && out, "Nothing is negotiated");
  return test_conversion (settings, in, out);
}

static gchar *
describe_difference (GstHarness *h, const RefConversion *conversion,
    const TestFrame *in, const TestFrame *out)
{
  g_autofree gchar *difference =
      test_compare_conversion (conversion, &in->picture, &out->picture);

  if (!difference)
    return NULL;

  g_autofree gchar *input = test_frame_describe (in);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  g_autofree gchar *output = gst_caps_to_string (caps);

  return g_strdup_printf ("%s; from %s; to %s", difference, input, output);
}

void
convert_expect (
    GstHarness *h, const RefConversion *conversion, const TestFrame *in)
{
  g_autoptr (TestFrame) out = test_harness_pull (h);
  g_autofree gchar *difference = describe_difference (h, conversion, in, out);

  fail_if (difference, "%s", difference);
}

static gchar *
process_and_compare (GstHarness *h, const gchar *settings, TestFrame *in)
{
  g_autoptr (TestFrame) out = test_harness_process (h, in);
  RefConversion conversion = convert_negotiated (h, settings);
  g_autofree gchar *difference = describe_difference (h, &conversion, in, out);

  return difference ? g_strdup_printf ("%s; with %s", difference, settings)
                    : NULL;
}

void
convert_check (GstHarness *h, const gchar *settings, TestFrame *in)
{
  g_autofree gchar *difference = process_and_compare (h, settings, in);

  fail_if (difference, "%s", difference);
}

static void
rescale_floats (TestFrame *in, const gchar *out, const gchar *settings)
{
  g_autoptr (GstCaps) caps = wanted_caps (out);
  RefConversion conversion = test_conversion (settings, in->caps, caps);
  RefPicture *picture = &in->picture;
  gdouble black, white;

  ref_conversion_levels (&conversion, &conversion.in, &black, &white);
  for (guint c = 0; c < ref_format_n_components (picture->format); c++) {
    for (guint i = 0; i < picture->width * picture->height; i++) {
      guint x = i % picture->width, y = i / picture->width;

      ref_picture_set (picture, c, x, y,
          (RefSample){
              black + sample_at (in, c, x, y) / 255 * (white - black), 0 });
    }
  }
}

gchar *
convert_try (TestFrame *in, const gchar *out, const gchar *settings)
{
  GstHarness *h = convert_harness (settings, out);

  if (!ref_format_is_integer (in->picture.format))
    rescale_floats (in, out, settings);

  gchar *difference = process_and_compare (h, settings, in);

  convert_finish (h);
  return difference;
}

static guint
count_failures (const gchar *text)
{
  const gchar *open = strchr (text, '{'), *close = strchr (text, '}');
  guint failures = 0;

  if (!open) {
    g_auto (GStrv) parts = g_strsplit (text, " > ", 3);
    g_autoptr (TestFrame) in = convert_frame (parts[0]);
    g_autofree gchar *difference =
        convert_try (in, parts[1], parts[2] ? parts[2] : "");

    if (difference)
      g_printerr ("%s\n", difference);
    return difference != NULL;
  }

  g_autofree gchar *list = g_strndup (open + 1, close - open - 1);
  g_auto (GStrv) choices = g_strsplit (list, "|", -1);

  for (gchar **choice = choices; *choice; choice++) {
    g_autofree gchar *chosen = g_strdup_printf (
        "%.*s%s%s", (gint) (open - text), text, *choice, close + 1);

    failures += count_failures (chosen);
  }
  return failures;
}

void
convert_check_all (const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree gchar *text = g_strdup_vprintf (format, args);
  va_end (args);

  guint failures = count_failures (text);

  fail_unless (failures == 0, "%u cases differ in %s", failures, text);
}

TestFrame *
convert_run (TestFrame *in, const gchar *out, const gchar *settings)
{
  GstHarness *h = convert_harness (settings, out);
  TestFrame *frame = test_harness_process (h, in);

  convert_finish (h);
  return frame;
}

GPtrArray *
convert_list_formats (const gchar *pad)
{
  g_autoptr (GstElement) element =
      gst_element_factory_make ("clconvertscale", NULL);
  g_autoptr (GstCaps) caps = gst_caps_normalize (
      gst_pad_template_get_caps (gst_element_get_pad_template (element, pad)));
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const gchar *name =
        gst_structure_get_string (gst_caps_get_structure (caps, i), "format");

    if (!g_str_equal (name, "DMA_DRM") &&
        !g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
      g_ptr_array_add (names, g_strdup (name));
  }
  return names;
}
