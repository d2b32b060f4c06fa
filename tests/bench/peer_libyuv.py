# SPDX-License-Identifier: LGPL-2.1-or-later
"""libyuv's conversions of NV12, which run on one thread."""

import ctypes
import ctypes.util
from typing import Any

from frames import np, planes
from jobs import Job
from peer_worker import Library, Prepared, timed
from runner import Unavailable

FILTER_BILINEAR, FILTER_BOX = 2, 3


def _load() -> ctypes.CDLL:
    if not (name := ctypes.util.find_library("yuv")):
        raise Unavailable("no libyuv")
    return ctypes.CDLL(name)


def _images(*arrays: Any) -> list[object]:
    return [argument for array in arrays for argument in (
        ctypes.c_void_p(array.ctypes.data), array.strides[0])]


def _swapped_bt709(yuv: ctypes.CDLL) -> object:
    """With U and V swapped too, libyuv's BGRA bytes come out as RGBA."""
    return ctypes.byref(ctypes.c_char.in_dll(yuv, "kYvuH709Constants"))


def _interpolated(job: Job, frames: list[Any]) -> Prepared:
    """It interpolates only planar chroma, which it is given for nothing."""
    yuv, out = _load(), np.zeros(job.output.shape, "uint8")
    rest = *_images(out), _swapped_bt709(yuv), *job.source.size
    inputs = [(luma, chroma[..., 1].copy(), chroma[..., 0].copy())
              for luma, chroma in map(planes, frames)]
    return timed(lambda frame: yuv.I420ToARGBMatrixFilter(
        *_images(*frame), *rest, FILTER_BILINEAR), inputs, lambda: out)


def _repeated(job: Job, frames: list[Any]) -> Prepared:
    yuv, out = _load(), np.zeros(job.output.shape, "uint8")
    rest = *_images(out), _swapped_bt709(yuv), *job.source.size
    return timed(lambda frame: yuv.NV21ToARGBMatrix(
        *_images(*planes(frame)), *rest), frames, lambda: out)


def _area(job: Job, frames: list[Any]) -> Prepared:
    yuv, out = _load(), np.zeros(job.output.shape, "uint8")
    rest = *job.source.size, *_images(*planes(out)), *job.output.size
    return timed(lambda frame: yuv.NV12Scale(
        *_images(*planes(frame)), *rest, FILTER_BOX), frames, lambda: out)


LIBYUV_INTERPOLATED = Library("libyuv", _interpolated)
LIBYUV_REPEATED = Library("libyuv, repeated chroma", _repeated)
LIBYUV_AREA = Library("libyuv", _area)
