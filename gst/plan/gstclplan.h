/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernel launches that make one frame. A plan is plain data. */

#pragma once

#include "gstclkernel.h"

#include "kernels/include/grid.h"
#include "kernels/include/planes-gpu.h"

G_BEGIN_DECLS

#define GST_CL_MAX_SETTINGS_SIZE 512

static inline gint
gst_cl_divide_up (gint64 total, gint64 part)
{
  return (gint) ((total + part - 1) / part);
}

/* A KernelPass, with what the host needs to fill in the rest. */
typedef struct
{
  KernelPass kernel;
  gint src_plane, dst_plane;
  /* By position % 4, as the kernels' four-vectors are. */
  GstClComponents components[4];
  /* Between the neighbours that are read, for even and for odd samples. */
  gint steps[2];
  KernelGrid grid;
  const GArray *list; /* see gst_cl_passes_plan() */
} GstClPass;

static inline gboolean
gst_cl_pass_is_neutral (const GstClPass *pass, gint lane)
{
  return (pass->kernel.neutral >> lane & 1) != 0;
}

/* How a launch can become one with those for the other planes. */
typedef enum
{
  GST_CL_SHARE_NOTHING,
  /* It only copies, or sets the selected lanes to their zero level. */
  GST_CL_SHARE_FILL,
  /* Its settings start with GPU_PLANES KernelPlanes, of which it has set the
   * first one's levels and step. */
  GST_CL_SHARE_WINDOWS,
} GstClShare;

typedef struct
{
  KernelPass pass;
  const gchar *variant;
  gint src_plane;
  /* Samples of a work-item, if they and the size of the kernel's groups are to
   * decide the pass's tile. */
  gint run;
  GstClShare share;
  gsize settings_size;
  guint8 settings[GST_CL_MAX_SETTINGS_SIZE];
} GstClLaunch;

/* Levels that were measured in a frame, for its plan. */
typedef struct
{
  gdouble low, high;
} GstClRange;

typedef struct
{
  const GstClDevice *device;
  const GstClLayout *in, *out;
  GstClPlacement source;
  gboolean interlaced;
  GstClRange range;

  gboolean clears_output;
  GArray *launches;
  GPtrArray *variants; /* of the launches, once each */
  /* Taps and border positions: whatever is too large for an argument. */
  GByteArray *table;
  /* Bytes that one launch fills for the next. */
  gsize scratch_size;

  /*< private >*/
  GHashTable *table_offsets;
} GstClPlan;

void gst_cl_plan_init (GstClPlan *plan, const GstClDevice *device,
    const GstClLayout *in, const GstClLayout *out, const GstClPlacement *source,
    gboolean interlaced);
void gst_cl_plan_clear (GstClPlan *plan);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClPlan, gst_cl_plan_clear)

/* The most that @scratch_size may be: about a frame. */
gsize gst_cl_plan_scratch_limit (const GstClPlan *plan);

/* Puts the items of @array in the table, once however often it is asked. */
KernelList gst_cl_plan_add_list (GstClPlan *plan, GArray *array);

/* How many pixels away the neighbours of a sample lie. */
typedef struct
{
  gint left, right, above, below;
} GstClReach;

/* Lets the kernel of @pass read that far, by the rule @border. */
void gst_cl_plan_add_borders (GstClPlan *plan, GstClPass *pass,
    const GstClReach *reach, KernelBorder border);

/* The width of equal tiles for a kernel with lines of @capacity entries, whose
 * borders it widens to whole vectors. A CPU's are at most @cpu_tile, or @halos
 * times the borders if that is more. */
gint gst_cl_plan_fit_tile (const GstClPlan *plan, GstClPass *pass,
    gint capacity, gint cpu_tile, gint halos);

/* Launches a work-group for every @tile samples of every @strip rows. */
void gst_cl_plan_launch_tiles (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings, gint tile, gint strip);

/* The same, for work-items that each take @run samples of a row. */
void gst_cl_plan_launch_runs (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings, gint run, gint strip);

/* These launch a kernel whose CPU work-items take whole rows, and whose GPU
 * work-items take vectors, or runs of GPU_BYTES. */
void gst_cl_plan_launch (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings);
void gst_cl_plan_launch_bytes (GstClPlan *plan, const GstClKernel *kernel,
    const GstClPass *pass, gconstpointer settings);

/* Whether the 8-bit kernels, which cannot scatter, can do @pass. */
gboolean gst_cl_plan_is_bytewise (const GstClPlan *plan, const GstClPass *pass);

/* Whether a GPU can do it with the kernels of bytes-gpu.clh. */
gboolean gst_cl_plan_suits_windows (
    const GstClPlan *plan, const GstClPass *pass);

/* Lets the latest launch, which is for @pass, be shared if the frames suit. */
void gst_cl_plan_share_launch (
    GstClPlan *plan, const GstClPass *pass, GstClShare share);

G_END_DECLS
