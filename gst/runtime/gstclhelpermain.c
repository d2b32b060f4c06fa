/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* gst-opencl-helper PID DEVICE urgent|idle: stores each variant that it is sent
 * in the cache on disk. Only the plugin runs it; see gstclhelper.c. It does
 * without gst_init(), which would scan plugins and reopen the application's
 * log. */

#include "gstclcontext.h"
#include "gstcldisk.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The group includes the linker that a driver may be running. */
static void
end_group (void)
{
  kill (-getpid (), SIGKILL);
  _exit (0);
}

/* The socket alone would stay open in a fork of the application. */
static gpointer
watch_application (gpointer pid)
{
  struct pollfd ends[] = {
    { .fd = STDIN_FILENO, .events = POLLRDHUP },
    { .fd = (int) syscall (SYS_pidfd_open, GPOINTER_TO_INT (pid), 0),
        .events = POLLIN },
  };

  while (poll (ends, G_N_ELEMENTS (ends), -1) <= 0)
    continue;
  end_group ();
  return NULL;
}

/* Idle helpers on one cache take turns, and so do not repeat each other's work.
 */
static void
store_in_turn (GstClCache *cache, const gchar *variant, GError **error)
{
  g_autofree gchar *folder = gst_cl_disk_get_folder ();

  const gint lock = open (folder, O_RDONLY | O_CLOEXEC);
  if (lock >= 0)
    flock (lock, LOCK_EX);
  gst_cl_cache_store (cache, variant, error);
  if (lock >= 0)
    close (lock);
}

int
main (int argc, char **argv)
{
  char *line = NULL;
  size_t room = 0;

  if (argc != 4) {
    g_printerr ("Only GStreamer's opencl plugin runs this program.\n");
    return 2;
  }

  closefrom (STDERR_FILENO + 1);
  g_thread_new ("watch", watch_application,
      GINT_TO_POINTER (g_ascii_strtoll (argv[1], NULL, 10)));

  /* These bind this thread and its offspring, so the watch stays prompt. */
  const gboolean urgent = g_str_equal (argv[3], "urgent");
  if (!urgent) {
    setpriority (PRIO_PROCESS, 0, PRIO_MAX);
    sched_setscheduler (0, SCHED_IDLE, &(struct sched_param){ 0 });
  }

  cl_device_id device = gst_cl_device_find (argv[2], NULL, NULL);
  GstClContext *context =
      device ? gst_cl_context_for_device (device, NULL) : NULL;

  while (context && getline (&line, &room, stdin) > 0) {
    g_autofree gchar *variant = g_strcompress (g_strchomp (line));
    g_autoptr (GError) error = NULL;

    (urgent ? gst_cl_cache_store : store_in_turn) (
        context->cache, variant, &error);
    /* The disk is full, or the driver gives no binaries. */
    if (!error && !gst_cl_cache_is_stored (context->cache, variant))
      break;

    g_autofree gchar *answer = g_strescape (error ? error->message : "", NULL);
    if (dprintf (STDIN_FILENO, "%s\n", answer) < 0)
      break;
  }
  end_group ();
  return 0;
}
