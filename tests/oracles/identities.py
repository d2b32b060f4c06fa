# SPDX-License-Identifier: LGPL-2.1-or-later
"""What neither zimg nor Pillow does, against what its definition implies."""

import unittest

import numpy as np

from reference import Comparison, Plane, Video, convert

EXACT = 1e-6


def pq(light: Plane) -> Plane:
    power = (light / 10000) ** 0.1593017578125
    return np.asarray(
        ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375)


class Identities(Comparison):
    def test_demosaic_restores_shared_detail(self) -> None:
        """Malvar's gains make it exact where the colours differ by a plane,
        and their shared part is flat or a saddle."""
        y, x = np.indices((16, 24)).astype(float)
        colours = [5000 + 7 * x * y + 900 * c + (c + 1) * 30 * x - c * 11 * y
                   for c in range(3)]
        for pattern in "bggr", "gbrg", "grbg", "rggb":
            sites = np.array(["rgb".index(letter) for letter in pattern])
            mosaic = np.choose(np.tile(sites.reshape(2, 2), (8, 12)), colours)
            ours = convert([mosaic], Video(pattern + "16le", 24, 16),
                           Video("RGB_F32LE", 24, 16))
            self.check(ours, colours, EXACT, pattern, margin=2)

    def test_tone_curve(self) -> None:
        """BT.2390's spline, with its ends and slopes, is 1 - (1 - t)^3 on the
        way from the knee to the output's peak."""
        codes = np.linspace(4096, 65535, 4096).round().reshape(1, -1)
        for peak in 400, 1000, 4000:
            source = Video("ARGB64", codes.size, 1,
                           "colorimetry=1:1:14:1,"
                           f"content-light-level=(string){peak}:0")
            grey = convert(3 * [codes], source,
                           Video("RGB_F32LE", codes.size, 1), "normalize=true")
            end, top = pq(np.array([peak, 203.0]))
            knee = 1.5 * top - 0.5 * end
            t = np.minimum((codes / 65535 - knee) / (end - knee), 1)
            expected = np.where(t < 0, codes / 65535,
                                top - (top - knee) * (1 - t) ** 3)
            self.check([pq(203 * grey[0] ** 2.4)], [expected], EXACT, peak)

    def test_fields_keep_their_places(self) -> None:
        """A slope down the frame comes out as it does without fields."""
        mode = "interlace-mode=interleaved"
        planes = [4 * np.indices(shape)[0].astype(float)
                  for shape in Video("I420").shapes()]
        for name, height, settings in (
                ("I420", 128, ""), ("Y444", 32, "video-direction=vert"),
                ("I420", 60, "crop-top=3 crop-bottom=1")):
            ours, frames = (
                convert(planes, Video("I420", fields=fields),
                        Video(name, 96, height, fields), settings)
                for fields in (mode, ""))
            self.check(ours, frames, EXACT, (name, settings), margin=6)


if __name__ == "__main__":
    unittest.main()
