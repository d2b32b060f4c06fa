/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Between reading and writing, luma, RGB and alpha run from 0 to 1, and chroma
 * from -0.5 to 0.5. */

#include "conversion.h"

#include <math.h>
#include <string.h>

#define ALPHA 3
/* In codes. It lets clear pixels keep their colour among themselves. */
#define LEAST_WEIGHT 0x1p-16
/* Of a float32 sum, as a part of the sizes of its terms. */
#define SUM_ERROR 1e-6

/* The conversion of one field, or of a progressive frame. */
typedef struct
{
  const RefConversion *conversion;
  guint field, fields;
  /* The lengths of the turned crop and of the picture. */
  guint from[2], to[2];
  gboolean scaled;
  /* Three colours, of which grey has the first, and alpha. */
  RefPlane *planes[REF_MAX_COMPONENTS];
} Job;

/* A sample is `zero + value * gain`. */
typedef struct
{
  gdouble zero, gain;
} Coding;

static gboolean
is_grey (const RefVideo *video)
{
  return video->format->components[0] == 'L';
}

static gboolean
has_luma (const RefVideo *video)
{
  return is_grey (video) || video->format->components[0] == 'Y';
}

static gboolean
has_alpha (const RefVideo *video)
{
  return strchr (video->format->components, 'A') != NULL;
}

static Coding
integer_coding (const RefFormat *format, gboolean limited, gboolean chroma)
{
  gdouble unit = 1U << (format->depth - 8), top = ref_format_top_code (format);

  if (chroma)
    return (Coding){ 128 * unit, limited ? 224 * unit : top };
  return limited ? (Coding){ 16 * unit, 219 * unit } : (Coding){ 0, top };
}

static Coding
coding_of (const RefConversion *conversion, const RefVideo *side, guint c)
{
  const RefVideo *other =
      side == &conversion->in ? &conversion->out : &conversion->in;

  if (ref_format_is_integer (side->format))
    return integer_coding (side->format, side->limited && c != ALPHA,
        ref_format_is_chroma (side->format, c));
  if (conversion->normalize)
    return (Coding){ 0, 1 };
  if (!ref_format_is_integer (other->format))
    return (Coding){ 0, 255 };
  return integer_coding (other->format,
      is_grey (side) && has_luma (other) && other->limited, FALSE);
}

void
ref_conversion_levels (const RefConversion *conversion, const RefVideo *side,
    gdouble *black, gdouble *white)
{
  Coding coding = coding_of (conversion, side, 0);

  *black = coding.zero;
  *white = coding.zero + coding.gain;
}

/* Where a component's samples lie in a picture of this size. */
static RefAxis
sites_of (const RefVideo *video, const guint size[2], gboolean interlaced,
    guint c, guint axis)
{
  const RefFormat *format = video->format;
  const RefPicture picture = { format, size[REF_ACROSS], size[REF_DOWN],
    .interlaced = interlaced };
  guint share = axis == REF_ACROSS ? format->chroma_x : format->chroma_y;

  return ref_axis (axis == REF_ACROSS ? ref_picture_columns (&picture, c)
                                      : ref_picture_rows (&picture, c),
      ref_format_is_chroma (format, c) ? share : 1, video->cosited[axis]);
}

static RefPlane *
new_frame_plane (
    const RefConversion *conversion, const RefVideo *video, guint c)
{
  return ref_plane_new (
      sites_of (video, video->size, conversion->interlaced, c, REF_ACROSS),
      sites_of (video, video->size, conversion->interlaced, c, REF_DOWN));
}

static RefAxis
in_field (const Job *job, guint axis, RefAxis sites)
{
  return axis == REF_DOWN ? ref_axis_field (sites, job->field, job->fields)
                          : sites;
}

static RefAxis
pixels (const Job *job, guint axis, guint length)
{
  return in_field (job, axis, ref_axis (length, 1, FALSE));
}

static RefAxis
output_sites (const Job *job, guint c, guint axis)
{
  return in_field (job, axis,
      sites_of (&job->conversion->out, job->to, job->fields > 1, c, axis));
}

/* Moves chroma to full resolution or from it. */
static void
interpolate (RefPlane *plane, guint axis, RefAxis target)
{
  ref_plane_resample (plane, axis, target, 1, 1, REF_BILINEAR);
}

static RefPlane *
read_component (const RefConversion *conversion, const RefPicture *in, guint c)
{
  RefPlane *plane = new_frame_plane (conversion, &conversion->in, c);
  Coding coding = coding_of (conversion, &conversion->in, c);

  for (guint y = 0; y < plane->axes[REF_DOWN].count; y++) {
    for (guint x = 0; x < plane->axes[REF_ACROSS].count; x++)
      ref_plane_at (plane, x, y)->value =
          (ref_picture_get (in, c, x, y).re - coding.zero) / coding.gain;
  }
  return plane;
}

static void
read_planes (Job *job, const RefPicture *in)
{
  const RefConversion *conversion = job->conversion;
  const RefFormat *format = conversion->in.format;

  if (ref_format_is_bayer (format)) {
    g_autoptr (RefPlane) mosaic = read_component (conversion, in, 0);

    for (guint c = 0; c < 3; c++)
      job->planes[c] = ref_demosaic (mosaic, format->name, "rgb"[c]);
    return;
  }
  for (guint c = 0; format->components[c] && format->components[c] != 'x'; c++)
    job->planes[c] = read_component (conversion, in, c);
}

static gboolean
weighs_by_alpha (const Job *job)
{
  return job->scaled && has_alpha (&job->conversion->in);
}

static void
crop_and_turn (const Job *job, RefPlane *plane)
{
  const RefConversion *conversion = job->conversion;
  const RefRectangle crop = ref_conversion_crop (conversion);

  ref_plane_keep_field (plane, job->field, job->fields);
  for (guint axis = 0; axis < 2; axis++) {
    guint length = conversion->in.size[axis];

    if (weighs_by_alpha (job))
      interpolate (plane, axis, pixels (job, axis, length));
    ref_plane_crop (plane, axis, crop.start[axis], crop.size[axis]);
    if (conversion->flipped[axis])
      ref_plane_flip (plane, axis, crop.size[axis]);
  }
  if (conversion->transposed)
    ref_plane_transpose (plane);
}

/* Where the field's pixels lie in the turned crop. */
static RefAxis
source_pixels (const Job *job, guint axis)
{
  return job->planes[0]->axes[axis];
}

/* A copy of `source` at the sites of the output's component `c`. */
static RefPlane *
scale (const Job *job, const RefPlane *source, guint c)
{
  RefPlane *plane = ref_plane_copy (source);

  for (guint axis = 0; axis < 2; axis++) {
    guint from = job->from[axis], to = job->to[axis];
    RefMethod method = from == to ? REF_BILINEAR : job->conversion->method;
    RefAxis target = output_sites (job, c, axis);

    if (plane->axes[axis].share > 1 && target.share > 1) {
      ref_plane_resample (plane, axis, target, from, to, method);
      continue;
    }
    if (plane->axes[axis].share > 1)
      interpolate (plane, axis, source_pixels (job, axis));
    ref_plane_resample (plane, axis, pixels (job, axis, to), from, to, method);
    if (target.share > 1)
      interpolate (plane, axis, target);
  }
  return plane;
}

static RefPlane *
scale_weighted (const Job *job, const RefPlane *colour)
{
  gdouble least =
      LEAST_WEIGHT / ref_format_top_code (job->conversion->in.format);
  g_autoptr (RefPlane) weights = ref_plane_copy (job->planes[ALPHA]);
  g_autoptr (RefPlane) products = ref_plane_copy (colour);

  for (gsize i = 0; i < ref_plane_size (weights); i++) {
    gdouble weight = weights->samples[i].value + least;

    /* Scaled, this slack is the sum of the sizes of the terms. */
    weights->samples[i] = (RefValue){ weight, weight };
    products->samples[i].value *= weight;
  }

  g_autoptr (RefPlane) totals = scale (job, weights, 0);
  RefPlane *plane = scale (job, products, 0);

  for (gsize i = 0; i < ref_plane_size (plane); i++) {
    RefValue total = totals->samples[i];
    gdouble value = plane->samples[i].value / total.value;
    /* It is 0 unless negative lobes cancel some of the weight. */
    gdouble error = SUM_ERROR * (total.slack / fabs (total.value) - 1);

    plane->samples[i] = (RefValue){ value,
      (1 + fabs (value)) * error / fmax (1 - error, SUM_ERROR) };
  }
  return plane;
}

static RefColourMatrix
from_rgb (const RefVideo *video)
{
  gdouble kr = video->kr, kb = video->kb, kg = 1 - kr - kb;

  if (!has_luma (video))
    return (RefColourMatrix){ { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } };
  return (RefColourMatrix){ { { kr, kg, kb },
      { -kr / (2 - 2 * kb), -kg / (2 - 2 * kb), 0.5 },
      { 0.5, -kg / (2 - 2 * kr), -kb / (2 - 2 * kr) } } };
}

static void
convert_colour (const RefVideo *in, const RefVideo *out, RefValue colour[3])
{
  RefColourMatrix to_rgb = ref_colour_matrix_invert (from_rgb (in));

  if (ref_light_differs (&in->light, &out->light)) {
    ref_colour_matrix_apply (to_rgb, colour);
    ref_light_convert (&in->light, &out->light, colour);
    ref_colour_matrix_apply (from_rgb (out), colour);
  } else if (!has_luma (in) || !is_grey (out)) {
    ref_colour_matrix_apply (
        ref_colour_matrix_chain (to_rgb, from_rgb (out)), colour);
  }
}

/* The output's three colours, all at the sites of its component `c`. */
static void
make_colours (const Job *job, guint c, RefPlane *colours[3])
{
  for (guint k = 0; k < 3; k++) {
    if (!job->planes[k])
      colours[k] = ref_plane_new (
          output_sites (job, c, REF_ACROSS), output_sites (job, c, REF_DOWN));
    else if (weighs_by_alpha (job))
      colours[k] = scale_weighted (job, job->planes[k]);
    else
      colours[k] = scale (job, job->planes[k], c);
  }
  for (gsize i = 0; i < ref_plane_size (colours[0]); i++) {
    RefValue colour[3];

    for (guint k = 0; k < 3; k++)
      colour[k] = colours[k]->samples[i];
    convert_colour (&job->conversion->in, &job->conversion->out, colour);
    for (guint k = 0; k < 3; k++)
      colours[k]->samples[i] = colour[k];
  }
}

/* To what an integer component can hold. */
static RefValue
saturate (const RefConversion *conversion, guint c, RefValue sample)
{
  Coding coding = coding_of (conversion, &conversion->out, c);
  gdouble low = -coding.zero / coding.gain;
  gdouble high =
      low + ref_format_top_code (conversion->out.format) / coding.gain;
  gdouble value = CLAMP (sample.value, low, high);

  return (RefValue){ value,
    fmax (value - fmax (sample.value - sample.slack, low),
        fmin (sample.value + sample.slack, high) - value) };
}

static void
subsample (const Job *job, guint c, RefPlane *plane)
{
  for (gsize i = 0; i < ref_plane_size (plane); i++)
    plane->samples[i] = saturate (job->conversion, c, plane->samples[i]);
  for (guint axis = 0; axis < 2; axis++)
    interpolate (plane, axis, output_sites (job, c, axis));
}

static RefPlane *
make_alpha (const Job *job)
{
  if (has_alpha (&job->conversion->in) && has_alpha (&job->conversion->out))
    return scale (job, job->planes[ALPHA], 0);

  RefPlane *plane = ref_plane_new (
      output_sites (job, 0, REF_ACROSS), output_sites (job, 0, REF_DOWN));

  for (gsize i = 0; i < ref_plane_size (plane); i++)
    plane->samples[i].value = 1;
  return plane;
}

static void
make_picture (const Job *job, RefPlane *planes[REF_MAX_COMPONENTS])
{
  const RefConversion *conversion = job->conversion;
  RefPlane *at_chroma_sites[3];

  make_colours (job, 0, planes);
  planes[ALPHA] = make_alpha (job);
  if (conversion->out.format->chroma_x == 1)
    return;

  if (weighs_by_alpha (job) ||
      ref_light_differs (&conversion->in.light, &conversion->out.light)) {
    subsample (job, 1, planes[1]);
    subsample (job, 2, planes[2]);
    return;
  }
  make_colours (job, 1, at_chroma_sites);
  for (guint c = 0; c < 3; c++)
    ref_plane_free (c == 0 ? at_chroma_sites[c] : planes[c]);
  planes[1] = at_chroma_sites[1];
  planes[2] = at_chroma_sites[2];
}

/* Gives the output's own number, with the tolerance that the manual promises
 * for a sample that came from `light`. */
static RefValue
store (const RefConversion *conversion, guint c, RefValue sample,
    const RefLight *light, gboolean scaled)
{
  const RefFormat *format = conversion->out.format;
  Coding coding = coding_of (conversion, &conversion->out, c);
  gboolean relit =
      c != ALPHA && ref_light_differs (light, &conversion->out.light);

  if (!ref_format_is_integer (format)) {
    gdouble gain = coding.gain / conversion->deviation[c];

    return (RefValue){ sample.value * gain +
          (coding.zero - conversion->mean[c]) / conversion->deviation[c],
      (sample.slack + (relit ? 1e-3 : 1e-5)) * fabs (gain) };
  }

  gdouble tolerance = scaled ? 1 : 0.75;

  if (relit)
    tolerance = fmax (ref_format_top_code (format) / 1000.0, 1);
  sample = saturate (conversion, c, sample);
  return (RefValue){ coding.zero + sample.value * coding.gain,
    sample.slack * coding.gain + tolerance };
}

static RefPlane *
make_background (const RefConversion *conversion, guint c)
{
  const RefVideo rgb = { ref_format ("RGB"),
    .light = conversion->background_light };
  RefPlane *plane = new_frame_plane (conversion, &conversion->out, c);
  RefValue colour[REF_MAX_COMPONENTS] = { 0 };

  for (guint k = 0; k < 3; k++)
    colour[k].value = (conversion->background >> (16 - 8 * k) & 0xff) / 255.0;
  colour[ALPHA].value =
      has_alpha (&conversion->out) ? (conversion->background >> 24) / 255.0 : 1;
  convert_colour (&rgb, &conversion->out, colour);

  RefValue stored = store (conversion, c, colour[c], &rgb.light, FALSE);

  for (gsize i = 0; i < ref_plane_size (plane); i++)
    plane->samples[i] = stored;
  return plane;
}

static void
write_field (const Job *job, guint c, const RefPlane *plane, RefPlane *frame)
{
  const RefConversion *conversion = job->conversion;
  const RefRectangle picture = ref_conversion_picture (conversion);
  guint left = picture.start[REF_ACROSS] / frame->axes[REF_ACROSS].share;
  guint top = picture.start[REF_DOWN] / frame->axes[REF_DOWN].share;

  for (guint y = 0; y < plane->axes[REF_DOWN].count; y++) {
    for (guint x = 0; x < plane->axes[REF_ACROSS].count; x++)
      *ref_plane_at (frame, left + x, top + y * job->fields + job->field) =
          store (conversion, c, *ref_plane_at (plane, x, y),
              &conversion->in.light, job->scaled);
  }
}

static void
convert_field (const RefConversion *conversion, const RefPicture *in,
    guint field, RefPlane *out[REF_MAX_COMPONENTS])
{
  const RefRectangle crop = ref_conversion_crop (conversion);
  const RefRectangle picture = ref_conversion_picture (conversion);
  Job job = { conversion, field, .fields = conversion->interlaced ? 2 : 1 };
  RefPlane *made[REF_MAX_COMPONENTS];

  for (guint axis = 0; axis < 2; axis++) {
    job.from[axis] = crop.size[axis ^ conversion->transposed];
    job.to[axis] = picture.size[axis];
    job.scaled |= job.from[axis] != job.to[axis];
  }
  read_planes (&job, in);
  g_assert (job.planes[0]);
  for (guint c = 0; c < REF_MAX_COMPONENTS && job.planes[c]; c++)
    crop_and_turn (&job, job.planes[c]);
  make_picture (&job, made);
  for (guint c = 0; c < REF_MAX_COMPONENTS; c++) {
    if (out[c])
      write_field (&job, c, made[c], out[c]);
    ref_plane_free (made[c]);
    g_clear_pointer (&job.planes[c], ref_plane_free);
  }
}

void
ref_convert (const RefConversion *conversion, const RefPicture *in,
    RefPlane *out[REF_MAX_COMPONENTS])
{
  guint count = ref_format_n_components (conversion->out.format);

  g_assert (!conversion->interlaced || !conversion->transposed);
  for (guint c = 0; c < REF_MAX_COMPONENTS; c++)
    out[c] = c < count ? make_background (conversion, c) : NULL;
  convert_field (conversion, in, 0, out);
  if (conversion->interlaced && conversion->out.size[REF_DOWN] > 1)
    convert_field (conversion, in, 1, out);
}
