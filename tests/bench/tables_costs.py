# SPDX-License-Identifier: LGPL-2.1-or-later
"""The plugin against itself: cost must grow no faster than the work."""

import jobs
from context import Context
from jobs import BLUR, CHAIN, GAUSSIAN_3, SHARPEN, SIZES
from report import (Cells, Table, Verdict, at_least, at_most, duration, number,
                    times)
from runner import Figures

BYTES_PER_PIXEL = {"RGBA": 4, "NV12": 1.5, "I420": 1.5, "YUY2": 2, "RGB": 3,
                   "GRAY8": 1, "P010_10LE": 3, "GRAY16_LE": 2, "RGBA64_LE": 8,
                   "GRAY_F32LE": 4}
STREAMS = 16
TINY = (64, 64)


def _cost_per_byte(context: Context, job: jobs.Job, format: str) -> float:
    return context.work_ms(job.filters, format) / BYTES_PER_PIXEL[format]


def formats(context: Context) -> Table:
    others = ("NV12", "I420", "YUY2", "RGB")
    bounds = (dict.fromkeys(("NV12", "I420"), 1.4) if context.gpu else
              dict.fromkeys(others, 1.5))
    rows = {f"{job.name}, {format}": (job, format)
            for job in (SHARPEN, BLUR) for format in ("RGBA", *others)}

    def measure(name: str) -> Cells:
        job, format = rows[name]
        ratio = (_cost_per_byte(context, job, format) /
                 _cost_per_byte(context, job, "RGBA"))
        return [duration(context.work_ms(job.filters, format)), times(ratio),
                at_most(ratio, bounds[format]) if format in bounds else ""]

    return Table("Formats", f"{context.work_label}, 4K.",
                 ["Work", "Ours", "Cost per byte / RGBA's", "Target"],
                 list(rows), measure)


def depths(context: Context) -> Table:
    in_8_bits = {"P010_10LE": "NV12", "GRAY16_LE": "GRAY8",
                 "RGBA64_LE": "RGBA", "GRAY_F32LE": "GRAY8"}
    rows = {f"{job.name}, {format}": (job, format)
            for job in (SHARPEN, GAUSSIAN_3) for format in in_8_bits}

    def measure(name: str) -> Cells:
        job, format = rows[name]
        plain = in_8_bits[format]
        ratio = (_cost_per_byte(context, job, format) /
                 _cost_per_byte(context, job, plain))
        return [duration(context.work_ms(job.filters, format)),
                f"{plain} {duration(context.work_ms(job.filters, plain))}",
                times(ratio), "" if context.gpu else at_most(ratio, 2)]

    return Table(
        "Depths",
        f"{context.work_label}, 4K, against the 8-bit format of the same "
        "layout.",
        ["Work", "Ours", "8-bit", "Cost per byte / 8-bit's", "Target"],
        list(rows), measure)


def settings(context: Context) -> Table:
    def typed(*rows: str) -> str:
        return 'clconvolve matrix="{}"'.format("; ".join(rows))

    def mirrored(*rows: str) -> str:
        return typed(*rows, *rows[-2::-1])

    rows = {
        "typed 3x3": (mirrored("-1 -2 -1", "-2 15 -2"), SHARPEN, 1.25),
        "typed 5x5, blur's 13 places":
            (mirrored("0 0 1 0 0", "0 2 3 2 0", "1 3 5 3 1"), BLUR, 1.25),
        "typed 5x5, all 25 places":
            (mirrored("1 2 3 2 1", "2 4 5 4 2", "3 5 7 5 3"), BLUR, 1.25),
        "unsymmetric 3x3":
            (typed("-1 -2 -1", "-3 14 -1", "-1 -2 -2"), SHARPEN, None),
        "unsymmetric 5x5, blur's 13 places":
            (typed("0 0 1 0 0", "0 2 3 1 0", "1 3 5 2 1", "0 1 2 2 0",
                   "0 0 1 0 0"), BLUR, None),
        "unsymmetric 5x5, all 25 places":
            (typed("1 1 2 1 1", "1 2 3 1 1", "1 3 5 2 1", "2 1 2 2 1",
                   "1 1 1 1 2"), BLUR, None),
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
        f"{context.work_label}, 4K RGBA. The matrices hold small integers. "
        "Unless noted they have the built-in effect's symmetry.",
        ["Work", "Ours", "Built-in", "Ratio", "Target"], list(rows), measure)


def regions(context: Context) -> Table:
    count, side = 1000, 400
    rows = {f"{job.name}, {count:,} regions": job
            for job in (SHARPEN, GAUSSIAN_3)}

    def measure(name: str) -> Cells:
        whole = rows[name].filters
        inside = f"{whole} roi-meta=*"
        # Small enough to leave gaps, where the frame must be copied.
        context.driver.check((640, 360), filters=inside, regions=count,
                             region_side=20)
        ours, plain = (context.work_ms(filters, regions=count,
                                       region_side=side, no_check=True)
                       for filters in (inside, whole))
        return [duration(ours), duration(plain), times(ours / plain),
                at_most(ours / plain, 1)]

    return Table(
        "Regions",
        f"{context.work_label}, 4K RGBA. Each frame carries {count:,} "
        f"overlapping region metas of {side}x{side}, in places of its own, "
        "which cover nearly all of it. The reference checks one small frame "
        "with as many regions.",
        ["Work", "With `roi-meta`", "Whole frame", "Ratio", "Target"],
        list(rows), measure)


def privacy(context: Context) -> Table:
    size, counts, side = SIZES["1080p"], (1, 50, 500), 100
    rows = {"pixelate": "clconvolve effect=pixelate",
            GAUSSIAN_3.name: GAUSSIAN_3.filters}

    def measure(name: str) -> Cells:
        filters = f"{rows[name]} roi-meta=*"
        context.driver.check((640, 360), filters=filters, format="NV12",
                             regions=counts[1], region_side=side // 3)
        ours = context.work_ms(filters, "NV12", size=size, regions=counts[1],
                               region_side=side, no_check=True)
        copy = context.driver.limits(
            "device" if context.gpu else "ordinary", 3,
            size)["lone-copy-ms" if context.gpu else "host-pass-ms"]
        launches = [context.driver.launches(
            size, filters=filters, format="NV12", regions=count,
            region_side=side) for count in counts]
        target = (Verdict("fixed launches", len(set(launches)) == 1)
                  if context.gpu else at_most(ours / copy, 1.5))
        return [duration(ours), duration(copy), times(ours / copy),
                ", ".join(map(str, launches)),
                target if name == "pixelate" else ""]

    return Table(
        "Privacy",
        f"{context.work_label}, 1080p NV12, with {counts[1]} boxes of "
        f"{side}x{side} in new places on each frame. The reference checks one "
        "small frame.",
        ["Work", "Ours", "A copy", "Ours / copy",
         "Launches for {}, {} and {} boxes".format(*counts), "Target"],
        list(rows), measure)


def boxes(context: Context) -> Table:
    radii = (5, jobs.BOX.reach, 127)

    def measure(format: str) -> Cells:
        costs = [context.wide_work_ms(f"clconvolve effect=box radius={radius}",
                                      format) for radius in radii]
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
            for filters in (CHAIN.filters, SHARPEN.filters))
        ratio = three["frame-ms"] / one["frame-ms"]
        copies = [three["uploads-per-frame"], three["downloads-per-frame"]]
        wanted = 1 if context.gpu else 0
        return [duration(three["frame-ms"]), duration(one["frame-ms"]),
                times(ratio), at_most(ratio, 1.15) if context.gpu else "",
                "{:.2f}, {:.2f}".format(*copies),
                Verdict(f"{wanted} each", copies == [wanted, wanted])]

    return Table(
        "Three elements",
        f"`{CHAIN.filters}` against its first element, 4K RGBA, "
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
            GAUSSIAN_3.name: (GAUSSIAN_3, False),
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
