# SPDX-License-Identifier: LGPL-2.1-or-later
"""NPP's kernels, on frames that stay on the first CUDA device."""

import ctypes
import os
import shutil
import sys
from collections.abc import Callable
from ctypes import c_int, c_size_t, c_uint, c_void_p
from importlib import import_module
from pathlib import Path
from typing import Any

from frames import Size, np, planes
from jobs import BOUND, Job
from peer_worker import Library, Prepared
from runner import Failure, Unavailable

NPP_BORDER_REPLICATE = 2
NPP_BAYER_RGGB = 1
NPP_INTERPOLATIONS = {"undefined": 0, "bilinear": 2, "area": 8, "lanczos": 16}
# Launches are timed in batches, so that the events' own cost does not count.
ROTATIONS = 8
# Beyond this a launch needs no batch, and a batch would take long.
SLOW_MS = 1


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = [("x", c_int), ("y", c_int)]


class Rectangle(ctypes.Structure):
    """NppiRect."""

    _fields_ = [(name, c_int) for name in ("x", "y", "width", "height")]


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


def _timed(launch: Callable[[Any, Any], object], frames: list[Any],
           out_shape: tuple[int, ...] = ()) -> Prepared:
    cp = import_module("cupy")
    pairs = [(cp.asarray(frame),
              cp.zeros(out_shape or frame.shape, frame.real.dtype))
             for frame in frames]
    start, end = cp.cuda.Event(), cp.cuda.Event()

    def batch_ms(rotations: int) -> float:
        start.record()
        for source, out in pairs * rotations:
            launch(source, out)
        end.record()
        end.synchronize()
        elapsed = float(cp.cuda.get_elapsed_time(start, end))
        return elapsed / (len(pairs) * rotations)

    # The first launch loads the kernel.
    slow = min(batch_ms(1), batch_ms(1)) > SLOW_MS
    return Prepared(lambda _: batch_ms(1 if slow else ROTATIONS),
                    pairs[0][1].get)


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
    """A name that ends in _Ctx gets the context as its last argument."""
    core = find_npp()
    if not core:
        raise Unavailable("no NPP")
    ctypes.CDLL(str(core), ctypes.RTLD_GLOBAL)
    path = core.with_name(core.name.replace("nppc", library))
    function = ctypes.CDLL(str(path))[name]
    context = [_stream_context()] if name.endswith("_Ctx") else []

    def call(*arguments: object) -> None:
        if status := function(*arguments, *context):
            raise Failure(f"{name} gave status {status}")

    return call


def _image(array: Any) -> tuple[c_void_p, int]:
    return c_void_p(array.data.ptr), array.strides[0]


def _size(frame: Any) -> Pair:
    return Pair(frame.shape[1], frame.shape[0])


class _DeviceArray:
    """Passed to C as its address, and alive for as long as it is held."""

    def __init__(self, array: Any) -> None:
        self._array = array
        self._as_parameter_ = c_void_p(array.data.ptr)


def _on_device(values: object, dtype: str) -> _DeviceArray:
    return _DeviceArray(import_module("cupy").asarray(values, dtype))


def _border_filter(name: str, frame: Any,
                   *settings: object) -> Callable[[Any, Any], None]:
    """NPP's filters with a border all start with the same arguments."""
    function = _npp_function("nppif", f"nppiFilter{name}_8u_C4R_Ctx")
    size, origin = _size(frame), Pair(0, 0)
    return lambda source, out: function(
        *_image(source), size, origin, *_image(out), size, *settings)


def _plain(job: Job, frames: list[Any]) -> Prepared:
    size = _size(frames[0])
    if job.operation == "magnitude":
        magnitude = _npp_function("nppist", "nppiMagnitude_32fc32f_C1R_Ctx")
        return _timed(lambda source, out: magnitude(
            *_image(source), *_image(out), size), frames)
    if job.operation == "threshold":
        threshold = _npp_function("nppitc", "nppiThreshold_GT_8u_C1R_Ctx")
        samples = Pair(frames[0][0].size, size.y)
        return _timed(lambda source, out: threshold(
            *_image(source), *_image(out), samples, ctypes.c_ubyte(BOUND)),
            frames)

    side = 2 * job.reach + 1
    window = Pair(side, side), Pair(job.reach, job.reach)
    if job.operation == "box":
        return _timed(_border_filter(
            "BoxBorder", frames[0], *window, NPP_BORDER_REPLICATE), frames)
    return _timed(_border_filter(
        "Border", frames[0], _on_device(job.taps, "int32"), *window,
        job.divisor, NPP_BORDER_REPLICATE), frames)


def _advanced(job: Job, frames: list[Any]) -> Prepared:
    """The functions that NPP has for Gaussians and boxes of any size."""
    side = 2 * job.reach + 1
    if job.operation == "gaussian":
        return _timed(_border_filter(
            "GaussAdvancedBorder", frames[0], side,
            _on_device(job.line, "float32"), NPP_BORDER_REPLICATE), frames)

    needed = c_int()
    _npp_function("nppif", "nppiFilterBoxBorderAdvancedGetDeviceBufferSize")(
        _size(frames[0]), frames[0].shape[2], ctypes.byref(needed))
    scratch = _DeviceArray(import_module("cupy").zeros(needed.value, "uint8"))
    return _timed(_border_filter(
        "BoxBorderAdvanced", frames[0], Pair(side, side),
        Pair(job.reach, job.reach), NPP_BORDER_REPLICATE, scratch), frames)


def _row_then_column(suffix: str, frames: list[Any],
                     *settings: object) -> Prepared:
    row, column = (_border_filter(f"{axis}Border{suffix}", frames[0],
                                  *settings, NPP_BORDER_REPLICATE)
                   for axis in ("Row", "Column"))
    between = import_module("cupy").zeros(frames[0].shape, "uint8")

    def launch(source: Any, out: Any) -> None:
        row(source, between)
        column(between, out)

    return _timed(launch, frames)


def _float_lines(job: Job, frames: list[Any]) -> Prepared:
    return _row_then_column("32f", frames, _on_device(job.line, "float32"),
                            len(job.line), job.reach)


def _integer_lines(job: Job, frames: list[Any]) -> Prepared:
    taps = [round(weight * (1 << 16)) for weight in job.line]
    return _row_then_column("", frames, _on_device(taps, "int32"), len(taps),
                            job.reach, sum(taps))


def _resizer(channels: int, method: str, size: Size,
             out_size: Size) -> Callable[[int, int], None]:
    """Takes the addresses of two tight images."""
    resize = _npp_function("nppig", f"nppiResize_8u_C{channels}R_Ctx")
    source, out = ((channels * each[0], Pair(*each), Rectangle(0, 0, *each))
                   for each in (size, out_size))
    return lambda source_at, out_at: resize(
        c_void_p(source_at), *source, c_void_p(out_at), *out,
        NPP_INTERPOLATIONS[method])


def _to_rgb(job: Job, frames: list[Any]) -> Prepared:
    """Into the middle of the output, through a resize if that is smaller."""
    convert = _npp_function("nppicc", "nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx")
    (width, height), (out_width, out_height) = job.source.size, job.output.size
    rows = height * out_width // width
    border_bytes = (out_height - rows) // 2 * 3 * out_width
    resize = _resizer(3, "bilinear", job.source.size, (out_width, rows))
    between = import_module("cupy").zeros((height, width, 3), "uint8")

    def launch(source: Any, out: Any) -> None:
        luma = source.data.ptr
        convert((c_void_p * 2)(luma, luma + width * height), width,
                *_image(out if width == out_width else between),
                Pair(width, height))
        if width != out_width:
            resize(between.data.ptr, out.data.ptr + border_bytes)

    return _timed(launch, frames, (out_height, out_width, 3))


def _scale(job: Job, frames: list[Any]) -> Prepared:
    """NPP cannot resize pairs of chroma, so it gets and gives I420."""
    (w, h), (out_w, out_h) = job.source.size, job.output.size
    luma = _resizer(1, job.operation, (w, h), (out_w, out_h))
    chroma = _resizer(1, job.operation, (w // 2, h // 2),
                      (out_w // 2, out_h // 2))

    def launch(source: Any, out: Any) -> None:
        luma(source.data.ptr, out.data.ptr)
        for quarters in 4, 5:
            chroma(source.data.ptr + w * h * quarters // 4,
                   out.data.ptr + out_w * out_h * quarters // 4)

    def as_nv12() -> Any:
        out = output()
        planes(out)[1][:] = np.dstack(out[out_h:].reshape(2, out_h // 2, -1))
        return out

    timer, output = _timed(launch, [
        np.append(y, np.moveaxis(uv, 2, 0)) for y, uv in map(planes, frames)
    ], job.output.shape)
    return Prepared(timer, as_nv12)


def _convert(job: Job, frames: list[Any]) -> Prepared:
    if job.operation in NPP_INTERPOLATIONS:
        return _scale(job, frames)
    if job.operation != "demosaic":
        return _to_rgb(job, frames)
    demosaic = _npp_function("nppicc", "nppiCFAToRGBA_8u_C1AC4R_Ctx")
    whole = Pair(*job.source.size), Rectangle(0, 0, *job.source.size)
    return _timed(lambda source, out: demosaic(
        *_image(source), *whole, *_image(out), NPP_BAYER_RGGB,
        NPP_INTERPOLATIONS["undefined"], ctypes.c_ubyte(255)),
        frames, job.output.shape)


NPP_CONVERT = Library("NPP", _convert, "device")
NPP = Library("NPP", _plain, "device")
# NPP's other ways to do a Gaussian or a box, of which the fastest counts.
NPP_WIDE = (Library("NPP `Advanced`", _advanced, "device"),
            Library("NPP float lines", _float_lines, "device"),
            Library("NPP integer lines", _integer_lines, "device"))
