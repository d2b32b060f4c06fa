/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clrawparse
 *
 * Turns a file of samples into timestamped, seekable float or complex frames.
 * A NumPy .npy file describes itself; the properties describe a raw one.
 *
 * |[
 * gst-launch-1.0 filesrc location=radar.npy ! clrawparse ! \
 *     clmagnitude mapping=db scale=5 offset=200 ! pngenc ! \
 *     filesink location=radar.png
 * ]|
 */

#include "gstclrawparse.h"

#include "format/gstclcaps.h"
#include "gstclrawsettings.h"
#include "runtime/gstclerror.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_raw_parse_debug);
#define GST_CAT_DEFAULT gst_cl_raw_parse_debug

/* GstBaseParse counts bytes in a gint. */
#define MAX_BLOCK_SIZE G_MAXINT
/* It gives up if it skips more than this of the bytes that it has read. */
#define MAX_SKIP_IN_HAND ((gsize) 2 * 1024 * 1024)

struct _GstClRawParse
{
  GstBaseParse parent;

  /* Under the object lock: the properties, and for seeks and queries a copy of
   * `file`, which is zero until the first frame has been read. */
  GstClRawSettings settings;
  GstClSampleFile seekable;

  /* These belong to the streaming thread. */
  GstClSampleFile file;
  gboolean described;
  gboolean refused;
  /* Also set when the stream stops short, which says nothing of the file. */
  gboolean length_checked;
  gboolean upstream_has_time;
  guint64 bytes_seen;
  /* The input had a discontinuity, which no frame has yet passed on. */
  gboolean discont;
  /* The segment event that the last frame followed. */
  GstEvent *last_segment;
  /* The whole array, kept if its frames are interleaved. */
  GstMemory *array;
};

G_DEFINE_TYPE (GstClRawParse, gst_cl_raw_parse, GST_TYPE_BASE_PARSE)
GST_ELEMENT_REGISTER_DEFINE (
    clrawparse, "clrawparse", GST_RANK_NONE, GST_TYPE_CL_RAW_PARSE);

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS,
    GST_STATIC_CAPS ("video/x-float, format = (string) "
                     "{ GRAY_F32LE, RGB_F32LE }, " GST_CL_CAPS_FRAME_FIELDS "; "
                     "video/x-complex, format = (string) "
                     "{ GRAY_CF32LE, RGB_CF32LE }, " GST_CL_CAPS_FRAME_FIELDS));

static gboolean
gst_cl_raw_parse_convert (GstBaseParse *parse, GstFormat from, gint64 value,
    GstFormat to, gint64 *result)
{
  GstClRawParse *self = GST_CL_RAW_PARSE (parse);
  GstClSampleFile file;

  if (from == to || value < 0) {
    *result = value;
    return TRUE;
  }

  GST_OBJECT_LOCK (self);
  file = self->seekable;
  GST_OBJECT_UNLOCK (self);
  if (file.n_frames > 0)
    return gst_cl_sample_file_convert (&file, from, value, to, result);

  /* GstBaseParse converts the first segment, and ignores a failure. */
  *result = 0;
  return value == 0;
}

/* Tells why a frame takes more bytes than its size suggests. */
static const gchar *
order_note (const GstClSampleFile *file)
{
  if (file->n_interleaved == 0)
    return "";
  return file->fortran_order ? " in Fortran order" : " interleaved with others";
}

/* Given the file's length, sets the duration and reports what does not fit. */
static gboolean
check_length (GstClRawParse *self, guint64 length)
{
  const GstClSampleFile *file = &self->file;
  guint64 data_size = length - MIN (length, file->header_size);
  guint64 frame_size, n_frames, spare;
  GstClockTime duration;

  if (self->length_checked)
    return TRUE;
  self->length_checked = TRUE;

  if (!self->described) {
    GST_CL_MESSAGE (self, ERROR, STREAM, FORMAT,
        "No whole frame: the file ends after %" G_GUINT64_FORMAT " bytes%s",
        length, length > 0 ? ", inside its .npy header" : "");
    return FALSE;
  }
  if (data_size < gst_cl_sample_file_block_size (file)) {
    GST_CL_MESSAGE (self, ERROR, STREAM, FORMAT,
        "No whole frame: found %" G_GUINT64_FORMAT " bytes after a header of "
        "%" G_GUINT64_FORMAT ", but a %ux%u frame%s needs %" G_GUINT64_FORMAT,
        data_size, file->header_size, (guint) file->columns.size,
        (guint) file->rows.size, order_note (file),
        gst_cl_sample_file_block_size (file));
    return FALSE;
  }

  frame_size = file->frame_size;
  n_frames = MIN (data_size / frame_size, file->n_frames);
  spare = data_size - n_frames * frame_size;
  if (spare > 0 && n_frames < file->n_frames)
    GST_CL_MESSAGE (self, WARNING, STREAM, FORMAT,
        "Dropping a partial last frame: it has %" G_GUINT64_FORMAT
        " of %" G_GUINT64_FORMAT " bytes",
        spare, frame_size);
  else if (file->n_frames != GST_CL_SAMPLE_FILE_ENDLESS &&
      data_size != file->n_frames * frame_size)
    GST_CL_MESSAGE (self, WARNING, STREAM, FORMAT,
        "The .npy header describes %" G_GUINT64_FORMAT
        " bytes of samples, but %" G_GUINT64_FORMAT " follow it",
        file->n_frames * frame_size, data_size);

  duration = gst_cl_sample_file_time_of_frame (file, n_frames);
  if (duration <= G_MAXINT64)
    gst_base_parse_set_duration (
        GST_BASE_PARSE (self), GST_FORMAT_TIME, duration, 0);
  return TRUE;
}

/* In pull mode GstBaseParse allocates all that it is asked for, so the request
 * grows only as fast as the file proves to have the bytes. */
static GstFlowReturn
wait_for_more (GstClRawParse *self, gsize available, guint64 needed)
{
  if (GST_BASE_PARSE_DRAINING (self))
    return check_length (self, self->bytes_seen) ? GST_FLOW_OK : GST_FLOW_ERROR;

  gst_base_parse_set_min_frame_size (
      GST_BASE_PARSE (self), MIN (needed, 2 * (guint64) available));
  return GST_FLOW_OK;
}

static gboolean
check_block_size (const GstClSampleFile *file, GError **error)
{
  guint64 size = MAX (gst_cl_sample_file_block_size (file),
      gst_cl_sample_file_unpacked_size (file));

  if (size <= MAX_BLOCK_SIZE)
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "Reading a %ux%u frame%s takes %" G_GUINT64_FORMAT
      " bytes at once; the limit is %d",
      (guint) file->columns.size, (guint) file->rows.size, order_note (file),
      size, MAX_BLOCK_SIZE);
  return FALSE;
}

/* Checks the file's length before it is read, if the source allows. A pipe's
 * length is known, and checked, only at its end. */
static gboolean
check_length_ahead (GstClRawParse *self, gsize available)
{
  GstPad *pad = GST_BASE_PARSE_SINK_PAD (self);
  guint64 header_size = self->file.header_size;
  g_autoptr (GstBuffer) first_byte = NULL;
  gint64 length;

  if (!self->upstream_has_time &&
      gst_pad_peer_query_duration (pad, GST_FORMAT_BYTES, &length) &&
      length >= (gint64) available)
    return check_length (self, length);

  /* GstBaseParse would skip past the end, and only say that it found no frame.
   */
  if (GST_PAD_MODE (pad) == GST_PAD_MODE_PULL && header_size >= available &&
      gst_pad_pull_range (pad, header_size, 1, &first_byte) == GST_FLOW_EOS)
    return check_length (self, header_size);
  return TRUE;
}

/* Sets self->described, unless it takes more of the file to do so. */
static GstFlowReturn
describe_stream (GstClRawParse *self, const GstMapInfo *start)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstCaps) caps = NULL;

  GST_OBJECT_LOCK (self);
  caps = gst_cl_raw_settings_describe (&self->settings, start,
      GST_BASE_PARSE_DRAINING (self), &self->file, &error);
  GST_OBJECT_UNLOCK (self);

  if (!caps && !error)
    return wait_for_more (self, start->size, self->file.header_size);
  if (error || !check_block_size (&self->file, &error)) {
    GST_CL_POST (self, GST_MESSAGE_ERROR, error);
    return GST_FLOW_ERROR;
  }
  self->described = TRUE;
  GST_INFO_OBJECT (self, "The file holds %" GST_PTR_FORMAT, caps);

  if (!check_length_ahead (self, start->size))
    return GST_FLOW_ERROR;

  /* A refusal shows as the result of the first push. */
  gst_pad_set_caps (GST_BASE_PARSE_SRC_PAD (self), caps);
  return GST_FLOW_OK;
}

/* Refuses a frame that would lose its picture, if it @is_shown. */
static GstBuffer *
unpack_frame (
    GstClRawParse *self, const guint8 *block, guint64 index, gboolean is_shown)
{
  g_autoptr (GError) error = NULL;

  if (is_shown &&
      !gst_cl_sample_file_check_range (&self->file, block, index, &error)) {
    GST_CL_POST (self, GST_MESSAGE_ERROR, error);
    self->refused = TRUE;
    return NULL;
  }
  return gst_cl_sample_file_unpack (&self->file, block, index);
}

static GstBuffer *
make_frame (GstClRawParse *self, GstBuffer *input, const GstMapInfo *map,
    gsize position, guint64 index, gboolean is_shown)
{
  const GstClSampleFile *file = &self->file;
  const guint8 *data = map->data + position;
  GstBuffer *output;
  GstMapInfo array;

  if (gst_cl_sample_file_is_native (file) &&
      (guintptr) data % sizeof (gfloat) == 0)
    return gst_buffer_copy_region (
        input, GST_BUFFER_COPY_MEMORY, position, file->frame_size);
  if (file->n_interleaved == 0)
    return unpack_frame (self, data, index, is_shown);

  if (!gst_memory_map (self->array, &array, GST_MAP_READ))
    return NULL;
  output = unpack_frame (self, array.data, index, is_shown);
  gst_memory_unmap (self->array, &array);
  return output;
}

/* Finishes every whole frame in @input: given one frame a call, GstBaseParse
 * would copy all the rest each time. */
static GstFlowReturn
finish_frames (
    GstClRawParse *self, GstBaseParseFrame *input, const GstMapInfo *map)
{
  const GstClSampleFile *file = &self->file;
  gsize frame_size = file->frame_size;
  guint64 first = (input->offset - file->header_size) / frame_size;
  guint64 count = MIN (map->size / frame_size, file->n_frames - first);
  GstClockTime shift = 0;
  GstFlowReturn flow = GST_FLOW_OK;

  if (self->upstream_has_time && GST_BUFFER_PTS_IS_VALID (input->buffer))
    shift = GST_BUFFER_PTS (input->buffer) -
        gst_cl_sample_file_time_of_frame (file, first);

  for (guint64 n = 0; n < count && flow == GST_FLOW_OK; n++) {
    GstClockTime start = gst_cl_sample_file_time_of_frame (file, first + n);
    GstClockTime end = gst_cl_sample_file_time_of_frame (file, first + n + 1);
    gboolean is_shown = gst_segment_clip (&GST_BASE_PARSE (self)->segment,
        GST_FORMAT_TIME, start + shift, end + shift, NULL, NULL);
    GstBuffer *output = make_frame (
        self, input->buffer, map, n * frame_size, first + n, is_shown);
    GstBaseParseFrame frame;

    if (!output)
      return GST_FLOW_ERROR;
    GST_BUFFER_PTS (output) = GST_BUFFER_DTS (output) = start + shift;
    GST_BUFFER_DURATION (output) = end - start;

    gst_base_parse_frame_init (&frame);
    frame.offset = input->offset + n * frame_size;
    frame.buffer = gst_buffer_ref (input->buffer);
    frame.out_buffer = output;
    flow =
        gst_base_parse_finish_frame (GST_BASE_PARSE (self), &frame, frame_size);
    gst_base_parse_frame_free (&frame);
  }
  return flow;
}

/* Discards up to @size bytes, of the @available that @frame holds. */
static GstFlowReturn
drop_bytes (GstBaseParse *parse, GstBaseParseFrame *frame, guint64 size,
    gsize available)
{
  frame->flags |= GST_BASE_PARSE_FRAME_FLAG_DROP;
  frame->out_buffer = gst_buffer_new ();
  return gst_base_parse_finish_frame (
      parse, frame, MIN (MIN (size, available), G_MAXINT));
}

/* Told to skip more than it has read, GstBaseParse seeks in pull mode, and
 * discards buffers unseen in push mode. */
static GstFlowReturn
skip_header (GstClRawParse *self, GstBaseParseFrame *frame, gsize available,
    gint *skipsize)
{
  GstBaseParse *parse = GST_BASE_PARSE (self);
  guint64 rest = self->file.header_size - frame->offset;

  gst_base_parse_set_min_frame_size (parse, 1);
  /* A skip that a drain leaves over would hit the wrong buffer. */
  if (rest <= available || available > MAX_SKIP_IN_HAND ||
      GST_BASE_PARSE_DRAINING (parse))
    return drop_bytes (parse, frame, rest, available);

  *skipsize = MIN (rest, G_MAXINT);
  return GST_FLOW_OK;
}

/* The bytes from @offset on, after the header, that do not start a frame. */
static guint64
bytes_to_drop (GstClRawParse *self, guint64 offset)
{
  const GstClSampleFile *file = &self->file;
  guint64 frame_size = file->frame_size, into_frame;

  if ((offset - file->header_size) / frame_size >= file->n_frames)
    return G_MAXUINT64;
  /* Timed input has no byte positions; it starts afresh after a gap. */
  into_frame = (offset - file->header_size) % frame_size;
  return into_frame == 0 || self->upstream_has_time ? 0
                                                    : frame_size - into_frame;
}

static GstFlowReturn
handle_samples (
    GstClRawParse *self, GstBaseParseFrame *frame, const GstMapInfo *map)
{
  GstBaseParse *parse = GST_BASE_PARSE (self);
  const GstClSampleFile *file = &self->file;
  guint64 drop = bytes_to_drop (self, frame->offset);
  guint64 frame_size = file->frame_size;
  guint64 needed =
      self->array ? frame_size : gst_cl_sample_file_block_size (file);

  if (drop == G_MAXUINT64 && self->length_checked)
    return GST_FLOW_EOS;
  if (drop > 0)
    return drop_bytes (parse, frame, drop, map->size);
  if (map->size < needed)
    return wait_for_more (self, map->size, needed);

  if (file->n_interleaved > 0 && !self->array)
    self->array = gst_buffer_get_all_memory (frame->buffer);
  gst_base_parse_set_min_frame_size (parse, frame_size);
  GST_OBJECT_LOCK (self);
  self->seekable = self->file;
  GST_OBJECT_UNLOCK (self);
  return finish_frames (self, frame, map);
}

static GstFlowReturn
gst_cl_raw_parse_handle_frame (
    GstBaseParse *parse, GstBaseParseFrame *frame, gint *skipsize)
{
  GstClRawParse *self = GST_CL_RAW_PARSE (parse);
  g_autoptr (GstBuffer) input = gst_buffer_ref (frame->buffer);
  GstFlowReturn flow = GST_FLOW_OK;
  GstMapInfo map;

  if (self->refused)
    return GST_FLOW_ERROR;
  if (!gst_buffer_map (input, &map, GST_MAP_READ)) {
    GST_CL_MESSAGE (self, ERROR, RESOURCE, READ, "Could not map the input");
    return GST_FLOW_ERROR;
  }

  self->bytes_seen = frame->offset + map.size;
  self->discont |= GST_BUFFER_IS_DISCONT (input);
  if (!self->described) {
    flow = describe_stream (self, &map);
    self->refused = flow != GST_FLOW_OK;
  }
  if (self->described && flow == GST_FLOW_OK)
    flow = frame->offset < self->file.header_size
        ? skip_header (self, frame, map.size, skipsize)
        : handle_samples (self, frame, &map);
  if (flow <= GST_FLOW_EOS)
    self->length_checked = TRUE;

  gst_buffer_unmap (input, &map);
  return flow;
}

static GstFlowReturn
gst_cl_raw_parse_pre_push_frame (GstBaseParse *parse, GstBaseParseFrame *frame)
{
  GstClRawParse *self = GST_CL_RAW_PARSE (parse);
  g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (
      GST_BASE_PARSE_SRC_PAD (parse), GST_EVENT_SEGMENT, 0);

  /* GstBaseParse does not mark a seek to the byte that it would read next. */
  if (gst_event_replace (&self->last_segment, segment) || self->discont)
    GST_BUFFER_FLAG_SET (frame->buffer, GST_BUFFER_FLAG_DISCONT);
  self->discont = FALSE;

  frame->flags |= GST_BASE_PARSE_FRAME_FLAG_CLIP;
  return GST_FLOW_OK;
}

static gboolean
gst_cl_raw_parse_reset (GstBaseParse *parse)
{
  GstClRawParse *self = GST_CL_RAW_PARSE (parse);

  GST_OBJECT_LOCK (self);
  self->seekable = (GstClSampleFile){ 0 };
  GST_OBJECT_UNLOCK (self);
  self->described = self->refused = FALSE;
  self->length_checked = self->upstream_has_time = FALSE;
  self->bytes_seen = 0;
  self->discont = TRUE;
  gst_clear_event (&self->last_segment);
  g_clear_pointer (&self->array, gst_memory_unref);
  gst_base_parse_set_min_frame_size (parse, 1);
  return TRUE;
}

static gboolean
gst_cl_raw_parse_sink_event (GstBaseParse *parse, GstEvent *event)
{
  GstClRawParse *self = GST_CL_RAW_PARSE (parse);
  const GstSegment *segment;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      gst_base_parse_drain (parse);
      gst_cl_raw_parse_reset (parse);
      break;
    case GST_EVENT_SEGMENT:
      gst_event_parse_segment (event, &segment);
      self->upstream_has_time = segment->format == GST_FORMAT_TIME;
      break;
    case GST_EVENT_EOS:
      gst_base_parse_drain (parse);
      check_length (self, self->bytes_seen);
      break;
    default:
      break;
  }
  return GST_BASE_PARSE_CLASS (gst_cl_raw_parse_parent_class)
      ->sink_event (parse, event);
}

/* GstBaseParse reads its way to the target from the nearest frame in its
 * index, so put the target there. */
static void
index_seek_target (GstBaseParse *parse, gint64 time)
{
  gint64 offset, frame_time;

  if (time > 0 &&
      gst_cl_raw_parse_convert (
          parse, GST_FORMAT_TIME, time, GST_FORMAT_BYTES, &offset) &&
      gst_cl_raw_parse_convert (
          parse, GST_FORMAT_BYTES, offset, GST_FORMAT_TIME, &frame_time))
    gst_base_parse_add_index_entry (parse, offset, frame_time, TRUE, TRUE);
}

static gboolean
gst_cl_raw_parse_src_event (GstBaseParse *parse, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK) {
    GstFormat format;
    gdouble rate;
    gint64 start;

    gst_event_parse_seek (
        event, &rate, &format, NULL, NULL, &start, NULL, NULL);
    /* GstBaseParse plays backwards in pieces smaller than most frames. */
    if (rate < 0) {
      gst_event_unref (event);
      return FALSE;
    }
    if (format == GST_FORMAT_TIME)
      index_seek_target (parse, start);
  }
  return GST_BASE_PARSE_CLASS (gst_cl_raw_parse_parent_class)
      ->src_event (parse, event);
}

static void
gst_cl_raw_parse_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClRawParse *self = GST_CL_RAW_PARSE (object);

  GST_OBJECT_LOCK (self);
  if (!gst_cl_raw_settings_set (&self->settings, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_raw_parse_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClRawParse *self = GST_CL_RAW_PARSE (object);

  GST_OBJECT_LOCK (self);
  if (!gst_cl_raw_settings_get (&self->settings, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_raw_parse_finalize (GObject *object)
{
  g_free (GST_CL_RAW_PARSE (object)->settings.axes);
  G_OBJECT_CLASS (gst_cl_raw_parse_parent_class)->finalize (object);
}

static void
gst_cl_raw_parse_class_init (GstClRawParseClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseParseClass *parse_class = GST_BASE_PARSE_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_cl_raw_parse_debug, "clrawparse", 0, "Float and complex file parser");

  object_class->finalize = gst_cl_raw_parse_finalize;
  object_class->set_property = gst_cl_raw_parse_set_property;
  object_class->get_property = gst_cl_raw_parse_get_property;
  gst_cl_raw_settings_install_properties (object_class);

  gst_element_class_set_static_metadata (element_class,
      "Float and complex frame parser", "Codec/Parser/Video",
      "Reads frames of float or complex samples from NumPy .npy or raw files",
      "The gst-opencl developers");
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  parse_class->start = gst_cl_raw_parse_reset;
  parse_class->stop = gst_cl_raw_parse_reset;
  parse_class->handle_frame = gst_cl_raw_parse_handle_frame;
  parse_class->pre_push_frame = gst_cl_raw_parse_pre_push_frame;
  parse_class->convert = gst_cl_raw_parse_convert;
  parse_class->sink_event = gst_cl_raw_parse_sink_event;
  parse_class->src_event = gst_cl_raw_parse_src_event;
}

static void
gst_cl_raw_parse_init (GstClRawParse *self)
{
}
