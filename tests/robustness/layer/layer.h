/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An OpenCL layer that watches what the plugin asks of the driver and makes the
 * driver misbehave. The ICD loader loads it from $OPENCL_LAYERS; a test opens
 * the same module and steers it through the symbol "layer_control". */
#pragma once

#include <CL/cl_ext.h>
#include <glib.h>

/* What the compiler complains of while LayerDevice.broken_compiler is set. */
#define LAYER_BUILD_COMPLAINT "the_test_layer_spoilt_this_source"

typedef struct
{
  guint references;  /* creates and retains less releases, of all kinds */
  guint programs;    /* alive */
  guint allocations; /* buffers ever made, bar those that wrap foreign input */
  gsize bytes;       /* in the allocations that are alive */
  guint first_launches; /* launches for which a driver may have to compile */
  gsize last_group_size;
} LayerLedger;

typedef struct
{
  guint made;        /* ever */
  guint descriptors; /* that the driver owns now */
  guint acquires, releases;
} LayerImports;

/* What clGetDeviceInfo() says of one device or, if that is NULL, of all. */
typedef struct
{
  cl_device_id device;
  cl_device_info what;
  gconstpointer value;
  gsize size;
} LayerClaim;

/* What becomes of a buffer with CL_MEM_USE_HOST_PTR. */
typedef enum
{
  LAYER_WRAPS_ANYTHING,
  /* The driver keeps a copy, which only a map or an unmap brings up to date. */
  LAYER_WRAPS_BY_COPYING,
  /* It refuses its own mappings, and pages that it cannot pin. It copies those
   * if neither the kernels nor the host may write the buffer. */
  LAYER_WRAPS_AS_INTEL,
  LAYER_WRAPS_NOTHING,
} LayerWraps;

/* All zero is the real device. */
typedef struct
{
  gsize memory;             /* for all allocations together */
  gsize largest_allocation; /* reported and enforced */
  gsize kernel_group_limit;
  gulong kernel_delay;   /* microseconds that each kernel waits for its turn */
  gboolean held;         /* no kernel starts while this is set */
  gint longest_delay;    /* in microseconds, of commands picked at random */
  const gchar *preamble; /* goes before every program's source */
  cl_platform_id only_platform; /* hides the other drivers */
  LayerWraps wraps;
  gboolean no_fp64;
  gboolean broken_compiler;
  gboolean compiler_held; /* no compilation ends while this is set */
  const cl_bool *unified_memory;
  LayerClaim claim;
  /* The CL_EXTERNAL_MEMORY_HANDLE_* that it imports, or 0. The plugin asks for
   * this and the next as it opens the device. */
  cl_uint handle_type;
  guint8 uuid; /* each of its bytes */
  gboolean refuses_imports;
  gboolean skips_kernels; /* which spares PoCL most of its compiling */
} LayerDevice;

typedef struct
{
  /* The functions that can be counted and made to fail, ending with NULL. */
  const gchar *const *functions;

  /* Calls so far of one function, or of all for NULL. */
  guint (*calls) (const gchar *function);

  /* The nth call from now on returns `error` and does nothing; 0 is none. */
  void (*fail_call) (const gchar *function, guint nth, cl_int error);

  /* The nth call from now on is accepted, but its command ends with `error`,
   * as do the commands that wait for it. */
  void (*fail_command) (const gchar *function, guint nth, cl_int error);

  /* Whether the function's latest fault has come about. */
  gboolean (*has_failed) (const gchar *function);

  /* Failed calls so far that would only have saved a copy: those that wrap the
   * host's memory, import another device's, or ask whether that can be done. */
  guint (*failed_shortcuts) (void);

  LayerLedger (*ledger) (void);
  LayerImports (*imports) (void);
  void (*set_device) (LayerDevice device);
} LayerControl;
