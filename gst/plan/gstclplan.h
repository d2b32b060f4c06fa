/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernel launches that make one frame. A plan is plain data. */

#pragma once

#include "format/gstcllayout.h"
#include "runtime/gstclcache.h"

G_BEGIN_DECLS

#define GST_CL_MAX_SETTINGS_SIZE 768
#define GST_CL_MAX_INPUTS 8
#define GST_CL_CPU_STRIP 16

static inline gint
gst_cl_divide_up (gint64 total, gint64 part)
{
  return (gint) ((total + part - 1) / part);
}

/* Launches know their buffers by these numbers. */
#define GST_CL_BUFFER_NONE 0
#define GST_CL_BUFFER_OUTPUT 1
#define GST_CL_BUFFER_INPUT(input, plane) \
  (2 + GST_CL_MAX_PLANES * (input) + (plane))
#define GST_CL_BUFFER_FIRST_NAMED GST_CL_BUFFER_INPUT (GST_CL_MAX_INPUTS, 0)

/* One that the runner keeps. It holds its contents from one frame and plan to
 * the next, unless it has to grow. */
typedef struct
{
  const gchar *name;
  gsize size;
} GstClNamedBuffer;

/* A frame on the device. Its layout has the placement that it has there. */
typedef struct
{
  GstClLayout layout;
  gint buffers[GST_CL_MAX_PLANES];
} GstClImage;

typedef struct
{
  const gchar *variant; /* or NULL, to clear the target */
  KernelPass pass;
  gint sources[GST_CL_MAX_SOURCES], target, scratch;
  /* Samples of a work-item, if they and the size of the kernel's groups are to
   * decide the pass's tile. */
  gint run;
  gint more_strips; /* of work-groups, after those of the pass */
  /* See gstclplanes.h. The plane is 0 if the launch takes no more. */
  gint next_plane;
  gsize next_planes_offset;
  gsize settings_size;
  guint8 settings[GST_CL_MAX_SETTINGS_SIZE];
  /* Its stages, in words. */
  gint bits;
  const gchar *body, *finish;
} GstClLaunch;

/* Levels that were measured in a frame, for its plan. */
typedef struct
{
  gdouble low, high;
} GstClRange;

/* What a plan depends on that differs from frame to frame. */
typedef struct
{
  GstClRange range;
  gboolean interlaced;
  /* The rest is for a user's code, and is otherwise zero. */
  gfloat time;
  gint number;
  /* How many frames in a row, just before this one, were kept as this one will
   * be. */
  guint n_kept;
  gboolean is_new_code; /* or the first after a flush or new caps */
} GstClMoment;

typedef struct
{
  const GstClDevice *device;
  GstClMoment moment;
  /* GST_CL_MAX_INPUTS of them. One that is absent has no planes. */
  const GstClImage *inputs;

  GArray *launches;
  GPtrArray *variants; /* of the launches, once each */
  GArray *named;       /* GstClNamedBuffers */
  /* Taps and border positions: whatever is too large for an argument. */
  GByteArray *table;

  /*< private >*/
  GHashTable *table_offsets;
} GstClPlan;

void gst_cl_plan_init (GstClPlan *plan, const GstClDevice *device,
    const GstClMoment *moment, const GstClImage *inputs);
void gst_cl_plan_clear (GstClPlan *plan);

/* The number of the buffer with this static @name, which gets at least @size.
 */
gint gst_cl_plan_add_buffer (GstClPlan *plan, const gchar *name, gsize size);
/* That for a whole frame of @layout. */
GstClImage gst_cl_plan_add_image (
    GstClPlan *plan, const gchar *name, const GstClLayout *layout);

/* Puts @count @items in the table, once however often it is asked. */
KernelList gst_cl_plan_add_items (
    GstClPlan *plan, gconstpointer items, guint count, gsize item_size);
KernelList gst_cl_plan_add_list (GstClPlan *plan, GArray *array);

/* Adds a launch with @settings, and returns it for the caller to complete. */
GstClLaunch *gst_cl_plan_add_launch (GstClPlan *plan, const gchar *variant,
    gconstpointer settings, gsize settings_size);
/* Sets all of @image to zero. */
void gst_cl_plan_add_clearing (GstClPlan *plan, const GstClImage *image);

/* These share a launch's rectangle out. The first gives a work-group @tile
 * samples of @strip rows. In the second, a CPU's takes whole rows, and each of
 * a GPU's work-items @run samples of @strip rows. */
void gst_cl_launch_by_tiles (GstClLaunch *launch, gint tile, gint strip);
void gst_cl_launch_by_runs (
    GstClLaunch *launch, const GstClPlan *plan, gint run, gint strip);
/* For a kernel that takes the @count items of a list instead. */
void gst_cl_launch_by_items (
    GstClLaunch *launch, const GstClPlan *plan, guint count);

/* Where the tiles of @pass begin. */
static inline gint
gst_cl_first_sample (const GstClDevice *device, const KernelPass *pass)
{
  return pass->x0 & -TILE_ALIGNMENT (device->cpu_variants);
}

/* Names the stages of two planes that share a launch. */
const gchar *gst_cl_join_stages (const gchar *first, const gchar *second);
/* A line for each launch. */
gchar *gst_cl_plan_describe (const GstClPlan *plan);

GPtrArray *gst_cl_variants_new (void);
/* Adds a reference to @variant, unless it is there. */
void gst_cl_variants_add (GPtrArray *variants, const gchar *variant);

G_END_DECLS
