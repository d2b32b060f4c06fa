/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moving a frame's bytes with plain OpenCL: on the device, and over its bus. */
#include "clip.h"
#include "figures.h"
#include "opencl.h"

#define ROTATION 8
#define COPY_GROUP 256

/* The input or the output. */
typedef struct
{
  gsize size;
  cl_command_queue queue;
  cl_mem buffers[ROTATION];
  guint8 *pinned;
} Side;

/* It lasts until the process ends. */
typedef struct
{
  cl_context context;
  cl_command_queue profiled;
  cl_kernel copy;
  Side in, out;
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
new_buffer (cl_context context, cl_mem_flags flags, gsize size)
{
  cl_int status;
  cl_mem buffer = clCreateBuffer (context, flags, size, NULL, &status);

  check_cl (status, "clCreateBuffer");
  return buffer;
}

static Side
open_side (cl_context context, cl_device_id id, const Clip *clip, gsize size)
{
  Side side = { .size = size, .queue = new_queue (context, id, 0) };
  cl_int status;

  side.pinned = clEnqueueMapBuffer (side.queue,
      new_buffer (context, CL_MEM_ALLOC_HOST_PTR, size), CL_TRUE,
      CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &status);
  check_cl (status, "clEnqueueMapBuffer");
  for (guint i = 0; i < ROTATION; i++) {
    side.buffers[i] = new_buffer (context, CL_MEM_READ_WRITE, size);
    CHECK (clEnqueueWriteBuffer (side.queue, side.buffers[i], CL_TRUE, 0,
        MIN (size, clip->size), clip->frames[i % clip->count], 0, NULL, NULL));
  }
  return side;
}

static Device
open_device (const Options *options)
{
  cl_device_id id = find_plugin_device ();
  Clip *clip = clip_new (options);
  cl_int status;
  Device device = { .context =
                        clCreateContext (NULL, 1, &id, NULL, NULL, &status) };

  check_cl (status, "clCreateContext");
  device.profiled = new_queue (device.context, id, CL_QUEUE_PROFILING_ENABLE);
  device.in = open_side (device.context, id, clip, clip->size);
  device.out = open_side (device.context, id, clip,
      options->out_bytes ? (gsize) options->out_bytes : clip->size);
  clip_free (clip);
  return device;
}

static cl_kernel
build_copy_kernel (cl_context context)
{
  /* The last line keeps the reads that nothing is written for. */
  const gchar *source =
      "kernel void copy (global const uint4 *in, global uint4 *out,"
      "    ulong reads, ulong writes)"
      "{ size_t i = get_global_id (0);"
      "  uint4 v = i < reads ? in[i] : (uint4) (0);"
      "  if (i < writes) out[i] = v;"
      "  else if (all (v == 0x12345678)) out[0] = v; }";
  cl_int status;
  cl_program program =
      clCreateProgramWithSource (context, 1, &source, NULL, &status);
  cl_kernel kernel;

  check_cl (status, "clCreateProgramWithSource");
  CHECK (clBuildProgram (program, 0, NULL, "", NULL, NULL));
  kernel = clCreateKernel (program, "copy", &status);
  check_cl (status, "clCreateKernel");
  clReleaseProgram (program);
  return kernel;
}

/* As in a pipeline, each launch finds the device idle. */
static gdouble
time_copy_kernel (gpointer data, guint number)
{
  const Device *device = data;
  const cl_ulong reads = device->in.size / sizeof (cl_uint4);
  const cl_ulong writes = device->out.size / sizeof (cl_uint4);
  const gsize local = COPY_GROUP;
  const gsize global = (MAX (reads, writes) / local + 1) * local;
  const guint i = number % ROTATION;
  cl_kernel copy = device->copy;
  cl_ulong start, end;
  cl_event event;

  CHECK (clSetKernelArg (copy, 0, sizeof (cl_mem), &device->in.buffers[i]));
  CHECK (clSetKernelArg (copy, 1, sizeof (cl_mem), &device->out.buffers[i]));
  CHECK (clSetKernelArg (copy, 2, sizeof reads, &reads));
  CHECK (clSetKernelArg (copy, 3, sizeof writes, &writes));
  CHECK (clEnqueueNDRangeKernel (
      device->profiled, copy, 1, NULL, &global, &local, 0, NULL, &event));
  CHECK (clFinish (device->profiled));
  CHECK (clGetEventProfilingInfo (
      event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  CHECK (clGetEventProfilingInfo (
      event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
  clReleaseEvent (event);
  return (gdouble) (end - start) / GST_MSECOND;
}

static gdouble
time_transfers (const Device *device, cl_command_queue down, guint frames)
{
  const Side *in = &device->in, *out = &device->out;
  const gdouble start = now_ms ();

  for (guint i = 0; i < frames; i++) {
    CHECK (clEnqueueWriteBuffer (in->queue, in->buffers[i], CL_FALSE, 0,
        in->size, in->pinned, 0, NULL, NULL));
    CHECK (clEnqueueReadBuffer (down, out->buffers[i], CL_FALSE, 0, out->size,
        out->pinned, 0, NULL, NULL));
    CHECK (clFlush (in->queue));
    CHECK (clFlush (down));
  }
  CHECK (clFinish (in->queue));
  CHECK (clFinish (down));
  return (now_ms () - start) / frames;
}

static gdouble
time_round_trip (gpointer device, guint number)
{
  return time_transfers (device, ((Device *) device)->in.queue, 1);
}

static gdouble
time_both_ways_at_once (gpointer device, guint number)
{
  return time_transfers (device, ((Device *) device)->out.queue, ROTATION);
}

void
measure_device_copy (const Options *options)
{
  Device device = open_device (options);

  device.copy = build_copy_kernel (device.context);
  report ("kernel-ms", median_of (time_copy_kernel, &device, options->seconds));
}

void
measure_bus (const Options *options)
{
  Device device = open_device (options);

  report ("frame-ms",
      median_of (options->queue ? time_both_ways_at_once : time_round_trip,
          &device, options->seconds));
}
