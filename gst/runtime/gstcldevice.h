/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Choosing an OpenCL device, and what the plugin needs to know about it. */

#pragma once

#include "gstclimport.h"

G_BEGIN_DECLS

/* How frames pass between the host and a device. */
typedef enum
{
  GST_CL_TRANSFER_DIRECT, /* a CPU works in the host's memory */
  GST_CL_TRANSFER_MAPPED, /* a GPU that shares it takes turns with the host */
  GST_CL_TRANSFER_STAGED, /* any other gets copies, through pinned memory */
} GstClTransfer;

const gchar *gst_cl_transfer_get_name (GstClTransfer transfer);

typedef struct
{
  cl_device_id id;
  cl_platform_id platform;
  gchar name[256];
  gchar identity[65]; /* a digest of its name and its driver's versions */
  const gchar *flaw;  /* why it cannot run the plugin, or NULL */
  cl_device_type type;
  guint compute_units;
  guint64 max_allocation;
  guint64 cache_size;
  gboolean has_double;
  gboolean has_exact_division;  /* and square roots */
  guint nvidia_major;           /* its compute capability, or 0 */
  gboolean has_costly_binaries; /* asking for one compiles it again */

  /* How the plugin drives it. */
  gboolean cpu_variants; /* kernels walk rows in wide vectors */
  guint group_size;
  guint local_bytes;
  GstClTransfer transfer;
  GstClImport import;
  gboolean portable; /* no compiler extensions */
  gboolean profiled;
} GstClDevice;

/* Fails for a device that has a flaw. */
gboolean gst_cl_device_describe (
    GstClDevice *device, cl_device_id id, GError **error);

/* @wanted is "auto", "gpu", "cpu", an index, part of a name or an identity.
 * @favourite, which may be NULL, wins if it is among the matches. A device with
 * a flaw is the last choice. */
cl_device_id gst_cl_device_find (
    const gchar *wanted, cl_device_id favourite, GError **error);

G_END_DECLS
