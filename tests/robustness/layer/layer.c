/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The entry points for the ICD loader, which stack the layer's parts. */
#include "private.h"

#include <gmodule.h>
#include <string.h>

#define N_ENTRIES (sizeof (cl_icd_dispatch) / sizeof (gpointer))

/* A call that slipped past the table would never be made to fail. */
static void
unlisted_function (void)
{
  g_error ("An OpenCL function was called that functions.h does not list");
}

G_MODULE_EXPORT cl_int CL_API_CALL
clGetLayerInfo (cl_layer_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
{
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

  if (param_name != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  return answer_query (&version, sizeof version, param_value_size, param_value,
      param_value_size_ret);
}

G_MODULE_EXPORT cl_int CL_API_CALL
clInitLayer (cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
    cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
  static union
  {
    cl_icd_dispatch table;
    void (*entries[N_ENTRIES]) (void);
  } top;
  cl_icd_dispatch lower = { 0 };

  *num_entries_ret = MIN (num_entries, N_ENTRIES);
  memcpy (&lower, target_dispatch, *num_entries_ret * sizeof (gpointer));
  delays_install (&lower);
  if (g_strcmp0 (g_getenv ("GST_CL_TRANSFER"), "mapped") == 0)
    mappings_install (&lower);
  wraps_install (&lower);
  imports_install (&lower);
  ledger_install (&lower);
  device_install (&lower);
  events_install (&lower);

  for (gsize i = 0; i < N_ENTRIES; i++)
    top.entries[i] = unlisted_function;
  calls_install (&top.table, &lower);
  ledger_install_references (&top.table);
  *layer_dispatch_ret = &top.table;
  return CL_SUCCESS;
}
