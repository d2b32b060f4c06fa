/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions that can be made to fail: kind, name, parameters, arguments.
 * Included once for each definition of ROW. The kinds:
 *   PLAIN    returns a status
 *   CREATE   returns an object of the given type, and has a status argument
 *   ENQUEUE  takes a queue, a wait list and an event too; its two expressions
 *            say whether it blocks, and whether failing leaves it undone
 *   MAP      an ENQUEUE that returns a pointer
 *   IMPORT   belongs to cl_khr_external_memory, which is the layer's own */

/* clang-format off */
ROW (PLAIN, clGetPlatformIDs, (cl_uint a, cl_platform_id *b, cl_uint *c), (a, b, c))
ROW (PLAIN, clGetPlatformInfo, (cl_platform_id a, INFO_PARAMS), (a, INFO_ARGS))
ROW (PLAIN, clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e), (a, b, c, d, e))
ROW (PLAIN, clGetDeviceInfo, (cl_device_id a, INFO_PARAMS), (a, INFO_ARGS))
ROW (PLAIN, clGetContextInfo, (cl_context a, INFO_PARAMS), (a, INFO_ARGS))
ROW (PLAIN, clBuildProgram, (cl_program a, cl_uint b, const cl_device_id *c, const char *d, BuildNotify e, void *f), (a, b, c, d, e, f))
ROW (PLAIN, clGetProgramBuildInfo, (cl_program a, cl_device_id b, INFO_PARAMS), (a, b, INFO_ARGS))
ROW (PLAIN, clGetProgramInfo, (cl_program a, INFO_PARAMS), (a, INFO_ARGS))
ROW (PLAIN, clCreateKernelsInProgram, (cl_program a, cl_uint b, cl_kernel *c, cl_uint *d), (a, b, c, d))
ROW (PLAIN, clGetKernelInfo, (cl_kernel a, INFO_PARAMS), (a, INFO_ARGS))
ROW (PLAIN, clGetKernelWorkGroupInfo, (cl_kernel a, cl_device_id b, INFO_PARAMS), (a, b, INFO_ARGS))
ROW (PLAIN, clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d))
ROW (PLAIN, clFlush, (cl_command_queue a), (a))
ROW (PLAIN, clFinish, (cl_command_queue a), (a))
ROW (PLAIN, clWaitForEvents, (cl_uint a, const cl_event *b), (a, b))
ROW (PLAIN, clGetEventInfo, (cl_event a, INFO_PARAMS), (a, INFO_ARGS))
ROW (PLAIN, clGetEventProfilingInfo, (cl_event a, INFO_PARAMS), (a, INFO_ARGS))
ROW (CREATE, clCreateContext, cl_context, (const cl_context_properties *a, cl_uint b, const cl_device_id *c, ContextNotify d, void *e), (a, b, c, d, e))
ROW (CREATE, clCreateCommandQueue, cl_command_queue, (cl_context a, cl_device_id b, cl_command_queue_properties c), (a, b, c))
ROW (CREATE, clCreateProgramWithSource, cl_program, (cl_context a, cl_uint b, const char **c, const size_t *d), (a, b, c, d))
ROW (CREATE, clCreateProgramWithBinary, cl_program, (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, const unsigned char **e, cl_int *f), (a, b, c, d, e, f))
ROW (CREATE, clCreateKernel, cl_kernel, (cl_program a, const char *b), (a, b))
ROW (CREATE, clCreateBuffer, cl_mem, (cl_context a, cl_mem_flags b, size_t c, void *d), (a, b, c, d))
ROW (ENQUEUE, clEnqueueNDRangeKernel, FALSE, TRUE, (cl_kernel a, cl_uint b, const size_t *c, const size_t *d, const size_t *e), (a, b, c, d, e))
ROW (ENQUEUE, clEnqueueFillBuffer, FALSE, TRUE, (cl_mem a, const void *b, size_t c, size_t d, size_t e), (a, b, c, d, e))
ROW (ENQUEUE, clEnqueueCopyBuffer, FALSE, TRUE, (cl_mem a, cl_mem b, size_t c, size_t d, size_t e), (a, b, c, d, e))
ROW (ENQUEUE, clEnqueueWriteBuffer, b, TRUE, (cl_mem a, cl_bool b, size_t c, size_t d, const void *e), (a, b, c, d, e))
ROW (ENQUEUE, clEnqueueReadBuffer, b, TRUE, (cl_mem a, cl_bool b, size_t c, size_t d, void *e), (a, b, c, d, e))
ROW (ENQUEUE, clEnqueueUnmapMemObject, FALSE, FALSE, (cl_mem a, void *b), (a, b))
ROW (MAP, clEnqueueMapBuffer, b, (cl_mem a, cl_bool b, cl_map_flags c, size_t d, size_t e), (a, b, c, d, e))
ROW (IMPORT, clGetExtensionFunctionAddressForPlatform, ())
ROW (IMPORT, clCreateBufferWithProperties, ())
ROW (IMPORT, clEnqueueAcquireExternalMemObjectsKHR, ())
ROW (IMPORT, clEnqueueReleaseExternalMemObjectsKHR, ())
/* clang-format on */
