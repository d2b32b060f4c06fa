/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A stand-in for libnvrtc.so, without which there is no cudaconvertscale. The
 * real one crashes on the stand-in driver. All code becomes an empty string. */
#include "driver.h"

#define GIVES_EMPTY_STRING(name) \
  API (name##Size, gpointer program, gsize *size) \
  { \
    *size = 1; \
    return SUCCESS; \
  } \
  API (name, gpointer program, gchar *text) \
  { \
    *text = '\0'; \
    return SUCCESS; \
  }

API (nvrtcVersion, gint *major, gint *minor)
{
  *major = 12;
  *minor = 0;
  return SUCCESS;
}

/* clang-format off */
GIVES_EMPTY_STRING (nvrtcGetCUBIN)
GIVES_EMPTY_STRING (nvrtcGetPTX)
GIVES_EMPTY_STRING (nvrtcGetProgramLog)

IGNORED (nvrtcCompileProgram)
IGNORED (nvrtcCreateProgram)
IGNORED (nvrtcDestroyProgram)
/* clang-format on */
