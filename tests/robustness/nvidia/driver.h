/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the stand-ins for NVIDIA's libraries share. */
#pragma once

#include <glib.h>

enum
{
  SUCCESS = 0,
  ERROR_INVALID_VALUE = 1,
  ERROR_NO_DEVICE = 100,
  ERROR_INVALID_CONTEXT = 201,
  ERROR_MAP_FAILED = 205,
  ERROR_NOT_SUPPORTED = 801,
};

/* Addresses on the device have this bit, so that the host cannot use them. */
#define DEVICE_BIT (G_GUINT64_CONSTANT (1) << 62)
#define ON_HOST(address) ((guint8 *) (guintptr) ((address) ^ DEVICE_BIT))

/* An exported function, which is its own prototype. */
#define API(name, ...) \
  gint name (__VA_ARGS__); \
  gint name (__VA_ARGS__)

/* GStreamer insists on finding it. */
#define UNSUPPORTED(name) \
  API (name, void) \
  { \
    return ERROR_NOT_SUPPORTED; \
  }

#define IGNORED(name) \
  API (name, void) \
  { \
    return SUCCESS; \
  }

gint cuCtxSynchronize (void);
gint cuMemAllocPitch_v2 (
    guint64 *address, gsize *pitch, gsize width, gsize height, guint element);
gint cuMemFree_v2 (guint64 address);
