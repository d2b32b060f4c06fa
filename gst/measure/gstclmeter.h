/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs measuring kernels on the frame in hand, and waits for their few numbers.
 * Only the streaming thread uses it. */

#pragma once

#include "gstclpatches.h"
#include "memory/gstclimporter.h"
#include "plan/gstclloader.h"

G_BEGIN_DECLS

typedef struct
{
  /* The frame, which is complete on the device. */
  const GstClLayout *layout;
  const GstClInput *input;
  GstPad *pad; /* whose flush ends a wait for builds, with no error */

  GstClQueues *queues;
  GstClLoader *loader;

  /*< private >*/
  GBytes *listed;
  cl_mem list, results;
  gsize results_size;
} GstClMeter;

/* Frees what it keeps on the device between frames. */
void gst_cl_meter_clear (GstClMeter *meter);

/* gst_cl_patches_add() for the frame. */
void gst_cl_meter_add_patches (const GstClMeter *meter, GArray *patches,
    gint number, const GstClArea *areas, guint count, guint owner);

typedef struct
{
  const gchar *variant;
  /* These start with a KernelPatches, for the meter to set. */
  gpointer settings;
  gsize settings_size;
  gboolean accumulates; /* so its results must start as zeros */
  gpointer results;
  gsize results_size;
} GstClMeasurement;

/* There must be at least one GstClPatch in @patches. */
gboolean gst_cl_meter_run (GstClMeter *meter,
    const GstClMeasurement *measurement, const GArray *patches, GError **error);

/* The sample that has this key; see kernels/measure/arguments.h. */
gdouble gst_cl_meter_decode (const GstClMeter *meter, guint32 key);

G_END_DECLS
