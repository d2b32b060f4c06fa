/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsignals.h"

#ifdef G_OS_UNIX

#include <dlfcn.h>
#include <signal.h>

#define STANDARD_SIGNALS 32

struct _GstClSignalGuard
{
  struct sigaction saved[STANDARD_SIGNALS];
  stack_t stack; /* this thread's, which LLVM swaps for one of its own */
};

/* A build takes seconds, and meanwhile the application may install handlers
 * of its own. So only those that live in a driver's libraries are undone. */
static gboolean
belongs_to_driver (const struct sigaction *action)
{
  Dl_info library;

  return dladdr ((void *) action->sa_handler, &library) && library.dli_fname &&
      g_regex_match_simple (
          "(^|/)lib(pocl|LLVM|clang|common_clang|opencl-clang|intelocl|"
          "oclgrind)[^/]*$",
          library.dli_fname, 0, 0);
}

GstClSignalGuard *
gst_cl_signal_guard_begin (void)
{
  GstClSignalGuard *guard = g_new0 (GstClSignalGuard, 1);

  for (gint number = 1; number < STANDARD_SIGNALS; number++)
    sigaction (number, NULL, &guard->saved[number]);
  sigaltstack (NULL, &guard->stack);
  return guard;
}

void
gst_cl_signal_guard_end (GstClSignalGuard *guard)
{
  for (gint number = 1; number < STANDARD_SIGNALS; number++) {
    const struct sigaction *saved = &guard->saved[number];
    struct sigaction now;

    /* A guard that began inside another has saved the driver's handler. */
    if (sigaction (number, NULL, &now) == 0 &&
        now.sa_handler != saved->sa_handler && belongs_to_driver (&now) &&
        !belongs_to_driver (saved))
      sigaction (number, saved, NULL);
  }
  sigaltstack (&guard->stack, NULL);
  g_free (guard);
}

#else

GstClSignalGuard *
gst_cl_signal_guard_begin (void)
{
  return NULL;
}

void
gst_cl_signal_guard_end (GstClSignalGuard *guard)
{
}

#endif
