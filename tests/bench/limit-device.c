/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "limit.h"

#include "figures.h"
#include "opencl.h"

#define ROTATION 8
#define COPY_GROUP 256

typedef struct
{
  gsize size;
  const Clip *clip;
  cl_context context;
  cl_command_queue up, down, profiled;
  cl_kernel copy, read;
  cl_mem in[ROTATION], out[ROTATION], pinned[2];
  guint8 *host_in, *host_out;
} Device;

static cl_command_queue
new_queue (cl_context context, cl_device_id id, cl_bitfield properties)
{
  cl_int status;
  cl_command_queue queue =
      clCreateCommandQueue (context, id, properties, &status);

  check_cl (status, "clCreateCommandQueue");
  return queue;
}

static cl_mem
new_buffer (const Device *device, cl_mem_flags flags, guint frame)
{
  const Clip *clip = device->clip;
  cl_int status;
  cl_mem buffer =
      clCreateBuffer (device->context, flags, clip->size, NULL, &status);

  check_cl (status, "clCreateBuffer");
  CHECK (clEnqueueWriteBuffer (device->up, buffer, CL_TRUE, 0, clip->size,
      clip->frames[frame % clip->count], 0, NULL, NULL));
  return buffer;
}

static guint8 *
map_pinned (Device *device, guint index)
{
  cl_int status;
  guint8 *data;

  device->pinned[index] = new_buffer (device, CL_MEM_ALLOC_HOST_PTR, index);
  data = clEnqueueMapBuffer (device->up, device->pinned[index], CL_TRUE,
      CL_MAP_READ | CL_MAP_WRITE, 0, device->size, 0, NULL, NULL, &status);
  check_cl (status, "clEnqueueMapBuffer");
  return data;
}

static cl_kernel
build_kernel (cl_context context, const gchar *name)
{
  const gchar *source =
      "kernel void copy (global const uint4 *in, global uint4 *out, ulong n)"
      "{ size_t i = get_global_id (0); if (i < n) out[i] = in[i]; }"
      "kernel void read (global const uint4 *in, global uint4 *out, ulong n)"
      "{ size_t i = get_global_id (0);"
      "  if (i < n && all (in[i] == 0x12345678)) out[i] = 0; }";
  cl_int status;
  cl_program program =
      clCreateProgramWithSource (context, 1, &source, NULL, &status);
  cl_kernel kernel;

  check_cl (status, "clCreateProgramWithSource");
  CHECK (clBuildProgram (program, 0, NULL, "", NULL, NULL));
  kernel = clCreateKernel (program, name, &status);
  check_cl (status, "clCreateKernel");
  clReleaseProgram (program);
  return kernel;
}

static void
device_open (Device *device, cl_device_id id, const Clip *clip)
{
  cl_int status;

  *device = (Device){ .size = clip->size, .clip = clip };
  device->context = clCreateContext (NULL, 1, &id, NULL, NULL, &status);
  check_cl (status, "clCreateContext");
  device->up = new_queue (device->context, id, 0);
  device->down = new_queue (device->context, id, 0);
  device->profiled = new_queue (device->context, id, CL_QUEUE_PROFILING_ENABLE);
  device->copy = build_kernel (device->context, "copy");
  device->read = build_kernel (device->context, "read");
  for (guint i = 0; i < ROTATION; i++) {
    device->in[i] = new_buffer (device, CL_MEM_READ_WRITE, i);
    device->out[i] = new_buffer (device, CL_MEM_READ_WRITE, i);
  }
  device->host_in = map_pinned (device, 0);
  device->host_out = map_pinned (device, 1);
}

static void
device_close (Device *device)
{
  guint8 *mapped[] = { device->host_in, device->host_out };

  for (guint i = 0; i < G_N_ELEMENTS (mapped); i++) {
    clEnqueueUnmapMemObject (
        device->up, device->pinned[i], mapped[i], 0, NULL, NULL);
    clFinish (device->up);
    clReleaseMemObject (device->pinned[i]);
  }
  for (guint i = 0; i < ROTATION; i++) {
    clReleaseMemObject (device->in[i]);
    clReleaseMemObject (device->out[i]);
  }
  clReleaseKernel (device->copy);
  clReleaseKernel (device->read);
  clReleaseCommandQueue (device->up);
  clReleaseCommandQueue (device->down);
  clReleaseCommandQueue (device->profiled);
  clReleaseContext (device->context);
}

static void
launch (Device *device, cl_kernel kernel, cl_command_queue queue, guint i,
    cl_event *event)
{
  cl_ulong items = device->size / sizeof (cl_uint4);
  gsize local = COPY_GROUP, global = (items / local + 1) * local;

  CHECK (clSetKernelArg (kernel, 0, sizeof (cl_mem), &device->in[i]));
  CHECK (clSetKernelArg (kernel, 1, sizeof (cl_mem), &device->out[i]));
  CHECK (clSetKernelArg (kernel, 2, sizeof items, &items));
  CHECK (clEnqueueNDRangeKernel (
      queue, kernel, 1, NULL, &global, &local, 0, NULL, event));
}

/* Waits for a rotation's events and gives their mean length. */
static gdouble
mean_event_ms (cl_event *events)
{
  cl_ulong sum = 0;

  CHECK (clWaitForEvents (ROTATION, events));
  for (guint i = 0; i < ROTATION; i++) {
    cl_ulong start, end;

    CHECK (clGetEventProfilingInfo (
        events[i], CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CHECK (clGetEventProfilingInfo (
        events[i], CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    sum += end - start;
    clReleaseEvent (events[i]);
  }
  return (gdouble) sum / ROTATION / GST_MSECOND;
}

static gdouble
time_copy_kernel (gpointer data, guint number)
{
  Device *device = data;
  cl_event events[ROTATION];

  for (guint i = 0; i < ROTATION; i++)
    launch (device, device->copy, device->profiled, i, &events[i]);
  return mean_event_ms (events);
}

/* As in a pipeline, where each launch finds the device idle. */
static gdouble
time_lone_kernel (Device *device, cl_kernel kernel)
{
  cl_event events[ROTATION];

  for (guint i = 0; i < ROTATION; i++) {
    launch (device, kernel, device->profiled, i, &events[i]);
    CHECK (clFinish (device->profiled));
  }
  return mean_event_ms (events);
}

static gdouble
time_lone_copy_kernel (gpointer device, guint number)
{
  return time_lone_kernel (device, ((Device *) device)->copy);
}

static gdouble
time_lone_read_kernel (gpointer device, guint number)
{
  return time_lone_kernel (device, ((Device *) device)->read);
}

static gdouble
time_copy_command (gpointer data, guint number)
{
  Device *device = data;
  cl_event events[ROTATION];

  for (guint i = 0; i < ROTATION; i++)
    CHECK (clEnqueueCopyBuffer (device->profiled, device->in[i], device->out[i],
        0, 0, device->size, 0, NULL, &events[i]));
  return mean_event_ms (events);
}

static gdouble
round_trip (Device *device, const guint8 *from, guint8 *to)
{
  gdouble start = now_ms ();

  CHECK (clEnqueueWriteBuffer (device->up, device->in[0], CL_FALSE, 0,
      device->size, from, 0, NULL, NULL));
  launch (device, device->copy, device->up, 0, NULL);
  CHECK (clEnqueueReadBuffer (
      device->up, device->out[0], CL_TRUE, 0, device->size, to, 0, NULL, NULL));
  return now_ms () - start;
}

static gdouble
time_pinned_round_trip (gpointer data, guint number)
{
  Device *device = data;

  return round_trip (device, device->host_in, device->host_out);
}

static gdouble
time_ordinary_round_trip (gpointer data, guint number)
{
  Device *device = data;
  const Clip *clip = device->clip;

  return round_trip (device, clip->frames[number % clip->count],
      clip->frames[(number + clip->count - 1) % clip->count]);
}

static gdouble
time_two_queues (gpointer data, guint number)
{
  Device *device = data;
  gdouble start = now_ms ();

  for (guint i = 0; i < ROTATION; i++) {
    CHECK (clEnqueueWriteBuffer (device->up, device->in[i], CL_FALSE, 0,
        device->size, device->host_in, 0, NULL, NULL));
    CHECK (clEnqueueReadBuffer (device->down, device->out[i], CL_FALSE, 0,
        device->size, device->host_out, 0, NULL, NULL));
    CHECK (clFlush (device->up));
    CHECK (clFlush (device->down));
  }
  CHECK (clFinish (device->up));
  CHECK (clFinish (device->down));
  return (now_ms () - start) / ROTATION;
}

void
report_copy_limit (cl_device_id id, const Clip *clip, gdouble seconds)
{
  Device device;
  gdouble kernel, command;

  device_open (&device, id, clip);
  kernel = median_of (time_copy_kernel, &device, seconds);
  command = median_of (time_copy_command, &device, seconds);
  report ("device-copy-ms", MIN (kernel, command));
  report ("lone-copy-ms", median_of (time_lone_copy_kernel, &device, seconds));
  report ("lone-read-ms", median_of (time_lone_read_kernel, &device, seconds));
  device_close (&device);
}

void
report_transfer_limits (cl_device_id id, const Clip *clip, gdouble seconds)
{
  Device device;

  device_open (&device, id, clip);
  report ("pinned-round-trip-ms",
      median_of (time_pinned_round_trip, &device, seconds));
  report ("pinned-stream-ms", median_of (time_two_queues, &device, seconds));
  report ("ordinary-round-trip-ms",
      median_of (time_ordinary_round_trip, &device, seconds));
  device_close (&device);
}
