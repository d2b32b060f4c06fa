/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclplan.h"

#define TABLE_ALIGNMENT 16

/* Long lists differ early, and hashing all of them would show in a profile. */
static guint
hash_start (gconstpointer list)
{
  g_autoptr (GBytes) start = g_bytes_new_from_bytes (
      (GBytes *) list, 0, MIN (g_bytes_get_size ((GBytes *) list), 128));

  return g_bytes_hash (start);
}

void
gst_cl_plan_init (GstClPlan *plan, const GstClDevice *device,
    const GstClMoment *moment, const GstClImage *inputs)
{
  *plan = (GstClPlan){
    .device = device,
    .moment = *moment,
    .inputs = inputs,
    .launches = g_array_new (FALSE, TRUE, sizeof (GstClLaunch)),
    .variants = gst_cl_variants_new (),
    .named = g_array_new (FALSE, FALSE, sizeof (GstClNamedBuffer)),
    .table = g_byte_array_new (),
    .table_offsets = g_hash_table_new_full (
        hash_start, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL),
  };
}

void
gst_cl_plan_clear (GstClPlan *plan)
{
  g_clear_pointer (&plan->launches, g_array_unref);
  g_clear_pointer (&plan->variants, g_ptr_array_unref);
  g_clear_pointer (&plan->named, g_array_unref);
  g_clear_pointer (&plan->table, g_byte_array_unref);
  g_clear_pointer (&plan->table_offsets, g_hash_table_unref);
}

gint
gst_cl_plan_add_buffer (GstClPlan *plan, const gchar *name, gsize size)
{
  const GstClNamedBuffer fresh = { name, size };
  guint index = 0;

  for (; index < plan->named->len; index++) {
    GstClNamedBuffer *named =
        &g_array_index (plan->named, GstClNamedBuffer, index);

    if (g_str_equal (named->name, name)) {
      named->size = MAX (named->size, size);
      break;
    }
  }
  if (index == plan->named->len)
    g_array_append_val (plan->named, fresh);
  return GST_CL_BUFFER_FIRST_NAMED + (gint) index;
}

GstClImage
gst_cl_plan_add_image (
    GstClPlan *plan, const gchar *name, const GstClLayout *layout)
{
  const gint buffer = gst_cl_plan_add_buffer (plan, name, layout->size);

  return (GstClImage){ *layout, { buffer, buffer, buffer, buffer } };
}

KernelList
gst_cl_plan_add_items (
    GstClPlan *plan, gconstpointer items, guint count, gsize item_size)
{
  static const guint8 padding[TABLE_ALIGNMENT];
  const guint size = count * item_size;
  g_autoptr (GBytes) bytes = g_bytes_new (items, size);
  gpointer offset = NULL;

  if (size > 0 &&
      !g_hash_table_lookup_extended (
          plan->table_offsets, bytes, NULL, &offset)) {
    offset = GUINT_TO_POINTER (plan->table->len);
    g_hash_table_insert (plan->table_offsets, g_bytes_ref (bytes), offset);
    g_byte_array_append (plan->table, items, size);
    g_byte_array_append (plan->table, padding, -size % TABLE_ALIGNMENT);
  }
  return (KernelList){ GPOINTER_TO_INT (offset), (cl_int) count };
}

KernelList
gst_cl_plan_add_list (GstClPlan *plan, GArray *array)
{
  return gst_cl_plan_add_items (
      plan, array->data, array->len, g_array_get_element_size (array));
}

GPtrArray *
gst_cl_variants_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_variant_unref);
}

void
gst_cl_variants_add (GPtrArray *variants, const gchar *variant)
{
  if (!g_ptr_array_find (variants, variant, NULL))
    g_ptr_array_add (variants, (gpointer) gst_cl_variant_ref (variant));
}

GstClLaunch *
gst_cl_plan_add_launch (GstClPlan *plan, const gchar *variant,
    gconstpointer settings, gsize settings_size)
{
  GArray *launches = g_array_set_size (plan->launches, plan->launches->len + 1);
  GstClLaunch *launch =
      &g_array_index (launches, GstClLaunch, launches->len - 1);

  g_assert (settings_size <= sizeof (launch->settings));
  launch->variant = variant;
  launch->settings_size = settings_size;
  memcpy (launch->settings, settings, settings_size);
  if (variant)
    gst_cl_variants_add (plan->variants, variant);
  return launch;
}

void
gst_cl_plan_add_clearing (GstClPlan *plan, const GstClImage *image)
{
  GstClLaunch *launch = gst_cl_plan_add_launch (plan, NULL, "", 0);

  launch->target = image->buffers[0];
  launch->pass.dst_stride = (cl_long) image->layout.size;
}

void
gst_cl_launch_by_tiles (GstClLaunch *launch, gint tile, gint strip)
{
  launch->pass.tile = tile;
  launch->pass.strip = strip;
}

void
gst_cl_launch_by_runs (
    GstClLaunch *launch, const GstClPlan *plan, gint run, gint strip)
{
  if (plan->device->cpu_variants) {
    gst_cl_launch_by_tiles (launch, launch->pass.x1, GST_CL_CPU_STRIP);
  } else {
    launch->run = run;
    launch->pass.strip = strip;
  }
}

void
gst_cl_launch_by_items (GstClLaunch *launch, const GstClPlan *plan, guint count)
{
  const guint cores = MAX (plan->device->compute_units, 1);

  /* There is a work-group for each row. */
  launch->pass.y0 = 0;
  launch->pass.y1 = (gint) CLAMP (
      count, 1, plan->device->cpu_variants ? 4 * cores : G_MAXINT16);
  gst_cl_launch_by_tiles (launch, launch->pass.x1, 1);
}

const gchar *
gst_cl_join_stages (const gchar *first, const gchar *second)
{
  g_autofree gchar *both = g_strconcat (first, " + ", second, NULL);

  return g_intern_string (both);
}

static const gchar *
name_buffer (const GstClPlan *plan, gint buffer)
{
  if (buffer >= GST_CL_BUFFER_FIRST_NAMED)
    return g_array_index (
        plan->named, GstClNamedBuffer, buffer - GST_CL_BUFFER_FIRST_NAMED)
        .name;
  return buffer == GST_CL_BUFFER_OUTPUT ? "output" : "input";
}

gchar *
gst_cl_plan_describe (const GstClPlan *plan)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < plan->launches->len; i++) {
    const GstClLaunch *launch = &g_array_index (plan->launches, GstClLaunch, i);

    if (launch->variant && !launch->bits)
      g_string_append_printf (text, "%s -> write", launch->body);
    else if (launch->variant)
      g_string_append_printf (text, "read %s (%d bits) -> %s -> %s%swrite",
          name_buffer (plan, launch->sources[0]), launch->bits, launch->body,
          launch->finish ? launch->finish : "", launch->finish ? " -> " : "");
    else
      g_string_append (text, "clear");
    g_string_append_printf (text, " %s\n", name_buffer (plan, launch->target));
  }
  return g_string_free (text, FALSE);
}
