/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One description of a frame's layout, for every kind of caps. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

#define GST_CL_MAX_PLANES GST_VIDEO_MAX_PLANES
#define GST_CL_MAX_LANES 4

typedef enum
{
  GST_CL_COMPONENT_NONE = 0,
  GST_CL_COMPONENT_LUMA = 1 << 0,
  GST_CL_COMPONENT_CHROMA = 1 << 1,
  GST_CL_COMPONENT_RED = 1 << 2,
  GST_CL_COMPONENT_GREEN = 1 << 3,
  GST_CL_COMPONENT_BLUE = 1 << 4,
  GST_CL_COMPONENT_ALPHA = 1 << 5,
} GstClComponents;

#define GST_CL_COMPONENTS_PICTURE \
  (GST_CL_COMPONENT_LUMA | GST_CL_COMPONENT_RED | GST_CL_COMPONENT_GREEN | \
      GST_CL_COMPONENT_BLUE)

/* One place in the pattern of samples that repeats along a row. */
typedef struct
{
  GstClComponents component; /* none for the x of RGBx */
  gint step;                 /* samples to the component's next one */
  gint x_shift;              /* log2 of its pixels a sample */
  gint number;               /* the component's, as in GstVideoFormatInfo */
} GstClLane;

typedef struct
{
  gint period;
  GstClLane lanes[GST_CL_MAX_LANES];
  gint samples; /* in a row; a complex sample counts once */
  gint y_shift;
  gint rows;
  gint field_rows; /* of both fields: 4:2:0 may have one more than @rows */
} GstClPlane;

/* Where the planes lie, in bytes. */
typedef struct
{
  gint64 offset[GST_CL_MAX_PLANES];
  gint64 stride[GST_CL_MAX_PLANES];
  gint missing_rows[GST_CL_MAX_PLANES]; /* of a plane's @field_rows */
} GstClPlacement;

typedef struct
{
  const gchar *name;
  GstVideoFormat format; /* unknown for Bayer, float and complex frames */
  gint width, height;
  GstVideoInterlaceMode interlace_mode;

  gint bits; /* of a stored number: 8, 16, or 32 for floats */
  gboolean is_complex;
  gint depth;    /* of an integer code */
  gint rotation; /* to the right, which turns a 16-bit word into its code */
  gboolean is_limited_range;
  /* If not 0, rows have no 16-bit words, but this many samples in each so many
   * bytes. Only conversions take such frames. */
  gint group_samples, group_bytes;

  /* With GStreamer's defaults. */
  GstVideoColorimetry colorimetry;
  GstVideoChromaSite chroma_site;
  gint par_n, par_d;
  gdouble peak; /* in cd/m², or 0 if the caps do not say */

  /* A mosaic has one plane, which describes its even rows. */
  gboolean is_bayer;
  GstClPlane odd_rows;

  gint n_planes;
  GstClPlane planes[GST_CL_MAX_PLANES];
  /* Of a frame that has no GstVideoMeta. */
  GstClPlacement placement;
  guint64 size;
} GstClLayout;

#define GST_CL_LAYOUT_IS_FLOAT(layout) ((layout)->bits == 32)

gboolean gst_cl_layout_from_caps (
    GstClLayout *layout, const GstCaps *caps, GError **error);

/* Sets an error for caps or a buffer, and is FALSE. */
#define GST_CL_BAD_FORMAT(error, ...) \
  (g_set_error ( \
       error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__), \
      FALSE)

gint gst_cl_layout_sample_bytes (const GstClLayout *layout);
gint64 gst_cl_layout_row_bytes (const GstClLayout *layout, gint plane);
/* How many samples a row has of @lane, whose first is at position @first. */
gint gst_cl_layout_count_columns (
    const GstClLayout *layout, const GstClLane *lane, gint first);
GstClComponents gst_cl_layout_components (const GstClLayout *layout);
/* The first lane that holds @component; FALSE if there is none. */
gboolean gst_cl_layout_find (const GstClLayout *layout,
    GstClComponents component, gint *plane, gint *lane);
/* The same for the component that has this @number. */
gboolean gst_cl_layout_find_number (
    const GstClLayout *layout, gint number, gint *plane, gint *lane);
/* Gives it aligned rows, one plane after another. */
void gst_cl_layout_lay_out (GstClLayout *layout);
/* The same planes and lanes, of real floats. */
GstClLayout gst_cl_layout_in_floats (const GstClLayout *layout);
gboolean gst_cl_layout_has_subsampling (const GstClLayout *layout);
/* Whether 16-bit words become bytes. */
gboolean gst_cl_layout_narrows (const GstClLayout *in, const GstClLayout *out);
/* Whether grey or luma becomes RGB. */
gboolean gst_cl_layout_colours (const GstClLayout *in, const GstClLayout *out);

/* The highest code; 0 for floats. */
gint gst_cl_layout_top (const GstClLayout *layout);
/* The ends of a component's nominal range; 0 and 1 for floats. */
gdouble gst_cl_layout_black (
    const GstClLayout *layout, GstClComponents component);
gdouble gst_cl_layout_white (
    const GstClLayout *layout, GstClComponents component);
/* The level that stands for no signal: black, or neutral for chroma. */
gdouble gst_cl_layout_zero (
    const GstClLayout *layout, GstClComponents component);

G_END_DECLS
