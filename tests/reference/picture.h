/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The reference's own description of each format, and access to samples. */

#pragma once

#include <glib.h>

#define REF_MAX_COMPONENTS 4

typedef enum
{
  REF_U8,
  REF_U16_LE,
  REF_U16_BE,
  REF_FLOAT,
  REF_COMPLEX,
  /* Ten bits each: three to a little-endian word, or with no gaps at all. */
  REF_THREE_IN_32,
  REF_FOUR_IN_40,
} RefSampleType;

/* A sample is at byte `offset + x * step` of its plane's row. Where samples
 * share bytes, that counts samples. */
typedef struct
{
  guint plane, offset, step;
} RefPlace;

typedef struct
{
  const gchar *name;
  /* A letter a component: L grey, Y U V, R G B, A alpha, x padding, and M for
   * a Bayer mosaic, whose name starts with its pattern. */
  const gchar *components;
  RefSampleType type;
  guint depth, shift;
  /* Pixels across and down that share a chroma sample. */
  guint chroma_x, chroma_y;
  RefPlace places[REF_MAX_COMPONENTS];
} RefFormat;

typedef struct
{
  const gchar *label;
  guint x, y, width, height;
} RefRegion;

typedef struct
{
  const RefFormat *format;
  guint width, height;
  gboolean interlaced, full_range;
  guint8 *planes[REF_MAX_COMPONENTS];
  gssize strides[REF_MAX_COMPONENTS];
  const RefRegion *regions;
  guint n_regions;
} RefPicture;

/* `im` is 0 in real formats. */
typedef struct
{
  gdouble re, im;
} RefSample;

extern const RefFormat ref_formats[];
extern const guint ref_n_formats;

/* Aborts on an unknown name. */
const RefFormat *ref_format (const gchar *name);
guint ref_format_n_components (const RefFormat *format);
gboolean ref_format_is_integer (const RefFormat *format);
gboolean ref_format_is_chroma (const RefFormat *format, guint component);
gboolean ref_format_is_bayer (const RefFormat *format);
guint ref_format_top_code (const RefFormat *format);
/* Rounds halves up and saturates; NaN is 0. */
gdouble ref_format_quantise (const RefFormat *format, gdouble value);

/* Whether `in`, stored as `format`, keeps this component in video range. */
gboolean ref_is_limited_range (
    const RefPicture *in, const RefFormat *format, guint component);
guint ref_picture_columns (const RefPicture *picture, guint component);
guint ref_picture_rows (const RefPicture *picture, guint component);
/* Set bits below a shifted sample show as a fraction. */
RefSample ref_picture_get (
    const RefPicture *picture, guint component, guint x, guint y);
void ref_picture_set (
    RefPicture *picture, guint component, guint x, guint y, RefSample sample);
