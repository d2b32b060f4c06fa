/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cl_khr_external_memory, for any descriptor that can be mapped. The buffer is
 * a copy, which holds the contents only from an acquire to a release, and a use
 * that the specification leaves undefined ends the process. */
#include "private.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define POISON 0xdb
#define MAX_ARGUMENTS 32
#define MAX_EXTENSIONS_SIZE 16384

typedef struct
{
  gint fd;
  ino_t file;
  guint8 *data;
  gsize size;
  guint references;
  gboolean is_writable, is_acquired;
} Import;

static cl_icd_dispatch below;
static LayerImports counts;
static GHashTable *imports;   /* cl_mem -> Import */
static GHashTable *arguments; /* cl_kernel -> MAX_ARGUMENTS of cl_mem */
G_LOCK_DEFINE_STATIC (imports);

LayerImports
imports_read (void)
{
  G_LOCK (imports);
  const LayerImports copy = counts;
  G_UNLOCK (imports);
  return copy;
}

/* The real driver's own support stays hidden. */
static cl_int CL_API_CALL
get_device_info (cl_device_id id, cl_device_info what, size_t size, void *value,
    size_t *size_out)
{
  const LayerDevice device = device_get ();
  guint8 uuid[CL_UUID_SIZE_KHR];

  if (what == CL_DEVICE_EXTENSIONS && device.handle_type) {
    g_autofree gchar *own = g_malloc0 (MAX_EXTENSIONS_SIZE);

    below.clGetDeviceInfo (id, what, MAX_EXTENSIONS_SIZE, own, NULL);
    g_strlcat (own, " cl_khr_external_memory", MAX_EXTENSIONS_SIZE);
    return answer_query (own, strlen (own) + 1, size, value, size_out);
  }
  if (!imports_is_query (what))
    return below.clGetDeviceInfo (id, what, size, value, size_out);
  if (!device.handle_type)
    return CL_INVALID_VALUE;
  if (what == CL_DEVICE_UUID_KHR)
    return answer_query (memset (uuid, device.uuid, sizeof uuid), sizeof uuid,
        size, value, size_out);
  return answer_query (
      &device.handle_type, sizeof device.handle_type, size, value, size_out);
}

/* The descriptor, or -1 unless there is exactly one of a supported type. */
static gint
parse_properties (cl_context context, const cl_ulong *properties)
{
  cl_device_id device = NULL;
  gint fd = -1;

  below.clGetContextInfo (
      context, CL_CONTEXT_DEVICES, sizeof (cl_device_id), &device, NULL);
  for (const cl_ulong *at = properties; at && *at; at += 2) {
    if (*at == device_get ().handle_type && fd < 0)
      fd = (gint) at[1];
    else if (*at == LAYER_DEVICE_LIST && at[1] == (guintptr) device && !at[2])
      at++;
    else
      return -1;
  }
  return fd;
}

static void CL_CALLBACK
free_import (cl_mem buffer, void *data)
{
  g_autofree Import *import = data;

  munmap (import->data, import->size);
}

cl_mem
imports_create (cl_context context, const cl_ulong *properties,
    cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
  Import import = { .fd = parse_properties (context, properties),
    .size = size,
    .references = 1,
    .is_writable = !(flags & CL_MEM_READ_ONLY) };
  struct stat file;

  if (fstat (import.fd, &file) != 0)
    return refuse (CL_INVALID_PROPERTY, status);
  if (host)
    return refuse (CL_INVALID_HOST_PTR, status);
  if (size > (gsize) file.st_size)
    return refuse (CL_INVALID_BUFFER_SIZE, status);
  if (device_get ().refuses_imports)
    return refuse (CL_OUT_OF_RESOURCES, status);

  import.file = file.st_ino;
  import.data = mmap (NULL, size, PROT_READ | import.is_writable * PROT_WRITE,
      MAP_SHARED, import.fd, 0);
  if (import.data == MAP_FAILED)
    return refuse (CL_INVALID_PROPERTY, status);

  g_autofree guint8 *poison = memset (g_malloc (size), POISON, size);
  cl_mem buffer = below.clCreateBuffer (
      context, flags | CL_MEM_COPY_HOST_PTR, size, poison, status);
  Import *kept = g_memdup2 (&import, sizeof import);

  g_assert (buffer);
  below.clSetMemObjectDestructorCallback (buffer, free_import, kept);
  G_LOCK (imports);
  g_hash_table_insert (imports, buffer, kept);
  counts.made++;
  counts.descriptors++;
  G_UNLOCK (imports);
  return buffer;
}

static cl_int CL_API_CALL
retain_buffer (cl_mem buffer)
{
  G_LOCK (imports);
  Import *import = g_hash_table_lookup (imports, buffer);
  if (import)
    import->references++;
  G_UNLOCK (imports);
  return below.clRetainMemObject (buffer);
}

/* A successful import makes the descriptor the driver's, whatever its type. */
static cl_int CL_API_CALL
release_buffer (cl_mem buffer)
{
  struct stat file;

  G_LOCK (imports);
  Import *import = g_hash_table_lookup (imports, buffer);
  if (import && --import->references == 0) {
    if (fstat (import->fd, &file) != 0 || file.st_ino != import->file)
      g_error ("The application has closed a descriptor that it gave away");
    close (import->fd);
    counts.descriptors--;
    g_hash_table_remove (imports, buffer);
  }
  G_UNLOCK (imports);
  return below.clReleaseMemObject (buffer);
}

static Import
change_hands (cl_mem buffer, gboolean acquires)
{
  G_LOCK (imports);
  Import *import = g_hash_table_lookup (imports, buffer);
  if (!import)
    g_error ("A buffer that was not imported is acquired or released");
  if (import->is_acquired == acquires)
    g_error (acquires ? "An imported buffer is acquired twice"
                      : "An imported buffer is released but is not acquired");
  import->is_acquired = acquires;
  counts.acquires += acquires;
  counts.releases += !acquires;

  const Import copy = *import;
  G_UNLOCK (imports);
  return copy;
}

/* Queues are in order, so the markers stand for the commands between them. */
cl_int
imports_hand_over (cl_command_queue queue, gboolean acquires, gboolean fails,
    cl_uint count, const cl_mem *buffers, WAIT_PARAMS)
{
  static const guint8 poison = POISON;

  below.clEnqueueMarkerWithWaitList (queue, n_waits, waits, NULL);
  for (cl_uint i = 0; i < count; i++) {
    const Import import = change_hands (buffers[i], acquires);

    if (acquires && !fails)
      below.clEnqueueWriteBuffer (queue, buffers[i], CL_FALSE, 0, import.size,
          import.data, 0, NULL, NULL);
    if (!acquires && !fails && import.is_writable)
      below.clEnqueueReadBuffer (queue, buffers[i], CL_FALSE, 0, import.size,
          import.data, 0, NULL, NULL);
    if (!acquires)
      below.clEnqueueFillBuffer (
          queue, buffers[i], &poison, 1, 0, import.size, 0, NULL, NULL);
  }
  return below.clEnqueueMarkerWithWaitList (queue, 0, NULL, event);
}

static void
check_use_locked (gconstpointer buffer, const gchar *function)
{
  const Import *import = g_hash_table_lookup (imports, buffer);

  if (import && !import->is_acquired)
    g_error ("%s uses an imported buffer that is not acquired", function);
}

/* @object is a buffer, or a kernel that has been given some. */
static void
check_use (gconstpointer object, const gchar *function)
{
  G_LOCK (imports);
  const cl_mem *given = g_str_equal (function, "clEnqueueNDRangeKernel")
      ? g_hash_table_lookup (arguments, object)
      : NULL;

  check_use_locked (object, function);
  for (guint i = 0; given && i < MAX_ARGUMENTS; i++)
    check_use_locked (given[i], function);
  G_UNLOCK (imports);
}

static cl_int CL_API_CALL
set_argument (cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  g_assert (index < MAX_ARGUMENTS);
  G_LOCK (imports);
  cl_mem *given = g_hash_table_lookup (arguments, kernel);
  if (!given)
    g_hash_table_insert (
        arguments, kernel, given = g_new0 (cl_mem, MAX_ARGUMENTS));
  given[index] =
      value && size == sizeof (cl_mem) ? *(const cl_mem *) value : NULL;
  G_UNLOCK (imports);
  return below.clSetKernelArg (kernel, index, size, value);
}

/* The plugin holds one reference to each kernel. */
static cl_int CL_API_CALL
release_kernel (cl_kernel kernel)
{
  G_LOCK (imports);
  g_hash_table_remove (arguments, kernel);
  G_UNLOCK (imports);
  return below.clReleaseKernel (kernel);
}

#define CHECK_PLAIN(...)
#define CHECK_CREATE(...)
#define CHECK_IMPORT(...)

/* The plugin copies only within a buffer, so the first object is enough. */
#define CHECK_ENQUEUE(name, blocks, left_undone, params, args) \
  static cl_int CL_API_CALL check_##name ( \
      cl_command_queue queue, UNPACK params, WAIT_PARAMS) \
  { \
    check_use (a, #name); \
    return below.name (queue, UNPACK args, WAIT_ARGS); \
  }

#define CHECK_MAP(name, blocks, params, args) \
  static void *CL_API_CALL check_##name ( \
      cl_command_queue queue, UNPACK params, WAIT_PARAMS, cl_int *status) \
  { \
    check_use (a, #name); \
    return below.name (queue, UNPACK args, WAIT_ARGS, status); \
  }

#define ROW(kind, ...) CHECK_##kind (__VA_ARGS__)
#include "functions.h"
#undef ROW

#define INSTALL_PLAIN(name)
#define INSTALL_CREATE(name)
#define INSTALL_IMPORT(name)
#define INSTALL_ENQUEUE(name) table->name = check_##name;
#define INSTALL_MAP INSTALL_ENQUEUE

void
imports_install (cl_icd_dispatch *table)
{
  imports = g_hash_table_new (NULL, NULL);
  arguments = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  below = *table;
#define ROW(kind, name, ...) INSTALL_##kind (name)
#include "functions.h"
#undef ROW
  table->clGetDeviceInfo = get_device_info;
  table->clRetainMemObject = retain_buffer;
  table->clReleaseMemObject = release_buffer;
  table->clSetKernelArg = set_argument;
  table->clReleaseKernel = release_kernel;
}
