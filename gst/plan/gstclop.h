/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An operation: a filter's settings, checked and frozen. Being immutable, it
 * is what makes a change take effect whole between two frames. */

#pragma once

#include "format/gstclcaps.h"
#include "gstclpoint.h"

G_BEGIN_DECLS

typedef struct _GstClOp GstClOp;

typedef enum
{
  GST_CL_ACTION_COPY,
  GST_CL_ACTION_FILTER,
  GST_CL_ACTION_NEUTRAL,
} GstClAction;

/* The settings that all filters have. */
typedef struct
{
  GstClComponents components; /* none is `auto` */
  guint x, y, width, height;
  GStrv labels; /* of the boxes to work in, or NULL */
  gdouble margin;
  guint hold;
  gboolean works_when_missing, inverted;
} GstClScope;

gboolean gst_cl_scope_has_rectangle (const GstClScope *scope);

typedef struct
{
  /* Adds all that it may launch for such a plane, bar copies and conversions.
   */
  void (*list_variants) (const GstClDevice *device, const GstClPlaneKind *kind,
      GPtrArray *variants);
  /* Whether one pass can filter both grids of packed 4:2:2. */
  gboolean mixes_grids;
  /* Whether it treats each box on its own. A pass then is the whole frame, with
   * the boxes as its list, and it copies what lies round them. */
  gboolean takes_boxes;
  /* Adds the launches for the selected lanes of @pass. Without it, operations
   * only convert, or else only measure, and every buffer passes on as it is. */
  void (*launch) (const GstClOp *op, GstClPass *pass);
  gboolean converts;

  /* The rest is optional. */
  /* For one that converts: what it may need for these formats, with any
   * settings. */
  void (*list_conversions) (const GstClOp *op, const GstClDevice *device,
      const GstClLayout *in, const GstClLayout *out, GPtrArray *variants);
  /* For an operation that can work while the format changes: its steps for the
   * pixels @inside the region, or for the others. */
  void (*describe_pixels) (const GstClOp *op, const GstClPlan *plan,
      const GstClLayout *in, const GstClLayout *out, gboolean inside,
      GstClPixelSteps *steps);
  gboolean (*check_device) (
      const GstClOp *op, const GstClDevice *device, GError **error);
  gboolean (*check) (const GstClOp *op, const GstClLayout *in,
      const GstClLayout *out, GError **error);
  /* Adds those that depend on the formats; see gst_cl_warn(). */
  void (*list_warnings) (const GstClOp *op, const GstClLayout *in,
      const GstClLayout *out, GstStructure *warnings);
  /* Whether it changes nothing in frames of @layout. */
  gboolean (*is_idle) (const GstClOp *op, const GstClLayout *layout);
  /* If it returns TRUE, @areas take the place of the scope's region. */
  gboolean (*list_areas) (
      const GstClOp *op, const GstClLayout *in, GArray *areas);
  /* If it returns TRUE, it has planned the whole frame, in the GstClAreas
   * @region, which do not overlap. */
  gboolean (*plan) (const GstClOp *op, GstClPlan *plan, const GstClImage *in,
      const GstClImage *out, const GArray *region);
  /* Adds the launches that go before those of any pass. */
  void (*prepare) (
      const GstClOp *op, GstClPlan *plan, const GstClImage *source);
  /* For one that has @code: a new reference to its variant for the
   * GST_CL_MAX_INPUTS @inputs, and a rewording of the compiler's @error. */
  const gchar *(*name_code) (
      const GstClOp *op, const GstClLayout *inputs, const GstClLayout *out);
  void (*explain) (const GstClOp *op, GError *error);
  void (*clear) (GstClOp *op);
} GstClOpClass;

struct _GstClOp
{
  const GstClOpClass *klass;
  GstStructure *values;   /* of all properties */
  GstStructure *warnings; /* that hold for any format */
  GstClScope scope;
  GstClOutputKind output;
  /* A user's source, or NULL. A change of it is an edit, which takes effect
   * only once it is built. */
  const gchar *code;
  /* If not 0, it keeps each frame for the next, in a form that is the same for
   * equal numbers. */
  guint history;
  gboolean has_state; /* for each sample, also outside the region */
  gboolean reads_other_components;
  gboolean measures;    /* each frame, before it is planned */
  gboolean sets_levels; /* of its results, whatever the input's depth */
  gboolean stretches;   /* its results over the output's range */
  gboolean needs_depth; /* its settings are meant for more than 8 bits */
  /* What `components=auto` does to chroma, and how far neutral is taken. */
  GstClAction auto_chroma;
  gdouble neutral_strength;
};

/* A zeroed structure of @size bytes that begins with a GstClOp. */
gpointer gst_cl_op_alloc (const GstClOpClass *klass, gsize size);
GstClOp *gst_cl_op_ref (GstClOp *op);
void gst_cl_op_unref (GstClOp *op);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClOp, gst_cl_op_unref)

gboolean gst_cl_op_check_device (
    const GstClOp *op, const GstClDevice *device, GError **error);
gboolean gst_cl_op_check (const GstClOp *op, const GstClLayout *in,
    const GstClLayout *out, GError **error);

/* The variants that any operation of @klass may need to make @out of @in or, if
 * those are NULL, for any formats. */
GPtrArray *gst_cl_op_list_variants (const GstClOpClass *klass,
    const GstClDevice *device, const GstClLayout *in, const GstClLayout *out);

/* The same for the code of @op, if it has any. */
void gst_cl_op_list_code (const GstClOp *op, const GstClLayout *inputs,
    const GstClLayout *out, GPtrArray *variants);

gboolean gst_cl_op_has_region (const GstClOp *op);

/* Notes a warning that @property does not do what it seems to. */
void gst_cl_warn (GstStructure *warnings, const gchar *property,
    const gchar *format, ...) G_GNUC_PRINTF (3, 4);

/* Sets an error for a setting, and is FALSE. */
#define GST_CL_BAD_SETTING(error, ...) \
  (g_set_error ( \
       error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, __VA_ARGS__), \
      FALSE)

G_END_DECLS
