# SPDX-License-Identifier: LGPL-2.1-or-later
"""What a camera's user waits for or loses: the first frame, and late ones."""

from frames import FULL_HD, Frames
from jobs import BLUR, BOX, GAUSSIAN_3, GRADIENT, SHARPEN, THRESHOLD, Job
from peer_ffmpeg import FFmpegStart, convolution
from report import Row, Table, Target
from tables_convert import TO_RGBA
from tables_kernel import MEDIAN, NEGATIVE
from ways import Live, Start

THREE_FILTERS = Job(
    "gaussian, gradient and threshold", "clconvolve effect=gaussian ! "
    "clmagnitude ! clthreshtop value=120 stretch=true").on("I420")


def startup(gpu: bool) -> Table:
    sharpen = convolution(SHARPEN, "convolution_opencl")

    def row(job: Job, times_ffmpeg: float, h100_ms: float) -> Row:
        plain = Job(job.name, job.filters, job.source, job.result)
        return Row(
            plain.at((1280, 720)),
            [FFmpegStart(sharpen.label, sharpen.filter)],
            Target(cost=h100_ms) if gpu else
            Target(times_the_cost=times_ffmpeg),
            [Start("warm", cold=False)], Start("cold", cold=True), ", cold")

    singles = [SHARPEN, TO_RGBA]
    if not gpu:
        singles += [BLUR, GAUSSIAN_3, BOX, GRADIENT, THRESHOLD, NEGATIVE,
                    MEDIAN]
    return Table(
        "First frame",
        "A whole `gst-launch-1.0` process that filters one 720p frame, with "
        "the plugin's cache and the driver's empty. FFmpeg sharpens as cold.",
        [*(row(job, 1.5, 1800) for job in singles),
         row(THREE_FILTERS, 2.5, 2300)])


def live(gpu: bool) -> Table:
    job = Job("three filters, live 1080p60 NV12",
              "clconvolve preload=true ! clmagnitude preload=true ! "
              "clthreshtop preload=true value=200", Frames("NV12", FULL_HD))
    return Table(
        "Live",
        "A camera with four buffers feeds a sink that keeps time as a display "
        "does, while the effect changes ten times a second.",
        [Row(job, target=Target(cost=0), ours=Live("this plugin"))], once=True)
