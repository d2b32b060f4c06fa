/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The top of the layer: counts each call and fails the chosen ones. */
#include "private.h"

#include <gmodule.h>

#define INFO_PARAMS cl_uint what, size_t size, void *value, size_t *size_out
#define INFO_ARGS what, size, value, size_out

enum
{
#define ROW(kind, name, ...) ID_##name,
#include "functions.h"
#undef ROW
  N_FUNCTIONS
};

static const gchar *const names[N_FUNCTIONS + 1] = {
#define ROW(kind, name, ...) #name,
#include "functions.h"
#undef ROW
};

typedef struct
{
  guint calls;
  guint failing_call; /* 0 for none */
  gboolean fails_later;
  cl_int error;
} Function;

static cl_icd_dispatch below;
static Function functions[N_FUNCTIONS];
G_LOCK_DEFINE_STATIC (functions);

/* The error for the call to return, if any; or in `later`, for its command. */
static cl_int
begin_call (guint id, cl_int *later)
{
  Function *function = &functions[id];
  cl_int error = CL_SUCCESS;

  G_LOCK (functions);
  if (++function->calls == function->failing_call)
    *(function->fails_later && later ? later : &error) = function->error;
  G_UNLOCK (functions);
  return error;
}

static cl_int
begin_command (guint id, gboolean blocks, cl_command_queue queue,
    cl_uint n_waits, const cl_event *waits, cl_int *failure)
{
  cl_int error = begin_call (id, failure);

  if (error == CL_SUCCESS && *failure == CL_SUCCESS)
    *failure = events_inherited_failure (queue, n_waits, waits);
  return error == CL_SUCCESS && blocks ? *failure : error;
}

#define WRAP_PLAIN(name, params, args) \
  static cl_int CL_API_CALL wrap_##name params \
  { \
    cl_int error = begin_call (ID_##name, NULL); \
    return error ? error : below.name args; \
  }

#define WRAP_CREATE(name, type, params, args) \
  static type CL_API_CALL wrap_##name (UNPACK params, cl_int *status) \
  { \
    cl_int error = begin_call (ID_##name, NULL); \
    return error ? refuse (error, status) : below.name (UNPACK args, status); \
  }

/* A marker stands in for a failed command, so its result is really missing. */
#define WRAP_ENQUEUE(name, blocks, left_undone, params, args) \
  static cl_int CL_API_CALL wrap_##name ( \
      cl_command_queue queue, UNPACK params, WAIT_PARAMS) \
  { \
    cl_int failure = CL_SUCCESS; \
    cl_int error = \
        begin_command (ID_##name, blocks, queue, n_waits, waits, &failure); \
    if (error) \
      return error; \
    error = failure && (left_undone) \
        ? below.clEnqueueMarkerWithWaitList (queue, WAIT_ARGS) \
        : below.name (queue, UNPACK args, WAIT_ARGS); \
    if (!error) \
      events_enqueued (queue, event, failure); \
    return error; \
  }

#define WRAP_MAP(name, blocks, params, args) \
  static void *CL_API_CALL wrap_##name ( \
      cl_command_queue queue, UNPACK params, WAIT_PARAMS, cl_int *status) \
  { \
    cl_int failure = CL_SUCCESS; \
    cl_int error = \
        begin_command (ID_##name, blocks, queue, n_waits, waits, &failure); \
    if (error) \
      return refuse (error, status); \
    void *data = below.name (queue, UNPACK args, WAIT_ARGS, status); \
    if (data) \
      events_enqueued (queue, event, failure); \
    return data; \
  }

#define WRAP_IMPORT(...)

#define ROW(kind, ...) WRAP_##kind (__VA_ARGS__)
#include "functions.h"
#undef ROW

static gint failed_shortcuts; /* atomic */

static void *
note_shortcut (void *result)
{
  if (!result)
    g_atomic_int_inc (&failed_shortcuts);
  return result;
}

static guint
count_failed_shortcuts (void)
{
  return g_atomic_int_get (&failed_shortcuts);
}

static cl_mem CL_API_CALL
create_buffer (cl_context context, cl_mem_flags flags, size_t size, void *host,
    cl_int *status)
{
  cl_mem buffer = wrap_clCreateBuffer (context, flags, size, host, status);

  return flags & CL_MEM_USE_HOST_PTR ? note_shortcut (buffer) : buffer;
}

/* CL_INVALID_VALUE is no failure, but a driver without the extension. */
static cl_int CL_API_CALL
get_device_info (cl_device_id id, INFO_PARAMS)
{
  const cl_int error = wrap_clGetDeviceInfo (id, INFO_ARGS);

  if (imports_is_query (what) && error && error != CL_INVALID_VALUE)
    note_shortcut (NULL);
  return error;
}

static cl_mem CL_API_CALL
import_buffer (cl_context context, const cl_ulong *properties,
    cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
  const cl_int error = begin_call (ID_clCreateBufferWithProperties, NULL);

  return note_shortcut (error ? refuse (error, status)
                              : ledger_add_import (imports_create (context,
                                    properties, flags, size, host, status)));
}

#define WRAP_HAND_OVER(name, acquires) \
  static cl_int CL_API_CALL wrap_##name (cl_command_queue queue, \
      cl_uint count, const cl_mem *buffers, WAIT_PARAMS) \
  { \
    cl_int failure = CL_SUCCESS; \
    cl_int error = \
        begin_command (ID_##name, FALSE, queue, n_waits, waits, &failure); \
    if (!error) \
      error = imports_hand_over ( \
          queue, acquires, failure, count, buffers, WAIT_ARGS); \
    if (!error) \
      events_enqueued (queue, event, failure); \
    return error; \
  }

WRAP_HAND_OVER (clEnqueueAcquireExternalMemObjectsKHR, TRUE)
WRAP_HAND_OVER (clEnqueueReleaseExternalMemObjectsKHR, FALSE)

static void *CL_API_CALL
find_extension (cl_platform_id platform, const char *name)
{
  if (begin_call (ID_clGetExtensionFunctionAddressForPlatform, NULL))
    return note_shortcut (NULL);
  if (g_str_equal (name, names[ID_clEnqueueAcquireExternalMemObjectsKHR]))
    return wrap_clEnqueueAcquireExternalMemObjectsKHR;
  if (g_str_equal (name, names[ID_clEnqueueReleaseExternalMemObjectsKHR]))
    return wrap_clEnqueueReleaseExternalMemObjectsKHR;
  return NULL;
}

#define INSTALL_PLAIN(name) table->name = wrap_##name;
#define INSTALL_CREATE INSTALL_PLAIN
#define INSTALL_ENQUEUE INSTALL_PLAIN
#define INSTALL_MAP INSTALL_PLAIN
#define INSTALL_IMPORT(name)

void
calls_install (cl_icd_dispatch *table, const cl_icd_dispatch *lower)
{
  below = *lower;
#define ROW(kind, name, ...) INSTALL_##kind (name)
#include "functions.h"
#undef ROW
  table->clCreateBuffer = create_buffer;
  table->clGetDeviceInfo = get_device_info;
  table->clCreateBufferWithProperties = import_buffer;
  table->clGetExtensionFunctionAddressForPlatform = find_extension;
}

static Function *
find_function (const gchar *name)
{
  for (guint id = 0; id < N_FUNCTIONS; id++) {
    if (g_str_equal (name, names[id]))
      return &functions[id];
  }
  g_error ("The test layer does not know %s", name);
}

static guint
count_calls (const gchar *name)
{
  guint calls = 0;

  G_LOCK (functions);
  for (guint id = 0; id < N_FUNCTIONS; id++) {
    if (!name || find_function (name) == &functions[id])
      calls += functions[id].calls;
  }
  G_UNLOCK (functions);
  return calls;
}

static void
set_fault (const gchar *name, guint nth, cl_int error, gboolean later)
{
  Function *function = find_function (name);

  G_LOCK (functions);
  function->failing_call = nth ? function->calls + nth : 0;
  function->fails_later = later;
  function->error = error;
  G_UNLOCK (functions);
}

static void
fail_call (const gchar *name, guint nth, cl_int error)
{
  set_fault (name, nth, error, FALSE);
}

static void
fail_command (const gchar *name, guint nth, cl_int error)
{
  set_fault (name, nth, error, TRUE);
}

static gboolean
has_failed (const gchar *name)
{
  const Function *function = find_function (name);

  G_LOCK (functions);
  gboolean failed =
      function->failing_call && function->calls >= function->failing_call;
  G_UNLOCK (functions);
  return failed;
}

G_MODULE_EXPORT const LayerControl layer_control = {
  .functions = names,
  .calls = count_calls,
  .fail_call = fail_call,
  .fail_command = fail_command,
  .has_failed = has_failed,
  .failed_shortcuts = count_failed_shortcuts,
  .ledger = ledger_read,
  .imports = imports_read,
  .set_device = device_set,
};
