# SPDX-License-Identifier: LGPL-2.1-or-later
"""OpenCV and NumPy, from host memory to outputs allocated beforehand."""

import os
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from jobs import BOUND, RADIUS, SIGMA, Job

# Filters the frame with this index and gives the milliseconds that it took.
Timer = Callable[[int], float]


def _timed(work: Callable[[Any], object], frames: list[Any]) -> Timer:
    def timer(index: int) -> float:
        start = time.perf_counter()
        work(frames[index])
        return (time.perf_counter() - start) * 1000

    return timer


def _load_opencv() -> Any:
    cv2 = import_module("cv2")
    cv2.setNumThreads(len(os.sched_getaffinity(0)))
    return cv2


def _kernel(job: Job) -> Any:
    return import_module("numpy").array(job.taps, "float32") / job.divisor


def opencv(job: Job, frames: list[Any]) -> Timer:
    cv2 = _load_opencv()
    if job.operation == "magnitude":
        planes = [(frame.real.copy(), frame.imag.copy()) for frame in frames]
        sizes = planes[0][0].copy()
        return _timed(lambda parts: cv2.magnitude(*parts, sizes), planes)

    out = frames[0].copy()
    border = {"borderType": cv2.BORDER_REPLICATE}
    if job.operation == "convolve":
        kernel = _kernel(job)
        return _timed(
            lambda frame: cv2.filter2D(frame, -1, kernel, out, **border),
            frames)
    if job.operation == "gradient":
        gx, gy = out.astype("float32"), out.astype("float32")

        def gradient(frame: Any) -> None:
            cv2.Sobel(frame, cv2.CV_32F, 1, 0, gx, **border)
            cv2.Sobel(frame, cv2.CV_32F, 0, 1, gy, **border)
            cv2.convertScaleAbs(cv2.magnitude(gx, gy, gx), out)

        return _timed(gradient, frames)

    gauss, box = 6 * SIGMA + 1, 2 * RADIUS + 1
    calls: dict[str, Callable[[Any], object]] = {
        "gaussian": lambda frame: cv2.GaussianBlur(
            frame, (gauss, gauss), SIGMA, out, **border),
        "box": lambda frame: cv2.blur(frame, (box, box), out, **border),
        "threshold": lambda frame: cv2.threshold(
            frame, BOUND, 0, cv2.THRESH_TRUNC, out),
    }
    return _timed(calls[job.operation], frames)


def opencv_umat(job: Job, frames: list[Any]) -> Timer:
    """Upload to download. Python has no way to download into a given array."""
    cv2 = _load_opencv()
    cv2.ocl.setUseOpenCL(True)
    if not cv2.ocl.useOpenCL():
        raise SystemExit("OpenCV could not open the OpenCL device")
    kernel, out = _kernel(job), cv2.UMat(frames[0])
    return _timed(
        lambda frame: cv2.filter2D(cv2.UMat(frame), -1, kernel, out,
                                   borderType=cv2.BORDER_REPLICATE).get(),
        frames)


def numpy(job: Job, frames: list[Any]) -> Timer:
    np = import_module("numpy")
    out = frames[0].real.copy()
    if job.operation == "magnitude":
        return _timed(lambda frame: np.abs(frame, out=out), frames)
    # A row of bounds takes a vector loop in versions where a scalar does not.
    bounds = np.full_like(out[0], BOUND)
    return _timed(lambda frame: np.minimum(frame, bounds, out=out), frames)
