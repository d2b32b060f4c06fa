# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames of one format and size: their caps, and their samples as arrays."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

np = import_module("numpy")

Size = tuple[int, int]
UHD, FULL_HD = (3840, 2160), (1920, 1080)
BAYER, PLANAR_FLOATS = "rggb", "RGBP_F32LE"

# Each format's type of sample, and the samples of a pixel.
SAMPLES = {
    "RGBA": ("u1", 4), "BGRx": ("u1", 4), "RGBA64_LE": ("<u2", 4),
    "GRAY8": ("u1", 1), "GRAY16_LE": ("<u2", 1), "GRAY_F32LE": ("<f4", 1),
    "GRAY_CF32LE": ("<c8", 1), "YUY2": ("u1", 2), "NV12": ("u1", 1.5),
    "I420": ("u1", 1.5), "P010_10LE": ("<u2", 1.5), "RGBx": ("u1", 4),
    "RGB": ("u1", 3), PLANAR_FLOATS: ("<f4", 3), BAYER: ("u1", 1)}
BLOCK_SIDE = 48
NOISE_CODES = 16


@dataclass(frozen=True)
class Frames:
    format: str = "RGBA"
    size: Size = UHD

    @property
    def dtype(self) -> Any:
        return np.dtype(SAMPLES[self.format][0])

    @property
    def shape(self) -> tuple[int, ...]:
        """The chroma of 4:2:0 counts as further rows."""
        (width, height), samples = self.size, SAMPLES[self.format][1]
        if samples < 2:
            return int(height * samples), width
        return height, width, int(samples)

    @property
    def bytes(self) -> int:
        return int(np.prod(self.shape) * self.dtype.itemsize)

    @property
    def caps(self) -> str:
        media = {"f": "float", "c": "complex"}.get(self.dtype.kind, "raw")
        fields = ",pixel-aspect-ratio=1/1" if media == "raw" else ""
        if self.format == BAYER:
            media, fields = "bayer", ""
        elif self.format == "NV12":
            # GStreamer's defaults depend on the size and on its version.
            fields += ",colorimetry=bt709,chroma-site=mpeg2"
        return "video/x-{},format={},width={},height={}".format(
            media, self.format, *self.size) + fields

    def load(self, path: Path) -> Any:
        samples = np.fromfile(path, self.dtype)
        if self.format == PLANAR_FLOATS:
            return np.moveaxis(samples.reshape(-1, 3, *self.shape[:2]), 1, 3)
        return samples.reshape(-1, *self.shape)

    def _waves(self) -> Any:
        """Smooth colours, on which all good converters agree."""
        y, x = np.indices(self.shape, "float32", sparse=True)
        in_chroma = y >= self.size[1]
        phase = (x % 2 + y % 2 if self.format == BAYER else
                 in_chroma * (1 + x % 2))
        waves = 50 * np.sin(x / 37 + 2 * phase) * np.cos(y / 29 + phase)
        noise = np.random.default_rng(0).random(self.shape, "float32") - 0.5
        return 128 + waves + ~in_chroma * NOISE_CODES / 2 * noise

    def card(self) -> Any:
        """The frame that outputs are compared on. A wide blur of plain noise
        is flat whatever its shape, so this is noise over blocks."""
        if self.format in ("NV12", BAYER):
            return self._waves().astype(self.dtype)
        random = np.random.default_rng(0)
        levels = random.integers(256 - NOISE_CODES, size=self.shape)
        rows, columns = (np.arange(n) // BLOCK_SIDE for n in self.shape[:2])
        card = levels[rows][:, columns] + random.uniform(0, NOISE_CODES,
                                                         self.shape)
        if self.dtype.kind == "c":
            card = card + 1j * card[::-1]
        return (card * (256 if self.dtype == "<u2" else 1)).astype(self.dtype)


def planes(nv12: Any) -> tuple[Any, Any]:
    """Views of its luma, and of its pairs of chroma."""
    height = len(nv12) * 2 // 3
    return nv12[:height], nv12[height:].reshape(height // 2, -1, 2)
