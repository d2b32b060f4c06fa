/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstclaxes.h"

#include "format/gstclcaps.h"

#include <string.h>

gboolean
gst_cl_axes_are_valid (const gchar *letters)
{
  for (const gchar *at = letters; *at; at++)
    if (*at != 'n' && (!strchr ("hwcz", *at) || strchr (at + 1, *at)))
      return FALSE;
  return strchr (letters, 'h') && strchr (letters, 'w');
}

/* A small last size could also be the width of very narrow frames. It is read
 * as Matplotlib and PyTorch mean it, or refused where they would differ. */
static const gchar *
guess_letters (const GstClShape *shape, gboolean is_complex, gchar *letters)
{
  const guint64 *sizes = shape->sizes;
  guint count = shape->count;

  memset (letters, 'n', count);
  if (count > 2 && sizes[count - 1] == 2 && !is_complex)
    letters[--count] = 'z';

  if (count > 2 && (sizes[count - 1] == 2 || sizes[count - 1] == 4))
    return sizes[count - 1] == 4
        ? "the axes property to say what the size 4 counts, as in axes=hwc "
          "for RGBA or axes=hwn for frames"
        : "the axes property to say what the size 2 counts in complex data, as "
          "in axes=hwn for frames";
  if (count > 2 && sizes[count - 1] == 3)
    letters[--count] = 'c';
  else
    while (count > 2 && sizes[count - 1] == 1)
      count--;

  letters[count - 2] = 'h';
  letters[count - 1] = 'w';
  return NULL;
}

static const gchar *
set_axis (GstClSampleFile *file, gchar letter, GstClAxis axis)
{
  switch (letter) {
    case 'n':
      file->n_frames *= axis.size;
      return NULL;
    case 'c':
      file->channels = (GstClAxis){ MIN (axis.size, 3), axis.step };
      return axis.size == 1 || axis.size == 3 || axis.size == 4
          ? NULL
          : "a size of 1, 3 or 4 where axes has c";
    case 'z':
      if (file->parts.size == 2)
        return "no z in axes, as the dtype is complex already";
      file->parts = axis;
      return axis.size == 2 ? NULL : "a size of 2 where axes has z";
    default:
      *(letter == 'h' ? &file->rows : &file->columns) = axis;
      return axis.size <= GST_CL_MAX_SIDE
          ? NULL
          : "at most " G_STRINGIFY (GST_CL_MAX_SIDE) " pixels a side";
  }
}

/* Frames count as NumPy's indices do, the last fastest, in either order. */
static void
find_interleaving (GstClSampleFile *file, const gchar *letters,
    const GstClAxis *axes, guint count)
{
  guint64 plain_step = file->frame_size;
  gboolean is_plain = TRUE;

  for (guint i = count; i-- > 0;) {
    if (letters[i] == 'n' && axes[i].size > 1) {
      file->interleaved[file->n_interleaved++] = axes[i];
      is_plain = is_plain && axes[i].step == plain_step;
      plain_step *= axes[i].size;
    }
  }
  if (is_plain)
    file->n_interleaved = 0;
}

const gchar *
gst_cl_axes_lay_out (
    const GstClShape *shape, const gchar *letters, GstClSampleFile *file)
{
  gchar guessed[GST_CL_MAX_AXES];
  GstClAxis axes[GST_CL_MAX_AXES];
  const gchar *expected = NULL;
  guint64 step;

  if (shape->count < 2)
    return "(h, w), or up to " G_STRINGIFY (GST_CL_MAX_AXES) " axes";
  for (guint i = 0; i < shape->count; i++)
    if (shape->sizes[i] == 0)
      return "an array that is not empty";

  if (!letters || !*letters) {
    expected = guess_letters (shape, file->parts.size == 2, guessed);
    letters = guessed;
  } else if (strlen (letters) != shape->count) {
    expected = "one letter in axes for each size";
  }
  if (expected)
    return expected;

  file->n_frames = file->channels.size = 1;
  file->parts.step = gst_cl_number_size (file->number_type);
  step = file->parts.size * file->parts.step;
  for (guint n = 0; n < shape->count; n++) {
    guint i = file->fortran_order ? n : shape->count - 1 - n;

    axes[i] = (GstClAxis){ shape->sizes[i], step };
    if ((expected = set_axis (file, letters[i], axes[i])))
      return expected;
    if (!g_uint64_checked_mul (&step, step, axes[i].size) ||
        step > G_MAXINT64 - file->header_size)
      return "a size that does not overflow";
  }

  file->frame_size = step / file->n_frames;
  find_interleaving (file, letters, axes, shape->count);
  return NULL;
}
