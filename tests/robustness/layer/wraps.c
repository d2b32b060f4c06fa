/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What other drivers make of CL_MEM_USE_HOST_PTR; see LayerWraps. */
#include "private.h"

typedef struct
{
  guint8 *start;
  gsize size;
  gboolean is_mapped_for_writing;
} Range;

static cl_icd_dispatch below;
/* From a cl_mem to the host memory that it is a copy of, and to its mapping. */
static GHashTable *copies, *mappings;
G_LOCK_DEFINE_STATIC (tables);

static void
set_range (GHashTable *table, cl_mem buffer, Range range)
{
  G_LOCK (tables);
  if (range.start)
    g_hash_table_insert (table, buffer, g_memdup2 (&range, sizeof (range)));
  else
    g_hash_table_remove (table, buffer);
  G_UNLOCK (tables);
}

static Range
get_range (GHashTable *table, cl_mem buffer)
{
  G_LOCK (tables);
  const Range *found = g_hash_table_lookup (table, buffer);
  const Range range = found ? *found : (Range){ 0 };
  G_UNLOCK (tables);
  return range;
}

static gboolean
holds (gpointer buffer, gpointer value, gpointer address)
{
  const Range *range = value;

  return (guintptr) address - (guintptr) range->start < range->size;
}

static gboolean
is_own_mapping (void *address)
{
  G_LOCK (tables);
  const gboolean found = g_hash_table_find (mappings, holds, address) != NULL;
  G_UNLOCK (tables);
  return found;
}

/* A shared mapping stands in for a camera's buffer or for video memory. */
static gboolean
can_pin (void *address)
{
  g_autofree gchar *maps = NULL;

  g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL);
  for (gchar *line = maps; *line; line = strchr (line, '\n') + 1) {
    const guint64 start = g_ascii_strtoull (line, &line, 16);
    const guint64 end = g_ascii_strtoull (line + 1, &line, 16);

    if ((guintptr) address - start < end - start)
      return g_str_has_prefix (line, " rw-p");
  }
  return FALSE;
}

static cl_mem CL_API_CALL
create_buffer (cl_context context, cl_mem_flags flags, size_t size, void *host,
    cl_int *status)
{
  const LayerWraps rule =
      flags & CL_MEM_USE_HOST_PTR ? device_get ().wraps : LAYER_WRAPS_ANYTHING;
  gboolean copied = rule == LAYER_WRAPS_BY_COPYING;

  if (rule == LAYER_WRAPS_NOTHING ||
      (rule == LAYER_WRAPS_AS_INTEL && is_own_mapping (host)))
    return refuse (CL_INVALID_HOST_PTR, status);
  if (rule == LAYER_WRAPS_AS_INTEL && !can_pin (host)) {
    copied = flags & CL_MEM_READ_ONLY &&
        flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
    if (!copied)
      return refuse (CL_OUT_OF_HOST_MEMORY, status);
  }
  if (copied)
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;

  cl_mem buffer = below.clCreateBuffer (context, flags, size, host, status);
  set_range (copies, buffer, (Range){ copied ? host : NULL, size, FALSE });
  set_range (mappings, buffer, (Range){ 0 });
  return buffer;
}

/* The plugin maps only whole buffers. */
static void *CL_API_CALL
map (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
    size_t offset, size_t size, WAIT_PARAMS, cl_int *status)
{
  Range host = get_range (copies, buffer);

  if (host.start) {
    host.is_mapped_for_writing = flags != CL_MAP_READ;
    set_range (copies, buffer, host);
    *status = below.clEnqueueReadBuffer (
        queue, buffer, blocks, 0, host.size, host.start, WAIT_ARGS);
    return host.start;
  }

  void *data = below.clEnqueueMapBuffer (
      queue, buffer, blocks, flags, offset, size, WAIT_ARGS, status);
  set_range (mappings, buffer, (Range){ data, size, FALSE });
  return data;
}

static cl_int CL_API_CALL
unmap (cl_command_queue queue, cl_mem buffer, void *data, WAIT_PARAMS)
{
  const Range host = get_range (copies, buffer);

  set_range (mappings, buffer, (Range){ 0 });
  if (!host.start)
    return below.clEnqueueUnmapMemObject (queue, buffer, data, WAIT_ARGS);
  return host.is_mapped_for_writing
      ? below.clEnqueueWriteBuffer (
            queue, buffer, CL_FALSE, 0, host.size, host.start, WAIT_ARGS)
      : below.clEnqueueMarkerWithWaitList (queue, WAIT_ARGS);
}

void
wraps_install (cl_icd_dispatch *table)
{
  copies = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  mappings = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  below = *table;
  table->clCreateBuffer = create_buffer;
  table->clEnqueueMapBuffer = map;
  table->clEnqueueUnmapMemObject = unmap;
}
