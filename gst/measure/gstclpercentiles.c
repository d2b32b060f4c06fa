/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpercentiles.h"

#include <math.h>

const GstClKernel gst_cl_percentile_kernels[] = {
  { "measure/histograms.cl", "", sizeof (KernelHistograms), GST_CL_ANY },
  { NULL },
};

static guint64
count_all (const cl_uint *histogram)
{
  guint64 count = 0;

  for (guint bin = 0; bin < HISTOGRAM_BINS; bin++)
    count += histogram[bin];
  return count;
}

/* The bin that holds @rank, which becomes the rank within that bin. */
static guint
find_bin (const cl_uint *histogram, guint64 *rank)
{
  guint bin = 0;

  for (; bin < HISTOGRAM_BINS - 1 && *rank >= histogram[bin]; bin++)
    *rank -= histogram[bin];
  return bin;
}

gboolean
gst_cl_find_percentiles (GstClMeter *meter, const GArray *patches,
    const gdouble percents[HISTOGRAMS], gdouble values[HISTOGRAMS],
    GError **error)
{
  const GstClLayout *layout = meter->layout;
  KernelHistograms settings = {
    .shift = GST_CL_LAYOUT_IS_FLOAT (layout) ? layout->bits : layout->depth
  };
  cl_uint histograms[HISTOGRAMS][HISTOGRAM_BINS];
  const GstClMeasurement measurement = { gst_cl_percentile_kernels, &settings,
    .accumulates = TRUE, histograms, sizeof (histograms) };
  guint64 ranks[HISTOGRAMS] = { 0 };

  values[0] = values[1] = NAN;
  if (patches->len == 0)
    return TRUE;

  while (settings.shift > 0) {
    const gboolean shared = settings.prefixes[0] == settings.prefixes[1];

    settings.shift = MAX (settings.shift - HISTOGRAM_BITS, 0);
    if (!gst_cl_meter_run (meter, &measurement, patches, error))
      return FALSE;

    const guint64 count = count_all (histograms[0]);
    if (count == 0)
      return TRUE;
    for (guint i = 0; i < HISTOGRAMS; i++) {
      if (!settings.known)
        ranks[i] = llround (percents[i] / 100 * (gdouble) (count - 1));
      settings.prefixes[i] |= find_bin (histograms[shared ? 0 : i], &ranks[i])
          << settings.shift;
    }
    settings.known = G_MAXUINT32 << settings.shift;
  }

  for (guint i = 0; i < HISTOGRAMS; i++)
    values[i] = gst_cl_meter_decode (meter, settings.prefixes[i]);
  return TRUE;
}
