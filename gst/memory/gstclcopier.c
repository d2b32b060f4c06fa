/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcopier.h"

#include <string.h>

#define MAX_THREADS 8
/* Less than this is not worth waking a thread for. */
#define MIN_SLICE_BYTES ((gsize) 512 * 1024)

static guint
thread_count (void)
{
  return MIN (g_get_num_processors (), MAX_THREADS);
}

GstTaskPool *
gst_cl_copier_new (void)
{
  GstTaskPool *copier = gst_shared_task_pool_new ();

  gst_shared_task_pool_set_max_threads (
      GST_SHARED_TASK_POOL (copier), thread_count ());
  gst_task_pool_prepare (copier, NULL);
  return copier;
}

void
gst_cl_copier_free (GstTaskPool *copier)
{
  gst_task_pool_cleanup (copier);
  gst_object_unref (copier);
}

static void
copy_slice (gpointer data)
{
  const GstClRows *slice = data;

  if (slice->from_stride == slice->to_stride &&
      slice->to_stride == (gint64) slice->row_bytes) {
    memcpy (slice->to, slice->from, slice->row_bytes * slice->rows);
    return;
  }
  for (gint row = 0; row < slice->rows; row++)
    memcpy (slice->to + row * slice->to_stride,
        slice->from + row * slice->from_stride, slice->row_bytes);
}

void
gst_cl_copier_copy (GstTaskPool *copier, const GstClRows *rows)
{
  const gsize worthwhile = rows->row_bytes * rows->rows / MIN_SLICE_BYTES;
  const gint count = (gint) CLAMP (worthwhile, 1, thread_count ());
  GstClRows slices[MAX_THREADS];
  gpointer tasks[MAX_THREADS] = { NULL };

  for (gint i = 0; i < count; i++) {
    const gint first = rows->rows * i / count;

    slices[i] = *rows;
    slices[i].from += first * rows->from_stride;
    slices[i].to += first * rows->to_stride;
    slices[i].rows = rows->rows * (i + 1) / count - first;

    /* This thread takes the last slice, and any that no other can. */
    if (i + 1 < count)
      tasks[i] = gst_task_pool_push (copier, copy_slice, &slices[i], NULL);
    if (!tasks[i])
      copy_slice (&slices[i]);
  }

  for (gint i = 0; i < count; i++) {
    if (tasks[i])
      gst_task_pool_join (copier, tasks[i]);
  }
}
