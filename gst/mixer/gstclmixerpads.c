/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclmixerpads.h"

#include "runtime/gstclerror.h"

#define PREFIX "sink_"
#define PATIENCE_SECONDS 5

static G_DEFINE_QUARK (GstClMixerBegun, begun);

GstAggregatorPad *
gst_cl_mixer_get_pad (gpointer mixer, guint index)
{
  gchar name[] = PREFIX "0";

  name[strlen (PREFIX)] += (gchar) index;
  return GST_AGGREGATOR_PAD_CAST (gst_element_get_static_pad (mixer, name));
}

guint
gst_cl_mixer_pad_get_index (gpointer pad)
{
  return (guint) (GST_PAD_NAME (pad)[strlen (PREFIX)] - '0');
}

guint
gst_cl_mixer_list_pads (gpointer mixer)
{
  guint pads = 0;

  GST_OBJECT_LOCK (mixer);
  for (GList *pad = GST_ELEMENT (mixer)->sinkpads; pad; pad = pad->next)
    pads |= 1U << gst_cl_mixer_pad_get_index (pad->data);
  GST_OBJECT_UNLOCK (mixer);
  return pads;
}

GstAggregatorPad *
gst_cl_mixer_create_pad (GstAggregator *mixer, GstPadTemplate *templ,
    const gchar *name, const GstCaps *caps)
{
  const guint taken = gst_cl_mixer_list_pads (mixer);

  for (guint i = 0; i < GST_CL_MAX_INPUTS; i++) {
    g_autofree gchar *own = g_strdup_printf (PREFIX "%u", i);

    if (!(taken >> i & 1) &&
        (!name || g_str_equal (name, own) ||
            g_str_equal (name, templ->name_template)))
      return g_object_new (GST_TYPE_AGGREGATOR_PAD, "name", own, "direction",
          GST_PAD_SINK, "template", templ, NULL);
  }
  GST_CL_MESSAGE (mixer, WARNING, CORE, PAD,
      "There is no free pad %s. The inputs are sink_0 to sink_%d",
      name ? name : "left", GST_CL_MAX_INPUTS - 1);
  return NULL;
}

/* Inputs that never start */

typedef struct
{
  GWeakRef mixer;
  guint seconds[GST_CL_MAX_INPUTS];
} Watch;

static void
watch_free (gpointer data)
{
  Watch *watch = data;

  g_weak_ref_clear (&watch->mixer);
  g_free (watch);
}

void
gst_cl_mixer_pad_mark_begun (GstAggregatorPad *pad, gboolean has_begun)
{
  g_object_set_qdata (G_OBJECT (pad), begun_quark (), has_begun ? pad : NULL);
}

static gboolean
watch_tick (GstClock *clock, GstClockTime time, GstClockID id, gpointer data)
{
  Watch *watch = data;
  g_autoptr (GstElement) mixer = g_weak_ref_get (&watch->mixer);
  guint begun = 0, missing = 0;

  for (guint i = 0; mixer && i < GST_CL_MAX_INPUTS; i++) {
    g_autoptr (GstAggregatorPad) pad = gst_cl_mixer_get_pad (mixer, i);

    if (pad &&
        (g_object_get_qdata (G_OBJECT (pad), begun_quark ()) ||
            gst_aggregator_pad_has_buffer (pad)))
      begun |= 1U << i;
    else if (pad || i == 0)
      missing |= 1U << i;
  }
  for (guint i = 0; i < GST_CL_MAX_INPUTS; i++) {
    watch->seconds[i] = begun && missing >> i & 1 ? watch->seconds[i] + 1 : 0;
    if (watch->seconds[i] == PATIENCE_SECONDS)
      GST_CL_MESSAGE (mixer, WARNING, STREAM, FAILED,
          PREFIX "%u has given no frame in %d seconds, and the other inputs "
                 "wait for it",
          i, PATIENCE_SECONDS);
  }
  return TRUE;
}

/* Without a live source, the streaming thread sleeps until every pad has data.
 */
GstClockID
gst_cl_mixer_watch_pads (GstAggregator *mixer)
{
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();
  GstClockID id = gst_clock_new_periodic_id (
      clock, gst_clock_get_time (clock) + GST_SECOND, GST_SECOND);
  Watch *watch = g_new0 (Watch, 1);

  g_weak_ref_init (&watch->mixer, mixer);
  gst_clock_id_wait_async (id, watch_tick, watch, watch_free);
  return id;
}

/* Seeks */

gboolean
gst_cl_mixer_pad_is_unseekable (GstAggregatorPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable = FALSE;

  if (gst_pad_peer_query (GST_PAD (pad), query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return !seekable;
}

/* The parent class would wait for ever for their flushes. A flush's end alone
 * leaves a pad's queue as it is, but makes it forget its segment and its end.
 */
void
gst_cl_mixer_excuse_unseekable_pads (
    GstAggregator *mixer, GstAggregatorClass *parent_class, guint32 seqnum)
{
  for (guint i = 1; i < GST_CL_MAX_INPUTS; i++) {
    g_autoptr (GstAggregatorPad) pad = gst_cl_mixer_get_pad (mixer, i);

    if (!pad || !GST_PAD_IS_FLUSHING (mixer->srcpad) ||
        !gst_cl_mixer_pad_is_unseekable (pad))
      continue;

    GstEvent *events[] = { gst_event_new_flush_stop (TRUE),
      gst_pad_get_sticky_event (GST_PAD (pad), GST_EVENT_SEGMENT, 0),
      gst_aggregator_pad_is_eos (pad) ? gst_event_new_eos () : NULL };

    for (guint k = 0; k < G_N_ELEMENTS (events); k++) {
      if (!events[k])
        continue;
      events[k] = gst_event_make_writable (events[k]);
      gst_event_set_seqnum (events[k], seqnum);
      parent_class->sink_event (mixer, pad, events[k]);
    }
  }
}
