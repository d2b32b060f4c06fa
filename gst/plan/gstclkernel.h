/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels that a plan can launch, and their variants for each format. */

#pragma once

#include "format/gstcllayout.h"
#include "runtime/gstcldevice.h"

G_BEGIN_DECLS

/* Where a kernel may be launched: the kind of device, and the input. */
typedef enum
{
  GST_CL_CPU_8 = 1 << 0,
  GST_CL_CPU_16 = 1 << 1,
  GST_CL_CPU_FLOAT = 1 << 2,
  GST_CL_CPU_COMPLEX = 1 << 3,
  GST_CL_GPU_8 = 1 << 4,
  GST_CL_GPU_16 = 1 << 5,
  GST_CL_GPU_FLOAT = 1 << 6,
  GST_CL_GPU_COMPLEX = 1 << 7,
  GST_CL_WITH_DOUBLE = 1 << 8,
  /* It gets EVEN_STEP and ODD_STEP, the distances between neighbours. */
  GST_CL_BY_STEP = 1 << 9,
  /* It gets TWO_GRIDS if those differ. */
  GST_CL_BY_GRIDS = 1 << 10,
  GST_CL_WITH_ALPHA = 1 << 11,
  /* It stands in no table, and its file is the whole name of its variant. */
  GST_CL_USER_CODE = 1 << 15,

  GST_CL_CPU =
      GST_CL_CPU_8 | GST_CL_CPU_16 | GST_CL_CPU_FLOAT | GST_CL_CPU_COMPLEX,
  GST_CL_ANY_8 = GST_CL_CPU_8 | GST_CL_GPU_8,
  GST_CL_ANY_INTEGER = GST_CL_ANY_8 | GST_CL_CPU_16 | GST_CL_GPU_16,
  GST_CL_ANY_REAL = GST_CL_ANY_INTEGER | GST_CL_CPU_FLOAT | GST_CL_GPU_FLOAT,
  GST_CL_ANY_COMPLEX = GST_CL_CPU_COMPLEX | GST_CL_GPU_COMPLEX,
  GST_CL_ANY = GST_CL_ANY_REAL | GST_CL_ANY_COMPLEX,
} GstClKernelUse;

/* Kernels stand in static tables, which end with one that has no file. So all
 * variants are known beforehand, and can be built ahead. */
typedef struct
{
  const gchar *file; /* below kernels/ */
  const gchar *defines;
  gsize settings_size;
  GstClKernelUse use;
} GstClKernel;

/* The variant for a plane of the input. */
const gchar *gst_cl_kernel_get_variant (
    const GstClKernel *kernel, const GstClLayout *in, gint plane);

/* Adds those that @variants lacks, of all that @device may need for @plane. */
void gst_cl_kernels_list_variants (const GstClKernel *table,
    const GstClDevice *device, const GstClLayout *in, gint plane,
    GPtrArray *variants);

/* Planes with the same result have the same variants. */
guint gst_cl_kernels_classify_plane (const GstClLayout *in, gint plane);

G_END_DECLS
