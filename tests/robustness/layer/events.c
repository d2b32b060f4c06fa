/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reports the failure of a command that the driver had accepted. It shows on
 * the command's event and on all that wait for it. Where the caller took no
 * event, it shows on the next thing that the queue does. */
#include "private.h"

static cl_icd_dispatch below;
static cl_command_queue failed_queue;
static cl_int unseen_failure;
G_LOCK_DEFINE_STATIC (unseen_failure);

static cl_int
take_unseen_failure (cl_command_queue queue)
{
  cl_int failure = CL_SUCCESS;

  G_LOCK (unseen_failure);
  if (queue == failed_queue) {
    failure = unseen_failure;
    failed_queue = NULL;
  }
  G_UNLOCK (unseen_failure);
  return failure;
}

cl_int
events_inherited_failure (
    cl_command_queue queue, cl_uint n_waits, const cl_event *waits)
{
  cl_int failure = take_unseen_failure (queue);

  return failure ? failure : ledger_first_failure (n_waits, waits);
}

void
events_enqueued (cl_command_queue queue, const cl_event *event, cl_int failure)
{
  if (event) {
    ledger_add_event (*event, failure);
  } else if (failure) {
    G_LOCK (unseen_failure);
    failed_queue = queue;
    unseen_failure = failure;
    G_UNLOCK (unseen_failure);
  }
}

/* A new queue may have the address of the one that failed. */
static cl_command_queue CL_API_CALL
create_sound_queue (cl_context context, cl_device_id device,
    cl_command_queue_properties properties, cl_int *status)
{
  cl_command_queue queue =
      below.clCreateCommandQueue (context, device, properties, status);

  take_unseen_failure (queue);
  return queue;
}

static cl_int CL_API_CALL
finish (cl_command_queue queue)
{
  cl_int error = below.clFinish (queue);

  return error ? error : take_unseen_failure (queue);
}

static cl_int CL_API_CALL
wait_for_events (cl_uint n_events, const cl_event *events)
{
  cl_int error = below.clWaitForEvents (n_events, events);

  if (!error && ledger_first_failure (n_events, events))
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return error;
}

static cl_int CL_API_CALL
get_event_info (cl_event event, cl_event_info what, size_t size, void *value,
    size_t *size_out)
{
  cl_int error = below.clGetEventInfo (event, what, size, value, size_out);
  cl_int *status = value;

  if (!error && what == CL_EVENT_COMMAND_EXECUTION_STATUS && status &&
      *status == CL_COMPLETE)
    *status = ledger_first_failure (1, &event);
  return error;
}

void
events_install (cl_icd_dispatch *table)
{
  below = *table;
  table->clCreateCommandQueue = create_sound_queue;
  table->clFinish = finish;
  table->clWaitForEvents = wait_for_events;
  table->clGetEventInfo = get_event_info;
}
