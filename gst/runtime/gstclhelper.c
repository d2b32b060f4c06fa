/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A thread writes one variant's name at a time to the process, which answers
 * with its error, if any. The process ends when its socket closes. */

#include "gstclhelper.h"

#include "gstcldebug.h"
#include "gstclspawn.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_helper_debug);
#define GST_CAT_DEFAULT gst_cl_helper_debug

/* Lets first frames go first, and spares a short pipeline the process. */
#define START_DELAY (500 * G_TIME_SPAN_MILLISECOND)

struct _GstClHelper
{
  GstClCache *cache;
  const GstClDevice *device;
  gchar *program;

  GMutex lock;
  GCond changed;
  GThread *thread;
  GQueue urgent, later; /* a variant stays until it has been seen to */
  GQueue orders;
  GHashTable *done;
  GstClChild *child;
  gboolean ended;
};

struct _GstClOrder
{
  const gchar *variant;
  gchar *failure;
  gint finished, withdrawn; /* atomic */
};

static void
order_clear (gpointer data)
{
  GstClOrder *order = data;

  gst_cl_variant_unref (order->variant);
  g_free (order->failure);
}

/* Drops the helper's reference. */
static void
order_finish (gpointer order)
{
  g_atomic_int_set (&((GstClOrder *) order)->finished, TRUE);
  g_atomic_rc_box_release_full (order, order_clear);
}

GstClHelper *
gst_cl_helper_new (GstClCache *cache, const GstClDevice *device)
{
  GstClHelper *self = g_new0 (GstClHelper, 1);

  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_helper_debug, "clhelper", "The process that builds kernels ahead");
  self->cache = cache;
  self->device = device;
  self->program = gst_cl_spawn_find_helper ();
  self->ended = self->program == NULL;
  self->done = g_hash_table_new (NULL, NULL);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

static void
end_locked (GstClHelper *self)
{
  self->ended = TRUE;
  g_queue_clear (&self->urgent);
  g_queue_clear (&self->later);
  g_queue_clear_full (&self->orders, order_finish);
  if (self->child)
    gst_cl_child_hang_up (self->child);
  g_cond_signal (&self->changed);
}

void
gst_cl_helper_free (GstClHelper *self)
{
  g_mutex_lock (&self->lock);
  end_locked (self);
  g_mutex_unlock (&self->lock);
  g_clear_pointer (&self->thread, g_thread_join);

  g_hash_table_unref (self->done);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self->program);
  g_free (self);
}

/* FALSE if the helper has ended meanwhile. */
static gboolean
pause_before_start (GstClHelper *self)
{
  const gint64 due = g_get_monotonic_time () + START_DELAY;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (!self->ended && g_cond_wait_until (&self->changed, &self->lock, due))
    continue;
  return !self->ended;
}

static gboolean
start_child (GstClHelper *self)
{
  gboolean wanted;

  /* Even at idle priority it would slow a compiler that shares its core. */
  do
    wanted = pause_before_start (self);
  while (wanted && gst_cl_cache_is_compiling (self->cache));

  GstClChild *child = wanted
      ? gst_cl_child_spawn (self->program, self->device->identity)
      : NULL;

  g_mutex_lock (&self->lock);
  self->child = child;
  wanted = !self->ended;
  g_mutex_unlock (&self->lock);
  return child && wanted;
}

/* Why the build failed; empty if it did not, and NULL if there is no answer. */
static gchar *
see_to (GstClHelper *self, const gchar *variant)
{
  if (gst_cl_cache_is_stored (self->cache, variant))
    return g_strdup ("");

  GST_DEBUG ("building %s", variant);
  return self->child || start_child (self)
      ? gst_cl_child_ask (self->child, variant)
      : NULL;
}

static gpointer
serve_requests (gpointer data)
{
  GstClHelper *self = data;

  g_mutex_lock (&self->lock);
  while (!self->ended) {
    GstClOrder *order = g_queue_pop_head (&self->orders);
    const gchar *variant = order
        ? order->variant
        : g_queue_peek_head (
              self->urgent.length ? &self->urgent : &self->later);

    if (order && g_atomic_int_get (&order->withdrawn)) {
      order_finish (order);
      continue;
    }
    if (!variant) {
      g_clear_pointer (&self->child, gst_cl_child_free);
      g_cond_wait (&self->changed, &self->lock);
      continue;
    }

    g_mutex_unlock (&self->lock);
    g_autofree gchar *answer = see_to (self, variant);
    g_mutex_lock (&self->lock);

    if (order) {
      order->failure = answer && *answer ? g_strdup (answer) : NULL;
      order_finish (order);
    } else {
      g_hash_table_add (self->done, (gpointer) variant);
      g_queue_remove (&self->urgent, variant);
      g_queue_remove (&self->later, variant);
    }
    if (!answer && !self->ended) {
      GST_WARNING (
          "%s is missing or has failed, so kernels are built on demand",
          self->program);
      end_locked (self);
    }
  }
  g_clear_pointer (&self->child, gst_cl_child_free);
  g_mutex_unlock (&self->lock);
  return NULL;
}

static void
wake_locked (GstClHelper *self)
{
  g_cond_signal (&self->changed);
  if (!self->thread && !self->ended)
    self->thread = g_thread_try_new ("clhelper", serve_requests, self, NULL);
  if (!self->thread || self->ended)
    end_locked (self);
}

void
gst_cl_helper_request (GstClHelper *self, const gchar *variant, gboolean urgent)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GQueue *queue = urgent ? &self->urgent : &self->later;

  if (self->ended || g_hash_table_contains (self->done, variant) ||
      g_queue_find (&self->urgent, variant) || g_queue_find (queue, variant))
    return;

  g_queue_remove (&self->later, variant);
  g_queue_push_tail (queue, (gpointer) variant);
  wake_locked (self);
}

GstClOrder *
gst_cl_helper_order (GstClHelper *self, const gchar *variant)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstClOrder *order = g_atomic_rc_box_new0 (GstClOrder);

  order->variant = gst_cl_variant_ref (variant);
  g_queue_push_tail (&self->orders, g_atomic_rc_box_acquire (order));
  wake_locked (self);
  return order;
}

gboolean
gst_cl_order_is_finished (GstClOrder *order, GError **error)
{
  if (!g_atomic_int_get (&order->finished))
    return FALSE;

  if (order->failure)
    g_set_error_literal (
        error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED, order->failure);
  return TRUE;
}

void
gst_cl_order_withdraw (GstClOrder *order)
{
  g_atomic_int_set (&order->withdrawn, TRUE);
  g_atomic_rc_box_release_full (order, order_clear);
}

guint
gst_cl_helper_count_pending (GstClHelper *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->urgent.length + self->later.length;
}
