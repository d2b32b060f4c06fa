# SPDX-License-Identifier: LGPL-2.1-or-later
"""The plugin against itself: cost must grow no faster than the work."""

import jobs
from context import Context
from jobs import BLUR, SHARPEN, SIZES, THREE_ELEMENTS
from report import (Cells, Table, Verdict, at_least, at_most, duration, number,
                    times)
from runner import Figures

BYTES_PER_PIXEL = {"RGBA": 4, "NV12": 1.5, "I420": 1.5, "YUY2": 2, "RGB": 3}
STREAMS = 16
TINY = (64, 64)


def formats(context: Context) -> Table:
    rows = {f"{job.name}, {format}": (job, format)
            for job in (SHARPEN, BLUR) for format in BYTES_PER_PIXEL}

    def measure(name: str) -> Cells:
        job, format = rows[name]
        ours = context.work_ms(job.filters, format)
        ratio = (ours / BYTES_PER_PIXEL[format] /
                 (context.work_ms(job.filters) / BYTES_PER_PIXEL["RGBA"]))
        judged = format != "RGBA" and not context.gpu
        return [duration(ours), times(ratio),
                at_most(ratio, 1.5) if judged else ""]

    return Table("Formats", f"{context.work_label}, 4K.",
                 ["Work", "Ours", "Cost per byte / RGBA's", "Target"],
                 list(rows), measure)


def settings(context: Context) -> Table:
    rows = {
        "typed 3x3": (jobs.TYPED_3X3, SHARPEN, 1.25),
        "typed 5x5, blur's 13 places": (jobs.TYPED_5X5, BLUR, 1.25),
        "typed 5x5, all 25 places": (jobs.TYPED_5X5_FULL, BLUR, None),
        "sharpen, strength 0.5":
            (f"{SHARPEN.filters} strength=0.5", SHARPEN, 1.5),
        "blur, strength 0.5": (f"{BLUR.filters} strength=0.5", BLUR, 1.5),
    }

    def measure(name: str) -> Cells:
        filters, job, bound = rows[name]
        ours, plain = context.work_ms(filters), context.work_ms(job.filters)
        return [duration(ours), f"{job.name} {duration(plain)}",
                times(ours / plain),
                at_most(ours / plain, bound) if bound else ""]

    return Table(
        "Settings",
        f"{context.work_label}, 4K RGBA. The typed matrices hold small whole "
        "numbers and have no symmetry.",
        ["Work", "Ours", "Built-in", "Ratio", "Target"], list(rows), measure)


def boxes(context: Context) -> Table:
    radii = (5, jobs.RADIUS, 127)

    def cost(format: str, radius: int) -> float:
        filters = f"clconvolve effect=box radius={radius}"
        context.driver.figures(SIZES["720p"], filters=filters, format=format,
                               frames=1, seconds=0)
        return context.work_ms(filters, format, no_check=True)

    def measure(format: str) -> Cells:
        costs = [cost(format, radius) for radius in radii]
        return [*map(duration, costs), times(max(costs) / min(costs))]

    return Table(
        "Box radius",
        f"{context.work_label}, 4K. The largest box has 537 times the area of "
        "the smallest. The reference is slow at these sizes, so it checks "
        "one 720p frame of each.",
        ["Format", *(f"Radius {radius}" for radius in radii), "Most / least"],
        ["RGBA", "GRAY16_LE", "GRAY_F32LE"], measure)


def sizes(context: Context) -> Table:
    rows = {f"{size}, {feed}": (size, feed)
            for feed in dict.fromkeys((context.feed, "ordinary"))
            for size in SIZES}

    def run(size: str, feed: str) -> tuple[Figures, float]:
        width, height = SIZES[size]
        figures = context.driver.figures(
            SIZES[size], filters=SHARPEN.filters, feed=feed,
            seconds=2 * context.driver.seconds)
        return figures, figures["frame-ms"] * 1e6 / (width * height)

    def measure(name: str) -> Cells:
        size, feed = rows[name]
        figures, per_pixel = run(size, feed)
        ratio = per_pixel / run("1080p", feed)[1]
        return [duration(figures["frame-ms"]),
                duration(figures["latency-ms"]),
                duration(figures["latency-p99-ms"]),
                f"{figures['timed-frames']:.0f}", f"{number(per_pixel)} ns",
                times(ratio),
                at_most(ratio, 1.5) if size in ("4K", "8K") else ""]

    return Table(
        "Sizes and latency",
        "Sharpen, RGBA. Latency runs from the push until the sink has read "
        "the frame.",
        ["Size, feed", "Frame time", "Median latency", "99th percentile",
         "Frames", "Per pixel", "Per pixel / 1080p's", "Target"],
        list(rows), measure)


def chain(context: Context) -> Table:
    rows = {"three elements": False, "three elements, queue": True}

    def measure(name: str) -> Cells:
        three, one = (
            context.driver.figures(filters=filters, feed=context.feed,
                                   queue=rows[name])
            for filters in (THREE_ELEMENTS, SHARPEN.filters))
        ratio = three["frame-ms"] / one["frame-ms"]
        copies = [three["uploads-per-frame"], three["downloads-per-frame"]]
        wanted = 1 if context.gpu else 0
        return [duration(three["frame-ms"]), duration(one["frame-ms"]),
                times(ratio), at_most(ratio, 1.15) if context.gpu else "",
                "{:.2f}, {:.2f}".format(*copies),
                Verdict(f"{wanted} each", copies == [wanted, wanted])]

    return Table(
        "Three elements",
        f"`{THREE_ELEMENTS}` against its first element, 4K RGBA, "
        f"{context.feed} feed.",
        ["Pipeline", "Three", "One", "Ratio", "Target",
         "Uploads, downloads a frame", "Target"], list(rows), measure)


def streams(context: Context) -> Table:
    def measure(_: str) -> Cells:
        many, one = (
            context.driver.figures(
                SIZES["1080p"], filters=SHARPEN.filters, feed=context.feed,
                streams=count, seconds=2 * context.driver.seconds)
            for count in (STREAMS, 1))
        rates = many["frames-per-second"], one["frames-per-second"]
        shared = many["contexts"] == 1 and many["builds"] <= one["builds"]
        return [*map(number, rates), times(rates[0] / rates[1]),
                at_least(rates[0] / rates[1], 0.9),
                f"{many['contexts']:.0f}",
                f"{many['builds']:.0f} ({one['builds']:.0f})",
                Verdict("shared", shared)]

    return Table(
        "Streams",
        f"Sharpen, 1080p RGBA, {context.feed} feed, in one process. Each "
        "stream has frames of its own.",
        ["Pipelines", "Frames a second in all", "One stream", "Ratio",
         "Target", "Contexts", "Builds (one stream's)", "Target"],
        [f"{STREAMS} streams"], measure)


def memory(context: Context) -> Table:
    rows = {"sharpen": (SHARPEN, False), "sharpen, queue": (SHARPEN, True),
            jobs.GAUSSIAN.name: (jobs.GAUSSIAN, False),
            f"{jobs.BOX.name}, queue": (jobs.BOX, True)}

    def measure(name: str) -> Cells:
        job, queue = rows[name]
        # A compiler's memory would count, so the first run fills its cache.
        context.driver.figures(TINY, seconds=0)
        small = context.driver.figures(TINY, seconds=0.01)
        large = context.driver.figures(filters=job.filters, queue=queue,
                                       seconds=context.driver.seconds / 2)
        resident = ((large["resident-bytes"] - small["resident-bytes"]) /
                    large["frame-bytes"])
        buffers = large["buffer-bytes"] / large["frame-bytes"]
        allocations = large["timed-allocations"]
        return [f"{resident:.1f}", f"{buffers:.1f}",
                at_most(round(max(resident, buffers), 1), 8, " frames"),
                f"{allocations:.0f} in {large['timed-frames']:.0f} frames",
                Verdict("none", allocations == 0)]

    return Table(
        "Memory",
        "One element fed from ordinary memory, counted in 4K RGBA frames. "
        "Resident memory is what the process holds beyond its input and a "
        "64x64 run; OpenCL buffers are all but those that wrap the input. A "
        "queue is filled once before the count.",
        ["Work", "Resident", "OpenCL buffers", "Target",
         "Allocations in steady state", "Target"], list(rows), measure)
