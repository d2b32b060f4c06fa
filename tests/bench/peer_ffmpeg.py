# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times FFmpeg's filters on frames that it loops in memory."""

import functools
import os
import shutil
import statistics
import time

from jobs import BOUND, RADIUS, SIGMA, Job
from runner import Clip, Device, Failure, run

PIXEL_FORMATS = {"RGBA": "rgba", "GRAY8": "gray"}
# The CPU filters take only planar frames. Without alpha they are quickest.
PLANAR_FORMATS = {"RGBA": "gbrp", "GRAY8": "gray"}


@functools.cache
def version() -> str | None:
    if not shutil.which("ffmpeg"):
        return None
    return run(["ffmpeg", "-version"]).split()[2].split("-")[0]


@functools.cache
def installed_filters() -> set[str]:
    listing = run(["ffmpeg", "-hide_banner", "-filters"]) if version() else ""
    lines = (line.split() for line in listing.splitlines())
    return {words[1] for words in lines if len(words) > 2}


def _convolution(name: str, job: Job, planes: int) -> str:
    taps = " ".join(str(tap) for row in job.taps for tap in row)
    return name + "=" + ":".join(
        f"{plane}m={taps}:{plane}rdiv={1 / job.divisor}"
        for plane in range(planes))


def cpu_filter(job: Job) -> str | None:
    if job.operation == "convolve":
        return _convolution("convolution", job, 3)
    return {
        "gradient": "sobel",
        "gaussian": f"gblur=sigma={SIGMA}",
        "box": f"avgblur=sizeX={RADIUS}:sizeY={RADIUS}",
        "threshold": f"limiter=max={BOUND}",
    }.get(job.operation)


def _time_graph(clip: Clip, options: list[str], format: str, graph: str,
                seconds: float) -> float:
    """Start-up and the format conversion cancel out between two lengths."""

    def elapsed(frames: int) -> float:
        start = time.perf_counter()
        run(["ffmpeg", "-v", "error", *options,
             "-filter_threads", str(len(os.sched_getaffinity(0))),
             "-f", "rawvideo", "-pixel_format", PIXEL_FORMATS[clip.format],
             "-video_size", "{}x{}".format(*clip.size), "-i", str(clip.path),
             # loop passes references on, and copies nothing.
             "-vf", f"format={format},loop=-1:{clip.count},{graph}",
             "-frames:v", str(clip.count + frames), "-f", "null", "-"])
        return time.perf_counter() - start

    start_up = statistics.median(elapsed(0) for _ in range(3))
    extra = clip.count
    while extra < 100_000:
        difference = elapsed(extra) - start_up
        if difference >= seconds:
            return difference / extra * 1000
        extra = int(extra * min(10, 1.5 * seconds / max(difference, 1e-3)) + 1)
    raise Failure("more frames took no more time")


def time_cpu(job: Job, clip: Clip, seconds: float) -> float:
    return _time_graph(clip, [], PLANAR_FORMATS[clip.format],
                       str(cpu_filter(job)), seconds)


def time_opencl(job: Job, clip: Clip, device: Device, seconds: float) -> float:
    format = PIXEL_FORMATS[clip.format]
    convolution = _convolution("convolution_opencl", job, 1)
    return _time_graph(
        clip, ["-init_hw_device", f"opencl=cl:{device.index}",
               "-filter_hw_device", "cl"],
        format, f"hwupload,{convolution},hwdownload,format={format}", seconds)
