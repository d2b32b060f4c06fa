/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A CPU driver's mapping is the buffer itself, which hides a missing map or
 * unmap. Here it is a copy that lasts only as long as the specification says,
 * and a use that the specification leaves undefined ends the process. */
#include "private.h"

#define POISON 0xdb

typedef struct
{
  guint8 *data;
  gsize offset, size;
  gboolean writable;
} Mapping;

static cl_icd_dispatch below;
static GHashTable *mappings; /* cl_mem -> Mapping */
G_LOCK_DEFINE_STATIC (mappings);

static void
check_use (cl_mem buffer, gboolean writes, const gchar *use)
{
  G_LOCK (mappings);
  const Mapping *mapping = g_hash_table_lookup (mappings, buffer);

  if (mapping && (writes || mapping->writable))
    g_error ("A buffer that is still mapped is %s", use);
  G_UNLOCK (mappings);
}

static gboolean
uses_host_pointer (cl_mem buffer)
{
  cl_mem_flags flags = 0;

  below.clGetMemObjectInfo (buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
  return (flags & CL_MEM_USE_HOST_PTR) != 0;
}

static void *CL_API_CALL
map (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
    size_t offset, size_t size, cl_uint n_waits, const cl_event *waits,
    cl_event *event, cl_int *status)
{
  if (uses_host_pointer (buffer))
    return below.clEnqueueMapBuffer (queue, buffer, blocks, flags, offset, size,
        n_waits, waits, event, status);

  Mapping *mapping = g_new (Mapping, 1);

  check_use (buffer, TRUE, "mapped again");
  *mapping = (Mapping){ memset (g_malloc (size), POISON, size), offset, size,
    flags != CL_MAP_READ };
  G_LOCK (mappings);
  g_hash_table_insert (mappings, buffer, mapping);
  G_UNLOCK (mappings);
  *status = below.clEnqueueReadBuffer (queue, buffer, blocks, offset, size,
      mapping->data, n_waits, waits, event);
  return mapping->data;
}

static void CL_CALLBACK
free_mapping (cl_event event, cl_int status, void *data)
{
  Mapping *mapping = data;

  memset (mapping->data, POISON, mapping->size);
  g_free (mapping->data);
  g_free (mapping);
}

static Mapping *
take_mapping (cl_mem buffer)
{
  G_LOCK (mappings);
  Mapping *mapping = g_hash_table_lookup (mappings, buffer);
  g_hash_table_remove (mappings, buffer);
  G_UNLOCK (mappings);
  return mapping;
}

static cl_int CL_API_CALL
unmap (cl_command_queue queue, cl_mem buffer, void *data, cl_uint n_waits,
    const cl_event *waits, cl_event *event)
{
  if (uses_host_pointer (buffer))
    return below.clEnqueueUnmapMemObject (
        queue, buffer, data, n_waits, waits, event);

  Mapping *mapping = take_mapping (buffer);
  cl_event done = NULL;

  if (!mapping || mapping->data != data)
    g_error ("A pointer that is not mapped is unmapped");

  const cl_int error = mapping->writable
      ? below.clEnqueueWriteBuffer (queue, buffer, CL_FALSE, mapping->offset,
            mapping->size, data, n_waits, waits, &done)
      : below.clEnqueueMarkerWithWaitList (queue, n_waits, waits, &done);
  below.clSetEventCallback (done, CL_COMPLETE, free_mapping, mapping);
  if (event)
    *event = done;
  else
    below.clReleaseEvent (done);
  return error;
}

/* After an unmap that was made to fail, a new buffer may get the address of one
 * that was released while mapped. */
static cl_mem CL_API_CALL
create_buffer (cl_context context, cl_mem_flags flags, size_t size, void *host,
    cl_int *status)
{
  cl_mem buffer = below.clCreateBuffer (context, flags, size, host, status);
  Mapping *stale = take_mapping (buffer);

  if (stale)
    free_mapping (NULL, CL_COMPLETE, stale);
  return buffer;
}

/* Kernels write only their scratch buffer and their target. */
static cl_int CL_API_CALL
set_argument (cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  if (value && index > 1)
    check_use (
        *(const cl_mem *) value, index == 3 || index == 4, "given to a kernel");
  return below.clSetKernelArg (kernel, index, size, value);
}

static cl_int CL_API_CALL
fill (cl_command_queue queue, cl_mem buffer, const void *pattern,
    size_t pattern_size, size_t offset, size_t size, cl_uint n_waits,
    const cl_event *waits, cl_event *event)
{
  check_use (buffer, TRUE, "filled");
  return below.clEnqueueFillBuffer (queue, buffer, pattern, pattern_size,
      offset, size, n_waits, waits, event);
}

void
mappings_install (cl_icd_dispatch *table)
{
  mappings = g_hash_table_new (NULL, NULL);

  below = *table;
  table->clCreateBuffer = create_buffer;
  table->clEnqueueMapBuffer = map;
  table->clEnqueueUnmapMemObject = unmap;
  table->clEnqueueFillBuffer = fill;
  table->clSetKernelArg = set_argument;
}
