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
  { "GRAY_F32LE",  "L",    REF_FLOAT,   0, 0, 1, 1, { { 0, 0, 4 } } },
  { "RGB_F32LE",   "RGB",  REF_FLOAT,   0, 0, 1, 1, PACKED3 (12, 0, 4, 8) },
  { "GRAY_CF32LE", "L",    REF_COMPLEX, 0, 0, 1, 1, { { 0, 0, 8 } } },
  { "RGB_CF32LE",  "RGB",  REF_COMPLEX, 0, 0, 1, 1, PACKED3 (24, 0, 8, 16) },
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

  /* Fields of odd height each end in a chroma row of their own, which
   * GStreamer's P010 has no room for. */
  if (share == 2 && picture->interlaced && picture->height % 4 == 2 &&
      !g_str_equal (format->name, "P010_10LE"))
    return picture->height / 2 + 1;
  return (picture->height + share - 1) / share;
}

static guint8 *
sample_address (const RefPicture *picture, guint component, guint x, guint y)
{
  const RefPlace *place = &picture->format->places[component];

  return picture->planes[place->plane] + picture->strides[place->plane] * y +
      (gsize) x * place->step + place->offset;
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

  switch (picture->format->type) {
    case REF_U8:
      return (RefSample){ bytes[0], 0 };
    case REF_U16_LE:
      return (RefSample){ (bytes[0] + 256 * bytes[1]) / unit, 0 };
    case REF_U16_BE:
      return (RefSample){ (bytes[1] + 256 * bytes[0]) / unit, 0 };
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

  bytes[format->type == REF_U16_BE] = code & 0xff;
  if (format->type != REF_U8)
    bytes[format->type == REF_U16_LE] = code >> 8;
}
