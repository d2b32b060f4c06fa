/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A user's code, with its parameters and what it reads. It is immutable. */

#pragma once

#include "plan/gstclop.h"

#include "kernels/language/arguments.h"

G_BEGIN_DECLS

typedef struct
{
  gchar *origin; /* a property's name, or a file's */
  gchar *text;
  /* What follows the wrapper in kernels/language. Equal ones make the same
   * kernel. */
  gchar *appendix;
  GStrv params;           /* their names, in the kernel's order */
  GstStructure *defaults; /* of those that the text declares */

  gboolean is_pixel; /* rather than a FILTER */
  gboolean reads_neighbours, reads_between, reads_previous, reads_components;
  gboolean has_state;
  gboolean is_brightness;     /* arithmetic on v alone */
  GstClComponents components; /* its own meaning of `auto`, or none */
  guint input_names;          /* a bit for input, and one for input_at */
  guint64 named_inputs;   /* a bit for each that it names by a plain number; the
                             last for any higher */
  gint reach;             /* a guess, which only speed depends on */
  gint highest_component; /* that is asked for by a plain number, or -1 */
} GstClUserCode;

typedef enum
{
  GST_CL_TEXT_SOURCE,
  GST_CL_TEXT_EXPRESSION, /* the result of a FILTER */
  GST_CL_TEXT_PIXEL,      /* that of a PIXEL */
} GstClTextKind;

/* It takes those fields of @params that the text mentions, and their names
 * only. */
GstClUserCode *gst_cl_user_code_new (const gchar *origin, const gchar *text,
    GstClTextKind kind, const GstStructure *params, GError **error);
GstClUserCode *gst_cl_user_code_ref (GstClUserCode *code);
void gst_cl_user_code_unref (GstClUserCode *code);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClUserCode, gst_cl_user_code_unref)

/* Sets those @values that @params or the defaults have. */
void gst_cl_user_code_get_values (
    const GstClUserCode *code, const GstStructure *params, gfloat *values);

/* A new reference to its variant with these further @words. */
const gchar *gst_cl_user_code_get_variant (
    const GstClUserCode *code, const gchar *words);

/* If the message of @error has a compiler's log with an error in the user's
 * code, it becomes that error, with the user's own file, line and text. */
void gst_cl_user_code_explain (const GstClUserCode *code, GError *error);

G_END_DECLS
