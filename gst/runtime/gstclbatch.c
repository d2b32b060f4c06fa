/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclbatch.h"

typedef struct
{
  cl_event event;
  const gchar *step;
  gboolean is_kernel;
} Command;

struct _GstClBatch
{
  GstClQueues *queues;
  cl_command_queue queue;
  GArray *commands;
  GPtrArray *awaited; /* the sources' events, for the next command */
  gboolean is_part;

  GMutex lock;
  GPtrArray *sources;
  gboolean finished;
  GError *error;
};

/* The last three arguments of every clEnqueue call. */
#define EVENTS(self, command) \
  (self)->awaited->len, \
      (self)->awaited->len ? (const cl_event *) (self)->awaited->pdata : NULL, \
      &(command).event

GstClBatch *
gst_cl_batch_new (GstClQueues *queues, GstClQueueRole role)
{
  GstClBatch *self = g_atomic_rc_box_new0 (GstClBatch);

  self->queues = gst_object_ref (queues);
  self->queue = queues->handles[role];
  self->commands = g_array_new (FALSE, FALSE, sizeof (Command));
  self->awaited = g_ptr_array_new ();
  self->sources =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_batch_unref);
  g_mutex_init (&self->lock);
  return self;
}

GstClBatch *
gst_cl_batch_ref (GstClBatch *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
batch_clear (gpointer data)
{
  GstClBatch *self = data;

  gst_cl_batch_wait (self, NULL);
  for (guint i = 0; i < self->commands->len; i++)
    clReleaseEvent (g_array_index (self->commands, Command, i).event);
  g_array_unref (self->commands);
  g_ptr_array_unref (self->awaited);
  g_ptr_array_unref (self->sources);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
  gst_object_unref (self->queues);
}

void
gst_cl_batch_unref (GstClBatch *self)
{
  g_atomic_rc_box_release_full (self, batch_clear);
}

GstClQueues *
gst_cl_batch_get_queues (GstClBatch *self)
{
  return self->queues;
}

void
gst_cl_batch_mark_as_part (GstClBatch *self)
{
  self->is_part = TRUE;
}

/* Queues are in order, so this event stands for the whole batch. */
static cl_event
last_event (GstClBatch *self)
{
  const guint count = self->commands->len;

  return count ? g_array_index (self->commands, Command, count - 1).event
               : NULL;
}

void
gst_cl_batch_depend (GstClBatch *self, GstClBatch *source)
{
  if (g_ptr_array_find (self->sources, source, NULL))
    return;

  g_ptr_array_add (self->sources, gst_cl_batch_ref (source));
  if (!gst_cl_batch_is_finished (source) && last_event (source))
    g_ptr_array_add (self->awaited, last_event (source));
}

static gboolean
add_command (
    GstClBatch *self, const Command *command, cl_int status, GError **error)
{
  if (!gst_cl_check (status, command->step, error))
    return FALSE;

  g_array_append_vals (self->commands, command, 1);
  g_ptr_array_set_size (self->awaited, 0);
  return TRUE;
}

gboolean
gst_cl_batch_write (GstClBatch *self, cl_mem buffer, gsize offset,
    gconstpointer data, gsize size, GError **error)
{
  Command command = { .step = "upload to the device" };
  const cl_int status = clEnqueueWriteBuffer (self->queue, buffer, CL_FALSE,
      offset, size, data, EVENTS (self, command));

  return add_command (self, &command, status, error);
}

gboolean
gst_cl_batch_read (
    GstClBatch *self, cl_mem buffer, gpointer data, gsize size, GError **error)
{
  Command command = { .step = "download a frame" };
  const cl_int status = clEnqueueReadBuffer (
      self->queue, buffer, CL_FALSE, 0, size, data, EVENTS (self, command));

  return add_command (self, &command, status, error);
}

gpointer
gst_cl_batch_map (GstClBatch *self, cl_mem buffer, gsize size, GError **error)
{
  Command command = { .step = "map a frame" };
  cl_int status;
  gpointer data = clEnqueueMapBuffer (self->queue, buffer, CL_FALSE,
      CL_MAP_READ, 0, size, EVENTS (self, command), &status);

  return add_command (self, &command, status, error) ? data : NULL;
}

gboolean
gst_cl_batch_unmap (
    GstClBatch *self, cl_mem buffer, gpointer data, GError **error)
{
  Command command = { .step = "unmap a frame" };
  const cl_int status = clEnqueueUnmapMemObject (
      self->queue, buffer, data, EVENTS (self, command));

  return add_command (self, &command, status, error);
}

gboolean
gst_cl_batch_copy_within (GstClBatch *self, cl_mem buffer, gsize from, gsize to,
    gsize size, GError **error)
{
  Command command = { .step = "copy a row" };
  const cl_int status = clEnqueueCopyBuffer (
      self->queue, buffer, buffer, from, to, size, EVENTS (self, command));

  return add_command (self, &command, status, error);
}

gboolean
gst_cl_batch_clear (GstClBatch *self, cl_mem buffer, gsize size, GError **error)
{
  static const guint8 zeros[64];
  /* Drivers fill faster with a long pattern, which must divide the size. */
  const gsize pattern = MIN (size & -size, sizeof (zeros));
  Command command = { .step = "clear a frame" };
  const cl_int status = clEnqueueFillBuffer (
      self->queue, buffer, zeros, pattern, 0, size, EVENTS (self, command));

  return add_command (self, &command, status, error);
}

gboolean
gst_cl_batch_hand_over (
    GstClBatch *self, cl_mem buffer, gboolean acquires, GError **error)
{
  const GstClImport *import = &self->queues->context->device.import;
  Command command = { .step = acquires ? "acquire an imported frame"
                                       : "release an imported frame" };
  const cl_int status = (acquires ? import->acquire : import->release) (
      self->queue, 1, &buffer, EVENTS (self, command));

  return add_command (self, &command, status, error);
}

gboolean
gst_cl_batch_launch (GstClBatch *self, cl_kernel kernel, gsize group_size,
    const gsize groups[2], GError **error)
{
  const gsize local[] = { group_size, 1 };
  const gsize global[] = { groups[0] * local[0], groups[1] };
  Command command = { .step = "run a kernel", .is_kernel = TRUE };
  const cl_int status = clEnqueueNDRangeKernel (
      self->queue, kernel, 2, NULL, global, local, EVENTS (self, command));

  return add_command (self, &command, status, error);
}

gboolean
gst_cl_batch_submit (GstClBatch *self, GError **error)
{
  return gst_cl_check (
      clFlush (self->queue), "submit work to the device", error);
}

/* Keeps the first failure. */
static gboolean
note (GstClBatch *self, cl_int status, const gchar *step)
{
  return gst_cl_check (status, step, self->error ? NULL : &self->error);
}

/* CL_COMPLETE, a later stage above it, or an error below it. */
static cl_int
event_state (GstClBatch *self, cl_event event)
{
  cl_int state = CL_COMPLETE;

  note (self,
      clGetEventInfo (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof (state),
          &state, NULL),
      "ask how the device's work went");
  return state;
}

static cl_ulong
event_time (GstClBatch *self, cl_event event, cl_profiling_info moment)
{
  cl_ulong time = 0;

  note (self,
      clGetEventProfilingInfo (event, moment, sizeof (time), &time, NULL),
      "time a kernel");
  return time;
}

static void
count_kernel_time (GstClBatch *self)
{
  guint64 total = 0;

  for (guint i = 0; i < self->commands->len; i++) {
    const Command *command = &g_array_index (self->commands, Command, i);

    if (command->is_kernel)
      total += event_time (self, command->event, CL_PROFILING_COMMAND_END) -
          event_time (self, command->event, CL_PROFILING_COMMAND_START);
  }
  if (total > 0) {
    gst_cl_queues_count (self->queues, GST_CL_COUNT_KERNEL_TIME, total);
    gst_cl_queues_count (
        self->queues, GST_CL_COUNT_TIMED_FRAMES, !self->is_part);
  }
}

static void
finish_locked (GstClBatch *self)
{
  cl_event last = last_event (self);
  const cl_int waited = last ? clWaitForEvents (1, &last) : CL_SUCCESS;

  /* Callers free what the commands use, so they must really be over. */
  if (waited != CL_SUCCESS)
    clFinish (self->queue);

  /* The earliest failure is the cause of the others. */
  for (guint i = 0; i < self->sources->len; i++)
    gst_cl_batch_wait (
        self->sources->pdata[i], self->error ? NULL : &self->error);
  for (guint i = 0; i < self->commands->len; i++) {
    const Command *command = &g_array_index (self->commands, Command, i);
    const cl_int state = event_state (self, command->event);

    note (self, MIN (state, CL_SUCCESS), command->step);
  }
  note (self, waited, "wait for the device");

  if (!self->error && self->queues->context->device.profiled &&
      self->queue == self->queues->handles[GST_CL_QUEUE_COMPUTE])
    count_kernel_time (self);
  g_ptr_array_set_size (self->sources, 0);
  self->finished = TRUE;
}

gboolean
gst_cl_batch_is_finished (GstClBatch *self)
{
  /* Whoever holds the lock is waiting for the batch. */
  if (!g_mutex_trylock (&self->lock))
    return FALSE;

  if (!self->finished &&
      (!last_event (self) ||
          event_state (self, last_event (self)) <= CL_COMPLETE))
    finish_locked (self);

  const gboolean finished = self->finished;
  g_mutex_unlock (&self->lock);
  return finished;
}

gboolean
gst_cl_batch_wait (GstClBatch *self, GError **error)
{
  g_mutex_lock (&self->lock);
  if (!self->finished)
    finish_locked (self);
  g_mutex_unlock (&self->lock);

  if (self->error && error)
    *error = g_error_copy (self->error);
  return self->error == NULL;
}
