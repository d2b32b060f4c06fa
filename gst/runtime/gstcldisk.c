/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An entry is a digest of its key and its binary, then the binary. Drivers
 * crash on damaged binaries, or run them. */

#include "gstcldisk.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

#define DIGEST_LENGTH 64
#define MAX_ENTRIES 512
#define MAX_UNUSED_DAYS 90

gchar *
gst_cl_disk_get_folder (void)
{
  const gchar *chosen = g_getenv ("GST_CL_CACHE_DIR");

  return chosen && *chosen ? g_strdup (chosen)
                           : g_build_filename (g_get_user_cache_dir (),
                                 "gstreamer-1.0", "opencl", NULL);
}

static gchar *
entry_path (const gchar *key)
{
  g_autofree gchar *folder = gst_cl_disk_get_folder ();

  return g_build_filename (folder, key, NULL);
}

static gchar *
digest (const gchar *key, const guchar *binary, gsize size)
{
  return g_compute_hmac_for_data (
      G_CHECKSUM_SHA256, (const guchar *) key, strlen (key), binary, size);
}

gboolean
gst_cl_disk_is_writable (void)
{
  g_autofree gchar *folder = gst_cl_disk_get_folder ();

  return g_mkdir_with_parents (folder, 0700) == 0 &&
      g_access (folder, W_OK) == 0;
}

gboolean
gst_cl_disk_has (const gchar *key)
{
  g_autofree gchar *path = entry_path (key);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

GBytes *
gst_cl_disk_read (const gchar *key)
{
  g_autofree gchar *path = entry_path (key);
  g_autofree gchar *contents = NULL;
  gsize size;

  if (!g_file_get_contents (path, &contents, &size, NULL) ||
      size <= DIGEST_LENGTH)
    return NULL;

  g_utime (path, NULL);

  const guchar *binary = (guchar *) contents + DIGEST_LENGTH;
  g_autofree gchar *expected = digest (key, binary, size - DIGEST_LENGTH);
  return memcmp (contents, expected, DIGEST_LENGTH) == 0
      ? g_bytes_new (binary, size - DIGEST_LENGTH)
      : NULL;
}

typedef struct
{
  gchar *path;
  gint64 used;
} Entry;

static gint
compare_newest_first (gconstpointer a, gconstpointer b)
{
  const Entry *first = a, *second = b;

  return (first->used < second->used) - (first->used > second->used);
}

/* Makes room for one more. */
static void
evict (const gchar *folder)
{
  const gint64 stale =
      (g_get_real_time () - MAX_UNUSED_DAYS * G_TIME_SPAN_DAY) / G_USEC_PER_SEC;
  /* The folder may hold other people's files too. */
  g_autoptr (GRegex) ours = g_regex_new (
      "^(" GST_CL_DISK_USER_PREFIX ")?[0-9a-f]{64}$", G_REGEX_RAW, 0, NULL);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  for (const gchar *key; listing && (key = g_dir_read_name (listing));) {
    g_autofree gchar *path = entry_path (key);
    GStatBuf file;

    if (g_regex_match (ours, key, 0, NULL) && g_stat (path, &file) == 0) {
      const Entry entry = { g_steal_pointer (&path), file.st_mtime };

      g_array_append_val (entries, entry);
    }
  }

  g_array_sort (entries, compare_newest_first);
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);
    g_autofree gchar *path = entry->path;

    if (i + 1 >= MAX_ENTRIES || entry->used < stale)
      g_unlink (path);
  }
}

void
gst_cl_disk_write (const gchar *key, const guchar *binary, gsize size)
{
  g_autofree gchar *folder = gst_cl_disk_get_folder ();
  g_autofree gchar *path = entry_path (key);
  g_autoptr (GString) contents = g_string_new (NULL);
  g_autofree gchar *sum = digest (key, binary, size);

  g_string_append (contents, sum);
  g_string_append_len (contents, (const gchar *) binary, (gssize) size);
  g_mkdir_with_parents (folder, 0700);
  evict (folder);
  /* This renames a finished file into place, so no reader sees a part. */
  g_file_set_contents_full (path, contents->str, (gssize) contents->len,
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0644,
      NULL);
}

void
gst_cl_disk_remove (const gchar *key)
{
  g_autofree gchar *path = entry_path (key);

  g_unlink (path);
}
