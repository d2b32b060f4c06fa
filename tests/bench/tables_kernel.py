# SPDX-License-Identifier: LGPL-2.1-or-later
"""A user's own kernels, beside the simplest one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from frames import FULL_HD, Frames, np, planes
from jobs import Job, Way
from peer_ffmpeg import ffmpeg
from peer_opencv import OPENCV
from report import Row, Table, Target
from runner import Driver

KERNELS = Path(__file__).resolve().parents[2] / "docs/examples/kernels"
COLOUR_MATRIX = ((0.6, 0.3, 0.1), (0.2, 0.7, 0.1), (0.25, 0.15, 0.6))
# From BT.709's Y, U and V in video range, less black, to RGB from 0 to 1.
YUV_TO_RGB = np.array([[1, 0, 1.5748], [1, -0.1873, -0.4681],
                       [1, 1.8556, 0]]) / [219, 224, 224]


@dataclass(frozen=True)
class Formula(Way):
    """The same arithmetic in float64, as a witness."""

    of_card: Callable[[Any], Any]

    def picture(self, driver: Driver, job: Job) -> Any:
        return self.of_card(job.source.card().astype(float)).clip(0, 255)


def _expression(text: str, of_card: Callable[[Any], Any]) -> Job:
    return Job(f"clkernel, {text}", f'clkernel expression="{text}"',
               witness=Formula("NumPy", of_card))


NEGATIVE = _expression("255 - v", lambda v: 255 - v)
MEDIAN = Job("clkernel, 3x3 median",
             f'clkernel location="{KERNELS}/median.cl"',
             operation="median", reach=1, witness=OPENCV)


def _mix_rgb(v: Any) -> Any:
    return v[..., :3] @ np.transpose(COLOUR_MATRIX)


def _mix_nv12(v: Any) -> Any:
    luma, chroma = planes(v)
    black = (16, 128, 128)
    yuv = np.dstack([luma, chroma.repeat(2, 0).repeat(2, 1)]) - black
    yuv = _mix_rgb(yuv @ YUV_TO_RGB.T) @ np.linalg.inv(YUV_TO_RGB).T + black
    luma[:], chroma[:] = yuv[..., 0], yuv[::2, ::2, 1:]
    return v


def kernel(gpu: bool) -> Table:
    def row(job: Job, times: float) -> Row:
        return Row(job.at(FULL_HD), [NEGATIVE.at(FULL_HD)],
                   Target(times_the_cost=None if gpu else times))

    sums = ", ".join("{}f * v.x + {}f * v.y + {}f * v.z".format(*weights)
                     for weights in COLOUR_MATRIX)
    matrix = Job("colour matrix", f'clkernel pixel="(float4) ({sums}, v.w)"',
                 witness=Formula("NumPy", _mix_rgb))
    lenscorrection = ffmpeg("lenscorrection=k1=-0.15:i=bilinear")
    undistort = Job(
        "undistort.cl, NV12", f'clkernel location="{KERNELS}/undistort.cl"',
        Frames("NV12", FULL_HD), witness=lenscorrection, floor_db=35)
    difference = Job(
        "clmixer, v - input (1)",
        'clmixer name=mixer expression="v - input (1)"', two_inputs=True,
        witness=Formula("NumPy", lambda v: v - v[::-1]))

    return Table("Your own kernels", "Frames are 1080p.", [
        Row(NEGATIVE.at(FULL_HD)),
        *(row(_expression(*each), 8) for each in (
            ("255 * pow (v / 255, 0.45)", lambda v: 255 * (v / 255) ** 0.45),
            ("128 + 127 * sin (v / 20)", lambda v: 128 + 127 * np.sin(v / 20)),
            ("45 * log (v + 1)", lambda v: 45 * np.log(v + 1)))),
        *(row(_expression(*each), 12) for each in (
            ("exp (v / 47)", lambda v: np.exp(v / 47)),
            ("128 + 127 * cos (v / 20)", lambda v: 128 + 127 * np.cos(v / 20)),
            ("80 * atan2 (v, 128 - v)",
             lambda v: 80 * np.arctan2(v, 128 - v)))),
        row(matrix, 4),
        row(replace(matrix.on("NV12"), witness=Formula("NumPy", _mix_nv12),
                    floor_db=45), 6),
        Row(undistort, [lenscorrection],
            Target(times_as_fast=None if gpu else 1)),
        row(difference, 2)])
