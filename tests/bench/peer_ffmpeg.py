# SPDX-License-Identifier: LGPL-2.1-or-later
"""FFmpeg's filters, timed on frames that it loops in memory."""

import functools
import os
import shutil
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from jobs import BOUND, Job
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


@dataclass(frozen=True)
class Graph:
    # The filter that does the work.
    name: str
    filters: str
    # The pixel format that the filters take.
    format: str
    options: tuple[str, ...] = ()

    @property
    def installed(self) -> bool:
        return self.name in installed_filters()

    def _run(self, clip: Clip, source: str, output: list[str],
             env: dict[str, str] | None = None) -> None:
        run(["ffmpeg", "-v", "error", *self.options,
             "-filter_threads", str(len(os.sched_getaffinity(0))),
             "-f", "rawvideo", "-pixel_format", PIXEL_FORMATS[clip.format],
             "-video_size", "{}x{}".format(*clip.size), "-i", str(clip.path),
             "-vf", f"format={self.format},{source}{self.filters}", *output],
            env)

    def save(self, clip: Clip, output: Path,
             env: dict[str, str] | None = None) -> None:
        self._run(clip, "", ["-pix_fmt", PIXEL_FORMATS[clip.format],
                             "-f", "rawvideo", "-y", str(output)], env)

    def frame_ms(self, clip: Clip, seconds: float) -> float:
        """Start-up and the format conversion cancel between two lengths."""

        def elapsed(frames: int) -> float:
            start = time.perf_counter()
            # loop passes references on, and copies nothing.
            self._run(clip, f"loop=-1:{clip.count},", [
                "-frames:v", str(clip.count + frames), "-f", "null", "-"])
            return time.perf_counter() - start

        start_up = statistics.median(elapsed(0) for _ in range(3))
        extra = clip.count
        while extra < 100_000:
            difference = elapsed(extra) - start_up
            if difference >= seconds:
                return difference / extra * 1000
            growth = min(10, 1.5 * seconds / max(difference, 1e-3))
            extra = int(extra * growth + 1)
        raise Failure("more frames took no more time")


def cpu_graph(job: Job) -> Graph | None:
    filters = _convolution("convolution", job, 3) if job.taps else {
        "gradient": "sobel",
        "gaussian": f"gblur=sigma={job.sigma}",
        "box": f"avgblur=sizeX={job.reach}:sizeY={job.reach}",
        "threshold": f"limiter=max={BOUND}",
    }.get(job.operation)
    if not filters:
        return None
    return Graph(filters.partition("=")[0], filters,
                 PLANAR_FORMATS[job.format])


def opencl_graph(job: Job, device: Device) -> Graph:
    name, format = "convolution_opencl", PIXEL_FORMATS[job.format]
    return Graph(
        name,
        f"hwupload,{_convolution(name, job, 1)},hwdownload,format={format}",
        format, ("-init_hw_device", f"opencl=cl:{device.index}",
                 "-filter_hw_device", "cl"))
