# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a camera's user waits for or loses: the first frame, and late ones."""

import tempfile
import time
from collections.abc import Callable

import jobs
import peer_ffmpeg
import tables_kernel
from context import Context
from jobs import SIZES
from report import Cells, Table, Verdict, at_most, duration, number, times
from runner import Failure

CACHE_VARIABLES = ("GST_CL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
COLD_RUNS = 3
QUICKSTART = ("clconvolve effect=gaussian ! clmagnitude ! "
              "clthreshtop value=120 stretch=true")


def cold_cache(context: Context) -> dict[str, str]:
    return {variable: tempfile.mkdtemp(dir=context.driver.scratch)
            for variable in CACHE_VARIABLES}


def _elapsed_ms(work: Callable[..., None], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1000


def startup(context: Context) -> Table:
    # The filters, the format, and the targets: times FFmpeg on a CPU, seconds
    # on an NVIDIA GPU.
    rows = {name: (filters, "RGBA", 1.5, 2.5) for name, filters in (
        ("sharpen", jobs.SHARPEN.filters), ("default blur", "clconvolve"),
        (jobs.GAUSSIAN_3.name, jobs.GAUSSIAN_3.filters),
        (jobs.BOX.name, jobs.BOX.filters),
        ("clmagnitude", jobs.GRADIENT.filters),
        ("clthreshtop", jobs.THRESHOLD.filters),
        ("clkernel, 255 - v", tables_kernel.NEGATIVE),
        ("clkernel, median", tables_kernel.MEDIAN))}
    rows["quickstart's three filters, I420"] = (QUICKSTART, "I420", 2.5, 4)
    output = context.driver.scratch / "first-frame.raw"
    graph = peer_ffmpeg.opencl_graph(jobs.SHARPEN, context.peers.device)

    def ffmpeg_ms() -> float | None:
        try:
            if context.standings.enabled and graph.installed:
                clip = context.driver.clip(jobs.SHARPEN.format, frames=1,
                                           size=SIZES["720p"])
                return _elapsed_ms(graph.save, clip, output,
                                   cold_cache(context))
        except Failure as failure:
            context.report.notes.append(f"FFmpeg failed: {failure}")
        return None

    def measure(name: str) -> Cells:
        filters, format, times_ffmpeg, seconds = rows[name]
        clip = context.driver.clip(format, frames=1, size=SIZES["720p"])
        colds, warms, peers = [], [], []
        for _ in range(COLD_RUNS):
            cache = cold_cache(context)
            colds.append(_elapsed_ms(clip.launch, filters, output, cache))
            warms.append(_elapsed_ms(clip.launch, filters, output, cache))
            peers.append(ffmpeg_ms())
        cold, peer = min(colds), min(filter(None, peers), default=None)
        target: str | Verdict = "needs FFmpeg"
        if context.gpu:
            target = at_most(cold / 1000, seconds, " s")
        elif peer:
            target = at_most(cold / peer, times_ffmpeg)
        return [duration(cold), duration(min(warms)),
                *([duration(peer), times(cold / peer)] if peer else ["–", ""]),
                target]

    return Table(
        "First frame",
        "The whole of a `gst-launch-1.0` process that filters one 720p frame, "
        "RGBA unless noted, from a file to a file. FFmpeg does the same with "
        "`convolution_opencl` and sharpen's matrix. A cold start has the "
        "plugin's cache and the driver's empty. Each figure is the best of "
        f"{COLD_RUNS} runs, taken in turn.",
        ["Pipeline", "Cold", "Warm", "FFmpeg, cold", "Ours / FFmpeg",
         "Target"], list(rows), measure)


def live(context: Context) -> Table:
    sources = {"1080p60 NV12": ("1080p", "NV12"),
               "720p60, a new format each second":
                   ("720p", "NV12,GRAY16_LE,YUY2,GRAY_F32LE,RGB")}
    starts = {"`preload=true`": True, "helper done first": False}
    rows = {f"{source}, {start}": (*sources[source], starts[start])
            for source in sources for start in starts}

    def measure(name: str) -> Cells:
        size, format, preload = rows[name]
        figures = context.driver.run_once(
            SIZES[size], env=cold_cache(context), format=format,
            measure="live", preload=preload, seconds=context.live_seconds)
        counts = ("frames", "changes", "dropped", "late")
        cells: Cells = [*(f"{figures[count]:.0f}" for count in counts),
                        Verdict("none dropped", figures["dropped"] == 0)]
        if preload:
            return cells
        seconds = figures["helper-seconds"]
        dropped = figures["dropped-while-building"]
        return [*cells, f"{number(seconds)} s",
                "" if context.gpu else at_most(seconds, 30, " s"),
                f"{dropped:.0f}", Verdict("none while building", dropped == 0)]

    return Table(
        "Live",
        f"A live source with four buffers feeds all three elements for "
        f"{context.live_seconds:g} s, while effects, matrices and numbers "
        "change ten times a second. The sink keeps time as a video sink does, "
        "with QoS. A late frame is read over one frame after it is due. The "
        "caches start cold: either the elements preload their kernels, or the "
        "count starts once the helper has built them.",
        ["Source, start", "Frames", "Changes", "Dropped", "Late", "Target",
         "Helper", "Target", "Dropped while it builds", "Target"],
        list(rows), measure)
