# SPDX-License-Identifier: LGPL-2.1-or-later
"""The work that is timed, described once for the plugin and its peers."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from frames import FULL_HD, PLANAR_FLOATS, Frames, Size
from runner import Driver

BOUND = 200


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


@dataclass(frozen=True)
class Way:
    """One way to do a job: the plugin's, a peer's or the hardware's best."""

    label: str
    is_peer: ClassVar[bool] = False

    def measure(self, driver: Driver, job: "Job") -> float:
        """Its cost, which is usually the milliseconds of a frame."""
        raise NotImplementedError

    def picture(self, driver: Driver, job: "Job") -> Any:
        """Its output for the card as an array, or None if it has none."""
        return None

    def key(self, job: "Job") -> object:
        """Jobs with equal keys share one measurement."""
        return job

    def show(self, ms: float) -> str:
        return f"{number(ms * 1000)} µs" if ms < 0.5 else f"{number(ms)} ms"


@dataclass(frozen=True)
class Job:
    name: str
    filters: str
    source: Frames = Frames()
    # Where the output differs from the input.
    result: Frames | None = None
    regions: int = 0
    # The second goes to the element that is named "mixer".
    two_inputs: bool = False

    # What the peers need to know.
    operation: str = ""
    taps: tuple[tuple[int, ...], ...] = ()
    sigma: int = 0
    # The most pixels that the filter reads to either side.
    reach: int = 0

    # For work that the reference does not know: whose picture ours must match,
    # to this PSNR or else to within one code.
    witness: Way | None = None
    floor_db: float | None = None

    @property
    def output(self) -> Frames:
        return self.result or self.source

    @property
    def output_caps(self) -> str:
        return f" ! {self.result.caps}" if self.result else ""

    @property
    def divisor(self) -> int:
        return sum(sum(row) for row in self.taps)

    @property
    def line(self) -> list[float]:
        """The weights of a Gaussian or a box along one axis."""
        weights = [math.exp(-0.5 * (i / self.sigma) ** 2) if self.sigma else 1
                   for i in range(-self.reach, self.reach + 1)]
        return [weight / sum(weights) for weight in weights]

    def on(self, format: str) -> "Job":
        if format == self.source.format:
            return self
        return replace(self, name=f"{self.name}, {format}",
                       source=replace(self.source, format=format))

    def at(self, size: Size) -> "Job":
        return replace(self, source=replace(self.source, size=size),
                       result=self.result and replace(self.result, size=size))

    def in_bytes(self) -> "Job":
        """For peers that cannot give planar floats."""
        if self.output.format != PLANAR_FLOATS:
            return self
        return replace(self, result=replace(self.output, format="RGB"))

    def with_setting(self, setting: str) -> "Job":
        return replace(self, name=f"{self.name}, {setting}",
                       filters=f"{self.filters} {setting}")


def _gaussian(sigma: int) -> Job:
    return Job(f"gaussian, sigma {sigma}",
               f"clconvolve effect=gaussian sigma={sigma}",
               operation="gaussian", reach=3 * sigma, sigma=sigma)


def pixelate(boxes: int) -> Job:
    return Job(f"pixelate {boxes:,} boxes, 1080p NV12",
               "clconvolve effect=pixelate roi-meta=*",
               Frames("NV12", FULL_HD), regions=boxes)


SHARPEN = Job("sharpen", "clconvolve effect=sharpen", operation="convolve",
              taps=((-1, -1, -1), (-1, 9, -1), (-1, -1, -1)), reach=1)
BLUR = Job("blur", "clconvolve effect=blur", operation="convolve",
           taps=((0, 0, 1, 0, 0), (0, 1, 1, 1, 0), (1, 1, 1, 1, 1),
                 (0, 1, 1, 1, 0), (0, 0, 1, 0, 0)), reach=2)
GRADIENT = Job("gradient magnitude", "clmagnitude", operation="gradient",
               reach=1).on("GRAY8")
GAUSSIAN_3, GAUSSIAN_15, GAUSSIAN_40 = map(_gaussian, (3, 15, 40))
BOX = Job("box, radius 30", "clconvolve effect=box radius=30", operation="box",
          reach=30)
MAGNITUDE = Job("complex magnitude", "clmagnitude", Frames("GRAY_CF32LE"),
                Frames("GRAY_F32LE"), operation="magnitude")
THRESHOLD = Job("threshold", f"clthreshtop value={BOUND}",
                operation="threshold")
CHAIN = Job("sharpen, gradient, threshold",
            " ! ".join(job.filters for job in (SHARPEN, GRADIENT, THRESHOLD)),
            operation="chain", reach=2)
