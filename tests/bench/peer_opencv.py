# SPDX-License-Identifier: LGPL-2.1-or-later
"""OpenCV, from host memory to outputs allocated beforehand."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

from frames import np, planes
from jobs import BOUND, Job
from peer_worker import Library, Prepared, timed
from runner import CORES

PERCENTILES = (1, 99)


def _load() -> Any:
    cv2 = import_module("cv2")
    cv2.setNumThreads(CORES)
    return cv2


def _filter(job: Job, frames: list[Any]) -> Prepared:
    cv2, out = _load(), frames[0].real.copy()
    border = {"borderType": cv2.BORDER_REPLICATE}
    window = (2 * job.reach + 1,) * 2
    kernel = np.array(job.taps, "float32") / (job.divisor or 1)
    gx, gy = out.astype("float32"), out.astype("float32")
    if job.operation == "magnitude":
        frames = [(frame.real.copy(), frame.imag.copy()) for frame in frames]

    def gradient(frame: Any) -> None:
        cv2.Sobel(frame, cv2.CV_32F, 1, 0, gx, **border)
        cv2.Sobel(frame, cv2.CV_32F, 0, 1, gy, **border)
        cv2.convertScaleAbs(cv2.magnitude(gx, gy, gx), out)

    calls: dict[str, Callable[[Any], object]] = {
        "convolve": lambda frame: cv2.filter2D(
            frame, -1, kernel, out, **border),
        "gaussian": lambda frame: cv2.GaussianBlur(
            frame, window, job.sigma, out, **border),
        "box": lambda frame: cv2.blur(frame, window, out, **border),
        "gradient": gradient,
        "magnitude": lambda parts: cv2.magnitude(*parts, out),
        "median": lambda frame: cv2.medianBlur(frame, 3, out),
        "threshold": lambda frame: cv2.threshold(
            frame, BOUND, 0, cv2.THRESH_TRUNC, out),
    }
    return timed(calls[job.operation], frames, lambda: out)


def _stack_blur(job: Job, frames: list[Any]) -> Prepared:
    """A triangle with the Gaussian's variance, at one cost for any sigma."""
    cv2, out = _load(), frames[0].copy()
    window = (2 * round(math.sqrt(6 * job.sigma ** 2 + 1)) - 1,) * 2
    return timed(lambda frame: cv2.stackBlur(frame, window, out), frames,
                 lambda: out)


def _statistics(job: Job, frames: list[Any]) -> Prepared:
    cv2, out = _load(), np.empty(4)

    def work(frame: Any) -> None:
        least, most, _, _ = cv2.minMaxLoc(frame)
        mean, deviation = cv2.meanStdDev(frame)
        out[:] = least, most, mean.item(), deviation.item() ** 2

    return timed(work, frames, lambda: out)


def _false_colour(job: Job, frames: list[Any]) -> Prepared:
    cv2, floor = _load(), frames[0].copy()
    grey, out = (np.empty(floor.shape + last, "uint8") for last in ((), (3,)))
    palette = cv2.applyColorMap(np.arange(256, dtype="uint8").reshape(256, 1),
                                cv2.COLORMAP_INFERNO)
    ranks = [round(p / 100 * (floor.size - 1)) for p in PERCENTILES]

    def work(frame: Any) -> None:
        counts = cv2.calcHist([frame], [0], None, [65536], [0, 65536])
        low, high = map(int, np.searchsorted(
            np.cumsum(counts, dtype="int64"), ranks, "right"))
        # Or convertScaleAbs would fold what is below the window back into it.
        cv2.subtract(frame, (low, 0, 0, 0), floor)
        cv2.convertScaleAbs(floor, grey, 255 / (high - low))
        cv2.applyColorMap(grey, palette, out)

    return timed(work, frames, lambda: out)


def _convert(job: Job, frames: list[Any]) -> Prepared:
    cv2, out = _load(), np.zeros(job.output.shape, "uint8")

    def shrink(frame: Any) -> None:
        for plane, small in zip(planes(frame), planes(out)):
            cv2.resize(plane, small.shape[1::-1], small,
                       interpolation=cv2.INTER_AREA)

    calls: dict[str, Callable[[Any], object]] = {
        "colour": lambda frame: cv2.cvtColor(
            frame, cv2.COLOR_YUV2RGBA_NV12, out),
        # OpenCV names a pattern by its second row, from the second column.
        "demosaic": lambda frame: cv2.cvtColor(
            frame, cv2.COLOR_BayerBG2RGBA, out),
        "area": shrink,
    }
    return timed(calls[job.operation], frames, lambda: out)


OPENCV = Library("OpenCV", _filter)
OPENCV_CONVERT = Library("OpenCV", _convert)
OPENCV_STACK_BLUR = Library("OpenCV `stackBlur`", _stack_blur)
OPENCV_STATISTICS = Library("OpenCV", _statistics)
OPENCV_FALSE_COLOUR = Library("OpenCV", _false_colour)
