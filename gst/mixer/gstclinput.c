/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclinput.h"

#include "language/gstclpixelplanner.h"

void
gst_cl_mixer_input_clear (
    GstClMixerInput *self, GstClEngine *engine, guint index)
{
  if (self->stream)
    gst_cl_stream_set_input (engine->stream, index, NULL);
  gst_clear_buffer (&self->converted);
  gst_clear_buffer (&self->frame);
  g_clear_pointer (&self->stream, gst_cl_stream_free);
  g_clear_pointer (&self->op, gst_cl_op_unref);
  gst_clear_caps (&self->caps);
  gst_clear_caps (&self->next_caps);
  gst_clear_object (&self->pad);
  *self = (GstClMixerInput){ 0 };
}

void
gst_cl_mixer_input_set_frame (GstClMixerInput *self, GstBuffer *frame)
{
  self->is_stale = FALSE;
  if (gst_buffer_replace (&self->frame, frame))
    gst_clear_buffer (&self->converted);
  if (gst_caps_replace (&self->caps, self->next_caps))
    gst_cl_mixer_input_reconfigure (self);
}

void
gst_cl_mixer_input_copy_frame (GstClMixerInput *self)
{
  g_autoptr (GstBuffer) copy = self->frame && self->frame->pool
      ? gst_buffer_copy_deep (self->frame)
      : NULL;

  if (copy && self->converted == self->frame)
    gst_clear_buffer (&self->converted);
  if (copy)
    gst_buffer_replace (&self->frame, copy);
}

void
gst_cl_mixer_input_reconfigure (GstClMixerInput *self)
{
  self->is_configured = FALSE;
}

/* Grey keeps its own codes, in the host's byte order. */
static gboolean
find_grey_layout (
    GstClLayout *grey, GstCaps *own, const GstClLayout *first, GError **error)
{
  g_autoptr (GstCaps) caps =
      gst_caps_make_writable (gst_cl_feature_remove (own));
  GstStructure *fields = gst_caps_get_structure (caps, 0);

  gst_structure_remove_field (fields, "stride");
  gst_structure_set (fields, "width", G_TYPE_INT, first->width, "height",
      G_TYPE_INT, first->height, NULL);
  if (grey->name != first->name && grey->rotation)
    gst_structure_set (fields, "format", G_TYPE_STRING, "GRAY16_LE", NULL);
  return gst_cl_layout_from_caps (grey, caps, error);
}

static gboolean
has_size_of (const GstClLayout *layout, const GstClLayout *other)
{
  return layout->width == other->width && layout->height == other->height;
}

static gboolean
configure (
    GstClMixerInput *self, GstClEngine *engine, guint index, GError **error)
{
  static const GstClOpClass converter = { .converts = TRUE };
  const GstClLayout *first = &engine->in;
  GstClLayout own, target = *first;

  if (!gst_cl_feature_get_layout (&own, self->caps, error))
    return FALSE;
  self->conversion = gst_cl_plain_conversion;
  if (self->is_for_pixels) {
    target = gst_cl_user_pixels_layout (first);
    self->conversion.normalize = TRUE;
    /* As for the first input, so that equal frames have equal pixels. */
    if (has_size_of (&own, first)) {
      self->conversion.chroma_method = GST_CL_METHOD_NEAREST;
      own.chroma_site = GST_VIDEO_CHROMA_SITE_NONE;
    }
  } else if (gst_cl_layout_components (&own) == GST_CL_COMPONENT_LUMA) {
    target = own;
    if (!find_grey_layout (&target, self->caps, first, error))
      return FALSE;
  } else if (first->is_bayer &&
      (own.name != first->name || !has_size_of (&own, first))) {
    return GST_CL_BAD_FORMAT (error,
        "sink_0 is a mosaic, so %s must be grey or the same %dx%d %s, not "
        "%dx%d %s",
        GST_PAD_NAME (self->pad), first->width, first->height, first->name,
        own.width, own.height, own.name);
  }

  if (!self->stream) {
    self->stream = gst_cl_stream_new (engine->queues, engine->loader);
    self->op = gst_cl_op_alloc (&converter, sizeof (GstClOp));
  }
  if (!gst_cl_stream_configure (self->stream, &own, &own, &target, error))
    return FALSE;
  gst_cl_output_keep_on_device (gst_cl_stream_get_output (self->stream),
      engine->context->device.transfer == GST_CL_TRANSFER_STAGED);
  gst_cl_stream_set_input (engine->stream, index, &target);
  return TRUE;
}

static GstFlowReturn
convert (GstClMixerInput *self, GstPad *pad)
{
  g_autoptr (GArray) none = gst_cl_areas_new ();
  GstClJob job = { self->op, none, .conversion = self->conversion,
    .buffers = { self->frame }, .pad = pad };
  const GstFlowReturn flow =
      gst_cl_stream_run (self->stream, &job, &self->converted);

  if (self->converted == self->frame)
    gst_buffer_ref (self->converted);
  return flow;
}

GstFlowReturn
gst_cl_mixer_input_prepare (
    GstClMixerInput *self, GstClEngine *engine, guint index, GstClJob *job)
{
  const gboolean is_pixel = ((const GstClUserOp *) engine->op)->code->is_pixel;
  g_autoptr (GError) error = NULL;

  if (!self->is_configured || self->is_for_pixels != is_pixel) {
    gst_clear_buffer (&self->converted);
    self->is_for_pixels = is_pixel;
    self->is_configured = configure (self, engine, index, &error);
  }
  if (error) {
    GST_CL_POST (engine->element, GST_MESSAGE_ERROR, error);
    return GST_FLOW_ERROR;
  }

  const GstFlowReturn flow =
      self->converted ? GST_FLOW_OK : convert (self, job->pad);
  job->buffers[index] = self->converted;
  return flow;
}
