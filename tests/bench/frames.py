# SPDX-License-Identifier: LGPL-2.1-or-later
"""Frames of one format and size: their caps, and their samples as arrays."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

np = import_module("numpy")

Size = tuple[int, int]
UHD, FULL_HD = (3840, 2160), (1920, 1080)

# Each format's type of sample, and the samples of a pixel.
SAMPLES = {
    "RGBA": ("u1", 4), "BGRx": ("u1", 4), "RGBA64_LE": ("<u2", 4),
    "GRAY8": ("u1", 1), "GRAY16_LE": ("<u2", 1), "GRAY_F32LE": ("<f4", 1),
    "GRAY_CF32LE": ("<c8", 1), "YUY2": ("u1", 2), "NV12": ("u1", 1.5),
    "I420": ("u1", 1.5), "P010_10LE": ("<u2", 1.5)}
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
        return "video/x-{},format={},width={},height={}".format(
            media, self.format, *self.size)

    def load(self, path: Path) -> Any:
        return np.fromfile(path, self.dtype).reshape(-1, *self.shape)

    def card(self) -> Any:
        """The frame that outputs are compared on. A wide blur of plain noise
        is flat whatever its shape, so this is noise over blocks."""
        random = np.random.default_rng(0)
        levels = random.integers(256 - NOISE_CODES, size=self.shape)
        rows, columns = (np.arange(n) // BLOCK_SIDE for n in self.shape[:2])
        card = levels[rows][:, columns] + random.uniform(0, NOISE_CODES,
                                                         self.shape)
        if self.dtype.kind == "c":
            card = card + 1j * card[::-1]
        return (card * (256 if self.dtype == "<u2" else 1)).astype(self.dtype)
