/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GLib and GStreamer are not instrumented, and ThreadSanitizer sees neither
 * their futexes nor their reference counts. These functions stand in front of
 * the real ones and tell it which order they establish. */
#include <dlfcn.h>
#include <gst/gst.h>

/* Their header comes with a package that clang-tidy does not bring. */
void __tsan_acquire (void *address);
void __tsan_release (void *address);

static gpointer
find_real (gpointer *cache, const gchar *name)
{
  gpointer function = __atomic_load_n (cache, __ATOMIC_RELAXED);

  if (!function) {
    function = dlsym (RTLD_NEXT, name);
    __atomic_store_n (cache, function, __ATOMIC_RELAXED);
  }
  return function;
}

#define REAL(name) \
  ({ \
    static gpointer cache; \
    (__typeof__ (&name)) find_real (&cache, #name); \
  })

#define LOCK(name, type) \
  void name (type *lock) \
  { \
    REAL (name) (lock); \
    __tsan_acquire (lock); \
  }

#define TRYLOCK(name, type) \
  gboolean name (type *lock) \
  { \
    gboolean locked = REAL (name) (lock); \
    if (locked) \
      __tsan_acquire (lock); \
    return locked; \
  }

#define UNLOCK(name, type) \
  void name (type *lock) \
  { \
    __tsan_release (lock); \
    REAL (name) (lock); \
  }

LOCK (g_mutex_lock, GMutex)
TRYLOCK (g_mutex_trylock, GMutex)
UNLOCK (g_mutex_unlock, GMutex)
LOCK (g_rec_mutex_lock, GRecMutex)
TRYLOCK (g_rec_mutex_trylock, GRecMutex)
UNLOCK (g_rec_mutex_unlock, GRecMutex)

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  gboolean signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

#undef g_once_init_enter
#undef g_once_init_leave

gboolean
g_once_init_enter (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return first;
}

void
g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

/* Drops a reference that is not the last, with atomics that are seen. The last
 * is left to the real function, ordered after all the others. */
static gboolean
drop_shared_reference (gint *count)
{
  gint seen = g_atomic_int_get (count);

  while (seen > 1 && !g_atomic_int_compare_and_exchange (count, seen, seen - 1))
    seen = g_atomic_int_get (count);
  return seen > 1;
}

void
gst_mini_object_unref (GstMiniObject *mini_object)
{
  if (!drop_shared_reference (&mini_object->refcount))
    REAL (gst_mini_object_unref) (mini_object);
}

void
gst_object_unref (gpointer object)
{
  if (!drop_shared_reference ((gint *) &G_OBJECT (object)->ref_count))
    REAL (gst_object_unref) (object);
}

static _Thread_local GDestroyNotify real_clear;

static void
clear_after_the_others (gpointer box)
{
  __tsan_acquire (box);
  if (real_clear)
    real_clear (box);
}

void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  real_clear = clear_func;
  __tsan_release (mem_block);
  REAL (g_atomic_rc_box_release_full) (mem_block, clear_after_the_others);
}

typedef struct
{
  GFunc func;
  gpointer user_data;
} PoolWork;

static void
work_after_the_push (gpointer data, gpointer user_data)
{
  const PoolWork *work = user_data;

  __tsan_acquire (data);
  work->func (data, work->user_data);
}

GThreadPool *
g_thread_pool_new (GFunc func, gpointer user_data, gint max_threads,
    gboolean exclusive, GError **error)
{
  PoolWork *work = g_new (PoolWork, 1);

  *work = (PoolWork){ func, user_data };
  return REAL (g_thread_pool_new) (
      work_after_the_push, work, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  __tsan_release (data);
  return REAL (g_thread_pool_push) (pool, data, error);
}
