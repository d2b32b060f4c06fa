/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads clconvertscale's properties from text. */

#include "conversion.h"

#include <string.h>

static guint
find_word (const gchar *const *words, const gchar *word)
{
  for (guint i = 0; words[i]; i++) {
    if (g_str_equal (words[i], word))
      return i;
  }
  g_error ("The reference does not understand %s", word);
}

#define FIND_WORD(word, ...) \
  find_word ((const gchar *const[]){ __VA_ARGS__, NULL }, word)

static void
set_direction (RefConversion *conversion, const gchar *nick)
{
  /* In an order that makes each step a bit. */
  guint steps = FIND_WORD (
      nick, "identity", "horiz", "vert", "180", "ul-lr", "90l", "90r", "ur-ll");

  conversion->flipped[REF_ACROSS] = (steps & 1) != 0;
  conversion->flipped[REF_DOWN] = (steps & 2) != 0;
  conversion->transposed = (steps & 4) != 0;
}

/* From "<1.0>" or "<1.0,2.0,3.0>". */
static void
set_numbers (gdouble numbers[3], const gchar *text)
{
  g_auto (GStrv) words = g_strsplit (text + 1, ",", -1);
  guint count = g_strv_length (words);

  g_assert (text[0] == '<' && (count == 1 || count == 3));
  for (guint c = 0; c < 3; c++)
    numbers[c] = g_ascii_strtod (words[count == 1 ? 0 : c], NULL);
}

static void
set (RefConversion *conversion, const gchar *name, const gchar *text)
{
  guint number = (guint) g_ascii_strtoull (text, NULL, 0);

  if (g_str_equal (name, "method")) {
    conversion->method = FIND_WORD (text, "nearest-neighbour", "bilinear",
        "catrom", "lanczos", "area", "two-tap");
  } else if (g_str_equal (name, "add-borders")) {
    conversion->add_borders = FIND_WORD (text, "false", "true");
  } else if (g_str_equal (name, "normalize")) {
    conversion->normalize = FIND_WORD (text, "false", "true");
  } else if (g_str_equal (name, "background-color")) {
    conversion->background = number;
  } else if (g_str_equal (name, "video-direction")) {
    set_direction (conversion, text);
  } else if (g_str_equal (name, "mean")) {
    set_numbers (conversion->mean, text);
  } else if (g_str_equal (name, "deviation")) {
    set_numbers (conversion->deviation, text);
  } else if (g_str_has_prefix (name, "crop-")) {
    guint edge =
        FIND_WORD (name, "crop-left", "crop-top", "crop-right", "crop-bottom");

    (edge < 2 ? conversion->crop_start : conversion->crop_end)[edge % 2] =
        number;
  } else {
    FIND_WORD (name, "name", "device", "preload", "qos");
  }
}

void
ref_conversion_set (RefConversion *conversion, const gchar *description)
{
  g_autofree gchar *whole = g_strconcat (
      "method=bilinear add-borders=true normalize=false mean=\"<0>\" "
      "deviation=\"<1>\" background-color=0xff000000 video-direction=identity "
      "crop-left=0 crop-top=0 crop-right=0 crop-bottom=0 ",
      description, NULL);
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (whole, NULL, &words, NULL))
    g_error ("The reference cannot read %s", description);
  for (gchar **word = words; *word; word++) {
    g_auto (GStrv) sides = g_strsplit (*word, "=", 2);

    if (sides[1])
      set (conversion, sides[0], sides[1]);
    else
      FIND_WORD (*word, "clconvertscale");
  }
}
