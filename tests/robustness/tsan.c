/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GLib and GStreamer are not instrumented, and ThreadSanitizer sees neither
 * their futexes nor their reference counts. These functions stand in front of
 * the real ones and tell it which order they establish. */
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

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
