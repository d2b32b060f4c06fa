# SPDX-License-Identifier: LGPL-2.1-or-later
"""The work that is timed, described once for the plugin and its peers."""

import math
from dataclasses import dataclass

Taps = tuple[tuple[int, ...], ...]
Size = tuple[int, int]

SIZES: dict[str, Size] = {
    "720p": (1280, 720),
    "1080p": (1920, 1080),
    "4K": (3840, 2160),
    "8K": (7680, 4320),
}

BOUND = 200


@dataclass(frozen=True)
class Job:
    name: str
    operation: str
    filters: str
    format: str = "RGBA"
    taps: Taps = ()
    # Bytes read and written for each pixel.
    traffic: int = 8
    # The most pixels that the filter reads to either side.
    reach: int = 0
    sigma: int = 0

    @property
    def divisor(self) -> int:
        return sum(sum(row) for row in self.taps)

    @property
    def line(self) -> list[float]:
        """The weights of a Gaussian or a box along one axis."""
        weights = [math.exp(-0.5 * (i / self.sigma) ** 2) if self.sigma else 1
                   for i in range(-self.reach, self.reach + 1)]
        return [weight / sum(weights) for weight in weights]

    @property
    def wide(self) -> bool:
        """Whether a filter that visits every tap takes seconds at 4K."""
        return self.sigma > 10


def _gaussian(sigma: int) -> Job:
    return Job(f"gaussian, sigma {sigma}", "gaussian",
               f"clconvolve effect=gaussian sigma={sigma}", reach=3 * sigma,
               sigma=sigma)


SHARPEN = Job("sharpen", "convolve", "clconvolve effect=sharpen",
              taps=((-1, -1, -1), (-1, 9, -1), (-1, -1, -1)), reach=1)
SHARPEN_GRAY = Job("sharpen, GRAY8", "convolve", SHARPEN.filters, "GRAY8",
                   SHARPEN.taps, traffic=2, reach=1)
BLUR = Job("blur", "convolve", "clconvolve effect=blur",
           taps=((0, 0, 1, 0, 0), (0, 1, 1, 1, 0), (1, 1, 1, 1, 1),
                 (0, 1, 1, 1, 0), (0, 0, 1, 0, 0)), reach=2)
GRADIENT = Job("gradient magnitude, GRAY8", "gradient", "clmagnitude",
               "GRAY8", traffic=2, reach=1)
GAUSSIAN_3, GAUSSIAN_15, GAUSSIAN_40 = map(_gaussian, (3, 15, 40))
BOX = Job("box, radius 30", "box", "clconvolve effect=box radius=30", reach=30)
MAGNITUDE = Job("complex magnitude", "magnitude", "clmagnitude",
                "GRAY_CF32LE", traffic=12)
THRESHOLD = Job("threshold", "threshold", f"clthreshtop value={BOUND}")
CHAIN = Job("sharpen, gradient, threshold", "chain",
            " ! ".join(job.filters for job in (SHARPEN, GRADIENT, THRESHOLD)),
            reach=2)

JOBS = {job.name: job for job in (
    SHARPEN, SHARPEN_GRAY, BLUR, GRADIENT, GAUSSIAN_3, GAUSSIAN_15,
    GAUSSIAN_40, BOX, CHAIN, MAGNITUDE, THRESHOLD)}
