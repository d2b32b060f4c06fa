/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GStreamer's CUDA headers include NVIDIA's, which they do not come with. These
 * are the types that they name. The plugin looks inside none but the UUID. */

#pragma once

#define CUDAAPI

typedef struct
{
  char bytes[16];
} CUuuid;

typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle,
    CUtexObject;
typedef int CUGLDeviceList, CUdevice, CUdevice_attribute, CUfilter_mode,
    CUgraphicsMapResourceFlags, CUgraphicsRegisterFlags, CUlimit,
    CUmemAllocationGranularity_flags, CUmemAllocationHandleType,
    CUmemPool_attribute, CUresult;
typedef void *CUarray, *CUcontext, *CUevent, *CUexternalMemory,
    *CUexternalSemaphore, *CUfunction, *CUgraphicsResource, *CUmemoryPool,
    *CUmipmappedArray, *CUmodule, *CUstream;
typedef struct CUopaque CUDA_EXTERNAL_MEMORY_BUFFER_DESC,
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC, CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC,
    CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC, CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS,
    CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS, CUDA_MEMCPY2D, CUDA_RESOURCE_DESC,
    CUDA_RESOURCE_VIEW_DESC, CUDA_TEXTURE_DESC, CUipcEventHandle,
    CUipcMemHandle, CUmemAccessDesc, CUmemAllocationProp, CUmemLocation,
    CUmemPoolProps;
