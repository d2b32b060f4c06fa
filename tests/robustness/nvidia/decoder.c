/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A stand-in for libnvcuvid.so.1, on which nvh264dec runs. A picture is noise
 * that depends on its slices. The structs are the beginnings of NVIDIA's. */
#include "driver.h"

#define CODEC_H264 4
#define CHROMA_420 1
#define MAX_SURFACES 64

typedef struct
{
  guint codec, chroma, extra_bits, reserved[3];
  guint8 is_supported, n_engines;
  guint16 formats;
  guint max_width, max_height, max_macroblocks;
  guint16 min_width, min_height;
} Abilities;

typedef struct
{
  gulong coded_width, coded_height, n_pictures;
  guint codec, chroma;
  gulong flags, extra_bits, is_intra_only, max_width, max_height, reserved;
  gshort shown[4];
  guint format, deinterlacing;
  gulong width, height, n_surfaces;
} Settings;

typedef struct
{
  gint columns, rows, index, is_field, is_bottom, is_second;
  guint size;
  const guint8 *slices;
} Picture;

typedef struct
{
  Settings settings;
  guint32 seeds[MAX_SURFACES];
  guint64 surfaces[MAX_SURFACES];
  gint is_mapped[MAX_SURFACES]; /* atomic */
  gsize pitch, rows;
} Decoder;

API (cuvidGetDecoderCaps, Abilities *abilities)
{
  abilities->is_supported = abilities->codec == CODEC_H264 &&
      abilities->chroma == CHROMA_420 && abilities->extra_bits == 0;
  abilities->formats = 1;
  abilities->min_width = abilities->min_height = 16;
  abilities->max_width = abilities->max_height = 4096;
  return SUCCESS;
}

API (cuvidCreateDecoder, Decoder **made, const Settings *settings)
{
  Decoder *self = *made = g_new0 (Decoder, 1);
  gint error = SUCCESS;

  g_assert (MAX (settings->n_surfaces, settings->n_pictures) <= MAX_SURFACES);
  self->settings = *settings;
  self->rows = settings->height * 3 / 2;
  for (guint i = 0; !error && i < settings->n_surfaces; i++)
    error = cuMemAllocPitch_v2 (
        &self->surfaces[i], &self->pitch, settings->width, self->rows, 1);
  return error;
}

API (cuvidDestroyDecoder, Decoder *self)
{
  for (guint i = 0; i < self->settings.n_surfaces; i++)
    cuMemFree_v2 (self->surfaces[i]);
  g_free (self);
  return SUCCESS;
}

API (cuvidDecodePicture, Decoder *self, const Picture *picture)
{
  g_autoptr (GBytes) slices =
      g_bytes_new_static (picture->slices, picture->size);

  self->seeds[picture->index] = g_bytes_hash (slices);
  return SUCCESS;
}

static void
paint (const Decoder *self, guint8 *surface, guint32 seed)
{
  for (gsize y = 0; y < self->rows; y++) {
    for (gsize x = 0; x < self->settings.width; x++) {
      seed = seed * 1664525 + 1013904223;
      surface[y * self->pitch + x] = seed >> 24;
    }
  }
}

API (cuvidMapVideoFrame64, Decoder *self, gint index, guint64 *surface,
    guint *pitch)
{
  for (guint i = 0; i < self->settings.n_surfaces; i++) {
    if (g_atomic_int_compare_and_exchange (&self->is_mapped[i], FALSE, TRUE)) {
      /* The last picture may still be waiting to be copied. */
      cuCtxSynchronize ();
      *surface = self->surfaces[i];
      *pitch = self->pitch;
      paint (self, ON_HOST (*surface), self->seeds[index]);
      return SUCCESS;
    }
  }
  return ERROR_MAP_FAILED;
}

API (cuvidUnmapVideoFrame64, Decoder *self, guint64 surface)
{
  for (guint i = 0; i < self->settings.n_surfaces; i++) {
    if (self->surfaces[i] == surface)
      g_atomic_int_set (&self->is_mapped[i], FALSE);
  }
  return SUCCESS;
}

/* clang-format off */
IGNORED (cuvidCtxLock)
IGNORED (cuvidCtxLockCreate)
IGNORED (cuvidCtxLockDestroy)
IGNORED (cuvidCtxUnlock)

UNSUPPORTED (cuvidCreateVideoParser)
UNSUPPORTED (cuvidDestroyVideoParser)
UNSUPPORTED (cuvidParseVideoData)
/* clang-format on */
