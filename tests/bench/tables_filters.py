# SPDX-License-Identifier: LGPL-2.1-or-later
"""The filters beside their peers, the hardware's limits and one another."""

from dataclasses import replace

from frames import Frames
from jobs import (BLUR, BOUND, BOX, CHAIN, GAUSSIAN_3, GAUSSIAN_15,
                  GAUSSIAN_40, GRADIENT, MAGNITUDE, SHARPEN, THRESHOLD, Job,
                  Way, pixelate)
from peer_ffmpeg import convolution, ffmpeg, program
from peer_halide import HALIDE
from peer_npp import NPP, NPP_WIDE
from peer_opencv import (OPENCV, OPENCV_FALSE_COLOUR, OPENCV_STACK_BLUR,
                         OPENCV_STATISTICS)
from report import Row, Table, Target
from tables_kernel import MEDIAN, NEGATIVE
from ways import (BOTH_WAYS, DEVICE_COPY, HOST_COPY, OURS, ROUND_TRIP,
                  Pipeline, Statistics)

STATISTICS = Job("clstats, GRAY16_LE", "clstats", Frames("GRAY16_LE"),
                 witness=OPENCV_STATISTICS)
# Adaptation costs nothing, but the driver checks that output repeats.
FALSE_COLOUR = Job(
    "automatic range and palette, GRAY16_LE",
    "clthreshtop bottom-percentile=1 value-percentile=99 adaptation=0 "
    "palette=inferno", Frames("GRAY16_LE"), Frames("BGRx"),
    witness=OPENCV_FALSE_COLOUR, floor_db=55)
CLSTATS = Statistics(OURS.label)


def _cpu_filters() -> Table:
    def row(job: Job, speed: float | None, *rivals: Way) -> Row:
        return Row(job, rivals, Target(times_as_fast=speed),
                   [HOST_COPY] if job.output == job.source else [])

    return Table(
        "Filters", "Times through a pipeline, from ordinary memory.", [
            row(SHARPEN, 1.1, HALIDE, OPENCV, convolution(SHARPEN)),
            row(SHARPEN.on("GRAY8"), 1, HALIDE, OPENCV, convolution(SHARPEN)),
            row(BLUR, 1, HALIDE, OPENCV, convolution(BLUR)),
            row(GRADIENT, 1, HALIDE, OPENCV, ffmpeg("sobel")),
            row(GAUSSIAN_3, 1.25, HALIDE, OPENCV, ffmpeg("gblur=sigma=3")),
            *(row(job, speed, OPENCV, OPENCV_STACK_BLUR,
                  ffmpeg(f"gblur=sigma={job.sigma}"))
              for job, speed in ((GAUSSIAN_15, 2), (GAUSSIAN_40, None))),
            row(BOX, 2, OPENCV, ffmpeg(f"avgblur=sizeX={BOX.reach}:"
                                       f"sizeY={BOX.reach}")),
            row(CHAIN, 0.9, HALIDE),
            row(MAGNITUDE, None, OPENCV),
            row(THRESHOLD, None, OPENCV, ffmpeg(f"limiter=max={BOUND}")),
            Row(STATISTICS, [OPENCV_STATISTICS], ours=CLSTATS),
            row(FALSE_COLOUR, None, OPENCV_FALSE_COLOUR),
            row(NEGATIVE, None, program("negative")),
            row(MEDIAN, None, OPENCV, program("median")),
            Row(pixelate(50), [HOST_COPY])])


def _gpu_filters() -> Table:
    def row(job: Job, microseconds: float = 0, *npp: Way) -> Row:
        return Row(job, [DEVICE_COPY],
                   Target(cost=microseconds / 1000 or None), npp)

    return Table(
        "Filters", "Kernel times. The targets are for an NVIDIA H100.", [
            row(SHARPEN, 28.1, NPP), row(BLUR, 29.8, NPP), row(GRADIENT),
            row(GAUSSIAN_3, 85, *NPP_WIDE), row(GAUSSIAN_15, 250, *NPP_WIDE),
            row(GAUSSIAN_40, 600), row(BOX, 82, NPP, *NPP_WIDE),
            row(MAGNITUDE, 37, NPP), row(THRESHOLD, 28, NPP),
            Row(STATISTICS, ours=CLSTATS), row(FALSE_COLOUR), row(NEGATIVE),
            row(pixelate(50))])


def filters(gpu: bool) -> Table:
    return _gpu_filters() if gpu else _cpu_filters()


def transfers(gpu: bool) -> Table:
    def row(feed: str, queue: bool, target: Target = Target(),
            *others: Way) -> Row:
        return Row(SHARPEN, [BOTH_WAYS if queue else ROUND_TRIP], target,
                   others, Pipeline(OURS.label, feed, queue),
                   f", {feed} memory" + ", queue" * queue)

    return Table(
        "Host to host",
        "Upstream writes into the plugin's pool or brings its own memory. The "
        "bus's limit is measured from pinned memory.", [
            row("pool", False), row("pool", True),
            row("ordinary", False, Target(), OPENCV,
                convolution(SHARPEN, "convolution_opencl")),
            row("ordinary", True, Target(times_the_cost=1.2))])


def settings(gpu: bool) -> Table:
    def row(job: Job, base: Job, times: float) -> Row:
        return Row(job, [base], Target(times_the_cost=None if gpu else times))

    def typed(name: str, matrix: str) -> Job:
        return Job(f"typed {name}", f'clconvolve matrix="{matrix}"')

    return Table("Settings", "What a setting adds to a filter's cost.", [
        *(row(Job(effect, f"clconvolve effect={effect}"), SHARPEN, 1.15)
          for effect in ("detect-edges", "emboss", "gradient-horizontal",
                         "gradient-vertical", "sobel-x", "sobel-y")),
        row(typed("3x3", "-1 -2 -1; -3 14 -1; -1 -2 -2"), SHARPEN, 2),
        row(typed("5x5", "1 1 2 1 1; 1 2 3 1 1; 1 3 5 2 1; 2 1 2 2 1; "
                  "1 1 1 1 2"), BLUR, 2),
        *(row(job.with_setting(setting), job, 2)
          for job in (SHARPEN, BLUR, BOX, GAUSSIAN_3, GAUSSIAN_15)
          for setting in ("threshold=1", "strength=0.5", "absolute=true",
                          "bias=10", "border=mirror")),
        *(row(job.with_setting("alpha-weighted=true"), job, 4)
          for job in (BLUR, BOX, GAUSSIAN_3, GAUSSIAN_15)),
        *(Row(job.on(format), [OPENCV], Target(times_as_fast=1.5))
          for job in (GAUSSIAN_15, GAUSSIAN_40)
          for format in ("GRAY16_LE", "GRAY_F32LE")),
        row(pixelate(5000), pixelate(500), 12)])


def formats(gpu: bool) -> Table:
    def as_many_bytes(job: Job, format: str) -> Job:
        width, height = job.source.size
        rows = height * job.on(format).source.bytes // job.source.bytes
        return replace(job.at((width, rows)), name="as many bytes of RGBA")

    return Table("Formats", "What a byte of each format costs.", [
        Row(job.on(format), [as_many_bytes(job, format)])
        for job in (SHARPEN, BLUR, GAUSSIAN_3, BOX)
        for format in ("NV12", "I420", "YUY2", "P010_10LE", "GRAY16_LE",
                       "RGBA64_LE", "GRAY_F32LE")])
