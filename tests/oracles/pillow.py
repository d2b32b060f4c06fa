# SPDX-License-Identifier: LGPL-2.1-or-later
"""The reference's geometry against Pillow's, on floats from 0 to 255."""

import unittest
from importlib import import_module
from itertools import product

import numpy as np

from reference import Comparison, Plane, Video, convert

Image = import_module("PIL.Image")

SOURCE = Video("GRAY_F32LE", 120, 90)
NOISE = SOURCE.noise(0, 255)
PICTURE = Image.fromarray(NOISE[0].astype(np.float32))
# Pillow keeps its samples as float32.
LIMIT = 1e-4


def planes_of(image: object) -> list[Plane]:
    return [np.asarray(image, float)]


def ours(size: tuple[int, int], settings: str) -> list[Plane]:
    return convert(NOISE, SOURCE, Video(SOURCE.format, *size), settings)


class Pillow(Comparison):
    def test_kernels(self) -> None:
        filters = {"bilinear": Image.BILINEAR, "catrom": Image.BICUBIC,
                   "lanczos": Image.LANCZOS}
        sizes = (60, 45), (23, 31), (119, 90), (240, 180), (301, 53)
        for method, size in product(filters, sizes):
            # At the edges Pillow drops taps, where the reference replicates.
            self.check(ours(size, f"method={method}"),
                       planes_of(PICTURE.resize(size, filters[method])),
                       LIMIT, (method, size), margin=8)

    def test_nearest(self) -> None:
        # Pillow adds up its steps, so it breaks only exact ties reliably.
        for size in (60, 45), (30, 18), (8, 10), (240, 180), (480, 90):
            self.check(ours(size, "method=nearest-neighbour"),
                       planes_of(PICTURE.resize(size, Image.NEAREST)), 1e-9,
                       size)

    def test_area(self) -> None:
        """Pillow's box takes whole samples, so it gets finer ones."""
        for size in (60, 45), (7, 11), (50, 40), (1, 1), (170, 97):
            across = int(np.lcm(size[0], SOURCE.width)) // SOURCE.width
            down = int(np.lcm(size[1], SOURCE.height)) // SOURCE.height
            fine = Image.fromarray(
                np.kron(NOISE[0], np.ones((down, across))).astype(np.float32))
            self.check(ours(size, "method=area"),
                       planes_of(fine.resize(size, Image.BOX)), LIMIT, size)

    def test_two_tap(self) -> None:
        """Pillow's transform() interpolates without widening."""
        for size in (60, 45), (23, 31), (301, 53):
            theirs = PICTURE.transform(
                size, Image.EXTENT, (0, 0, *PICTURE.size), Image.BILINEAR)
            self.check(ours(size, "method=two-tap"), planes_of(theirs), LIMIT,
                       size)

    def test_crops_and_directions(self) -> None:
        turns = {"90r": Image.ROTATE_270, "180": Image.ROTATE_180,
                 "90l": Image.ROTATE_90, "horiz": Image.FLIP_LEFT_RIGHT,
                 "vert": Image.FLIP_TOP_BOTTOM, "ul-lr": Image.TRANSPOSE,
                 "ur-ll": Image.TRANSVERSE}
        crop = "crop-left=3 crop-top=8 crop-right=10 crop-bottom=1"
        for nick, turn in turns.items():
            theirs = PICTURE.crop((3, 8, 110, 89)).transpose(turn)
            self.check(ours(theirs.size, f"{crop} video-direction={nick}"),
                       planes_of(theirs), 1e-9, nick)


if __name__ == "__main__":
    unittest.main()
