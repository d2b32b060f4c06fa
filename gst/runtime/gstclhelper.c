/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A thread writes one variant's name at a time to the process, which answers
 * with a byte. The process ends when its socket closes. */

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
  GHashTable *done;
  GstClChild *child;
  gboolean ended;
};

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

static gboolean
start_child (GstClHelper *self)
{
  const gint64 due = g_get_monotonic_time () + START_DELAY;

  g_mutex_lock (&self->lock);
  while (!self->ended && g_cond_wait_until (&self->changed, &self->lock, due))
    continue;
  gboolean wanted = !self->ended;
  g_mutex_unlock (&self->lock);

  GstClChild *child = wanted
      ? gst_cl_child_spawn (self->program, self->device->identity)
      : NULL;

  g_mutex_lock (&self->lock);
  self->child = child;
  wanted = !self->ended;
  g_mutex_unlock (&self->lock);
  return child && wanted;
}

static gboolean
see_to (GstClHelper *self, const gchar *variant)
{
  if (gst_cl_cache_is_stored (self->cache, variant))
    return TRUE;

  GST_DEBUG ("building %s", variant);
  return (self->child || start_child (self)) &&
      gst_cl_child_ask (self->child, variant);
}

static gpointer
serve_requests (gpointer data)
{
  GstClHelper *self = data;

  g_mutex_lock (&self->lock);
  while (!self->ended) {
    gchar *variant =
        g_queue_peek_head (self->urgent.length ? &self->urgent : &self->later);

    if (!variant) {
      g_clear_pointer (&self->child, gst_cl_child_free);
      g_cond_wait (&self->changed, &self->lock);
      continue;
    }

    g_mutex_unlock (&self->lock);
    const gboolean answered = see_to (self, variant);
    g_mutex_lock (&self->lock);

    g_hash_table_add (self->done, variant);
    g_queue_remove (&self->urgent, variant);
    g_queue_remove (&self->later, variant);
    if (!answered && !self->ended) {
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
  g_cond_signal (&self->changed);
  if (!self->thread)
    self->thread = g_thread_try_new ("clhelper", serve_requests, self, NULL);
  if (!self->thread)
    end_locked (self);
}

guint
gst_cl_helper_count_pending (GstClHelper *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->urgent.length + self->later.length;
}
