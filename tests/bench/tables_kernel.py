# SPDX-License-Identifier: LGPL-2.1-or-later
"""A user's own kernel, against the other ways to run the same arithmetic."""

import functools
from collections.abc import Callable
from pathlib import Path

from context import Context
from peer_ffmpeg import Graph
from peers import find_module
from report import Cells, Table, at_least, at_most, duration, times
from runner import Clip, Failure, key_values, run

HERE = Path(__file__).resolve().parent
NEGATIVE = "clkernel expression=255-v"
MEDIAN = f"clkernel location={HERE.parents[1]}/docs/examples/kernels/median.cl"

# Each peer's time, over all passes.
_fastest: dict[str, float] = {}


def _colours(path: Path, clip: Clip) -> bytes:
    """Without alpha and the first and last rows, on which peers differ."""
    row = 4 * clip.size[0]
    data = bytearray(path.read_bytes()[row:-row])
    del data[3::4]
    return bytes(data)


def _program(context: Context, kernel: str) -> Graph:
    return Graph(
        "program_opencl",
        f"hwupload,program_opencl=source={HERE / 'peer_program.cl'}:"
        f"kernel={kernel},hwdownload,format=rgba",
        "rgba", ("-init_hw_device", f"opencl=cl:{context.peers.device.index}",
                 "-filter_hw_device", "cl"))


def kernel(context: Context) -> Table:
    driver = context.driver
    theirs = driver.scratch / "peer-kernel.raw"
    unchecked = driver.scratch / "peer-kernel-4K.raw"

    @functools.cache
    def our_picture(filters: str) -> bytes:
        card, output = driver.card("RGBA"), driver.scratch / "kernel.raw"
        card.launch(filters, output)
        picture = _colours(output, card)
        if filters == NEGATIVE and picture != bytes(
                255 - byte for byte in _colours(card.path, card)):
            raise Failure(f"wrong output from {filters}")
        return picture

    def copy_ms() -> float:
        return (driver.limits("device")["lone-copy-ms"] if context.gpu else
                driver.limits("ordinary")["host-pass-ms"])

    def ffmpeg_ms(graph: Graph) -> float | None:
        if not (context.standings.enabled and graph.installed):
            return None
        graph.save(driver.card("RGBA"), theirs)
        return graph.frame_ms(driver.clip("RGBA", frames=2), driver.seconds)

    def opencv_ms() -> float | None:
        if not (context.standings.enabled and (found := find_module("cv2"))):
            return None
        _, output = (
            run([found[0], "-B", str(HERE / "peer_median.py"), str(clip.path),
                 *map(str, clip.size), str(driver.seconds), str(path)])
            for clip, path in ((driver.card("RGBA"), theirs),
                               (driver.clip("RGBA"), unchecked)))
        return float(key_values(output)["frame-ms"])

    geq = ":".join(f"{c}='255-{c}(X,Y)'" for c in "rgb")
    peers: dict[str, tuple[str, Callable[[], float | None]]] = {
        "255 - v, FFmpeg geq": (NEGATIVE, lambda: ffmpeg_ms(
            Graph("geq", f"geq={geq}:interpolation=nearest", "gbrp"))),
        "255 - v, FFmpeg program_opencl":
            (NEGATIVE, lambda: ffmpeg_ms(_program(context, "negative"))),
        "median, FFmpeg program_opencl":
            (MEDIAN, lambda: ffmpeg_ms(_program(context, "median"))),
        "median, FFmpeg median":
            (MEDIAN, lambda: ffmpeg_ms(Graph("median", "median", "gbrp"))),
        "median, OpenCV medianBlur": (MEDIAN, opencv_ms),
    }

    def measure(name: str) -> Cells:
        if name not in peers:
            our_picture(NEGATIVE)
            ours, copy = context.work_ms(NEGATIVE, no_check=True), copy_ms()
            return [duration(ours), duration(copy), times(copy / ours),
                    at_most(ours / copy, 1.5, "x a copy")]

        filters, peer_ms = peers[name]
        ours = driver.figures(filters=filters, no_check=True)["frame-ms"]
        if (ms := peer_ms()) is None:
            return [duration(ours), "–"]
        if _colours(theirs, driver.card("RGBA")) != our_picture(filters):
            raise Failure("the two pictures differ")
        _fastest[name] = ms = min(ms, _fastest.get(name, ms))
        has_target = name == "median, FFmpeg program_opencl"
        return [duration(ours), duration(ms), times(ms / ours),
                at_least(ms / ours, 3) if has_target and not context.gpu
                else ""]

    return Table(
        "Your own kernel",
        f"clkernel, 4K RGBA. Against a copy: {context.work_label.lower()}. "
        "Against peers: from ordinary memory to ordinary memory, and each "
        "peer's picture must equal ours.",
        ["Work, other", "Ours", "Other", "Other / ours", "Target"],
        ["255 - v, a copy", *peers], measure)
