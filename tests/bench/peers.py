# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds the installed peers of a job and times them on the plugin's frames."""

import functools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import peer_cuda
import peer_ffmpeg
from jobs import SHARPEN, SIGMA, Job
from runner import Device, Driver, Failure, key_values, run

# A label, and what gives its milliseconds a frame.
Peer = tuple[str, Callable[[], float]]

FFMPEG_OPENCL = "FFmpeg `convolution_opencl`"
# For peers that take most of a second for a frame, where caches cannot matter.
FEW_FRAMES = 1

# Shown, but left out of ratios.
PART_OF_THE_JOB = "one derivative only, not counted"

# Each takes one format only.
GSTREAMER_PEERS = {
    "gaussian": ("gaussianblur", f"sigma={SIGMA}", "AYUV", "AYUV"),
    "gradient": ("cvsobel", "mask=false", "RGB", f"RGB, {PART_OF_THE_JOB}"),
}


@functools.cache
def find_module(module: str) -> tuple[str, str] | None:
    """An interpreter that has the module, and the module's version."""
    for python in (sys.executable, "python3", "/usr/bin/python3"):
        try:
            return python, run([python, "-c", f"import {module} as m; "
                                "print(m.__version__)"]).strip()
        except Failure as failure:
            # A module that is there but broken fails again, visibly, in use.
            if "Error" in str(failure) and "No module" not in str(failure):
                return python, "?"
    return None


def has_element(name: str) -> bool:
    try:
        run(["gst-inspect-1.0", "--exists", name])
    except Failure:
        return False
    return True


class Peers:
    def __init__(self, driver: Driver, device: Device) -> None:
        self.driver = driver
        self.device = device
        # Long enough for FFmpeg's start-up noise to be a small part.
        self.ffmpeg_seconds = max(1.5, driver.seconds)

    def _python(self, label: str, module: str, peer: str, job: Job,
                feed: str = "ordinary") -> Iterator[Peer]:
        if not (found := find_module(module)):
            return
        python, version = found

        def measure() -> float:
            clip = self.driver.clip(job.format, feed)
            device = f":{self.device.type}:{self.device.name}"
            output = run(
                [python, "-B", str(Path(__file__).with_name("peer_worker.py")),
                 peer, job.name, str(clip.path), *map(str, clip.size),
                 str(self.driver.seconds)], {"OPENCV_OPENCL_DEVICE": device})
            return float(key_values(output)["frame-ms"])

        yield label.format(version), measure

    def _ffmpeg(self, job: Job) -> Iterator[Peer]:
        name = (peer_ffmpeg.cpu_filter(job) or "").partition("=")[0]
        if name in peer_ffmpeg.installed_filters():
            yield (f"FFmpeg {peer_ffmpeg.version()} `{name}`",
                   lambda: peer_ffmpeg.time_cpu(
                       job, self.driver.clip(job.format), self.ffmpeg_seconds))

    def _ffmpeg_opencl(self, job: Job) -> Iterator[Peer]:
        on_gpu = self.device.type == "GPU"
        if "convolution_opencl" in peer_ffmpeg.installed_filters():
            yield FFMPEG_OPENCL, lambda: peer_ffmpeg.time_opencl(
                job, self.driver.clip(job.format,
                                      frames=0 if on_gpu else FEW_FRAMES),
                self.device, self.ffmpeg_seconds * (2 if on_gpu else 1))

    def _gstreamer(self, job: Job) -> Iterator[Peer]:
        if job.operation not in GSTREAMER_PEERS:
            return
        element, settings, format, remark = GSTREAMER_PEERS[job.operation]
        frames = FEW_FRAMES if job.operation == "gaussian" else 0
        if has_element(element):
            yield f"`{element}` ({remark})", lambda: self.driver.figures(
                format=format, filters=f"{element} {settings}", no_check=True,
                frames=frames)["frame-ms"]

    def host_to_host(self, job: Job, umat: bool = False) -> Iterator[Peer]:
        yield from self._python("OpenCV {}", "cv2", "opencv", job)
        yield from self._ffmpeg(job)
        if job.operation in ("magnitude", "threshold"):
            yield from self._python("NumPy {}", "numpy", "numpy", job)
        yield from self._gstreamer(job)
        if job == SHARPEN:
            yield from self._ffmpeg_opencl(job)
        if umat:
            yield from self._python(
                "OpenCV {} UMat", "cv2", "opencv-umat", job)

    def kernels(self, job: Job) -> Iterator[Peer]:
        if "NVIDIA" not in self.device.name:
            return
        if npp := peer_cuda.find_npp():
            yield from self._python(f"NPP {npp.name.split('.')[2]}", "cupy",
                                    "npp", job, "device")
        if job.operation in ("magnitude", "threshold"):
            yield from self._python("CuPy {}", "cupy", "cupy", job, "device")
