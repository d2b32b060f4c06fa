/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps the books: the objects that are alive, their memory, and compiles. */
#include "private.h"

typedef struct
{
  guint references;
  gboolean is_program;
  gsize bytes;
  cl_int failure; /* of an event */
} Entry;

static cl_icd_dispatch below;
static LayerLedger ledger;
static GHashTable *entries;  /* object -> Entry */
static GHashTable *launches; /* what a driver specialises a kernel on */
G_LOCK_DEFINE_STATIC (ledger);

static gpointer
add (gpointer object, Entry entry)
{
  if (!object)
    return NULL;

  G_LOCK (ledger);
  entry.references = 1;
  g_hash_table_insert (entries, object, g_memdup2 (&entry, sizeof entry));
  ledger.references++;
  ledger.programs += entry.is_program;
  ledger.bytes += entry.bytes;
  G_UNLOCK (ledger);
  return object;
}

static Entry *
find (gpointer object)
{
  Entry *entry = g_hash_table_lookup (entries, object);

  if (!entry)
    g_error ("OpenCL object %p is used but is not alive", object);
  return entry;
}

static void
add_references (gpointer object, gint change)
{
  G_LOCK (ledger);
  Entry *entry = find (object);
  ledger.references += change;
  entry->references += change;
  if (entry->references == 0) {
    ledger.programs -= entry->is_program;
    ledger.bytes -= entry->bytes;
    g_hash_table_remove (entries, object);
  }
  G_UNLOCK (ledger);
}

void
ledger_add_event (cl_event event, cl_int failure)
{
  add (event, (Entry){ .failure = failure });
}

cl_mem
ledger_add_import (cl_mem buffer)
{
  return add (buffer, (Entry){ 0 });
}

cl_int
ledger_first_failure (cl_uint n_events, const cl_event *events)
{
  cl_int failure = CL_SUCCESS;

  G_LOCK (ledger);
  for (cl_uint i = 0; i < n_events && !failure; i++)
    failure = find (events[i])->failure;
  G_UNLOCK (ledger);
  return failure;
}

LayerLedger
ledger_read (void)
{
  G_LOCK (ledger);
  LayerLedger copy = ledger;
  G_UNLOCK (ledger);
  return copy;
}

static cl_context CL_API_CALL
create_context (const cl_context_properties *properties, cl_uint n_devices,
    const cl_device_id *devices, ContextNotify notify, void *data,
    cl_int *status)
{
  return add (below.clCreateContext (
                  properties, n_devices, devices, notify, data, status),
      (Entry){ 0 });
}

static cl_command_queue CL_API_CALL
create_queue (cl_context context, cl_device_id device,
    cl_command_queue_properties properties, cl_int *status)
{
  return add (below.clCreateCommandQueue (context, device, properties, status),
      (Entry){ 0 });
}

static cl_program CL_API_CALL
create_program (cl_context context, cl_uint count, const char **strings,
    const size_t *lengths, cl_int *status)
{
  return add (below.clCreateProgramWithSource (
                  context, count, strings, lengths, status),
      (Entry){ .is_program = TRUE });
}

static cl_program CL_API_CALL
load_program (cl_context context, cl_uint count, const cl_device_id *devices,
    const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
    cl_int *status)
{
  return add (below.clCreateProgramWithBinary (
                  context, count, devices, lengths, binaries, statuses, status),
      (Entry){ .is_program = TRUE });
}

static cl_kernel CL_API_CALL
create_kernel (cl_program program, const char *name, cl_int *status)
{
  return add (below.clCreateKernel (program, name, status), (Entry){ 0 });
}

static cl_int CL_API_CALL
create_kernels (
    cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count_out)
{
  cl_uint count = 0;
  cl_int error =
      below.clCreateKernelsInProgram (program, room, kernels, &count);

  for (cl_uint i = 0; !error && kernels && i < count; i++)
    add (kernels[i], (Entry){ 0 });
  if (count_out)
    *count_out = count;
  return error;
}

/* Host memory that kernels only read is someone else's frame. Host memory that
 * they may write is the plugin's own. */
gboolean
ledger_is_allocation (cl_mem_flags flags)
{
  return !(flags & CL_MEM_USE_HOST_PTR && flags & CL_MEM_READ_ONLY);
}

static cl_mem CL_API_CALL
create_buffer (cl_context context, cl_mem_flags flags, size_t size, void *host,
    cl_int *status)
{
  gboolean allocates = ledger_is_allocation (flags);

  G_LOCK (ledger);
  ledger.allocations += allocates;
  G_UNLOCK (ledger);
  return add (below.clCreateBuffer (context, flags, size, host, status),
      (Entry){ .bytes = allocates ? size : 0 });
}

/* PoCL compiles a kernel again for each local size, for an offset and for a
 * very large grid. It derives a missing local size from the global one. */
static cl_int CL_API_CALL
launch_kernel (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
    const size_t *offset, const size_t *global, const size_t *local,
    cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  GString *key = g_string_new (NULL);
  cl_program program = NULL;
  gchar name[128] = "";

  below.clGetKernelInfo (
      kernel, CL_KERNEL_PROGRAM, sizeof (cl_program), &program, NULL);
  below.clGetKernelInfo (
      kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  g_string_printf (key, "%p %s", (void *) program, name);
  for (cl_uint i = 0; i < dimensions; i++) {
    g_string_append_printf (key, " %zu/%d/%d", local ? local[i] : global[i],
        offset && offset[i], global[i] > G_MAXUINT16);
  }

  G_LOCK (ledger);
  ledger.last_group_size = local ? local[0] : 0;
  ledger.first_launches +=
      g_hash_table_add (launches, g_string_free (key, FALSE));
  G_UNLOCK (ledger);
  return below.clEnqueueNDRangeKernel (
      queue, kernel, dimensions, offset, global, local, n_waits, waits, event);
}

void
ledger_install (cl_icd_dispatch *table)
{
  entries = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  launches = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  below = *table;
  table->clCreateContext = create_context;
  table->clCreateCommandQueue = create_queue;
  table->clCreateProgramWithSource = create_program;
  table->clCreateProgramWithBinary = load_program;
  table->clCreateKernel = create_kernel;
  table->clCreateKernelsInProgram = create_kernels;
  table->clCreateBuffer = create_buffer;

  table->clEnqueueNDRangeKernel = launch_kernel;
}

#define COUNTED_KINDS(KIND) \
  KIND (Context, cl_context) \
  KIND (CommandQueue, cl_command_queue) \
  KIND (Program, cl_program) \
  KIND (Kernel, cl_kernel) \
  KIND (MemObject, cl_mem) \
  KIND (Event, cl_event)

/* The entry goes before the object does, whose address may then come again. */
#define DEFINE_REFERENCE_FUNCTIONS(kind, type) \
  static cl_int CL_API_CALL retain_##kind (type object) \
  { \
    add_references (object, 1); \
    return below.clRetain##kind (object); \
  } \
  static cl_int CL_API_CALL release_##kind (type object) \
  { \
    add_references (object, -1); \
    return below.clRelease##kind (object); \
  }

COUNTED_KINDS (DEFINE_REFERENCE_FUNCTIONS)

#define INSTALL_REFERENCE_FUNCTIONS(kind, type) \
  table->clRetain##kind = retain_##kind; \
  table->clRelease##kind = release_##kind;

void
ledger_install_references (cl_icd_dispatch *table)
{
  COUNTED_KINDS (INSTALL_REFERENCE_FUNCTIONS)
  table->clRetainDevice = below.clRetainDevice;
  table->clReleaseDevice = below.clReleaseDevice;
}
