/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcledits.h"

#include "runtime/gstclsignals.h"

#define FOR_EACH_SAMPLE_SIZE(bits) for (gint bits = 8; bits <= 32; bits *= 2)

static void
set_code (GstClUserCode **place, GstClUserCode *code)
{
  if (code)
    gst_cl_user_code_ref (code);
  g_clear_pointer (place, gst_cl_user_code_unref);
  *place = code;
}

static void
withdraw_order (GstClEdits *self)
{
  g_clear_pointer (&self->order, gst_cl_order_withdraw);
  set_code (&self->ordered, NULL);
}

void
gst_cl_edits_clear (GstClEdits *self)
{
  withdraw_order (self);
  set_code (&self->running, NULL);
  set_code (&self->refused, NULL);
}

static gboolean
load (GstClUserCode *code, gint bits, GstClLoader *loader, GstPad *pad,
    GError **error)
{
  g_autoptr (GPtrArray) variants =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_variant_unref);

  gst_cl_signals_survive_division ();
  g_ptr_array_add (
      variants, (gpointer) gst_cl_user_code_get_variant (code, bits));
  if (gst_cl_loader_load (loader, variants, pad, error))
    return TRUE;

  if (*error)
    gst_cl_user_code_explain (code, *error);
  return FALSE;
}

static void
unload (GstClUserCode *code, GstClLoader *loader)
{
  FOR_EACH_SAMPLE_SIZE (bits)
  {
    const gchar *variant = gst_cl_user_code_get_variant (code, bits);

    gst_cl_loader_unload (loader, variant);
    gst_cl_variant_unref (variant);
  }
}

static gboolean
is_live (GstPad *sink_pad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (sink_pad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}

/* Where frames can wait, an edit applies from the very next one. */
static void
order_if_live (GstClEdits *self, GstClUserCode *wanted, gint bits, GstPad *pad,
    GstClContext *context)
{
  const gchar *variant = gst_cl_user_code_get_variant (wanted, bits);

  if (!gst_cl_cache_has (context->cache, variant) && is_live (pad)) {
    self->order = gst_cl_helper_order (context->helper, variant);
    set_code (&self->ordered, wanted);
  }
  gst_cl_variant_unref (variant);
}

static void
try_edit (GstClEdits *self, GstClUserCode *wanted, gint bits,
    GstBaseTransform *filter, GstClLoader *loader)
{
  g_autoptr (GError) error = NULL;

  if (!self->order)
    order_if_live (self, wanted, bits, filter->sinkpad,
        gst_cl_loader_get_context (loader));
  if (self->order && !gst_cl_order_is_finished (self->order, &error))
    return;

  withdraw_order (self);
  if (error) {
    gst_cl_user_code_explain (wanted, error);
  } else if (load (wanted, bits, loader, filter->sinkpad, &error)) {
    unload (self->running, loader);
    set_code (&self->running, wanted);
  }

  if (error) {
    set_code (&self->refused, wanted);
    gst_cl_error_append (&error, "The last good kernel stays");
    GST_CL_POST (filter, GST_MESSAGE_WARNING, error);
  }
}

gboolean
gst_cl_edits_follow (GstClEdits *self, GstClUserCode *wanted, gint bits,
    GstBaseTransform *filter, GstClLoader *loader, GError **error)
{
  if (!gst_cl_user_code_equal (wanted, self->ordered))
    withdraw_order (self);
  if (!gst_cl_user_code_equal (wanted, self->refused))
    set_code (&self->refused, NULL);

  if (self->running && !self->refused &&
      !gst_cl_user_code_equal (wanted, self->running))
    try_edit (self, wanted, bits, filter, loader);

  GstClUserCode *code = self->running ? self->running : wanted;
  if (!load (code, bits, loader, filter->sinkpad, error))
    return FALSE;
  set_code (&self->running, code);
  return TRUE;
}

gboolean
gst_cl_edits_preload (GstClEdits *self, GstClUserCode *code,
    GstClLoader *loader, GstPad *pad, GError **error)
{
  FOR_EACH_SAMPLE_SIZE (bits)
  {
    if (!load (code, bits, loader, pad, error))
      return FALSE;
  }
  set_code (&self->running, code);
  return TRUE;
}
