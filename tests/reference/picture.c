/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "picture.h"

#include <math.h>
#include <string.h>

/* clang-format off */
#define PACKED3(step, a, b, c) { { 0, a, step }, { 0, b, step }, { 0, c, step } }
#define PACKED4(step, a, b, c, d) \
  { { 0, a, step }, { 0, b, step }, { 0, c, step }, { 0, d, step } }
#define PACKED422(y, u, v) { { 0, y, 2 }, { 0, u, 4 }, { 0, v, 4 } }
#define PLANAR(size, a, b, c) { { a, 0, size }, { b, 0, size }, { c, 0, size } }
#define PACKED422_16(y, u, v) { { 0, y, 4 }, { 0, u, 8 }, { 0, v, 8 } }
#define PLANAR4(size, a, b, c) \
  { { a, 0, size }, { b, 0, size }, { c, 0, size }, { 3, 0, size } }
#define BOTH_ENDIANS(name, components, ...) \
  { name "LE", components, REF_U16_LE, __VA_ARGS__ }, \
  { name "BE", components, REF_U16_BE, __VA_ARGS__ }
#define SEMIPLANAR(size, u, v) \
  { { 0, 0, size }, { 1, u, 2 * (size) }, { 1, v, 2 * (size) } }

const RefFormat ref_formats[] = {
  { "GRAY8",       "L",    REF_U8,      8, 0, 1, 1, { { 0, 0, 1 } } },
  { "GRAY16_LE",   "L",    REF_U16_LE, 16, 0, 1, 1, { { 0, 0, 2 } } },
  { "GRAY16_BE",   "L",    REF_U16_BE, 16, 0, 1, 1, { { 0, 0, 2 } } },
  { "RGBx",        "RGBx", REF_U8,      8, 0, 1, 1, PACKED4 (4, 0, 1, 2, 3) },
  { "BGRx",        "RGBx", REF_U8,      8, 0, 1, 1, PACKED4 (4, 2, 1, 0, 3) },
  { "xRGB",        "RGBx", REF_U8,      8, 0, 1, 1, PACKED4 (4, 1, 2, 3, 0) },
  { "xBGR",        "RGBx", REF_U8,      8, 0, 1, 1, PACKED4 (4, 3, 2, 1, 0) },
  { "RGBA",        "RGBA", REF_U8,      8, 0, 1, 1, PACKED4 (4, 0, 1, 2, 3) },
  { "BGRA",        "RGBA", REF_U8,      8, 0, 1, 1, PACKED4 (4, 2, 1, 0, 3) },
  { "ARGB",        "RGBA", REF_U8,      8, 0, 1, 1, PACKED4 (4, 1, 2, 3, 0) },
  { "ABGR",        "RGBA", REF_U8,      8, 0, 1, 1, PACKED4 (4, 3, 2, 1, 0) },
  { "RGB",         "RGB",  REF_U8,      8, 0, 1, 1, PACKED3 (3, 0, 1, 2) },
  { "BGR",         "RGB",  REF_U8,      8, 0, 1, 1, PACKED3 (3, 2, 1, 0) },
  { "GBR",         "RGB",  REF_U8,      8, 0, 1, 1, PLANAR (1, 2, 0, 1) },
  { "RGBA64_LE",   "RGBA", REF_U16_LE, 16, 0, 1, 1, PACKED4 (8, 0, 2, 4, 6) },
  { "I420",        "YUV",  REF_U8,      8, 0, 2, 2, PLANAR (1, 0, 1, 2) },
  { "YV12",        "YUV",  REF_U8,      8, 0, 2, 2, PLANAR (1, 0, 2, 1) },
  { "Y42B",        "YUV",  REF_U8,      8, 0, 2, 1, PLANAR (1, 0, 1, 2) },
  { "Y444",        "YUV",  REF_U8,      8, 0, 1, 1, PLANAR (1, 0, 1, 2) },
  { "NV12",        "YUV",  REF_U8,      8, 0, 2, 2, SEMIPLANAR (1, 0, 1) },
  { "NV21",        "YUV",  REF_U8,      8, 0, 2, 2, SEMIPLANAR (1, 1, 0) },
  { "NV16",        "YUV",  REF_U8,      8, 0, 2, 1, SEMIPLANAR (1, 0, 1) },
  { "NV24",        "YUV",  REF_U8,      8, 0, 1, 1, SEMIPLANAR (1, 0, 1) },
  { "YUY2",        "YUV",  REF_U8,      8, 0, 2, 1, PACKED422 (0, 1, 3) },
  { "UYVY",        "YUV",  REF_U8,      8, 0, 2, 1, PACKED422 (1, 0, 2) },
  { "YVYU",        "YUV",  REF_U8,      8, 0, 2, 1, PACKED422 (0, 3, 1) },
  { "AYUV",        "YUVA", REF_U8,      8, 0, 1, 1, PACKED4 (4, 1, 2, 3, 0) },
  { "P010_10LE",   "YUV",  REF_U16_LE, 10, 6, 2, 2, SEMIPLANAR (2, 0, 2) },
  { "I420_10LE",   "YUV",  REF_U16_LE, 10, 0, 2, 2, PLANAR (2, 0, 1, 2) },
  { "I422_10LE",   "YUV",  REF_U16_LE, 10, 0, 2, 1, PLANAR (2, 0, 1, 2) },
  { "Y444_10LE",   "YUV",  REF_U16_LE, 10, 0, 1, 1, PLANAR (2, 0, 1, 2) },
  { "v308",        "YUV",  REF_U8,      8, 0, 1, 1, PACKED3 (3, 0, 1, 2) },
  { "Y41B",        "YUV",  REF_U8,      8, 0, 4, 1, PLANAR (1, 0, 1, 2) },
  { "YUV9",        "YUV",  REF_U8,      8, 0, 4, 4, PLANAR (1, 0, 1, 2) },
  { "A420",        "YUVA", REF_U8,      8, 0, 2, 2, PLANAR4 (1, 0, 1, 2) },
  { "Y212_BE",     "YUV",  REF_U16_BE, 12, 4, 2, 1, PACKED422_16 (0, 2, 6) },
  { "AYUV64",      "YUVA", REF_U16_LE, 16, 0, 1, 1, PACKED4 (8, 2, 4, 6, 0) },
  { "GRAY_F32LE",  "L",    REF_FLOAT,   0, 0, 1, 1, { { 0, 0, 4 } } },
  { "RGB_F32LE",   "RGB",  REF_FLOAT,   0, 0, 1, 1, PACKED3 (12, 0, 4, 8) },
  { "GRAY_CF32LE", "L",    REF_COMPLEX, 0, 0, 1, 1, { { 0, 0, 8 } } },
  { "RGB_CF32LE",  "RGB",  REF_COMPLEX, 0, 0, 1, 1, PACKED3 (24, 0, 8, 16) },
};

/* These differ from one above only in their numbers, and some need a later
 * GStreamer, so most tests leave them out. */
static const RefFormat similar_formats[] = {
  { "GRAY10_LE16", "L",    REF_U16_LE, 10, 0, 1, 1, { { 0, 0, 2 } } },
  { "RBGA",        "RGBA", REF_U8,      8, 0, 1, 1, PACKED4 (4, 0, 2, 1, 3) },
  { "RGBP",        "RGB",  REF_U8,      8, 0, 1, 1, PLANAR (1, 0, 1, 2) },
  { "BGRP",        "RGB",  REF_U8,      8, 0, 1, 1, PLANAR (1, 2, 1, 0) },
  { "GBRA",        "RGBA", REF_U8,      8, 0, 1, 1, PLANAR4 (1, 2, 0, 1) },
  { "ARGB64",      "RGBA", REF_U16_LE, 16, 0, 1, 1, PACKED4 (8, 2, 4, 6, 0) },
  { "RGBA64_BE",   "RGBA", REF_U16_BE, 16, 0, 1, 1, PACKED4 (8, 0, 2, 4, 6) },
  { "VUYA",        "YUVA", REF_U8,      8, 0, 1, 1, PACKED4 (4, 2, 1, 0, 3) },
  { "IYU2",        "YUV",  REF_U8,      8, 0, 1, 1, PACKED3 (3, 1, 0, 2) },
  { "VYUY",        "YUV",  REF_U8,      8, 0, 2, 1, PACKED422 (1, 2, 0) },
  { "NV61",        "YUV",  REF_U8,      8, 0, 2, 1, SEMIPLANAR (1, 1, 0) },
  { "YVU9",        "YUV",  REF_U8,      8, 0, 4, 4, PLANAR (1, 0, 2, 1) },
  { "A422",        "YUVA", REF_U8,      8, 0, 2, 1, PLANAR4 (1, 0, 1, 2) },
  { "A444",        "YUVA", REF_U8,      8, 0, 1, 1, PLANAR4 (1, 0, 1, 2) },
  { "AV12",        "YUVA", REF_U8,      8, 0, 2, 2,
    { { 0, 0, 1 }, { 1, 0, 2 }, { 1, 1, 2 }, { 2, 0, 1 } } },
  { "v216",        "YUV",  REF_U16_LE, 16, 0, 2, 1, PACKED422_16 (2, 0, 4) },
  { "Y210",        "YUV",  REF_U16_LE, 10, 6, 2, 1, PACKED422_16 (0, 2, 6) },
  { "Y212_LE",     "YUV",  REF_U16_LE, 12, 4, 2, 1, PACKED422_16 (0, 2, 6) },
  { "P010_10BE",   "YUV",  REF_U16_BE, 10, 6, 2, 2, SEMIPLANAR (2, 0, 2) },
  { "I420_10BE",   "YUV",  REF_U16_BE, 10, 0, 2, 2, PLANAR (2, 0, 1, 2) },
  { "I422_10BE",   "YUV",  REF_U16_BE, 10, 0, 2, 1, PLANAR (2, 0, 1, 2) },
  { "Y444_10BE",   "YUV",  REF_U16_BE, 10, 0, 1, 1, PLANAR (2, 0, 1, 2) },
  BOTH_ENDIANS ("ARGB64_", "RGBA", 16, 0, 1, 1, PACKED4 (8, 2, 4, 6, 0)),
  BOTH_ENDIANS ("ABGR64_", "RGBA", 16, 0, 1, 1, PACKED4 (8, 6, 4, 2, 0)),
  BOTH_ENDIANS ("BGRA64_", "RGBA", 16, 0, 1, 1, PACKED4 (8, 4, 2, 0, 6)),
  BOTH_ENDIANS ("GBR_10",  "RGB",  10, 0, 1, 1, PLANAR (2, 2, 0, 1)),
  BOTH_ENDIANS ("GBR_12",  "RGB",  12, 0, 1, 1, PLANAR (2, 2, 0, 1)),
  BOTH_ENDIANS ("GBR_16",  "RGB",  16, 0, 1, 1, PLANAR (2, 2, 0, 1)),
  BOTH_ENDIANS ("GBRA_10", "RGBA", 10, 0, 1, 1, PLANAR4 (2, 2, 0, 1)),
  BOTH_ENDIANS ("GBRA_12", "RGBA", 12, 0, 1, 1, PLANAR4 (2, 2, 0, 1)),
  BOTH_ENDIANS ("I420_12", "YUV",  12, 0, 2, 2, PLANAR (2, 0, 1, 2)),
  BOTH_ENDIANS ("I422_12", "YUV",  12, 0, 2, 1, PLANAR (2, 0, 1, 2)),
  BOTH_ENDIANS ("Y444_12", "YUV",  12, 0, 1, 1, PLANAR (2, 0, 1, 2)),
  BOTH_ENDIANS ("Y444_16", "YUV",  16, 0, 1, 1, PLANAR (2, 0, 1, 2)),
  BOTH_ENDIANS ("A420_10", "YUVA", 10, 0, 2, 2, PLANAR4 (2, 0, 1, 2)),
  BOTH_ENDIANS ("A420_12", "YUVA", 12, 0, 2, 2, PLANAR4 (2, 0, 1, 2)),
  BOTH_ENDIANS ("A420_16", "YUVA", 16, 0, 2, 2, PLANAR4 (2, 0, 1, 2)),
  BOTH_ENDIANS ("A422_10", "YUVA", 10, 0, 2, 1, PLANAR4 (2, 0, 1, 2)),
  BOTH_ENDIANS ("A422_12", "YUVA", 12, 0, 2, 1, PLANAR4 (2, 0, 1, 2)),
  BOTH_ENDIANS ("A422_16", "YUVA", 16, 0, 2, 1, PLANAR4 (2, 0, 1, 2)),
  BOTH_ENDIANS ("A444_10", "YUVA", 10, 0, 1, 1, PLANAR4 (2, 0, 1, 2)),
  BOTH_ENDIANS ("A444_12", "YUVA", 12, 0, 1, 1, PLANAR4 (2, 0, 1, 2)),
  BOTH_ENDIANS ("A444_16", "YUVA", 16, 0, 1, 1, PLANAR4 (2, 0, 1, 2)),
  BOTH_ENDIANS ("P012_",   "YUV",  12, 4, 2, 2, SEMIPLANAR (2, 0, 2)),
  BOTH_ENDIANS ("P016_",   "YUV",  16, 0, 2, 2, SEMIPLANAR (2, 0, 2)),
  BOTH_ENDIANS ("Y216_",   "YUV",  16, 0, 2, 1, PACKED422_16 (0, 2, 6)),
  BOTH_ENDIANS ("Y412_",   "YUVA", 12, 4, 1, 1, PACKED4 (8, 2, 0, 4, 6)),
  BOTH_ENDIANS ("Y416_",   "YUVA", 16, 0, 1, 1, PACKED4 (8, 2, 0, 4, 6)),
};

#define MOSAICS(suffix, type, depth, size) \
  { "bggr" suffix, "M", type, depth, 0, 1, 1, { { 0, 0, size } } }, \
  { "gbrg" suffix, "M", type, depth, 0, 1, 1, { { 0, 0, size } } }, \
  { "grbg" suffix, "M", type, depth, 0, 1, 1, { { 0, 0, size } } }, \
  { "rggb" suffix, "M", type, depth, 0, 1, 1, { { 0, 0, size } } }
#define DEEP_MOSAICS(depth) \
  MOSAICS (#depth "le", REF_U16_LE, depth, 2), \
  MOSAICS (#depth "be", REF_U16_BE, depth, 2)

/* Of the references, only clconvertscale's takes these. */
static const RefFormat converted_formats[] = {
  { "v210",        "YUV",  REF_THREE_IN_32, 10, 0, 2, 1, PACKED422 (1, 0, 2) },
  { "NV12_10LE40", "YUV",  REF_FOUR_IN_40,  10, 0, 2, 2, SEMIPLANAR (1, 0, 1) },
  { "RGBP_F32LE",  "RGB",  REF_FLOAT,        0, 0, 1, 1, PLANAR (4, 0, 1, 2) },
  MOSAICS ("", REF_U8, 8, 1),
  DEEP_MOSAICS (10),
  DEEP_MOSAICS (12),
  DEEP_MOSAICS (14),
  DEEP_MOSAICS (16),
};
/* clang-format on */

const guint ref_n_formats = G_N_ELEMENTS (ref_formats);

typedef union
{
  guint32 bits;
  gfloat value;
} FloatBits;

const RefFormat *
ref_format (const gchar *name)
{
  for (guint i = 0; i < ref_n_formats; i++) {
    if (g_str_equal (ref_formats[i].name, name))
      return &ref_formats[i];
  }
  for (guint i = 0; i < G_N_ELEMENTS (similar_formats); i++) {
    if (g_str_equal (similar_formats[i].name, name))
      return &similar_formats[i];
  }
  for (guint i = 0; i < G_N_ELEMENTS (converted_formats); i++) {
    if (g_str_equal (converted_formats[i].name, name))
      return &converted_formats[i];
  }
  g_error ("The reference has no format %s", name);
}

guint
ref_format_n_components (const RefFormat *format)
{
  return strlen (format->components);
}

gboolean
ref_format_is_integer (const RefFormat *format)
{
  return format->depth > 0;
}

gboolean
ref_format_is_chroma (const RefFormat *format, guint component)
{
  return format->components[component] == 'U' ||
      format->components[component] == 'V';
}

gboolean
ref_format_is_bayer (const RefFormat *format)
{
  return format->components[0] == 'M';
}

guint
ref_format_top_code (const RefFormat *format)
{
  return (1U << format->depth) - 1;
}

gdouble
ref_format_quantise (const RefFormat *format, gdouble value)
{
  if (isnan (value))
    return 0;
  return fmin (fmax (floor (value + 0.5), 0), ref_format_top_code (format));
}

gboolean
ref_is_limited_range (
    const RefPicture *in, const RefFormat *format, guint component)
{
  return !in->full_range && strchr ("YUV", format->components[component]);
}

guint
ref_picture_columns (const RefPicture *picture, guint component)
{
  const RefFormat *format = picture->format;
  guint share = ref_format_is_chroma (format, component) ? format->chroma_x : 1;

  return (picture->width + share - 1) / share;
}

guint
ref_picture_rows (const RefPicture *picture, guint component)
{
  const RefFormat *format = picture->format;
  guint share = ref_format_is_chroma (format, component) ? format->chroma_y : 1;
  guint rows = (picture->height + share - 1) / share;
  guint bottom_rows = (picture->height / 2 + share - 1) / share;

  /* The bottom field may end in a chroma row of its own, which GStreamer's P010
   * and its kin have no room for. */
  if (picture->interlaced && !g_str_has_prefix (format->name, "P01") &&
      !g_str_equal (format->name, "AV12"))
    return MAX (rows, 2 * bottom_rows);
  return rows;
}

/* Counted from the start of the row. */
static gsize
first_bit (const RefFormat *format, guint component, guint x)
{
  const RefPlace *place = &format->places[component];
  gsize index = (gsize) x * place->step + place->offset;

  if (format->type == REF_THREE_IN_32)
    return index / 3 * 32 + index % 3 * 10;
  return index * (format->type == REF_FOUR_IN_40 ? 10 : 8);
}

static guint8 *
sample_address (const RefPicture *picture, guint component, guint x, guint y)
{
  guint plane = picture->format->places[component].plane;

  return picture->planes[plane] + picture->strides[plane] * y +
      first_bit (picture->format, component, x) / 8;
}

static gdouble
read_float (const guint8 *bytes)
{
  FloatBits number = { 0 };

  for (guint i = 0; i < 4; i++)
    number.bits |= (guint32) bytes[i] << (8 * i);
  return number.value;
}

static void
write_float (guint8 *bytes, gdouble value)
{
  FloatBits number = { .value = (gfloat) value };

  for (guint i = 0; i < 4; i++)
    bytes[i] = number.bits >> (8 * i);
}

RefSample
ref_picture_get (const RefPicture *picture, guint component, guint x, guint y)
{
  const guint8 *bytes = sample_address (picture, component, x, y);
  gdouble unit = 1U << picture->format->shift;
  guint bit = first_bit (picture->format, component, x) % 8;

  switch (picture->format->type) {
    case REF_U8:
      return (RefSample){ bytes[0], 0 };
    case REF_U16_LE:
      return (RefSample){ (bytes[0] + 256 * bytes[1]) / unit, 0 };
    case REF_U16_BE:
      return (RefSample){ (bytes[1] + 256 * bytes[0]) / unit, 0 };
    case REF_THREE_IN_32:
    case REF_FOUR_IN_40:
      return (RefSample){ (bytes[0] + 256 * bytes[1]) >> bit & 0x3ff, 0 };
    case REF_FLOAT:
      return (RefSample){ read_float (bytes), 0 };
    default:
      return (RefSample){ read_float (bytes), read_float (bytes + 4) };
  }
}

void
ref_picture_set (
    RefPicture *picture, guint component, guint x, guint y, RefSample sample)
{
  const RefFormat *format = picture->format;
  guint8 *bytes = sample_address (picture, component, x, y);

  if (!ref_format_is_integer (format)) {
    write_float (bytes, sample.re);
    if (format->type == REF_COMPLEX)
      write_float (bytes + 4, sample.im);
    return;
  }

  guint code = (guint) ref_format_quantise (format, sample.re) << format->shift;

  if (format->type == REF_THREE_IN_32 || format->type == REF_FOUR_IN_40) {
    guint bit = first_bit (format, component, x) % 8;

    code = code << bit | ((bytes[0] + 256U * bytes[1]) & ~(0x3ffU << bit));
  }
  bytes[format->type == REF_U16_BE] = code & 0xff;
  if (format->type != REF_U8)
    bytes[format->type == REF_U16_LE] = code >> 8;
}
