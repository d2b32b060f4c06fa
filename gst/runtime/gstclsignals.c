/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclsignals.h"

#ifdef G_OS_UNIX

#include <dlfcn.h>
#include <signal.h>
#include <string.h>

#define STANDARD_SIGNALS 32

struct _GstClSignalGuard
{
  struct sigaction saved[STANDARD_SIGNALS];
  stack_t stack; /* this thread's, which LLVM swaps for one of its own */
};

typedef void (*Handler) (int number, siginfo_t *info, void *context);

static Handler pocl_division_handler; /* atomic */
static struct sigaction application_division_action;

static gboolean
library_has_in_name (const void *address, const gchar *text)
{
  Dl_info library;

  return dladdr (address, &library) && library.dli_fname &&
      strstr (library.dli_fname, text);
}

static void
on_division (int number, siginfo_t *info, void *context)
{
  const struct sigaction *own = &application_division_action;

  /* PoCL makes a library of each kernel, and names it after the kernel. */
  if (info->si_code > 0 &&
      library_has_in_name (info->si_addr, "/gst_cl_user_code.so")) {
    pocl_division_handler (number, info, context);
  } else if (own->sa_handler == SIG_DFL || own->sa_handler == SIG_IGN) {
    sigaction (number, own, NULL);
    (void) raise (number);
  } else if (own->sa_flags & SA_SIGINFO) {
    own->sa_sigaction (number, info, context);
  } else {
    own->sa_handler (number);
  }
}

void
gst_cl_signals_survive_division (void)
{
  static gsize installed;
  const struct sigaction action = { .sa_sigaction = on_division,
    .sa_flags = SA_SIGINFO };

  if (g_atomic_pointer_get (&pocl_division_handler) &&
      g_once_init_enter (&installed)) {
    sigaction (SIGFPE, &action, &application_division_action);
    g_once_init_leave (&installed, TRUE);
  }
}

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
        !belongs_to_driver (saved)) {
      if (number == SIGFPE && now.sa_flags & SA_SIGINFO &&
          library_has_in_name ((void *) now.sa_sigaction, "libpocl"))
        g_atomic_pointer_set (&pocl_division_handler, now.sa_sigaction);
      sigaction (number, saved, NULL);
    }
  }
  sigaltstack (&guard->stack, NULL);
  g_free (guard);
}

#else

void
gst_cl_signals_survive_division (void)
{
}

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
