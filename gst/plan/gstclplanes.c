/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclplanes.h"

void
gst_cl_launch_offer_planes (
    GstClLaunch *launch, const GstClPass *pass, gsize offset)
{
  launch->next_plane = pass->plane + 1;
  launch->next_planes_offset = offset;
}

static gint
count_strips (const KernelPass *pass)
{
  return gst_cl_divide_up (pass->y1 - pass->y0, pass->strip);
}

/* The latest launch, if @pass is its next plane and no wider. */
static GstClLaunch *
find_launch (const GstClPass *pass)
{
  GArray *launches = pass->plan->launches;

  if (pass->plane == 0 || launches->len == 0)
    return NULL;

  GstClLaunch *launch =
      &g_array_index (launches, GstClLaunch, launches->len - 1);
  return launch->next_plane == pass->plane && launch->target == pass->target &&
          gst_cl_pass_count_samples (pass) <= launch->pass.x1 -
                  gst_cl_first_sample (pass->plan->device, &launch->pass)
      ? launch
      : NULL;
}

/* A copy has no @own settings. */
static gboolean
join (GstClLaunch *launch, const GstClPass *pass, gconstpointer own, gsize size)
{
  guint8 *const settings = launch->settings + launch->next_planes_offset;
  const gboolean is_second = launch->more_strips > 0;
  KernelNextPlanes next = { .pass = pass->kernel }, first;

  next.pass.strip = launch->pass.strip;

  const gint strips = count_strips (&next.pass);
  next.pass.y0 -= count_strips (&launch->pass) * next.pass.strip;
  if (is_second) {
    memcpy (&first, settings, sizeof (first));
    next.src_shift = next.pass.src_offset - first.pass.src_offset;
    next.dst_shift = next.pass.dst_offset - first.pass.dst_offset;
    next.y_shift = -strips * next.pass.strip;
    next.pass.src_offset = first.pass.src_offset;
    next.pass.dst_offset = first.pass.dst_offset;
    if (memcmp (&next, &first, offsetof (KernelNextPlanes, src_shift)) != 0 ||
        (own && memcmp (own, settings + sizeof (next), size) != 0))
      return FALSE;
  }

  memcpy (settings, &next, sizeof (next));
  if (own)
    memcpy (settings + sizeof (next), own, size);
  launch->sources[1 + is_second] = pass->source;
  launch->more_strips += strips;
  launch->next_plane = is_second ? 0 : pass->plane + 1;
  launch->body = gst_cl_join_stages (launch->body, own ? "the same" : "copy");
  return TRUE;
}

gboolean
gst_cl_pass_join_body (
    const GstClPass *pass, const gchar *variant, gconstpointer own, gsize size)
{
  GstClLaunch *launch = find_launch (pass);

  return launch && launch->variant == variant && join (launch, pass, own, size);
}

gboolean
gst_cl_pass_join_copy (const GstClPass *pass)
{
  GstClLaunch *launch = find_launch (pass);
  GstClPass copy = *pass;

  copy.kernel.selected = copy.kernel.neutral;
  return launch && !copy.kernel.merges && join (launch, &copy, NULL, 0);
}
