# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvertscale, alone and in whole jobs, beside other converters."""

from dataclasses import replace

from frames import FULL_HD, Frames
from jobs import SHARPEN, Job, Way
from peer_ffmpeg import FFmpeg
from peer_libyuv import LIBYUV_AREA, LIBYUV_INTERPOLATED, LIBYUV_REPEATED
from peer_npp import NPP_CONVERT
from peer_opencv import OPENCV_CONVERT
from report import Row, Table, Target
from runner import CORES
from ways import (DEVICE_COPY, OURS, ROUND_TRIP, CudaConvert, Decoded,
                  Pipeline, Stock, StockDecoded)

# Converters differ in their filters and in where they take chroma from. A
# wrong matrix, range or pattern falls below this.
FLOOR_DB = 35


def _stock(method: str) -> Stock:
    return Stock(f"`videoconvertscale`, `{method}`", "ordinary", filters=(
        f"videoconvertscale n-threads={CORES} method={method}"))


def _zimg(label: str, size: str, format: str, border: str = "") -> FFmpeg:
    return FFmpeg(f"zimg, {label}", f"zscale={size}:min=709:rin=limited:"
                  f"cin=left:m=gbr:r=full,format={format}", border=border)


def _swscale(method: str) -> FFmpeg:
    return FFmpeg("swscale", f"scale=1920:1080:flags={method}", takes="nv12")


def _halve(method: str, witness: Way) -> Job:
    return Job(f"NV12 to 1080p, {method}", f"clconvertscale method={method}",
               NV12, Frames("NV12", FULL_HD), operation=method,
               witness=witness, floor_db=FLOOR_DB)


NV12 = Frames("NV12")
# Unlike its `bilinear`, this widens when it shrinks.
STOCK = _stock("bilinear2")
STOCK_LANCZOS = _stock("lanczos")
BAYER2RGB = Stock("`bayer2rgb`", "ordinary", filters="bayer2rgb")

TO_RGBA = Job("NV12 to RGBA", "clconvertscale", NV12, Frames("RGBA"),
              operation="colour", witness=STOCK, floor_db=FLOOR_DB)
AREA = _halve("area", STOCK)
BILINEAR = _halve("bilinear", STOCK)
LANCZOS = _halve("lanczos", STOCK_LANCZOS)
LETTERBOX = replace(
    TO_RGBA, name="1080p NV12 to 640x640 RGB", source=Frames("NV12", FULL_HD),
    result=Frames("RGB", (640, 640)), operation="letterbox")
TENSOR = replace(LETTERBOX, name="1080p NV12 to 640x640 floats",
                 result=Frames("RGBP_F32LE", (640, 640)))
DEMOSAIC = replace(TO_RGBA, name="Bayer to RGBx", source=Frames("rggb"),
                   result=Frames("RGBx"), operation="demosaic",
                   witness=BAYER2RGB)


def _cpu_convert() -> Table:
    def row(job: Job, speed: float, rival: Way, *others: Way) -> Row:
        return Row(job, [rival], Target(times_as_fast=speed), others)

    border = "format=rgb24,pad=640:640:0:140"
    return Table(
        "Conversions",
        "libyuv has one thread, and OpenCV has only BT.601 with repeated "
        "chroma. zimg works on planes and draws no border. GStreamer gives "
        "RGB in place of floats.", [
            row(TO_RGBA, 1.4, LIBYUV_INTERPOLATED, LIBYUV_REPEATED, STOCK,
                OPENCV_CONVERT, _zimg("planar", "iw:ih", "gbrp")),
            row(AREA, 1.1, LIBYUV_AREA, OPENCV_CONVERT),
            row(BILINEAR, 1, STOCK, _swscale("bilinear")),
            row(LANCZOS, 1.5, STOCK_LANCZOS, _swscale("lanczos")),
            row(LETTERBOX, 2.5, STOCK,
                _zimg("planar", "640:360", "gbrp", border)),
            row(TENSOR, 2.5, STOCK,
                _zimg("floats", "640:360", "gbrpf32le", border)),
            row(DEMOSAIC, 1.5, BAYER2RGB, OPENCV_CONVERT)])


def _gpu_convert() -> Table:
    def row(job: Job, times: float, *others: Way) -> Row:
        return Row(job, [DEVICE_COPY], Target(times_the_cost=times), others)

    cuda = CudaConvert("`cudaconvertscale`")
    return Table(
        "Conversions",
        "Kernel times. NPP gives RGB for RGBA, scales planar chroma and draws "
        "no border. `cudaconvertscale` has no such clock, so its figure is "
        "the time of a frame, for one frame that repeats on the device.", [
            row(TO_RGBA, 2, NPP_CONVERT, cuda), row(AREA, 2, NPP_CONVERT),
            row(BILINEAR, 2, NPP_CONVERT, cuda), row(LANCZOS, 4, NPP_CONVERT),
            row(LETTERBOX, 2, NPP_CONVERT, cuda), row(TENSOR, 2),
            row(DEMOSAIC, 2, NPP_CONVERT)])


def convert(gpu: bool) -> Table:
    return _gpu_convert() if gpu else _cpu_convert()


def _behind_nvdec() -> list[Row]:
    witness = StockDecoded(STOCK.label, filters=(
        f"video/x-raw ! {SHARPEN.filters} ! {STOCK.filters}"))
    # Converters agree less on footage than on the card.
    job = Job("NVDEC, sharpen, 640x640 RGB",
              f"{SHARPEN.filters} ! clconvertscale", NV12, LETTERBOX.result,
              witness=witness, floor_db=FLOOR_DB - 5)
    return [
        Row(job, [StockDecoded("CUDA's elements, with no sharpen", *how,
                               "cudaconvertscale ! cudadownload")],
            Target(times_the_cost=times), (), Decoded(OURS.label, *how), name)
        for name, how, times in ((", time", ("frame-ms", 1), 1.1),
                                 (", CPU time", ("cpu-ms", 1), 2),
                                 (", eight streams", ("frame-ms", 8), None))]


def jobs(gpu: bool) -> Table:
    feed = "pool" if gpu else "ordinary"
    stock = replace(STOCK, feed=feed,
                    filters=f"{SHARPEN.filters} ! {STOCK.filters}")
    window = Job("sharpen NV12, then BGRx for a window",
                 f"{SHARPEN.filters} ! clconvertscale", NV12, Frames("BGRx"),
                 witness=stock, floor_db=FLOOR_DB)
    ours = Pipeline(OURS.label, feed)
    return Table(
        "Whole jobs", "Each ends in host memory.",
        [Row(window, [ROUND_TRIP], Target(times_the_cost=1.3), [stock], ours),
         *_behind_nvdec()] if gpu else [Row(window, [stock], ours=ours)])
