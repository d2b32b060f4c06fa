/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "limit.h"

#include <pthread.h>
#include <string.h>

typedef void (*PassFunc) (guint8 *out, const guint8 *in, gsize size);

typedef struct
{
  const Clip *clip;
  guint8 *out;
  const guint8 *in;
  PassFunc function; /* NULL ends the workers */
  guint n_workers;
  gint started;
  pthread_barrier_t barrier;
} Pass;

gdouble
median_of (gdouble (*step) (gpointer data, guint number), gpointer data,
    gdouble seconds)
{
  g_autoptr (GArray) times = series_new ();
  gdouble start = now_ms () + seconds * 250, end = start + seconds * 1000;

  for (guint number = 0; times->len < 5 || now_ms () < end; number++) {
    gboolean warm = number > 0 && now_ms () >= start;
    gdouble time = step (data, number);

    if (warm)
      series_add (times, time);
  }
  return series_percentile (times, 50);
}

static void
copy_bytes (guint8 *out, const guint8 *in, gsize size)
{
  memcpy (out, in, size);
}

/* memcpy() may bypass the cache, which is not always the faster way. */
static void
invert_bytes (guint8 *out, const guint8 *in, gsize size)
{
  for (gsize i = 0; i < size; i++)
    out[i] = ~in[i];
}

static gpointer
work (gpointer data)
{
  Pass *pass = data;
  gsize index = g_atomic_int_add (&pass->started, 1);
  gsize start = pass->clip->size * index / pass->n_workers;
  gsize end = pass->clip->size * (index + 1) / pass->n_workers;

  for (;;) {
    pthread_barrier_wait (&pass->barrier);
    if (!pass->function)
      return NULL;
    pass->function (pass->out + start, pass->in + start, end - start);
    pthread_barrier_wait (&pass->barrier);
  }
}

static gdouble
time_pass (gpointer data, guint number)
{
  Pass *pass = data;
  gdouble start = now_ms ();

  pass->in = pass->clip->frames[number % pass->clip->count];
  pthread_barrier_wait (&pass->barrier);
  pthread_barrier_wait (&pass->barrier);
  return now_ms () - start;
}

void
report_host_limit (const Clip *clip, gdouble seconds)
{
  g_autofree guint8 *out = g_malloc (clip->size);
  Pass pass = {
    .clip = clip, .out = out, .n_workers = g_get_num_processors ()
  };
  g_autoptr (GPtrArray) workers = g_ptr_array_new ();
  gdouble copy, invert;

  pthread_barrier_init (&pass.barrier, NULL, pass.n_workers + 1);
  for (guint i = 0; i < pass.n_workers; i++)
    g_ptr_array_add (workers, g_thread_new ("pass", work, &pass));

  pass.function = copy_bytes;
  copy = median_of (time_pass, &pass, seconds);
  pass.function = invert_bytes;
  invert = median_of (time_pass, &pass, seconds);
  report ("host-pass-ms", MIN (copy, invert));

  pass.function = NULL;
  pthread_barrier_wait (&pass.barrier);
  for (guint i = 0; i < workers->len; i++)
    g_thread_join (workers->pdata[i]);
  pthread_barrier_destroy (&pass.barrier);
}
