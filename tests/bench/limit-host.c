/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fastest pass from one frame in host memory to another, on all cores. */
#include "clip.h"
#include "figures.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define PAGE_BYTES 4096
/* Workers take a piece at a time, so that a slow core does not hold up all. */
#define PIECE_BYTES (256 << 10)

typedef void (*PassFunc) (guint8 *out, const guint8 *in, gsize size);

typedef struct
{
  const Clip *clip;
  guint8 *out;
  const guint8 *in;
  PassFunc function; /* NULL ends the workers */
  gssize claimed;    /* atomic: the bytes that workers have taken on */
  pthread_barrier_t barrier;
} Pass;

static void
copy_bytes (guint8 *out, const guint8 *in, gsize size)
{
  memcpy (out, in, size);
}

/* memcpy() chooses whether to bypass the cache, and not always the faster way.
 * This never does, and stream_bytes() always. */
static void
invert_bytes (guint8 *out, const guint8 *in, gsize size)
{
  for (gsize i = 0; i < size; i++)
    out[i] = ~in[i];
}

#ifdef __SSE2__
static void
stream_bytes (guint8 *out, const guint8 *in, gsize size)
{
  gsize whole = GST_ROUND_DOWN_16 (size);

  for (gsize i = 0; i < whole; i += sizeof (__m128i))
    _mm_stream_si128 (
        (__m128i *) (out + i), _mm_loadu_si128 ((const __m128i *) (in + i)));
  _mm_sfence ();
  memcpy (out + whole, in + whole, size - whole);
}
#endif

static const PassFunc pass_functions[] = {
  copy_bytes,
  invert_bytes,
#ifdef __SSE2__
  stream_bytes,
#endif
};

static gpointer
work (gpointer data)
{
  Pass *pass = data;
  gsize size = pass->clip->size, start;

  for (;;) {
    pthread_barrier_wait (&pass->barrier);
    if (!pass->function)
      return NULL;
    while ((start = g_atomic_pointer_add (&pass->claimed, PIECE_BYTES)) < size)
      pass->function (
          pass->out + start, pass->in + start, MIN (PIECE_BYTES, size - start));
    pthread_barrier_wait (&pass->barrier);
  }
}

static gdouble
time_pass (gpointer data, guint number)
{
  Pass *pass = data;
  gdouble start = now_ms ();

  pass->in = pass->clip->frames[number % pass->clip->count];
  pass->claimed = 0;
  pthread_barrier_wait (&pass->barrier);
  pthread_barrier_wait (&pass->barrier);
  return now_ms () - start;
}

void
measure_host_copy (const Options *options)
{
  Clip *clip = clip_new (options);
  guint n_workers = g_get_num_processors ();
  gsize out_size = GST_ROUND_UP_N (clip->size, PAGE_BYTES);
  Pass pass = { .clip = clip, .out = aligned_alloc (PAGE_BYTES, out_size) };
  g_autoptr (GPtrArray) workers = g_ptr_array_new ();
  gdouble least = G_MAXDOUBLE;

  if (!pass.out)
    fail ("no memory for a frame");
#ifdef MADV_HUGEPAGE
  /* As the plugin does for its output. */
  madvise (pass.out, out_size, MADV_HUGEPAGE);
#endif
  pthread_barrier_init (&pass.barrier, NULL, n_workers + 1);
  for (guint i = 0; i < n_workers; i++)
    g_ptr_array_add (workers, g_thread_new ("pass", work, &pass));

  for (guint i = 0; i < G_N_ELEMENTS (pass_functions); i++) {
    pass.function = pass_functions[i];
    gdouble median = median_of (time_pass, &pass, options->seconds / 4);
    least = MIN (least, median);
  }
  report ("frame-ms", least);

  pass.function = NULL;
  pthread_barrier_wait (&pass.barrier);
  for (guint i = 0; i < workers->len; i++)
    g_thread_join (workers->pdata[i]);
  pthread_barrier_destroy (&pass.barrier);
  free (pass.out);
  clip_free (clip);
}
