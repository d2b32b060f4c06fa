# SPDX-License-Identifier: LGPL-2.1-or-later
"""The work that is timed, described once for the plugin and its peers."""

from dataclasses import dataclass

Taps = tuple[tuple[int, ...], ...]
Size = tuple[int, int]

SIZES: dict[str, Size] = {
    "720p": (1280, 720),
    "1080p": (1920, 1080),
    "4K": (3840, 2160),
    "8K": (7680, 4320),
}

SIGMA = 3
RADIUS = 30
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

    @property
    def divisor(self) -> int:
        return sum(sum(row) for row in self.taps)


def typed(taps: Taps) -> str:
    rows = "; ".join(" ".join(map(str, row)) for row in taps)
    return f'clconvolve matrix="{rows}"'


SHARPEN = Job("sharpen", "convolve", "clconvolve effect=sharpen",
              taps=((-1, -1, -1), (-1, 9, -1), (-1, -1, -1)))
SHARPEN_GRAY = Job("sharpen, GRAY8", "convolve", SHARPEN.filters, "GRAY8",
                   SHARPEN.taps, traffic=2)
BLUR = Job("blur", "convolve", "clconvolve effect=blur",
           taps=((0, 0, 1, 0, 0), (0, 1, 1, 1, 0), (1, 1, 1, 1, 1),
                 (0, 1, 1, 1, 0), (0, 0, 1, 0, 0)))
GRADIENT = Job("gradient magnitude, GRAY8", "gradient", "clmagnitude",
               "GRAY8", traffic=2)
GAUSSIAN = Job(f"gaussian, sigma {SIGMA}", "gaussian",
               f"clconvolve effect=gaussian sigma={SIGMA}")
BOX = Job(f"box, radius {RADIUS}", "box",
          f"clconvolve effect=box radius={RADIUS}")
MAGNITUDE = Job("complex magnitude", "magnitude", "clmagnitude",
                "GRAY_CF32LE", traffic=12)
THRESHOLD = Job("threshold", "threshold", f"clthreshtop value={BOUND}")

JOBS = {job.name: job for job in (SHARPEN, SHARPEN_GRAY, BLUR, GRADIENT,
                                  GAUSSIAN, BOX, MAGNITUDE, THRESHOLD)}

THREE_ELEMENTS = " ! ".join(
    job.filters for job in (SHARPEN, GRADIENT, THRESHOLD))

# The shapes of sharpen and blur, with other numbers and no symmetry.
TYPED_3X3 = typed(((-1, -2, -1), (-3, 14, -1), (-1, -2, -2)))
TYPED_5X5 = typed(((0, 0, 1, 0, 0), (0, 2, 3, 1, 0), (1, 3, 5, 2, 1),
                   (0, 1, 2, 2, 0), (0, 0, 1, 0, 0)))
TYPED_5X5_FULL = typed(((1, 1, 2, 1, 1), (1, 2, 3, 1, 1), (1, 3, 5, 2, 1),
                        (2, 1, 2, 2, 1), (1, 1, 1, 1, 2)))
