# SPDX-License-Identifier: LGPL-2.1-or-later
"""OpenCV and NumPy, from host memory to outputs allocated beforehand."""

import math
import os
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from jobs import BOUND, Job


class Prepared(NamedTuple):
    """A peer that is ready to run."""

    # Filters the frame with this index and gives the milliseconds it took.
    timer: Callable[[int], float]
    # The latest result, as a NumPy array.
    output: Callable[[], Any]


def timed(work: Callable[[Any], object], frames: list[Any],
          output: Callable[[], Any]) -> Prepared:
    def timer(index: int) -> float:
        start = time.perf_counter()
        work(frames[index])
        return (time.perf_counter() - start) * 1000

    return Prepared(timer, output)


def load_opencv() -> Any:
    cv2 = import_module("cv2")
    cv2.setNumThreads(len(os.sched_getaffinity(0)))
    return cv2


def _kernel(job: Job) -> Any:
    return import_module("numpy").array(job.taps, "float32") / job.divisor


def opencv(job: Job, frames: list[Any]) -> Prepared:
    cv2 = load_opencv()
    if job.operation == "magnitude":
        planes = [(frame.real.copy(), frame.imag.copy()) for frame in frames]
        sizes = planes[0][0].copy()
        return timed(lambda parts: cv2.magnitude(*parts, sizes), planes,
                     lambda: sizes)

    out = frames[0].copy()
    border = {"borderType": cv2.BORDER_REPLICATE}
    if job.operation == "convolve":
        kernel = _kernel(job)
        return timed(
            lambda frame: cv2.filter2D(frame, -1, kernel, out, **border),
            frames, lambda: out)
    if job.operation == "gradient":
        gx, gy = out.astype("float32"), out.astype("float32")

        def gradient(frame: Any) -> None:
            cv2.Sobel(frame, cv2.CV_32F, 1, 0, gx, **border)
            cv2.Sobel(frame, cv2.CV_32F, 0, 1, gy, **border)
            cv2.convertScaleAbs(cv2.magnitude(gx, gy, gx), out)

        return timed(gradient, frames, lambda: out)

    window = (2 * job.reach + 1,) * 2
    calls: dict[str, Callable[[Any], object]] = {
        "gaussian": lambda frame: cv2.GaussianBlur(
            frame, window, job.sigma, out, **border),
        "box": lambda frame: cv2.blur(frame, window, out, **border),
        "threshold": lambda frame: cv2.threshold(
            frame, BOUND, 0, cv2.THRESH_TRUNC, out),
    }
    return timed(calls[job.operation], frames, lambda: out)


def opencv_stack_blur(job: Job, frames: list[Any]) -> Prepared:
    """A triangle with the Gaussian's variance, at one cost for any sigma."""
    cv2, out = load_opencv(), frames[0].copy()
    window = (2 * round(math.sqrt(6 * job.sigma ** 2 + 1)) - 1,) * 2
    return timed(lambda frame: cv2.stackBlur(frame, window, out), frames,
                 lambda: out)


def opencv_umat(job: Job, frames: list[Any]) -> Prepared:
    """Upload to download. Python has no way to download into a given array."""
    cv2 = load_opencv()
    cv2.ocl.setUseOpenCL(True)
    if not cv2.ocl.useOpenCL():
        raise SystemExit("OpenCV could not open the OpenCL device")
    kernel, out = _kernel(job), cv2.UMat(frames[0])
    return timed(
        lambda frame: cv2.filter2D(cv2.UMat(frame), -1, kernel, out,
                                   borderType=cv2.BORDER_REPLICATE).get(),
        frames, out.get)


def numpy(job: Job, frames: list[Any]) -> Prepared:
    np = import_module("numpy")
    out = frames[0].real.copy()
    if job.operation == "magnitude":
        return timed(lambda frame: np.abs(frame, out=out), frames, lambda: out)
    # A row of bounds takes a vector loop in versions where a scalar does not.
    bounds = np.full_like(out[0], BOUND)
    return timed(lambda frame: np.minimum(frame, bounds, out=out), frames,
                 lambda: out)
