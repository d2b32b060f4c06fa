# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs clconvertscale's reference, which REFERENCE names, on NumPy planes."""

import os
import subprocess
import unittest
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

Plane = npt.NDArray[np.float64]

SUBSAMPLING = {"I420": (2, 2), "I422": (2, 1), "Y42B": (2, 1), "Y41B": (4, 1)}


@dataclass(frozen=True)
class Video:
    format: str
    width: int = 96
    height: int = 64
    # More for the caps.
    fields: str = ""

    def caps(self) -> str:
        kind = "raw"
        if "F32" in self.format:
            kind = "float"
        elif self.format.islower():
            kind = "bayer"
        return (f"video/x-{kind},format={self.format},width={self.width},"
                f"height={self.height},{self.fields}").rstrip(",")

    def shapes(self) -> list[tuple[int, int]]:
        whole = (self.height, self.width)
        if self.format.startswith("GRAY") or self.format.islower():
            return [whole]
        across, down = SUBSAMPLING.get(self.format[:4], (1, 1))
        return [whole] + 2 * [(self.height // down, self.width // across)]

    def split(self, samples: Plane) -> list[Plane]:
        shapes = self.shapes()
        ends = np.cumsum([rows * columns for rows, columns in shapes])
        return [part.reshape(shape)
                for part, shape in zip(np.split(samples, ends), shapes)]

    def noise(self, low: float, high: float) -> list[Plane]:
        """Whole numbers, with both ends included."""
        rng = np.random.default_rng(1)
        return [np.floor(rng.uniform(low, high + 1, shape))
                for shape in self.shapes()]


def convert(planes: list[Plane], source: Video, target: Video,
            settings: str = "") -> list[Plane]:
    """ARGB64 stands for 16-bit RGB: it is opaque, and has three planes."""
    if source.format == "ARGB64":
        planes = planes + [np.full_like(planes[0], 65535)]
    output = subprocess.run(
        [os.environ["REFERENCE"], f"add-borders=false {settings}",
         source.caps(), target.caps()],
        input=b"".join(plane.astype(float).tobytes() for plane in planes),
        stdout=subprocess.PIPE, check=True).stdout
    return target.split(np.frombuffer(output))


class Comparison(unittest.TestCase):
    """Prints the largest difference that each test finds."""

    def setUp(self) -> None:
        self.largest = 0.0

    def tearDown(self) -> None:
        print(f"{self.id()}: at most {self.largest:.3g}")

    def check(self, ours: list[Plane], theirs: list[Plane], limit: float,
              case: object, margin: int = 0) -> None:
        """Leaves out `margin` samples at each edge."""
        inner = slice(margin, -margin or None)
        for our, their in zip(ours, theirs, strict=True):
            difference = float(np.abs(our - their)[inner, inner].max())
            self.largest = max(self.largest, difference)
            with self.subTest(case):
                self.assertLessEqual(difference, limit)
