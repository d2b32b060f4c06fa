/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A thread writes one variant's name at a time to the process, which answers
 * with its error, if any. The process ends when its socket closes. */

#include "gstclhelper.h"

#include "gstcldebug.h"
#include "gstcldisk.h"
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
  gboolean urgent;

  GMutex lock;
  GCond changed;
  GThread *thread;
  GQueue orders; /* each stays until it is finished */
  GHashTable *requested;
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
gst_cl_helper_new (
    GstClCache *cache, const GstClDevice *device, gboolean urgent)
{
  GstClHelper *self = g_new0 (GstClHelper, 1);

  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_helper_debug, "clhelper", "The process that builds kernels ahead");
  self->cache = cache;
  self->device = device;
  self->program = gst_cl_spawn_find_helper ();
  self->ended = self->program == NULL;
  self->urgent = urgent;
  self->requested = g_hash_table_new (NULL, NULL);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

void
gst_cl_helper_free (GstClHelper *self)
{
  g_mutex_lock (&self->lock);
  self->ended = TRUE;
  if (self->child)
    gst_cl_child_hang_up (self->child);
  g_cond_signal (&self->changed);
  g_mutex_unlock (&self->lock);
  g_clear_pointer (&self->thread, g_thread_join);

  g_hash_table_unref (self->requested);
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
  gboolean wanted = gst_cl_disk_is_writable ();

  /* Even at idle priority it would slow a compiler that shares its core. */
  for (gboolean busy = !self->urgent; wanted && busy;) {
    wanted = pause_before_start (self);
    busy = gst_cl_cache_is_compiling (self->cache);
  }

  GstClChild *child = wanted
      ? gst_cl_child_spawn (self->program, self->device->identity, self->urgent)
      : NULL;

  g_mutex_lock (&self->lock);
  self->child = child;
  wanted = !self->ended;
  g_mutex_unlock (&self->lock);
  return child && wanted;
}

/* FALSE if the process is of no use. */
static gboolean
carry_out (GstClHelper *self, GstClOrder *order)
{
  if (g_atomic_int_get (&order->withdrawn) ||
      gst_cl_cache_is_stored (self->cache, order->variant))
    return TRUE;

  GST_DEBUG ("building %s", order->variant);
  g_autofree gchar *answer = self->child || start_child (self)
      ? gst_cl_child_ask (self->child, order->variant)
      : NULL;
  order->failure = answer && *answer ? g_strdup (answer) : NULL;
  return answer != NULL;
}

static gpointer
serve_orders (gpointer data)
{
  GstClHelper *self = data;

  g_mutex_lock (&self->lock);
  while (!self->ended) {
    GstClOrder *order = g_queue_peek_head (&self->orders);

    if (!order) {
      g_clear_pointer (&self->child, gst_cl_child_free);
      g_cond_wait (&self->changed, &self->lock);
      continue;
    }

    g_mutex_unlock (&self->lock);
    const gboolean answered = carry_out (self, order);
    g_mutex_lock (&self->lock);

    order_finish (g_queue_pop_head (&self->orders));
    if (!answered && !self->ended) {
      GST_WARNING ("%s is missing, has failed or can store nothing, so kernels "
                   "are built on demand",
          self->program);
      self->ended = TRUE;
    }
  }
  g_queue_clear_full (&self->orders, order_finish);
  g_clear_pointer (&self->child, gst_cl_child_free);
  g_mutex_unlock (&self->lock);
  return NULL;
}

GstClOrder *
gst_cl_helper_order (GstClHelper *self, const gchar *variant)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstClOrder *order = g_atomic_rc_box_new0 (GstClOrder);

  order->variant = gst_cl_variant_ref (variant);
  if (!self->thread && !self->ended)
    self->thread = g_thread_try_new ("clhelper", serve_orders, self, NULL);
  order->finished = !self->thread || self->ended;
  if (!order->finished)
    g_queue_push_tail (&self->orders, g_atomic_rc_box_acquire (order));
  g_cond_signal (&self->changed);
  return order;
}

void
gst_cl_helper_request (GstClHelper *self, const gchar *variant)
{
  g_mutex_lock (&self->lock);
  const gboolean is_new =
      g_hash_table_add (self->requested, (gpointer) variant);
  g_mutex_unlock (&self->lock);

  if (is_new)
    g_atomic_rc_box_release_full (
        gst_cl_helper_order (self, variant), order_clear);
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

  return self->orders.length;
}
