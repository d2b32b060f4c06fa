/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcopier.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define MAX_HELPERS 11
/* Small, so that the start of a frame is ready soon. */
#define SLICE_BYTES ((gsize) 128 * 1024)
/* Less is not worth waking a thread for. */
#define BYTES_A_HELPER ((gsize) 512 * 1024)
#define CACHE_LINE 64
#define PAGE_BYTES 4096

/* Some rows of a plane, for one thread to copy. */
typedef struct
{
  const guint8 *from;
  guint8 *to;
  gint64 from_stride, to_stride;
  gsize row_bytes;
  gint rows;
  gint copied; /* atomic */
} Slice;

/* One frame's. A helper that wakes late holds it, and finds nothing to do. */
typedef struct
{
  GArray *slices;
  gint claimed; /* atomic */
  gboolean bypasses_cache;
  GstClCopyGate gate;
  gpointer gate_data;
} Copy;

struct _GstClCopier
{
  GThreadPool *pool; /* or NULL */
  guint helpers;
  Copy *copy;
  guint reached; /* slices known to be copied */
};

/* memcpy() would first read the destination, as it sees only a small piece. */
static void
copy_past_cache (guint8 *to, const guint8 *from, gsize size)
{
  gsize done = 0;

#ifdef __SSE2__
  done = MIN (-(guintptr) to % CACHE_LINE, size);
  memcpy (to, from, done);
  for (; done + CACHE_LINE <= size; done += CACHE_LINE) {
    /* A CPU's own prefetcher stops at each page. */
    _mm_prefetch (from + done + PAGE_BYTES, _MM_HINT_T1);
    for (gsize at = done; at < done + CACHE_LINE; at += sizeof (__m128i))
      _mm_stream_si128 ((__m128i *) (to + at),
          _mm_loadu_si128 ((const __m128i *) (from + at)));
  }
  _mm_sfence ();
#endif
  memcpy (to + done, from + done, size - done);
}

static void
pass_gate (const Copy *copy, const Slice *slice)
{
  if (copy->gate)
    copy->gate (
        slice->to + (slice->rows - 1) * slice->to_stride + slice->row_bytes,
        copy->gate_data);
}

/* FALSE if every slice has been claimed. */
static gboolean
copy_next_slice (Copy *copy)
{
  const guint count = copy->slices->len;

  if ((guint) g_atomic_int_get (&copy->claimed) >= count)
    return FALSE;

  const guint index = g_atomic_int_add (&copy->claimed, 1);
  if (index >= count)
    return FALSE;

  Slice *slice = &g_array_index (copy->slices, Slice, index);
  pass_gate (copy, slice);
  for (gint row = 0; row < slice->rows; row++) {
    guint8 *to = slice->to + row * slice->to_stride;
    const guint8 *from = slice->from + row * slice->from_stride;

    if (copy->bypasses_cache)
      copy_past_cache (to, from, slice->row_bytes);
    else
      memcpy (to, from, slice->row_bytes);
  }
  g_atomic_int_set (&slice->copied, TRUE);
  return TRUE;
}

static void
copy_clear (gpointer copy)
{
  g_array_unref (((Copy *) copy)->slices);
}

static void
help (gpointer copy, gpointer unused)
{
  while (copy_next_slice (copy))
    continue;
  g_atomic_rc_box_release_full (copy, copy_clear);
}

/* One pool for the process, for as long as any copier uses it. */
static GThreadPool *shared_pool;
static guint shared_pool_users;
G_LOCK_DEFINE_STATIC (shared_pool);

static guint
count_helpers (void)
{
  return MIN (g_get_num_processors () - 1, MAX_HELPERS);
}

/* NULL if the system refuses the threads. */
static GThreadPool *
shared_pool_ref (void)
{
  g_autoptr (GError) error = NULL;

  G_LOCK (shared_pool);
  if (!shared_pool)
    shared_pool =
        g_thread_pool_new (help, NULL, (gint) count_helpers (), TRUE, &error);
  if (error && shared_pool)
    g_thread_pool_free (g_steal_pointer (&shared_pool), TRUE, TRUE);
  GThreadPool *pool = shared_pool;
  shared_pool_users += pool != NULL;
  G_UNLOCK (shared_pool);
  return pool;
}

static void
shared_pool_unref (void)
{
  G_LOCK (shared_pool);
  if (--shared_pool_users == 0)
    g_thread_pool_free (g_steal_pointer (&shared_pool), FALSE, TRUE);
  G_UNLOCK (shared_pool);
}

GstClCopier *
gst_cl_copier_new (gsize frame_size)
{
  GstClCopier *self = g_new0 (GstClCopier, 1);
  const guint helpers = MIN (count_helpers (), frame_size / BYTES_A_HELPER);

  self->pool = helpers > 0 ? shared_pool_ref () : NULL;
  self->helpers = self->pool ? helpers : 0;
  return self;
}

void
gst_cl_copier_free (GstClCopier *self)
{
  if (self->pool)
    shared_pool_unref ();
  g_free (self);
}

static GArray *
cut_slices (
    const GstClLayout *layout, const GstClRows *from, const GstClRows *to)
{
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (Slice));

  for (gint i = 0; i < layout->n_planes; i++) {
    const gsize row_bytes = gst_cl_layout_row_bytes (layout, i);
    const gint rows = MIN (from->count[i], to->count[i]);
    const gint step = (gint) (SLICE_BYTES / row_bytes) + 1;

    for (gint row = 0; row < rows; row += step) {
      Slice slice = {
        .from = from->first[i] + row * from->stride[i],
        .to = to->first[i] + row * to->stride[i],
        .from_stride = from->stride[i],
        .to_stride = to->stride[i],
        .row_bytes = row_bytes,
        .rows = MIN (step, rows - row),
      };

      if (slice.from_stride == slice.to_stride &&
          slice.to_stride == (gint64) row_bytes) {
        slice.row_bytes *= slice.rows;
        slice.rows = 1;
      }
      g_array_append_val (slices, slice);
    }
  }
  return slices;
}

void
gst_cl_copier_start (GstClCopier *self, const GstClLayout *layout,
    const GstClRows *from, const GstClRows *to, GstClCopyGate gate,
    gpointer gate_data)
{
  self->copy = g_atomic_rc_box_new (Copy);
  *self->copy = (Copy){ .slices = cut_slices (layout, from, to),
    .bypasses_cache = self->helpers > 0,
    .gate = gate,
    .gate_data = gate_data };
  self->reached = 0;
  for (guint i = 0; i < self->helpers; i++)
    g_thread_pool_push (self->pool, g_atomic_rc_box_acquire (self->copy), NULL);
}

static Slice *
next_awaited (GstClCopier *self)
{
  GArray *slices = self->copy->slices;

  return self->reached < slices->len
      ? &g_array_index (slices, Slice, self->reached)
      : NULL;
}

/* A slice takes less time than a sleeping thread takes to wake. */
static void
await (GstClCopier *self, Slice *slice)
{
  while (!g_atomic_int_get (&slice->copied)) {
    if (!copy_next_slice (self->copy)) {
      pass_gate (self->copy, slice);
      g_thread_yield ();
    }
  }
  self->reached++;
}

void
gst_cl_copier_reach (GstClCopier *self, const guint8 *end)
{
  for (Slice *slice; (slice = next_awaited (self)) && slice->to < end;)
    await (self, slice);
}

void
gst_cl_copier_finish (GstClCopier *self)
{
  for (Slice *slice; (slice = next_awaited (self));)
    await (self, slice);
  g_atomic_rc_box_release_full (g_steal_pointer (&self->copy), copy_clear);
}
