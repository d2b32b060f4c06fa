/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclspawn.h"

#ifdef __linux__

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_BYTES ((gsize) 256 * 1024)

struct _GstClChild
{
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

typedef struct
{
  gchar **argv, **environment;
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
} Command;

static int
run_go_between (void *data)
{
  Command *command = data;

  return posix_spawn (NULL, command->argv[0], &command->files,
      &command->attributes, command->argv, command->environment);
}

/* g_spawn_async() would fork, which stalls a stream on copy-on-write faults,
 * and send the application a SIGCHLD. This go-between shares our memory, ends
 * with no signal, and is hidden from wait(). */
static void
spawn_orphan (Command *command)
{
  g_autofree guint8 *stack = g_malloc (STACK_BYTES);
  sigset_t all, before;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  const pid_t go_between = clone (
      run_go_between, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, command);
  if (go_between > 0)
    waitpid (go_between, NULL, __WCLONE);
  pthread_sigmask (SIG_SETMASK, &before, NULL);
}

static void
start (const gchar *program, const gchar *argument, gint socket)
{
  g_autofree gchar *pid = g_strdup_printf ("%d", getpid ());
  g_auto (GStrv) environment = g_get_environ ();
  const gchar *argv[] = { program, pid, argument, NULL };
  Command command = { .argv = (gchar **) argv, .environment = environment };
  sigset_t none, all;

  posix_spawn_file_actions_init (&command.files);
  posix_spawn_file_actions_adddup2 (&command.files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen (
      &command.files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2 (
      &command.files, STDOUT_FILENO, STDERR_FILENO);

  sigemptyset (&none);
  sigfillset (&all);
  posix_spawnattr_init (&command.attributes);
  posix_spawnattr_setsigmask (&command.attributes, &none);
  posix_spawnattr_setsigdefault (&command.attributes, &all);
  posix_spawnattr_setflags (&command.attributes,
      POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  spawn_orphan (&command);
  posix_spawnattr_destroy (&command.attributes);
  posix_spawn_file_actions_destroy (&command.files);
}

/* A process that did not start is one that has gone. */
GstClChild *
gst_cl_child_spawn (const gchar *program, const gchar *argument)
{
  gint ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
    start (program, argument, ends[1]);
    close (ends[1]);
    return g_memdup2 (&(GstClChild){ ends[0] }, sizeof (GstClChild));
  }
  return NULL;
}

void
gst_cl_child_hang_up (GstClChild *self)
{
  shutdown (self->socket, SHUT_RDWR);
}

void
gst_cl_child_free (GstClChild *self)
{
  /* A fork of the application may have the socket too. */
  gst_cl_child_hang_up (self);
  close (self->socket);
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
gst_cl_child_spawn (const gchar *program, const gchar *argument)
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
