# SPDX-License-Identifier: LGPL-2.1-or-later
"""NPP and CuPy kernels, on frames that stay on the first CUDA device."""

import ctypes
import os
import shutil
import sys
from collections.abc import Callable
from ctypes import c_int, c_size_t, c_uint, c_void_p
from importlib import import_module
from pathlib import Path
from typing import Any

from jobs import BOUND, Job
from peer_host import Timer

NPP_BORDER_REPLICATE = 2
# Launches are timed in batches, so that the events' own cost does not count.
ROTATIONS = 8


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = [("x", c_int), ("y", c_int)]


class StreamContext(ctypes.Structure):
    """NppStreamContext."""

    _fields_ = [
        ("stream", c_void_p), ("device", c_int), ("multiprocessors", c_int),
        ("threads_per_multiprocessor", c_int), ("threads_per_block", c_int),
        ("shared_memory_per_block", c_size_t), ("major", c_int),
        ("minor", c_int), ("stream_flags", c_uint), ("reserved", c_int)]


def find_npp() -> Path | None:
    """The versioned libnppc, from which the other libraries' names follow."""
    roots = [Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"))]
    if nvcc := shutil.which("nvcc"):
        roots.append(Path(nvcc).resolve().parent.parent)
    folders = [root / name for root in roots
               for name in ("lib64", "lib", "lib/x86_64-linux-gnu")]
    search_path = os.environ.get("LD_LIBRARY_PATH", "")
    folders += [Path(folder) for folder in search_path.split(":") if folder]
    folders += [wheel for packages in sys.path
                for wheel in Path(packages).glob("nvidia/*/lib")]
    for folder in folders:
        for library in sorted(folder.glob("libnppc.so.*")):
            return library.absolute()
    return None


def _timed(launch: Callable[[Any, Any], object], frames: list[Any]) -> Timer:
    cp = import_module("cupy")
    pairs = [(cp.asarray(frame), cp.zeros(frame.shape, frame.real.dtype))
             for frame in frames]
    start, end = cp.cuda.Event(), cp.cuda.Event()

    def timer(_: int) -> float:
        start.record()
        for source, out in pairs * ROTATIONS:
            launch(source, out)
        end.record()
        end.synchronize()
        elapsed = float(cp.cuda.get_elapsed_time(start, end))
        return elapsed / (len(pairs) * ROTATIONS)

    timer(0)
    if not all(out.get().any() for _, out in pairs):
        raise SystemExit("the output was not written")
    return timer


def cupy(job: Job, frames: list[Any]) -> Timer:
    cp = import_module("cupy")
    if job.operation == "magnitude":
        return _timed(lambda source, out: cp.abs(source, out=out), frames)
    bound = cp.uint8(BOUND)
    return _timed(
        lambda source, out: cp.minimum(source, bound, out=out), frames)


def _stream_context() -> StreamContext:
    """For CUDA's default stream, which CuPy uses too."""
    device = import_module("cupy").cuda.Device()
    facts, capability = device.attributes, device.compute_capability
    return StreamContext(
        None, device.id, facts["MultiProcessorCount"],
        facts["MaxThreadsPerMultiProcessor"], facts["MaxThreadsPerBlock"],
        facts["MaxSharedMemoryPerBlock"], int(capability[:-1]),
        int(capability[-1]), 0, 0)


def _npp_function(library: str, name: str) -> Callable[..., None]:
    core = find_npp()
    if not core:
        raise SystemExit("NPP was not found")
    ctypes.CDLL(str(core), ctypes.RTLD_GLOBAL)
    path = core.with_name(core.name.replace("nppc", library))
    function = ctypes.CDLL(str(path))[name]
    context = _stream_context()

    def call(*arguments: object) -> None:
        if status := function(*arguments, context):
            raise SystemExit(f"{name} gave status {status}")

    return call


def _image(array: Any) -> tuple[c_void_p, int]:
    return c_void_p(array.data.ptr), array.strides[0]


def npp(job: Job, frames: list[Any]) -> Timer:
    height, width = frames[0].shape[:2]
    size = Pair(width, height)
    if job.operation == "magnitude":
        magnitude = _npp_function("nppist", "nppiMagnitude_32fc32f_C1R_Ctx")
        return _timed(lambda source, out: magnitude(
            *_image(source), *_image(out), size), frames)
    if job.operation == "threshold":
        threshold = _npp_function("nppitc", "nppiThreshold_GT_8u_C1R_Ctx")
        samples = Pair(frames[0][0].size, height)
        return _timed(lambda source, out: threshold(
            *_image(source), *_image(out), samples, ctypes.c_ubyte(BOUND)),
            frames)

    convolve = _npp_function("nppif", "nppiFilterBorder_8u_C4R_Ctx")
    taps = import_module("cupy").asarray(job.taps, "int32")
    side = len(job.taps)
    settings = (size, c_void_p(taps.data.ptr), Pair(side, side),
                Pair(side // 2, side // 2), job.divisor, NPP_BORDER_REPLICATE)
    origin = Pair(0, 0)

    # The default argument keeps the taps' device memory alive.
    def launch(source: Any, out: Any, _taps: Any = taps) -> None:
        convolve(*_image(source), size, origin, *_image(out), *settings)

    return _timed(launch, frames)
