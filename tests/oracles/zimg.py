# SPDX-License-Identifier: LGPL-2.1-or-later
"""The reference's colours against zimg's, through FFmpeg's zscale filter.

zimg works in float32 and rounds to 16 bits here, so limits are in those codes.
"""

import subprocess
import unittest
from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np

from reference import Comparison, Plane, Video, convert

# GStreamer's names and numbers, for FFmpeg's.
FORMATS = {
    "yuv420p": "I420", "yuv422p": "Y42B", "yuv444p": "Y444", "yuv411p": "Y41B",
    "yuv420p10le": "I420_10LE", "yuv422p12le": "I422_12LE",
    "yuv444p10le": "Y444_10LE", "yuv444p16le": "Y444_16LE",
    "yuv420p12le": "I420_12LE", "gbrp": "GBR", "gbrp10le": "GBR_10LE",
    "gbrp16le": "ARGB64",
}
RANGES = {"full": 1, "limited": 2}
MATRICES = {"fcc": 2, "bt709": 3, "smpte170m": 4, "smpte2400m": 5,
            "bt2020nc": 6}
TRANSFERS = {"bt709": 5, "smpte2084": 14, "arib-std-b67": 15}
PRIMARIES = {"bt709": 1, "bt2020": 7, "smpte432": 11}
SITES = {"left": "mpeg2", "center": "jpeg", "topleft": "cosited",
         "top": "v-cosited"}

# Half a code for rounding, and a little for float32.
ROUNDING = 0.55
# The element's own tolerance in linear light is 65 codes.
LIGHT = 6.5


@dataclass(frozen=True)
class Side:
    format: str
    range: str = "limited"
    matrix: str = "bt709"
    transfer: str = "bt709"
    primaries: str = "bt709"
    site: str = "left"
    width: int = 96
    height: int = 64
    peak: int = 0

    def is_rgb(self) -> bool:
        return self.format.startswith("gbr")

    def depth(self) -> int:
        return int(self.format[-4:-2]) if self.format.endswith("le") else 8

    def word(self) -> str:
        return "<u2" if self.depth() > 8 else "u1"

    def video(self) -> Video:
        matrix = 1 if self.is_rgb() else MATRICES[self.matrix]
        return Video(
            FORMATS[self.format], self.width, self.height,
            f"colorimetry={RANGES[self.range]}:{matrix}:"
            f"{TRANSFERS[self.transfer]}:{PRIMARIES[self.primaries]},"
            f"chroma-site={SITES[self.site]},"
            f"content-light-level=(string){self.peak}:0")

    def options(self, suffix: str) -> str:
        values = {"range": self.range, "transfer": self.transfer,
                  "matrix": "gbr" if self.is_rgb() else self.matrix,
                  "primaries": self.primaries, "chromal": self.site}
        return ":".join(f"{name}{suffix}={values[name]}" for name in values)

    def noise(self, low: float = 0, high: float = 1) -> list[Plane]:
        top = 2 ** self.depth() - 1
        return self.video().noise(round(low * top), round(high * top))


RGB = Side("gbrp16le", "full")
YUV = Side("yuv444p16le")
PQ = replace(RGB, transfer="smpte2084", primaries="bt2020")
HLG = replace(RGB, transfer="arib-std-b67", primaries="bt2020")


def zscale(planes: list[Plane], source: Side, target: Side,
           kernel: str) -> list[Plane]:
    if source.is_rgb():
        planes = planes[1:] + planes[:1]
    output = subprocess.run(
        # On several threads, zscale scales each slice as a picture.
        ["ffmpeg", "-v", "error", "-filter_threads", "1", "-f", "rawvideo",
         "-pix_fmt", source.format, "-s", f"{source.width}x{source.height}",
         "-i", "-", "-vf",
         f"zscale={source.options('in')}:{target.options('')}:"
         f"w={target.width}:h={target.height}:filter={kernel}:"
         f"npl=203:agamma=0,format={target.format}", "-f", "rawvideo", "-"],
        input=b"".join(p.astype(source.word()).tobytes() for p in planes),
        stdout=subprocess.PIPE, check=True).stdout
    planes = target.video().split(
        np.frombuffer(output, target.word()).astype(float))
    return planes[2:] + planes[:2] if target.is_rgb() else planes


class Zimg(Comparison):
    def compare(self, planes: list[Plane], source: Side, target: Side,
                limit: float, margin: int = 0, method: str = "bilinear",
                kernel: str = "bilinear") -> None:
        ours = convert(planes, source.video(), target.video(),
                       f"method={method}")
        self.check(ours, zscale(planes, source, target, kernel), limit,
                   (source, target, method), margin)

    def test_matrices_and_ranges(self) -> None:
        for matrix, levels in product(MATRICES, RANGES):
            yuv = replace(YUV, matrix=matrix, range=levels)
            for source, target in (yuv, RGB), (RGB, yuv), (yuv, YUV):
                self.compare(source.noise(), source, target, ROUNDING)

    def test_depths(self) -> None:
        # FFmpeg takes all RGB as full range.
        for family, levels in (("yuv444p", "limited"), ("yuv444p", "full"),
                               ("gbrp", "full")):
            for first, second in permutations(("", "10le", "16le"), 2):
                source = Side(family + first, levels)
                self.compare(source.noise(), source,
                             Side(family + second, "full"), ROUNDING)

    def test_chroma_sites(self) -> None:
        for name, site in product(("yuv420p", "yuv422p", "yuv411p"), SITES):
            side = Side(name, site=site)
            self.compare(side.noise(), side, RGB, ROUNDING)
            # zimg mirrors at the edges, which a widened kernel shows.
            self.compare(RGB.noise(), RGB, side, ROUNDING, margin=1)

    def test_chroma_from_sites_to_sites(self) -> None:
        kernels = {"bilinear": "bilinear", "lanczos": "lanczos",
                   "catrom": "bicubic:param_a=0:param_b=0.5"}
        for method, sites, (width, height) in product(
                kernels, (("left", "center"), ("center", "topleft")),
                ((56, 36), (136, 100))):
            source = Side("yuv420p", site=sites[0])
            target = Side("yuv420p12le", site=sites[1], width=width,
                          height=height)
            # zimg scales in 16-bit integers, and clips between the axes.
            self.compare(source.noise(0.3, 0.7), source, target, 1.5, 5,
                         method, kernels[method])

    def test_primaries(self) -> None:
        """These share a white. zimg would adapt one white to another."""
        for name in "bt2020", "smpte432":
            wide = replace(RGB, primaries=name)
            self.compare(RGB.noise(), RGB, wide, LIGHT)
            # Away from black, where the last digits of white's place show.
            self.compare(wide.noise(0.6, 0.8), wide, RGB, LIGHT)

    def test_transfers(self) -> None:
        """zimg maps no tones, so each peak here fits the output."""
        sdr = replace(RGB, primaries="bt2020")
        for source, target, high in (
                (RGB, PQ, 1), (RGB, HLG, 1), (HLG, PQ, 1),
                (replace(PQ, peak=1000), HLG, 0.7),
                (replace(PQ, peak=203), sdr, 0.58)):
            self.compare(source.noise(0, high), source, target, LIGHT)

    def test_hdr_with_a_matrix(self) -> None:
        source = replace(HLG, format="yuv420p10le", range="limited",
                         matrix="bt2020nc", site="topleft")
        target = replace(source, format="yuv444p16le", transfer="smpte2084")
        self.compare(source.noise(0.4, 0.6), source, target, LIGHT)


if __name__ == "__main__":
    unittest.main()
