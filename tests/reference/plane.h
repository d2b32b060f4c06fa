/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One component's samples with the places where they lie, and resampling. */

#pragma once

#include <glib.h>

/* Pairs of numbers are indexed by these. */
enum
{
  REF_ACROSS,
  REF_DOWN,
};

typedef enum
{
  REF_NEAREST,
  REF_BILINEAR,
  REF_CATROM,
  REF_LANCZOS,
  REF_AREA,
  REF_TWO_TAP,
} RefMethod;

/* A number, and how far an implementation's may be from it. */
typedef struct
{
  gdouble value, slack;
} RefValue;

/* Sample k lies at `first + k * pitch`, where pixel i covers i to i + 1. */
typedef struct
{
  guint count;
  gdouble first, pitch;
  /* The subsampling, which is the pitch too, except in a field. */
  guint share;
} RefAxis;

typedef struct
{
  RefAxis axes[2];
  RefValue *samples;
} RefPlane;

RefAxis ref_axis (guint count, guint share, gboolean cosited);
/* Every `fields`th sample, from number `field` on. */
RefAxis ref_axis_field (RefAxis axis, guint field, guint fields);

/* Filled with zeros. */
RefPlane *ref_plane_new (RefAxis across, RefAxis down);
void ref_plane_free (RefPlane *plane);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RefPlane, ref_plane_free)
RefPlane *ref_plane_copy (const RefPlane *plane);

static inline gsize
ref_plane_size (const RefPlane *plane)
{
  return (gsize) plane->axes[REF_ACROSS].count * plane->axes[REF_DOWN].count;
}

static inline RefValue *
ref_plane_at (const RefPlane *plane, guint x, guint y)
{
  return &plane->samples[(gsize) y * plane->axes[REF_ACROSS].count + x];
}

/* The rest work in place. */
void ref_plane_keep_field (RefPlane *plane, guint field, guint fields);
/* Keeps the samples that these pixels use, and counts from `start`. The plane
 * must still have all its samples along that axis, or all of one field's. */
void ref_plane_crop (RefPlane *plane, guint axis, guint start, guint length);
/* Mirrors a picture of this length. */
void ref_plane_flip (RefPlane *plane, guint axis, guint length);
void ref_plane_transpose (RefPlane *plane);
/* Gives the samples at `target`, in a picture whose length has changed from
 * `from` pixels to `to`. Edges are replicated. */
void ref_plane_resample (RefPlane *plane, guint axis, RefAxis target,
    guint from, guint to, RefMethod method);

/* Demosaics samples from 0 to 1. `pattern` is such as "rggb", and `colour` is
 * one of its letters. */
RefPlane *ref_demosaic (
    const RefPlane *mosaic, const gchar *pattern, gchar colour);
