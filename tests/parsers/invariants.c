/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "invariants.h"

#include "format/gstclcaps.h"
#include "rawparse/gstclnpy.h"
#include "convolve/gstclmatrix.h"

#include <float.h>
#include <math.h>
#include <string.h>

static gboolean
explains (const GError *error, const gchar *phrase)
{
  return error && g_utf8_validate (error->message, -1, NULL) &&
      strstr (error->message, phrase);
}

gboolean
matrix_parser_behaves (const gchar *text)
{
  g_autoptr (GError) error = NULL;
  g_autofree GstClMatrix *matrix = gst_cl_matrix_parse (text, &error);
  g_autofree gchar *ambiguity = NULL;

  if (!matrix)
    return explains (error, "(line ");
  if (error || MIN (matrix->width, matrix->height) < 1 ||
      MAX (matrix->width, matrix->height) > GST_CL_MATRIX_MAX_SIDE ||
      matrix->width * matrix->height > GST_CL_MATRIX_MAX_TAPS)
    return FALSE;

  ambiguity = gst_cl_matrix_describe_ambiguity (matrix);
  if ((ambiguity != NULL) !=
      (matrix->ambiguity != GST_CL_MATRIX_AMBIGUITY_NONE))
    return FALSE;

  for (gint i = 0; i < matrix->width * matrix->height; i++)
    if (!(fabs (matrix->taps[i]) <= FLT_MAX))
      return FALSE;
  return TRUE;
}

/* Unpacks the last frame, if the file has it: the sanitizers watch the reads.
 */
static gboolean
last_frame_unpacks (const GstClSampleFile *file, const guint8 *data, gsize size)
{
  guint64 data_size = file->n_frames * file->frame_size;
  g_autoptr (GstBuffer) frame = NULL;
  guint64 used;

  if (size - file->header_size < data_size)
    return TRUE;

  data += file->header_size + data_size - gst_cl_sample_file_block_size (file);
  frame = gst_cl_sample_file_unpack (file, data, file->n_frames - 1);
  /* A fourth channel is all that may be left out. */
  used = gst_buffer_get_size (frame) / sizeof (gfloat) *
      gst_cl_number_size (file->number_type);
  return used == file->frame_size ||
      (file->channels.size == 3 && used / 3 * 4 == file->frame_size);
}

static gboolean
behaves_with_axes (const guint8 *data, gsize size, const gchar *axes)
{
  g_autoptr (GError) error = NULL;
  GstClSampleFile file;

  switch (gst_cl_npy_parse_header (data, size, axes, &file, &error)) {
    case GST_CL_NPY_OTHER_FORMAT:
      return !error;
    case GST_CL_NPY_NEED_MORE:
      return !error && file.header_size > size && file.header_size < 1 << 17;
    case GST_CL_NPY_ERROR:
      return explains (error, "; expected ");
    default:
      return !error && file.header_size <= size &&
          MIN (file.columns.size, file.rows.size) >= 1 &&
          MAX (file.columns.size, file.rows.size) <= GST_CL_MAX_SIDE &&
          (file.channels.size == 1 || file.channels.size == 3) &&
          (file.parts.size == 1 || file.parts.size == 2) &&
          file.n_frames >= 1 && file.n_frames <= G_MAXINT64 / file.frame_size &&
          last_frame_unpacks (&file, data, size);
  }
}

gboolean
npy_parser_behaves (const guint8 *data, gsize size)
{
  static const gchar *const axes[] = { NULL, "wh", "chw", "hwn", "hwc", "nzhw",
    "hnwn", "nhwcz" };

  for (gsize i = 0; i < G_N_ELEMENTS (axes); i++)
    if (!behaves_with_axes (data, size, axes[i]))
      return FALSE;
  return TRUE;
}

void
damage (GString *text, GRand *rand, const gchar *alphabet)
{
  for (gint n = g_rand_int_range (rand, 1, 4); n > 0 && text->len > 0; n--) {
    gint place = g_rand_int_range (rand, 0, text->len);

    if (g_rand_boolean (rand))
      g_string_erase (text, place, 1);
    if (g_rand_boolean (rand))
      g_string_insert_c (
          text, place, alphabet[g_rand_int_range (rand, 0, strlen (alphabet))]);
  }
}
