/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Starts commands late. Each waits for one more event, its gate, so commands
 * overtake each other in every way that their queues and events allow. */
#include "private.h"

/* The share of commands that are delayed at random. The others overtake them.
 */
#define LATE_SHARE 0.4

typedef struct
{
  cl_event event;
  gulong delay;
  gboolean is_kernel;
} Gate;

static cl_icd_dispatch below;
static GThreadPool *in_turn, *at_once;

static void
open_gate (gpointer data, gpointer unused)
{
  g_autofree Gate *gate = data;

  if (gate->is_kernel)
    device_wait_while_held ();
  g_usleep (gate->delay);
  below.clSetUserEventStatus (gate->event, CL_COMPLETE);
  below.clReleaseEvent (gate->event);
}

/* The wait list of a command, with a reference to its gate if it is late. */
typedef struct
{
  cl_event *events, gate;
  cl_uint count;
} Waits;

static void
waits_clear (Waits *waits)
{
  g_clear_pointer (&waits->gate, below.clReleaseEvent);
  g_free (waits->events);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Waits, waits_clear)

static Waits
add_gate (cl_command_queue queue, gboolean is_kernel, cl_uint count,
    const cl_event *events)
{
  const LayerDevice device = device_get ();
  const gboolean is_slow = is_kernel && (device.held || device.kernel_delay);
  Waits waits = { g_memdup2 (events, count * sizeof (cl_event)), NULL, count };
  Gate gate = { .delay = device.kernel_delay, .is_kernel = is_kernel };
  cl_context context = NULL;

  if (!is_slow && !(device.longest_delay && g_random_double () < LATE_SHARE))
    return waits;

  below.clGetCommandQueueInfo (
      queue, CL_QUEUE_CONTEXT, sizeof (cl_context), &context, NULL);
  waits.gate = gate.event = below.clCreateUserEvent (context, NULL);
  below.clRetainEvent (waits.gate);
  waits.events = g_renew (cl_event, waits.events, count + 1);
  waits.events[waits.count++] = waits.gate;
  if (!is_slow)
    gate.delay = g_random_int_range (0, device.longest_delay);
  g_thread_pool_push (
      is_slow ? in_turn : at_once, g_memdup2 (&gate, sizeof (gate)), NULL);
  return waits;
}

#define DELAY_PLAIN(...)
#define DELAY_CREATE(...)
#define DELAY_IMPORT(...)

#define DELAY_ENQUEUE(name, blocks, left_undone, params, args) \
  static cl_int CL_API_CALL delay_##name ( \
      cl_command_queue queue, UNPACK params, WAIT_PARAMS) \
  { \
    g_auto (Waits) all = add_gate ( \
        queue, g_str_equal (#name, "clEnqueueNDRangeKernel"), n_waits, waits); \
    return below.name (queue, UNPACK args, all.count, all.events, event); \
  }

#define DELAY_MAP(name, blocks, params, args) \
  static void *CL_API_CALL delay_##name ( \
      cl_command_queue queue, UNPACK params, WAIT_PARAMS, cl_int *status) \
  { \
    g_auto (Waits) all = add_gate (queue, FALSE, n_waits, waits); \
    return below.name ( \
        queue, UNPACK args, all.count, all.events, event, status); \
  }

#define ROW(kind, ...) DELAY_##kind (__VA_ARGS__)
#include "functions.h"
#undef ROW

#define INSTALL_PLAIN(name)
#define INSTALL_CREATE(name)
#define INSTALL_IMPORT(name)
#define INSTALL_ENQUEUE(name) table->name = delay_##name;
#define INSTALL_MAP INSTALL_ENQUEUE

void
delays_install (cl_icd_dispatch *table)
{
  in_turn = g_thread_pool_new (open_gate, NULL, 1, FALSE, NULL);
  at_once = g_thread_pool_new (open_gate, NULL, -1, FALSE, NULL);

  below = *table;
#define ROW(kind, name, ...) INSTALL_##kind (name)
#include "functions.h"
#undef ROW
}
