# SPDX-License-Identifier: LGPL-2.1-or-later
"""FFmpeg's filters, timed on frames that it loops in memory."""

import functools
import shutil
import statistics
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jobs import Job, Way
from runner import CORES, Driver, Failure, Unavailable, run
from ways import cache_env

PIXEL_FORMATS = {"RGBA": "rgba", "GRAY8": "gray", "NV12": "nv12",
                 "RGB": "rgb24"}
# The CPU filters take only planar frames. Without alpha they are quickest.
PLANAR_FORMATS = {"RGBA": "gbrp", "GRAY8": "gray", "NV12": "yuv420p"}
# It is timed so many times as long as others, to drown its start-up's noise.
CPU_LENGTH, GPU_LENGTH = 4, 12


@functools.cache
def _installed_filters() -> list[str]:
    found = shutil.which("ffmpeg")
    return run([found, "-hide_banner", "-filters"]).split() if found else []


@dataclass(frozen=True)
class FFmpeg(Way):
    filter: str
    # Its input format, if that is not the planar one.
    takes: str = ""
    # Filters that complete its picture, and are not timed.
    border: str = ""
    is_peer = True

    def _run(self, driver: Driver, job: Job, clip: Path, before: str,
             output: list[str], env: Mapping[str, str] = {}) -> float:
        """Gives the milliseconds that the process took."""
        name, format = self.filter.partition("=")[0], job.source.format
        if name not in _installed_filters():
            raise Unavailable(f"no FFmpeg with {name}")
        device = []
        graph = (f"format={self.takes or PLANAR_FORMATS[format]},"
                 f"{before}{self.filter}")
        if name.endswith("_opencl"):
            device = ["-init_hw_device", f"opencl=cl:{driver.device_index}",
                      "-filter_hw_device", "cl"]
            graph = (f"{before}hwupload,{self.filter},hwdownload,"
                     f"format={PIXEL_FORMATS[format]}")
        if self.border and not before:
            graph += f",{self.border}"
        start = time.perf_counter()
        run(["ffmpeg", "-v", "error", *device, "-filter_threads", str(CORES),
             "-f", "rawvideo", "-pixel_format", PIXEL_FORMATS[format],
             "-video_size", "{}x{}".format(*job.source.size), "-i", str(clip),
             "-vf", graph, *output], env)
        return (time.perf_counter() - start) * 1000

    def _save(self, driver: Driver, job: Job,
              env: Mapping[str, str] = {}) -> float:
        return self._run(driver, job, driver.card(job.source), "", [
            "-pix_fmt", PIXEL_FORMATS[job.output.format], "-f", "rawvideo",
            "-y", str(driver.scratch / "picture.raw")], env)

    def picture(self, driver: Driver, job: Job) -> Any:
        job = job.in_bytes()
        self._save(driver, job)
        return job.output.load(driver.scratch / "picture.raw")[0]

    def measure(self, driver: Driver, job: Job) -> float:
        """Start-up and the format conversion cancel between two lengths."""
        clip = driver.clip(job.source)
        count = clip.stat().st_size // job.source.bytes
        wanted_ms = 1000 * driver.seconds * (
            GPU_LENGTH if driver.gpu else CPU_LENGTH)

        def elapsed_ms(extra: int) -> float:
            # loop passes references on, and copies nothing.
            return self._run(driver, job, clip, f"loop=-1:{count},", [
                "-frames:v", str(count + extra), "-f", "null", "-"])

        start_up = statistics.median(elapsed_ms(0) for _ in range(3))
        extra = count
        while extra < 100_000:
            difference = elapsed_ms(extra) - start_up
            if difference >= wanted_ms:
                return difference / extra
            growth = min(10, 1.5 * wanted_ms / max(difference, 1))
            extra = int(extra * growth + 1)
        raise Failure("more frames took no more time")


@dataclass(frozen=True)
class FFmpegStart(FFmpeg):
    def measure(self, driver: Driver, job: Job) -> float:
        """One cold process, on an RGBA frame whatever the job's format."""
        return self._save(driver, Job("", "", job.on("RGBA").source),
                          cache_env(driver, cold=True))

    def picture(self, driver: Driver, job: Job) -> Any:
        return None


def ffmpeg(filter: str) -> FFmpeg:
    return FFmpeg(f"FFmpeg `{filter.partition('=')[0]}`", filter)


def convolution(job: Job, name: str = "convolution") -> FFmpeg:
    taps = " ".join(str(tap) for row in job.taps for tap in row)
    return ffmpeg(name + "=" + ":".join(
        f"{plane}m={taps}:{plane}rdiv={1 / job.divisor}"
        for plane in range(1 if name.endswith("_opencl") else 3)))


def program(kernel: str) -> FFmpeg:
    source = Path(__file__).resolve().with_name("peer_program.cl")
    return ffmpeg(f"program_opencl=source={source}:kernel={kernel}")
