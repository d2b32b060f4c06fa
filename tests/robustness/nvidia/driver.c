/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A stand-in for libcuda.so.1, on which GStreamer's CUDA elements run. It has
 * two GPUs, and each byte of a GPU's UUID is its number. Exportable memory is a
 * memfd. Copies on the device happen as late as CUDA allows; kernels never do.
 */
#include "driver.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define N_DEVICES 2
#define PITCH_ALIGNMENT 512
#define GRANULARITY 4096
#define TOTAL_MEMORY ((gsize) 1 << 30)

#define NEEDS_CONTEXT() \
  G_STMT_START \
  { \
    if (n_pushed == 0) \
      return ERROR_INVALID_CONTEXT; \
  } \
  G_STMT_END

/* Devices and contexts */

/* GStreamer leaves dozens on the stack as it loads its plugin. */
static _Thread_local gpointer pushed[256];
static _Thread_local guint n_pushed;

API (cuInit, guint flags)
{
  return g_strcmp0 (g_getenv ("CUDA_VISIBLE_DEVICES"), "") == 0
      ? ERROR_NO_DEVICE
      : SUCCESS;
}

API (cuDriverGetVersion, gint *version)
{
  *version = 12000;
  return SUCCESS;
}

API (cuGetErrorName, gint error, const gchar **text)
{
  *text = "an error of the stand-in";
  return SUCCESS;
}

API (cuGetErrorString, gint error, const gchar **text)
{
  return cuGetErrorName (error, text);
}

API (cuDeviceGetCount, gint *count)
{
  *count = N_DEVICES;
  return SUCCESS;
}

API (cuDeviceGet, gint *device, gint ordinal)
{
  *device = ordinal;
  return ordinal < N_DEVICES ? SUCCESS : ERROR_INVALID_VALUE;
}

API (cuDeviceGetName, gchar *name, gint size, gint device)
{
  g_strlcpy (name, "Stand-in", size);
  return SUCCESS;
}

API (cuDeviceGetUuid, guint8 *uuid, gint device)
{
  memset (uuid, device, 16);
  return SUCCESS;
}

API (cuDeviceGetAttribute, gint *value, gint attribute, gint device)
{
  enum
  {
    TEXTURE_ALIGNMENT = 14,
    UNIFIED_ADDRESSING = 41,
    COMPUTE_CAPABILITY_MAJOR = 75,
    VIRTUAL_MEMORY = 102,
    POSIX_HANDLES = 103,
  };
  static const gint values[] = { [TEXTURE_ALIGNMENT] = PITCH_ALIGNMENT,
    [UNIFIED_ADDRESSING] = TRUE,
    [COMPUTE_CAPABILITY_MAJOR] = 9,
    [VIRTUAL_MEMORY] = TRUE,
    [POSIX_HANDLES] = TRUE };

  *value = (guint) attribute < G_N_ELEMENTS (values) ? values[attribute] : 0;
  return SUCCESS;
}

API (cuCtxPushCurrent_v2, gpointer context)
{
  g_assert (n_pushed < G_N_ELEMENTS (pushed));
  pushed[n_pushed++] = context;
  return SUCCESS;
}

API (cuCtxPopCurrent_v2, gpointer *context)
{
  NEEDS_CONTEXT ();
  n_pushed--;
  if (context)
    *context = pushed[n_pushed];
  return SUCCESS;
}

static gpointer
new_handle (void)
{
  static gint last;

  return GINT_TO_POINTER (g_atomic_int_add (&last, 1) + 1);
}

API (cuCtxCreate_v2, gpointer *context, guint flags, gint device)
{
  *context = new_handle ();
  return cuCtxPushCurrent_v2 (*context);
}

/* Streams and copies */

/* Half of a CUDA_MEMCPY2D. */
typedef struct
{
  gsize x, y;
  enum
  {
    HOST = 1,
    DEVICE,
  } type;
  guint8 *host;
  guint64 device;
  gpointer array;
  gsize pitch;
} Side;

typedef struct
{
  Side from, to;
  gsize width, height;
} Copy;

typedef struct
{
  Copy copy;
  gpointer stream;
} Pending;

static GQueue pending = G_QUEUE_INIT;
G_LOCK_DEFINE_STATIC (pending);

static guint8 *
find_row (const Side *side, gsize y)
{
  return (side->type == HOST ? side->host : ON_HOST (side->device)) +
      (side->y + y) * side->pitch + side->x;
}

static void
run_copy (const Copy *copy)
{
  for (gsize y = 0; y < copy->height; y++)
    memcpy (find_row (&copy->to, y), find_row (&copy->from, y), copy->width);
}

API (cuStreamCreate, gpointer *stream, guint flags)
{
  NEEDS_CONTEXT ();
  *stream = new_handle ();
  return SUCCESS;
}

/* The default stream waits for all others, and they wait for it. */
API (cuStreamSynchronize, gpointer stream)
{
  NEEDS_CONTEXT ();
  G_LOCK (pending);
  for (GList *link = pending.head, *next; link; link = next) {
    Pending *each = link->data;

    next = link->next;
    if (!stream || !each->stream || each->stream == stream) {
      run_copy (&each->copy);
      g_queue_delete_link (&pending, link);
      g_free (each);
    }
  }
  G_UNLOCK (pending);
  return SUCCESS;
}

gint
cuCtxSynchronize (void)
{
  return cuStreamSynchronize (NULL);
}

API (cuMemcpy2DAsync_v2, const Copy *copy, gpointer stream)
{
  NEEDS_CONTEXT ();
  if (copy->from.type == HOST || copy->to.type == HOST) {
    cuStreamSynchronize (stream);
    run_copy (copy);
    return SUCCESS;
  }

  const Pending later = { *copy, stream };

  G_LOCK (pending);
  g_queue_push_tail (&pending, g_memdup2 (&later, sizeof (later)));
  G_UNLOCK (pending);
  return SUCCESS;
}

API (
    cuMemcpyDtoDAsync_v2, guint64 to, guint64 from, gsize size, gpointer stream)
{
  const Copy copy = { { .type = DEVICE, .device = from },
    { .type = DEVICE, .device = to }, size, 1 };

  return cuMemcpy2DAsync_v2 (&copy, stream);
}

/* Memory */

static gssize used_memory; /* atomic */

API (cuMemGetInfo_v2, gsize *free_bytes, gsize *total)
{
  NEEDS_CONTEXT ();
  *total = TOTAL_MEMORY;
  *free_bytes = TOTAL_MEMORY - g_atomic_pointer_add (&used_memory, 0);
  return SUCCESS;
}

/* Its size is kept before it. */
gint
cuMemAllocPitch_v2 (
    guint64 *address, gsize *pitch, gsize width, gsize height, guint element)
{
  NEEDS_CONTEXT ();
  *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;

  const gsize size = GRANULARITY + *pitch * height;
  gsize *start = mmap (
      NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  g_atomic_pointer_add (&used_memory, *start = size);
  *address = ((guintptr) start + GRANULARITY) | DEVICE_BIT;
  return SUCCESS;
}

gint
cuMemFree_v2 (guint64 address)
{
  gsize *start = (gsize *) ON_HOST (address - GRANULARITY);

  NEEDS_CONTEXT ();
  cuCtxSynchronize ();
  g_atomic_pointer_add (&used_memory, -*start);
  return munmap (start, *start);
}

API (cuMemAllocHost_v2, gpointer *data, guint size)
{
  NEEDS_CONTEXT ();
  return posix_memalign (data, GRANULARITY, size);
}

API (cuMemFreeHost, gpointer data)
{
  free (data);
  return SUCCESS;
}

API (cuMemGetAllocationGranularity, gsize *granularity)
{
  *granularity = GRANULARITY;
  return SUCCESS;
}

API (cuMemCreate, guint64 *handle, gsize size)
{
  const gint fd = memfd_create ("cuda", MFD_CLOEXEC);

  *handle = fd;
  g_atomic_pointer_add (&used_memory, size);
  return ftruncate (fd, (off_t) size);
}

API (cuMemRelease, guint64 handle)
{
  g_atomic_pointer_add (&used_memory, -lseek ((gint) handle, 0, SEEK_END));
  return close ((gint) handle);
}

API (cuMemExportToShareableHandle, gint *fd, guint64 handle)
{
  *fd = fcntl ((gint) handle, F_DUPFD_CLOEXEC, 0);
  return *fd < 0 ? ERROR_INVALID_VALUE : SUCCESS;
}

API (cuMemAddressReserve, guint64 *address, gsize size)
{
  *address = DEVICE_BIT |
      (guintptr) mmap (
          NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return SUCCESS;
}

API (cuMemAddressFree, guint64 address, gsize size)
{
  return munmap (ON_HOST (address), size);
}

API (cuMemMap, guint64 address, gsize size, gsize offset, guint64 handle)
{
  return mmap (ON_HOST (address), size, PROT_READ | PROT_WRITE,
             MAP_SHARED | MAP_FIXED, (gint) handle,
             (off_t) offset) == MAP_FAILED
      ? ERROR_MAP_FAILED
      : SUCCESS;
}

API (cuMemUnmap, guint64 address, gsize size)
{
  return cuCtxSynchronize ();
}

/* Kernels */

#define MAKES_HANDLE(name) \
  API (name, gpointer *handle) \
  { \
    *handle = new_handle (); \
    return SUCCESS; \
  }

/* clang-format off */
MAKES_HANDLE (cuModuleLoadData)
MAKES_HANDLE (cuModuleGetFunction)
MAKES_HANDLE (cuTexObjectCreate)

IGNORED (cuCtxDestroy_v2)
IGNORED (cuLaunchKernel)
IGNORED (cuMemSetAccess)
IGNORED (cuModuleUnload)
IGNORED (cuStreamDestroy_v2)
IGNORED (cuTexObjectDestroy)

UNSUPPORTED (cuCtxDisablePeerAccess)
UNSUPPORTED (cuCtxEnablePeerAccess)
UNSUPPORTED (cuCtxGetLimit)
UNSUPPORTED (cuCtxSetLimit)
UNSUPPORTED (cuDeviceCanAccessPeer)
UNSUPPORTED (cuEventCreate)
UNSUPPORTED (cuEventDestroy_v2)
UNSUPPORTED (cuEventRecord)
UNSUPPORTED (cuEventSynchronize)
UNSUPPORTED (cuGLGetDevices_v2)
UNSUPPORTED (cuGraphicsGLRegisterBuffer)
UNSUPPORTED (cuGraphicsGLRegisterImage)
UNSUPPORTED (cuGraphicsMapResources)
UNSUPPORTED (cuGraphicsResourceGetMappedPointer_v2)
UNSUPPORTED (cuGraphicsResourceSetMapFlags_v2)
UNSUPPORTED (cuGraphicsSubResourceGetMappedArray)
UNSUPPORTED (cuGraphicsUnmapResources)
UNSUPPORTED (cuGraphicsUnregisterResource)
UNSUPPORTED (cuIpcCloseMemHandle)
UNSUPPORTED (cuIpcGetEventHandle)
UNSUPPORTED (cuIpcGetMemHandle)
UNSUPPORTED (cuIpcOpenEventHandle)
UNSUPPORTED (cuIpcOpenMemHandle)
UNSUPPORTED (cuMemAlloc_v2)
UNSUPPORTED (cuMemGetAccess)
UNSUPPORTED (cuMemGetAllocationPropertiesFromHandle)
UNSUPPORTED (cuMemImportFromShareableHandle)
UNSUPPORTED (cuMemRetainAllocationHandle)
UNSUPPORTED (cuMemcpy2D_v2)
UNSUPPORTED (cuMemcpyDtoD_v2)
UNSUPPORTED (cuMemcpyDtoHAsync_v2)
UNSUPPORTED (cuMemcpyDtoH_v2)
UNSUPPORTED (cuMemcpyHtoDAsync_v2)
UNSUPPORTED (cuMemcpyHtoD_v2)
UNSUPPORTED (cuMemsetD2D16Async)
UNSUPPORTED (cuMemsetD2D16_v2)
UNSUPPORTED (cuMemsetD2D32Async)
UNSUPPORTED (cuMemsetD2D32_v2)
UNSUPPORTED (cuMemsetD2D8Async)
UNSUPPORTED (cuMemsetD2D8_v2)
/* clang-format on */
