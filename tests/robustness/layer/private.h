/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of the layer. Each *_install () puts its own functions into the
 * dispatch table, on top of those that are there. */
#pragma once

#include <CL/cl_layer.h>
#include <string.h>

#include "layer.h"

#define WAIT_PARAMS cl_uint n_waits, const cl_event *waits, cl_event *event
#define WAIT_ARGS n_waits, waits, event
#define UNPACK(...) __VA_ARGS__

/* CL_MEM_DEVICE_HANDLE_LIST_KHR, which older headers name otherwise. */
#define LAYER_DEVICE_LIST 0x2051

typedef void (CL_CALLBACK *BuildNotify) (cl_program, void *);
typedef void (CL_CALLBACK *ContextNotify) (
    const char *, const void *, size_t, void *);

/* calls.c: counts calls, and fails them or hands them to `lower`. */
void calls_install (cl_icd_dispatch *table, const cl_icd_dispatch *lower);

/* ledger.c: which objects are alive. */
void ledger_install (cl_icd_dispatch *table);
void ledger_install_references (cl_icd_dispatch *table);
void ledger_add_event (cl_event event, cl_int failure);
cl_mem ledger_add_import (cl_mem buffer);
cl_int ledger_first_failure (cl_uint n_events, const cl_event *events);
gboolean ledger_is_allocation (cl_mem_flags flags);
LayerLedger ledger_read (void);

/* mappings.c: a driver that allows no more than the specification does. */
void mappings_install (cl_icd_dispatch *table);

/* wraps.c: a driver with other rules for the host's memory. */
void wraps_install (cl_icd_dispatch *table);

/* imports.c: memory that a file descriptor stands for. */
void imports_install (cl_icd_dispatch *table);
cl_mem imports_create (cl_context context, const cl_ulong *properties,
    cl_mem_flags flags, size_t size, void *host, cl_int *status);
/* A command that @fails changes hands, but moves no contents. */
cl_int imports_hand_over (cl_command_queue queue, gboolean acquires,
    gboolean fails, cl_uint count, const cl_mem *buffers, WAIT_PARAMS);
LayerImports imports_read (void);

static inline gboolean
imports_is_query (cl_device_info what)
{
  return what == CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR ||
      what == CL_DEVICE_UUID_KHR;
}

/* delays.c: commands that start late. */
void delays_install (cl_icd_dispatch *table);

/* device.c: a smaller or poorer device. */
void device_install (cl_icd_dispatch *table);
void device_set (LayerDevice device);
LayerDevice device_get (void);
void device_wait_while_held (void);

/* events.c: commands that fail after they were enqueued. */
void events_install (cl_icd_dispatch *table);
cl_int events_inherited_failure (
    cl_command_queue queue, cl_uint n_waits, const cl_event *waits);
void events_enqueued (
    cl_command_queue queue, const cl_event *event, cl_int failure);

/* Fails as the clCreate* functions do. */
static inline void *
refuse (cl_int error, cl_int *status)
{
  if (status)
    *status = error;
  return NULL;
}

/* Replies as the clGet*Info functions do. */
static inline cl_int
answer_query (const void *answer, size_t answer_size, size_t size, void *value,
    size_t *size_out)
{
  if (value && size < answer_size)
    return CL_INVALID_VALUE;
  if (value)
    memcpy (value, answer, answer_size);
  if (size_out)
    *size_out = answer_size;
  return CL_SUCCESS;
}
