/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The programs of one context. Each holds one variant: a kernel with the
 * defines that specialise it. It is built when it is first wanted, from the
 * cache on disk if that has it. */

#pragma once

#include "gstclarguments.h"
#include "gstcldevice.h"

G_BEGIN_DECLS

/* The interned name of a variant. @file is below kernels/, and @settings_size
 * is that of the kernel's settings. The @words that specialise it are parted by
 * spaces. Each is a define, as "RADIUS=1"; a literal, which takes the place of
 * a field of an argument, as "pass.step.x=4"; or an option, as "-w". */
const gchar *gst_cl_variant_name (const gchar *file, gsize settings_size,
    const gchar *words, ...) G_GNUC_PRINTF (3, 4);

/* A new reference to the name of one whose source is @file followed by a user's
 * @code. Equal names are the same pointer. As there is no end to such variants,
 * only the latest few stay in memory. */
const gchar *gst_cl_variant_new_with_code (const gchar *file,
    gsize settings_size, const gchar *words, const gchar *code);
/* NULL for an interned name. */
const gchar *gst_cl_variant_get_code (const gchar *variant);
/* These do nothing to an interned name. */
const gchar *gst_cl_variant_ref (const gchar *variant);
void gst_cl_variant_unref (const gchar *variant);

/* The lines of a variant's source that come before a user's code. */
gint gst_cl_cache_count_lines (const gchar *file);

typedef struct
{
  cl_program handle;
  GstClKernel kernel; /* without its handle, which each element makes */
} GstClProgram;

void gst_cl_program_unref (GstClProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClProgram, gst_cl_program_unref)

typedef struct _GstClCache GstClCache;

/* The arguments must outlive it. */
GstClCache *gst_cl_cache_new (
    cl_context context, const GstClDevice *device, cl_command_queue queue);
void gst_cl_cache_free (GstClCache *cache);

/* Called before a compilation, and now and then while another one goes first.
 * FALSE gives up, with no error. */
typedef gboolean (*GstClWaitFunc) (gpointer user_data);

/* Returns a new reference. @built says whether this call made the program. */
GstClProgram *gst_cl_cache_get (GstClCache *cache, const gchar *variant,
    GstClWaitFunc wait, gpointer user_data, gboolean *built, GError **error);

/* Whether @variant is in memory. */
gboolean gst_cl_cache_has (GstClCache *cache, const gchar *variant);
gboolean gst_cl_cache_is_compiling (GstClCache *cache);

/* Whether @variant is on disk, and so takes only milliseconds to build. */
gboolean gst_cl_cache_is_stored (GstClCache *cache, const gchar *variant);
/* Puts it there if it can, and keeps nothing in memory. */
void gst_cl_cache_store (
    GstClCache *cache, const gchar *variant, GError **error);

G_END_DECLS
