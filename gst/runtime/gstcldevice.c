/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcldevice.h"

#include "gstclsignals.h"

#include <CL/cl_ext.h>
#include <string.h>

#define GPU_GROUP_SIZE 128
#define MIN_LOCAL_BYTES 8192
/* What OpenCL 1.2 promises, and no kernel wants more. */
#define MAX_LOCAL_BYTES 32768
#define MIN_ARGUMENT_BYTES 1024
#define MAX_DIMENSIONS 16

/* PoCL's first device query fails when threads race. */
G_LOCK_DEFINE_STATIC (enumeration);

#define QUERY(id, what, value, error) \
  gst_cl_check (clGetDeviceInfo (id, what, sizeof (value), &(value), NULL), \
      "query the device's " #what, error)

/* Lets an environment variable overrule @choice with one of two words. */
static gboolean
overrule (const gchar *variable, const gchar *yes, const gchar *no,
    gboolean *choice, GError **error)
{
  const gchar *value = g_getenv (variable);

  if (!value || !*value)
    return TRUE;
  if (!g_str_equal (value, yes) && !g_str_equal (value, no)) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "%s is \"%s\", but must be %s or %s", variable, value, yes, no);
    return FALSE;
  }
  *choice = g_str_equal (value, yes);
  return TRUE;
}

/* Mesa's software device, which runs work-items in the lanes of vectors, as a
 * GPU does. It takes a minute to compile one CPU variant. */
static gboolean
is_llvmpipe (const GstClDevice *device)
{
  return g_str_has_prefix (device->name, "llvmpipe");
}

static gboolean
find_extension (
    cl_device_id id, const gchar *name, gboolean *found, GError **error)
{
  const gchar *step = "query the device's extensions";
  gsize size = 0;

  if (!gst_cl_check (clGetDeviceInfo (id, CL_DEVICE_EXTENSIONS, 0, NULL, &size),
          step, error))
    return FALSE;

  g_autofree gchar *text = g_malloc0 (size + 1);
  if (!gst_cl_check (
          clGetDeviceInfo (id, CL_DEVICE_EXTENSIONS, size, text, NULL), step,
          error))
    return FALSE;

  g_auto (GStrv) names = g_strsplit (text, " ", -1);
  *found = g_strv_contains ((const gchar *const *) names, name);
  return TRUE;
}

static gboolean
find_flaw (GstClDevice *device, GError **error)
{
  cl_device_id id = device->id;
  cl_bool available, has_compiler, little_endian;
  cl_ulong local_bytes;
  gsize argument_bytes;
  gchar language[256], profile[256];
  gboolean has_longs = TRUE;

  if (!QUERY (id, CL_DEVICE_AVAILABLE, available, error) ||
      !QUERY (id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler, error) ||
      !QUERY (id, CL_DEVICE_ENDIAN_LITTLE, little_endian, error) ||
      !QUERY (id, CL_DEVICE_LOCAL_MEM_SIZE, local_bytes, error) ||
      !QUERY (id, CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes, error) ||
      !QUERY (id, CL_DEVICE_OPENCL_C_VERSION, language, error) ||
      !QUERY (id, CL_DEVICE_PROFILE, profile, error))
    return FALSE;
  if (g_str_equal (profile, "EMBEDDED_PROFILE") &&
      !find_extension (id, "cles_khr_int64", &has_longs, error))
    return FALSE;

  if (!available)
    device->flaw = "it is not available";
  else if (!has_compiler)
    device->flaw = "its driver has no compiler";
  else if (g_str_has_prefix (language, "OpenCL C 1.0") ||
      g_str_has_prefix (language, "OpenCL C 1.1"))
    device->flaw = "its compiler is older than OpenCL C 1.2";
  else if (!has_longs)
    device->flaw = "it has no 64-bit integers";
  else if (!little_endian)
    device->flaw = "it is big-endian";
  else if (local_bytes < MIN_LOCAL_BYTES)
    device->flaw = "it has less than 8 KiB of local memory";
  else if (argument_bytes < MIN_ARGUMENT_BYTES)
    device->flaw = "its kernels take less than 1 KiB of arguments";
  device->local_bytes = MIN (local_bytes, MAX_LOCAL_BYTES);
  return TRUE;
}

static gboolean
identify (GstClDevice *device, cl_device_id id, GError **error)
{
  gchar version[256], driver[256];

  *device = (GstClDevice){ .id = id };
  if (!QUERY (id, CL_DEVICE_NAME, device->name, error) ||
      !QUERY (id, CL_DEVICE_TYPE, device->type, error) ||
      !QUERY (id, CL_DEVICE_VERSION, version, error) ||
      !QUERY (id, CL_DRIVER_VERSION, driver, error))
    return FALSE;

  g_autofree gchar *all = g_strjoin ("\n", device->name, version, driver, NULL);
  g_autofree gchar *digest =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, all, -1);
  g_strlcpy (device->identity, digest, sizeof (device->identity));
  device->has_costly_binaries =
      g_regex_match_simple ("pocl", version, G_REGEX_CASELESS, 0);
  return find_flaw (device, error);
}

const gchar *
gst_cl_transfer_get_name (GstClTransfer transfer)
{
  static const gchar *const names[] = { "direct", "mapped", "staged" };

  return names[transfer];
}

static gboolean
choose_transfer (GstClDevice *device, gboolean is_cpu, GError **error)
{
  const gchar *wanted = g_getenv ("GST_CL_TRANSFER");
  cl_bool unified = CL_FALSE;
  gboolean imports = FALSE;

  if (!QUERY (device->id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified, error) ||
      !find_extension (device->id, "cl_khr_external_memory", &imports, error))
    return FALSE;

  device->transfer = unified ? GST_CL_TRANSFER_MAPPED : GST_CL_TRANSFER_STAGED;
  if (is_cpu)
    device->transfer = GST_CL_TRANSFER_DIRECT;
  if (imports &&
      g_strcmp0 (wanted, gst_cl_transfer_get_name (GST_CL_TRANSFER_STAGED)) !=
          0)
    gst_cl_import_describe (&device->import, device->platform, device->id);
  if (!wanted || !*wanted)
    return TRUE;

  for (GstClTransfer each = 0; each <= GST_CL_TRANSFER_STAGED; each++) {
    if (g_str_equal (wanted, gst_cl_transfer_get_name (each))) {
      device->transfer = each;
      return TRUE;
    }
  }
  g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
      "GST_CL_TRANSFER is \"%s\", but must be mapped, staged or direct",
      wanted);
  return FALSE;
}

static gboolean
choose_variants (GstClDevice *device, GError **error)
{
  /* Oclgrind claims every type at once. */
  const gboolean is_cpu = (device->type & CL_DEVICE_TYPE_CPU) &&
      !(device->type & CL_DEVICE_TYPE_GPU);
  gsize max_group = 0, max_items[MAX_DIMENSIONS] = { 0 };

  device->cpu_variants = is_cpu && !is_llvmpipe (device);
  if (!QUERY (device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE, max_group, error) ||
      !QUERY (device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, max_items, error) ||
      !overrule ("GST_CL_SHAPE", "cpu", "gpu", &device->cpu_variants, error) ||
      !choose_transfer (device, is_cpu, error) ||
      !overrule ("GST_CL_PORTABLE", "1", "0", &device->portable, error) ||
      !overrule ("GST_CL_PROFILE", "1", "0", &device->profiled, error))
    return FALSE;

  device->group_size = device->cpu_variants ? 1 : GPU_GROUP_SIZE;
  while (device->group_size > 1 &&
      device->group_size > MIN (max_group, max_items[0]))
    device->group_size /= 2;
  return TRUE;
}

gboolean
gst_cl_device_describe (GstClDevice *device, cl_device_id id, GError **error)
{
  cl_device_fp_config floats = 0, doubles = 0;
  gboolean is_nvidia = FALSE;

  if (!identify (device, id, error))
    return FALSE;
  if (device->flaw) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "The OpenCL device %s cannot run this plugin: %s", device->name,
        device->flaw);
    return FALSE;
  }

  if (!gst_cl_check (clGetDeviceInfo (id, CL_DEVICE_PLATFORM,
                         sizeof (cl_platform_id), &device->platform, NULL),
          "query the device's platform", error) ||
      !QUERY (id, CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units, error) ||
      !QUERY (
          id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_allocation, error) ||
      !QUERY (id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, device->cache_size, error) ||
      !QUERY (id, CL_DEVICE_SINGLE_FP_CONFIG, floats, error) ||
      !QUERY (id, CL_DEVICE_DOUBLE_FP_CONFIG, doubles, error) ||
      !find_extension (id, "cl_nv_device_attribute_query", &is_nvidia, error) ||
      (is_nvidia &&
          !QUERY (id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV,
              device->nvidia_major, error)))
    return FALSE;

  device->has_double = doubles != 0;
  device->has_exact_division =
      (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  return choose_variants (device, error);
}

static gboolean
list_platform (cl_platform_id platform, GArray *devices, GError **error)
{
  cl_uint count = 0;
  const cl_int status =
      clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);

  if (status == CL_DEVICE_NOT_FOUND)
    return TRUE;
  if (!gst_cl_check (status, "count the OpenCL devices", error))
    return FALSE;

  g_autofree cl_device_id *ids = g_new0 (cl_device_id, count + 1);
  if (count > 0 &&
      !gst_cl_check (
          clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, count, ids, NULL),
          "list the OpenCL devices", error))
    return FALSE;

  for (guint i = 0; i < count; i++) {
    GstClDevice device;

    if (!identify (&device, ids[i], error))
      return FALSE;
    g_array_append_val (devices, device);
  }
  return TRUE;
}

static gboolean
list_devices (GArray *devices, GError **error)
{
  GST_CL_GUARD_SIGNALS ();
  g_autoptr (GError) platform_error = NULL;
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs (0, NULL, &count);

  if (status == CL_PLATFORM_NOT_FOUND_KHR ||
      (status == CL_SUCCESS && count == 0)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "No OpenCL driver is installed (CL_PLATFORM_NOT_FOUND_KHR). Install "
        "your GPU's, or PoCL (package pocl-opencl-icd) to run on the CPU");
    return FALSE;
  }

  g_autofree cl_platform_id *platforms = g_new0 (cl_platform_id, count + 1);
  if (!gst_cl_check (status, "count the OpenCL drivers", error) ||
      !gst_cl_check (clGetPlatformIDs (count, platforms, NULL),
          "list the OpenCL drivers", error))
    return FALSE;

  /* One broken driver must not hide the devices of the others. */
  for (guint i = 0; i < count; i++)
    list_platform (
        platforms[i], devices, platform_error ? NULL : &platform_error);
  if (devices->len > 0)
    return TRUE;

  if (platform_error) {
    g_propagate_error (error, g_steal_pointer (&platform_error));
  } else {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "No OpenCL device was found");
    gst_cl_error_append_cache_hint (error);
  }
  return FALSE;
}

static gboolean
matches (const GstClDevice *device, guint index, const gchar *wanted)
{
  g_autofree gchar *word = g_ascii_strdown (wanted, -1);
  g_autofree gchar *name = g_ascii_strdown (device->name, -1);
  guint64 number;

  if (g_str_equal (word, "auto") || g_str_equal (word, device->identity))
    return TRUE;
  if (g_str_equal (word, "gpu"))
    return (device->type & CL_DEVICE_TYPE_GPU) != 0;
  if (g_str_equal (word, "cpu"))
    return (device->type & CL_DEVICE_TYPE_CPU) != 0;
  /* Longer numbers are model numbers, as in "4090". */
  if (g_ascii_string_to_unsigned (word, 10, 0, 99, &number, NULL))
    return number == index;
  return strstr (name, word) != NULL;
}

static gint
rank (const GstClDevice *device, cl_device_id favourite)
{
  if (device->flaw)
    return -2;
  if (device->id == favourite)
    return 3;
  if (is_llvmpipe (device))
    return -1;
  if (device->type & CL_DEVICE_TYPE_GPU)
    return 2;
  return (device->type & CL_DEVICE_TYPE_CPU) != 0;
}

cl_device_id
gst_cl_device_find (const gchar *wanted, cl_device_id favourite, GError **error)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (GstClDevice));
  g_autoptr (GString) names = g_string_new (NULL);
  const GstClDevice *best = NULL;

  G_LOCK (enumeration);
  const gboolean listed = list_devices (devices, error);
  G_UNLOCK (enumeration);
  if (!listed)
    return NULL;

  for (guint i = 0; i < devices->len; i++) {
    const GstClDevice *device = &g_array_index (devices, GstClDevice, i);

    if (matches (device, i, wanted) &&
        (!best || rank (device, favourite) > rank (best, favourite)))
      best = device;
    g_string_append_printf (names, "%s%u: %s (%s)", i ? "; " : "", i,
        device->name, device->type & CL_DEVICE_TYPE_GPU ? "gpu" : "cpu");
  }

  if (!best)
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "No OpenCL device matches device=\"%s\". The devices are %s", wanted,
        names->str);
  return best ? best->id : NULL;
}
