/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclspawn.h"

#ifdef __linux__

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct _GstClChild
{
  pid_t pid;
  gint socket;
};

gchar *
gst_cl_spawn_find_helper (void)
{
  const gchar *chosen = g_getenv ("GST_CL_HELPER");
  Dl_info plugin;

  if (chosen)
    return *chosen ? g_strdup (chosen) : NULL;

  /* It lies beside the plugin in a build folder or a bundle. */
  if (dladdr ((void *) gst_cl_spawn_find_helper, &plugin) &&
      strchr (plugin.dli_fname, G_DIR_SEPARATOR)) {
    g_autofree gchar *folder = g_path_get_dirname (plugin.dli_fname);
    g_autofree gchar *path = g_build_filename (folder, HELPER_NAME, NULL);

    if (g_file_test (path, G_FILE_TEST_IS_EXECUTABLE))
      return g_steal_pointer (&path);
  }
  return g_build_filename (HELPER_DIR, HELPER_NAME, NULL);
}

/* GSubprocess would fork, which stalls a stream on copy-on-write faults. */
static gboolean
spawn (const gchar *const *argv, gint socket, pid_t *pid)
{
  g_auto (GStrv) environment = g_get_environ ();
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  sigset_t none, all;

  posix_spawn_file_actions_init (&files);
  posix_spawn_file_actions_adddup2 (&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen (
      &files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2 (&files, STDOUT_FILENO, STDERR_FILENO);

  sigemptyset (&none);
  sigfillset (&all);
  posix_spawnattr_init (&attributes);
  posix_spawnattr_setsigmask (&attributes, &none);
  posix_spawnattr_setsigdefault (&attributes, &all);
  posix_spawnattr_setflags (&attributes,
      POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const gint failure = posix_spawn (
      pid, argv[0], &files, &attributes, (gchar **) argv, environment);
  posix_spawnattr_destroy (&attributes);
  posix_spawn_file_actions_destroy (&files);
  return failure == 0;
}

GstClChild *
gst_cl_child_spawn (const gchar *program, const gchar *device, gboolean urgent)
{
  g_autofree gchar *own_pid = g_strdup_printf ("%d", getpid ());
  const gchar *argv[] = { program, own_pid, device, urgent ? "urgent" : "idle",
    NULL };
  GstClChild child;
  gint ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return NULL;

  const gboolean started = spawn (argv, ends[1], &child.pid);
  close (ends[1]);
  if (!started) {
    close (ends[0]);
    return NULL;
  }
  child.socket = ends[0];
  return g_memdup2 (&child, sizeof (child));
}

void
gst_cl_child_hang_up (GstClChild *self)
{
  shutdown (self->socket, SHUT_RDWR);
}

/* The whole group, as a subreaper inherits the linker that a driver has run. */
static gpointer
reap (gpointer pid)
{
  while (waitpid (-GPOINTER_TO_INT (pid), NULL, 0) > 0 || errno == EINTR)
    continue;
  return NULL;
}

void
gst_cl_child_free (GstClChild *self)
{
  /* At idle priority, a process can take long to end. */
  GThread *reaper =
      g_thread_try_new ("clreaper", reap, GINT_TO_POINTER (self->pid), NULL);

  /* A fork of the application may have the socket too. */
  gst_cl_child_hang_up (self);
  close (self->socket);
  if (reaper)
    g_thread_unref (reaper);
  else
    reap (GINT_TO_POINTER (self->pid));
  g_free (self);
}

gchar *
gst_cl_child_ask (GstClChild *self, const gchar *question)
{
  g_autofree gchar *escaped = g_strescape (question, NULL);
  g_autofree gchar *line = g_strconcat (escaped, "\n", NULL);
  g_autoptr (GString) answer = g_string_new (NULL);
  gchar piece[256];

  if (send (self->socket, line, strlen (line), MSG_NOSIGNAL) !=
      (gssize) strlen (line))
    return NULL;

  while (!g_str_has_suffix (answer->str, "\n")) {
    const gssize count = recv (self->socket, piece, sizeof (piece), 0);

    if (count > 0)
      g_string_append_len (answer, piece, count);
    else if (count == 0 || errno != EINTR)
      return NULL;
  }
  return g_strcompress (g_strchomp (answer->str));
}

#else

gchar *
gst_cl_spawn_find_helper (void)
{
  return NULL;
}

GstClChild *
gst_cl_child_spawn (const gchar *program, const gchar *device, gboolean urgent)
{
  return NULL;
}

void
gst_cl_child_hang_up (GstClChild *self)
{
}

void
gst_cl_child_free (GstClChild *self)
{
}

gchar *
gst_cl_child_ask (GstClChild *self, const gchar *question)
{
  return NULL;
}

#endif
