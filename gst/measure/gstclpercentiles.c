/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclpercentiles.h"

#include <math.h>

/* A guess looks at one row in this many, of frames that are worth it. */
#define GUESS_SPACING 16
#define MIN_GUESSED_SAMPLES 65536

typedef struct
{
  GstClMeter *meter;
  const gdouble *percents;
  KernelHistograms settings;
  KernelCounts counts;
  guint64 ranks[HISTOGRAMS]; /* among the keys with the prefixes */
} Search;

const gchar *
gst_cl_percentile_variant (gint bits)
{
  return gst_cl_variant_name (
      "measure/histograms.cl", sizeof (KernelHistograms), "SRC_BITS=%d", bits);
}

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

static void
restart (Search *search)
{
  const GstClLayout *layout = search->meter->layout;

  search->settings = (KernelHistograms){
    .shift = GST_CL_LAYOUT_IS_FLOAT (layout) ? layout->bits : layout->depth
  };
}

static void
set_ranks (Search *search, guint64 count)
{
  for (guint i = 0; count > 0 && i < HISTOGRAMS; i++)
    search->ranks[i] =
        llrint (search->percents[i] / 100 * (gdouble) (count - 1));
}

static gboolean
count_next_digit (Search *search, const GArray *patches, GError **error)
{
  const GstClMeasurement measurement = { gst_cl_percentile_variant (
                                             search->meter->layout->bits),
    &search->settings, sizeof (search->settings), .accumulates = TRUE,
    &search->counts, sizeof (search->counts) };
  const cl_uint *prefixes = search->settings.prefixes;

  search->settings.shift = MAX (search->settings.shift - HISTOGRAM_BITS, 0);
  if (!gst_cl_meter_run (search->meter, &measurement, patches, error))
    return FALSE;

  if (prefixes[0] == prefixes[1])
    memcpy (search->counts.bins[1], search->counts.bins[0],
        sizeof (search->counts.bins[0]));
  if (!search->settings.known)
    set_ranks (search, count_all (search->counts.bins[0]));
  return TRUE;
}

static void
take_digit (Search *search)
{
  KernelHistograms *settings = &search->settings;

  for (guint i = 0; i < HISTOGRAMS; i++)
    settings->prefixes[i] |=
        find_bin (search->counts.bins[i], &search->ranks[i]) << settings->shift;
  settings->known = G_MAXUINT32 << settings->shift;
}

/* Counting every sample is slow on a CPU, so a few rows suggest the first of
 * two digits. The pass for the second proves it right, or else the search
 * restarts. */
static gboolean
try_guess (Search *search, const GArray *patches, GError **error)
{
  g_autoptr (GArray) sparse = g_array_copy ((GArray *) patches);
  gboolean right = TRUE;
  guint64 count = 0;

  for (guint i = 0; i < sparse->len; i++) {
    KernelPatch *patch = &g_array_index (sparse, GstClPatch, i).kernel;

    count += (guint64) patch->columns * patch->rows;
    patch->rows = 1 + (patch->rows - 1) / GUESS_SPACING;
    patch->stride *= GUESS_SPACING;
  }
  if (count < MIN_GUESSED_SAMPLES)
    return TRUE;

  if (!count_next_digit (search, sparse, error))
    return FALSE;
  take_digit (search);
  if (!count_next_digit (search, patches, error))
    return FALSE;

  set_ranks (search, count);
  for (guint i = 0; i < HISTOGRAMS; i++) {
    right = right && search->ranks[i] >= search->counts.below[i] &&
        search->ranks[i] - search->counts.below[i] <
            count_all (search->counts.bins[i]);
    search->ranks[i] -= search->counts.below[i];
  }
  if (right)
    take_digit (search);
  else
    restart (search);
  return TRUE;
}

gboolean
gst_cl_find_percentiles (GstClMeter *meter, const GArray *patches,
    const gdouble percents[HISTOGRAMS], gdouble values[HISTOGRAMS],
    GError **error)
{
  Search search = { .meter = meter, .percents = percents };

  values[0] = values[1] = NAN;
  if (patches->len == 0)
    return TRUE;

  restart (&search);
  if (meter->queues->context->device.cpu_variants &&
      meter->layout->bits == 16 && !try_guess (&search, patches, error))
    return FALSE;

  while (search.settings.shift > 0) {
    if (!count_next_digit (&search, patches, error))
      return FALSE;
    if (count_all (search.counts.bins[0]) == 0)
      return TRUE;
    take_digit (&search);
  }

  for (guint i = 0; i < HISTOGRAMS; i++)
    values[i] = gst_cl_meter_decode (meter, search.settings.prefixes[i]);
  return TRUE;
}
