# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a camera's user waits for or loses: the first frame, and late ones."""

import tempfile

from context import Context
from jobs import SHARPEN, SIZES, THREE_ELEMENTS
from report import Cells, Table, Verdict, duration

CACHE_VARIABLES = ("POCL_CACHE_DIR", "CUDA_CACHE_PATH")


def cold_cache(context: Context) -> dict[str, str]:
    return dict.fromkeys(CACHE_VARIABLES,
                         tempfile.mkdtemp(dir=context.driver.scratch))


def startup(context: Context) -> Table:
    rows = {"sharpen": SHARPEN.filters, "three elements": THREE_ELEMENTS}

    def measure(name: str) -> Cells:
        cache = cold_cache(context)
        return [duration(context.driver.run_once(
            SIZES["1080p"], env=cache,
            filters=rows[name], frames=1, seconds=0)["first-frame-ms"])
            for _ in ("cold", "warm")]

    return Table(
        "First frame",
        "From making the pipeline, in a new process, until the sink has read "
        "a 1080p RGBA frame. The cache is the OpenCL driver's own.",
        ["Pipeline", "Cold cache", "Warm cache"], list(rows), measure)


def live(context: Context) -> Table:
    rows = {"1080p60 NV12": ("1080p", "NV12"),
            "720p60, a new format each second":
                ("720p", "NV12,GRAY16_LE,YUY2,GRAY_F32LE,RGB")}

    def measure(name: str) -> Cells:
        size, format = rows[name]
        figures = context.driver.run_once(
            SIZES[size], env=cold_cache(context), format=format,
            measure="live",
            seconds=context.live_seconds)
        counts = ("frames", "changes", "dropped", "late")
        return [*(f"{figures[count]:.0f}" for count in counts),
                Verdict("none dropped", figures["dropped"] == 0)]

    return Table(
        "Live",
        f"A live source with four buffers feeds all three elements for "
        f"{context.live_seconds:g} s, while effects, matrices and numbers "
        "change ten times a second. The sink keeps time as a video sink does, "
        "with QoS. A late frame is read over one frame after it is due. "
        "The driver's cache starts cold.",
        ["Source", "Frames", "Changes", "Dropped", "Late", "Target"],
        list(rows), measure)
