# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds the installed peers of a job, and says how to run each."""

import functools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import jobs
import peer_cuda
import peer_ffmpeg
from jobs import Job
from runner import Clip, Device, Driver, Failure, key_values, run

# For peers that take most of a second for a frame, where caches cannot matter.
FEW_FRAMES = 1

HALIDE_JOBS = (jobs.SHARPEN, jobs.SHARPEN_GRAY, jobs.BLUR, jobs.GRADIENT,
               jobs.GAUSSIAN_3, jobs.CHAIN)

# The worker's names for NPP's ways to do a job, and what the table calls them.
NPP_LINES = {"npp-float-lines": " float row and column",
             "npp-integer-lines": " integer row and column"}
NPP_GAUSSIANS = {"npp-advanced": " `GaussAdvanced`", **NPP_LINES}
NPP_WAYS = {
    **dict.fromkeys((jobs.SHARPEN, jobs.BLUR, jobs.MAGNITUDE, jobs.THRESHOLD),
                    {"npp": ""}),
    jobs.GAUSSIAN_3: NPP_GAUSSIANS,
    jobs.GAUSSIAN_15: NPP_GAUSSIANS,
    jobs.BOX: {"npp": " `Box`", "npp-advanced": " `BoxAdvanced`", **NPP_LINES},
}

# The element, its settings, its only format, and what it does instead.
GSTREAMER_PEERS = {
    jobs.GAUSSIAN_3:
        ("gaussianblur", f"sigma={jobs.GAUSSIAN_3.sigma}", "AYUV", ""),
    jobs.GRADIENT: ("cvsobel", "mask=false", "RGB", "one derivative only"),
}


@dataclass(frozen=True)
class Peer:
    label: str
    format: str
    frame_ms: Callable[[], float]
    # Writes its output for a clip of one frame to a file.
    save: Callable[[Clip, Path], object]
    # What it does instead of the job, which keeps it out of the ratios.
    other_job: str = ""


@functools.cache
def find_module(module: str) -> tuple[str, str] | None:
    """An interpreter that has the module, and the module's version."""
    for python in (sys.executable, "python3", "/usr/bin/python3"):
        try:
            return python, run([
                python, "-c",
                f"import importlib.metadata as about, {module} as m; "
                "print(getattr(m, '__version__', None) or "
                "about.version(m.__name__))"]).strip()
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

        def work(clip: Clip, *action: str) -> str:
            device = f":{self.device.type}:{self.device.name}"
            return run(
                [python, "-B", str(Path(__file__).with_name("peer_worker.py")),
                 peer, job.name, str(clip.path), *map(str, clip.size),
                 *action], {"OPENCV_OPENCL_DEVICE": device})

        def frame_ms() -> float:
            few = job.wide and feed != "device"
            clip = self.driver.clip(job.format, feed, FEW_FRAMES if few else 0)
            output = work(clip, "time", str(self.driver.seconds))
            return float(key_values(output)["frame-ms"])

        yield Peer(label.format(version), job.format, frame_ms,
                   lambda clip, output: work(clip, "save", str(output)))

    def _ffmpeg(self, job: Job, graph: peer_ffmpeg.Graph, seconds: float,
                frames: int = 0) -> Iterator[Peer]:
        if graph.installed:
            yield Peer(
                f"FFmpeg {peer_ffmpeg.version()} `{graph.name}`", job.format,
                lambda: graph.frame_ms(
                    self.driver.clip(job.format, frames=frames), seconds),
                graph.save)

    def _ffmpeg_opencl(self, job: Job) -> Iterator[Peer]:
        graph = peer_ffmpeg.opencl_graph(job, self.device)
        if self.device.type == "GPU":
            return self._ffmpeg(job, graph, 2 * self.ffmpeg_seconds)
        return self._ffmpeg(job, graph, self.ffmpeg_seconds, FEW_FRAMES)

    def _gstreamer(self, job: Job) -> Iterator[Peer]:
        element, settings, format, other_job = GSTREAMER_PEERS[job]
        filters = f"{element} {settings}"
        frames = FEW_FRAMES if job.operation == "gaussian" else 0
        if has_element(element):
            yield Peer(
                f"`{element}` on {format}", format,
                lambda: self.driver.figures(
                    format=format, filters=filters, no_check=True,
                    frames=frames)["frame-ms"],
                lambda clip, output: clip.launch(filters, output), other_job)

    def host_to_host(self, job: Job, umat: bool = False) -> Iterator[Peer]:
        if job in HALIDE_JOBS:
            yield from self._python("Halide {}", "halide", "halide", job)
        if job != jobs.CHAIN:
            yield from self._python("OpenCV {}", "cv2", "opencv", job)
        if job.wide:
            yield from self._python(
                "OpenCV {} `stackBlur`", "cv2", "opencv-stack-blur", job)
        if graph := peer_ffmpeg.cpu_graph(job):
            yield from self._ffmpeg(job, graph, self.ffmpeg_seconds)
        if job in (jobs.MAGNITUDE, jobs.THRESHOLD):
            yield from self._python("NumPy {}", "numpy", "numpy", job)
        if job in GSTREAMER_PEERS:
            yield from self._gstreamer(job)
        if job == jobs.SHARPEN:
            yield from self._ffmpeg_opencl(job)
        if umat:
            yield from self._python(
                "OpenCV {} UMat", "cv2", "opencv-umat", job)

    def kernels(self, job: Job) -> Iterator[Peer]:
        if "NVIDIA" not in self.device.name:
            return
        if npp := peer_cuda.find_npp():
            for peer, way in NPP_WAYS.get(job, {}).items():
                yield from self._python(f"NPP {npp.name.split('.')[2]}{way}",
                                        "cupy", peer, job, "device")
        if job in (jobs.MAGNITUDE, jobs.THRESHOLD):
            yield from self._python("CuPy {}", "cupy", "cupy", job, "device")
