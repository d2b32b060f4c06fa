/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclcache.h"

#include "gstcldebug.h"
#include "gstcldisk.h"
#include "gstclsignals.h"
#include "kernels/sources.h"

GST_DEBUG_CATEGORY_STATIC (gst_cl_cache_debug);
#define GST_CAT_DEFAULT gst_cl_cache_debug

#define WAIT_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)
/* An element's own kernel keeps its program alive, even after eviction. */
#define MAX_USER_PROGRAMS 4

struct _GstClCache
{
  cl_context context;
  const GstClDevice *device;
  cl_command_queue queue;

  GMutex lock;
  GCond changed;
  GHashTable *programs;
  GQueue user_variants; /* among those, the oldest first */
  /* Drivers compile one program at a time, in a queue that cannot be left. */
  gboolean compiling;
};

/* All that decides a program's binary. */
typedef struct
{
  gchar *source;
  gsize settings_size;
  gchar *options;
  gchar *key;
} Recipe;

typedef enum
{
  LOAD_ONLY,
  COMPILE,
  COMPILE_AND_STORE,
} Effort;

const gchar *
gst_cl_variant_name (
    const gchar *file, gsize settings_size, const gchar *words, ...)
{
  g_autoptr (GString) name = g_string_new (file);
  va_list arguments;

  g_string_append_printf (name, " %" G_GSIZE_FORMAT " ", settings_size);
  va_start (arguments, words);
  g_string_append_vprintf (name, words, arguments);
  va_end (arguments);
  return g_intern_string (name->str);
}

const gchar *
gst_cl_variant_new_with_code (const gchar *file, gsize settings_size,
    const gchar *words, const gchar *code)
{
  g_autofree gchar *name = g_strdup_printf (
      "%s %" G_GSIZE_FORMAT " %s\n%s", file, settings_size, words, code);

  return g_ref_string_new_intern (name);
}

const gchar *
gst_cl_variant_get_code (const gchar *variant)
{
  const gchar *end = strchr (variant, '\n');

  return end ? end + 1 : NULL;
}

const gchar *
gst_cl_variant_ref (const gchar *variant)
{
  return gst_cl_variant_get_code (variant)
      ? g_ref_string_acquire ((gchar *) variant)
      : variant;
}

void
gst_cl_variant_unref (const gchar *variant)
{
  if (gst_cl_variant_get_code (variant))
    g_ref_string_release ((gchar *) variant);
}

static const gchar *
find_source (const gchar *file)
{
  const GstClSource *source = gst_cl_sources;

  while (source->file && !g_str_equal (source->file, file))
    source++;
  return source->file ? source->text : "#error No such kernel\n";
}

gint
gst_cl_cache_count_lines (const gchar *file)
{
  gint lines = 1; /* that of LITERALS */

  for (const gchar *at = find_source (file); *at; at++)
    lines += *at == '\n';
  return lines;
}

static Recipe
recipe_new (const GstClDevice *device, const gchar *variant, guint group_size)
{
  g_auto (GStrv) name_and_code = g_strsplit (variant, "\n", 2);
  g_auto (GStrv) words = g_strsplit (name_and_code[0], " ", -1);
  const gchar *code = name_and_code[1];
  Recipe recipe = { .settings_size = g_ascii_strtoull (words[1], NULL, 10) };
  GString *source = g_string_new ("#define LITERALS ");
  /* Without -w, PoCL prints warnings on the application's stderr. Some drivers
   * default to a later language, whose address spaces differ. */
  GString *options = g_string_new (code ? "-cl-std=CL1.2" : "-w -cl-std=CL1.2");

  for (gchar **word = words + 2; *word; word++) {
    if (strchr (*word, '.'))
      g_string_append_printf (source, "%s;", *word);
    else if (**word)
      g_string_append_printf (
          options, " %s%s", **word == '-' ? "" : "-D", *word);
  }
  g_string_append_printf (
      source, "\n%s%s", find_source (words[0]), code ? code : "");
  g_string_append_printf (options,
      " -DCPU_VARIANT=%d -DLARGEST_GROUP=%u -DLOCAL_BYTES=%u "
      "-DSETTINGS_BYTES=%s -DNVIDIA_SM=%u -DPORTABLE=%d%s",
      device->cpu_variants, group_size, device->local_bytes, words[1],
      device->nvidia_major, device->portable,
      device->has_exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt"
                                 : "");
  recipe.source = g_string_free (source, FALSE);
  recipe.options = g_string_free (options, FALSE);

  g_autofree gchar *all =
      g_strjoin ("\n", device->identity, recipe.options, recipe.source, NULL);
  g_autofree gchar *digest =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, all, -1);
  recipe.key = g_strconcat (code ? GST_CL_DISK_USER_PREFIX : "", digest, NULL);
  return recipe;
}

static void
recipe_clear (Recipe *recipe)
{
  g_free (recipe->source);
  g_free (recipe->options);
  g_free (recipe->key);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Recipe, recipe_clear)

static void
program_clear (gpointer program)
{
  clReleaseProgram (((GstClProgram *) program)->handle);
}

void
gst_cl_program_unref (GstClProgram *program)
{
  g_atomic_rc_box_release_full (program, program_clear);
}

GstClCache *
gst_cl_cache_new (
    cl_context context, const GstClDevice *device, cl_command_queue queue)
{
  GstClCache *self = g_new0 (GstClCache, 1);

  GST_CL_DEBUG_CATEGORY_INIT_ONCE (
      gst_cl_cache_debug, "clcache", "Builds of OpenCL kernels");
  self->context = context;
  self->device = device;
  self->queue = queue;
  self->programs =
      g_hash_table_new_full (NULL, NULL, (GDestroyNotify) gst_cl_variant_unref,
          (GDestroyNotify) gst_cl_program_unref);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

void
gst_cl_cache_free (GstClCache *self)
{
  g_queue_clear (&self->user_variants);
  g_hash_table_unref (self->programs);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

static cl_program
load (GstClCache *self, const Recipe *recipe)
{
  g_autoptr (GBytes) binary = gst_cl_disk_read (recipe->key);
  gsize size;

  if (!binary)
    return NULL;

  const guchar *data = g_bytes_get_data (binary, &size);
  cl_program program = clCreateProgramWithBinary (
      self->context, 1, &self->device->id, &size, &data, NULL, NULL);
  if (program &&
      clBuildProgram (program, 1, &self->device->id, recipe->options, NULL,
          NULL) != CL_SUCCESS)
    g_clear_pointer (&program, clReleaseProgram);
  return program;
}

static void
store (cl_program program, const Recipe *recipe)
{
  gsize size = 0;

  /* An application's context may have several devices, which fails this. */
  if (clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof (size), &size,
          NULL) != CL_SUCCESS ||
      size == 0)
    return;

  g_autofree guchar *binary = g_malloc (size);
  if (clGetProgramInfo (program, CL_PROGRAM_BINARIES, sizeof (binary), &binary,
          NULL) == CL_SUCCESS)
    gst_cl_disk_write (recipe->key, binary, size);
}

static void
append_build_log (GstClCache *self, cl_program program, GError **error)
{
  gsize size = 0;

  clGetProgramBuildInfo (
      program, self->device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree gchar *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (
      program, self->device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);

  if (*g_strstrip (log)) {
    g_autofree gchar *text = g_utf8_make_valid (log, -1);
    g_autofree gchar *sentence = g_strconcat ("The build log:\n", text, NULL);

    gst_cl_error_append (error, sentence);
  }
  if (!strstr (log, "error"))
    gst_cl_error_append_cache_hint (error);
}

static cl_program
compile (GstClCache *self, const Recipe *recipe, GError **error)
{
  const gchar *source = recipe->source;
  cl_int status;
  cl_program program =
      clCreateProgramWithSource (self->context, 1, &source, NULL, &status);

  if (!gst_cl_check (status, "create a program", error))
    return NULL;

  status = clBuildProgram (
      program, 1, &self->device->id, recipe->options, NULL, NULL);
  if (!gst_cl_check (status, "build the kernels", error)) {
    append_build_log (self, program, error);
    g_clear_pointer (&program, clReleaseProgram);
  }
  return program;
}

/* Notes the group size that the kernel asks for. Sets @fits if it can run in
 * such groups, and then runs it once, because PoCL compiles again at the first
 * launch. */
static gboolean
try_out (GstClCache *self, GstClProgram *program, const Recipe *recipe,
    gboolean *fits, GError **error)
{
  g_autoptr (GstClKernelHandle) handle = NULL;
  GstClKernel *kernel = &program->kernel;
  gsize required[3], limit = 0;

  if (!gst_cl_check (
          clCreateKernelsInProgram (program->handle, 1, &handle, NULL),
          "create a kernel", error) ||
      !gst_cl_check (clGetKernelWorkGroupInfo (handle, self->device->id,
                         CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof (required),
                         required, NULL),
          "query a kernel's work-group size", error) ||
      !gst_cl_check (
          clGetKernelWorkGroupInfo (handle, self->device->id,
              CL_KERNEL_WORK_GROUP_SIZE, sizeof (limit), &limit, NULL),
          "query a kernel's limits", error) ||
      !gst_cl_check (
          clGetKernelInfo (handle, CL_KERNEL_NUM_ARGS,
              sizeof (kernel->n_arguments), &kernel->n_arguments, NULL),
          "count a kernel's arguments", error))
    return FALSE;

  kernel->group_size = required[0];

  const GstClKernel trial = { handle, kernel->group_size, kernel->n_arguments };
  *fits = limit >= kernel->group_size || kernel->group_size == 1;
  return !*fits ||
      gst_cl_arguments_run_idle (
          self->context, self->queue, &trial, recipe->settings_size, error);
}

/* Gives @program a handle for its group size, or for a smaller one. */
static gboolean
build_for_group (GstClCache *self, const gchar *variant, Effort effort,
    GstClProgram *program, gboolean *fits, GError **error)
{
  g_auto (Recipe) recipe =
      recipe_new (self->device, variant, program->kernel.group_size);

  program->handle = load (self, &recipe);
  if (program->handle && try_out (self, program, &recipe, fits, NULL))
    return TRUE;

  g_clear_pointer (&program->handle, clReleaseProgram);
  if (effort == LOAD_ONLY)
    return FALSE;

  /* If there is an entry, it is damaged or the driver has refused it. */
  gst_cl_disk_remove (recipe.key);
  program->handle = compile (self, &recipe, error);
  if (program->handle && !try_out (self, program, &recipe, fits, error))
    g_clear_pointer (&program->handle, clReleaseProgram);
  if (program->handle && effort == COMPILE_AND_STORE)
    store (program->handle, &recipe);
  return program->handle != NULL;
}

static GstClProgram *
build (GstClCache *self, const gchar *variant, Effort effort, GError **error)
{
  if (gst_cl_variant_get_code (variant))
    gst_cl_signals_survive_division ();

  GST_CL_GUARD_SIGNALS ();
  const gint64 start = g_get_monotonic_time ();
  GstClProgram program = { .kernel.group_size = self->device->group_size };
  gboolean fits = FALSE;

  while (build_for_group (self, variant, effort, &program, &fits, error)) {
    if (fits) {
      GST_INFO ("%s a program in %" G_GINT64_FORMAT " ms: %s",
          effort == LOAD_ONLY ? "loaded" : "built",
          (g_get_monotonic_time () - start) / 1000, variant);
      return g_atomic_rc_box_dup (sizeof (program), &program);
    }
    clReleaseProgram (program.handle);
    program.kernel.group_size /= 2;
  }
  return NULL;
}

static void
insert_locked (GstClCache *self, const gchar *variant, GstClProgram *program)
{
  g_hash_table_insert (
      self->programs, (gpointer) gst_cl_variant_ref (variant), program);
  if (gst_cl_variant_get_code (variant))
    g_queue_push_tail (&self->user_variants, (gpointer) variant);
  if (self->user_variants.length > MAX_USER_PROGRAMS)
    g_hash_table_remove (
        self->programs, g_queue_pop_head (&self->user_variants));
}

GstClProgram *
gst_cl_cache_get (GstClCache *self, const gchar *variant, GstClWaitFunc wait,
    gpointer user_data, gboolean *built, GError **error)
{
  g_mutex_lock (&self->lock);
  GstClProgram *program = g_hash_table_lookup (self->programs, variant);

  *built = !program && (program = build (self, variant, LOAD_ONLY, NULL));
  for (gboolean going = TRUE; going && !program;) {
    g_mutex_unlock (&self->lock);
    going = wait (user_data);
    g_mutex_lock (&self->lock);

    program = going ? g_hash_table_lookup (self->programs, variant) : NULL;
    if (going && !program && self->compiling) {
      g_cond_wait_until (
          &self->changed, &self->lock, g_get_monotonic_time () + WAIT_INTERVAL);
    } else if (going && !program) {
      self->compiling = TRUE;
      g_mutex_unlock (&self->lock);
      program = build (self, variant,
          self->device->has_costly_binaries ? COMPILE : COMPILE_AND_STORE,
          error);
      g_mutex_lock (&self->lock);
      self->compiling = going = FALSE;
      *built = program != NULL;
      g_cond_broadcast (&self->changed);
    }
  }

  /* Another thread may have loaded it meanwhile, and have it in use. */
  if (*built && g_hash_table_contains (self->programs, variant)) {
    gst_cl_program_unref (program);
    program = g_hash_table_lookup (self->programs, variant);
    *built = FALSE;
  } else if (*built) {
    insert_locked (self, variant, program);
  }
  if (program)
    g_atomic_rc_box_acquire (program);
  g_mutex_unlock (&self->lock);
  return program;
}

gboolean
gst_cl_cache_has (GstClCache *self, const gchar *variant)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_hash_table_contains (self->programs, variant);
}

gboolean
gst_cl_cache_is_compiling (GstClCache *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->compiling;
}

gboolean
gst_cl_cache_is_stored (GstClCache *self, const gchar *variant)
{
  g_auto (Recipe) recipe =
      recipe_new (self->device, variant, self->device->group_size);

  return gst_cl_disk_has (recipe.key);
}

void
gst_cl_cache_store (GstClCache *self, const gchar *variant, GError **error)
{
  GstClProgram *program = build (self, variant, COMPILE_AND_STORE, error);

  if (program)
    gst_cl_program_unref (program);
}
