# SPDX-License-Identifier: LGPL-2.1-or-later
"""What every table's measurements share."""

from dataclasses import dataclass
from typing import Any

from jobs import SIZES
from peers import Peers
from report import Report
from runner import Driver
from standings import Standings


@dataclass(frozen=True)
class Context:
    driver: Driver
    report: Report
    peers: Peers
    standings: Standings
    gpu: bool
    live_seconds: float

    @property
    def feed(self) -> str:
        """The usual feed: a CPU device reads ordinary memory in place."""
        return "pool" if self.gpu else "ordinary"

    @property
    def work_label(self) -> str:
        return "Kernel time" if self.gpu else "Time through a pipeline"

    def work_ms(self, filters: str, format: str = "RGBA",
                **options: Any) -> float:
        """The filter's own cost, which transfers would hide on a GPU."""
        return self.driver.figures(
            filters=filters, format=format,
            feed="device" if self.gpu else "ordinary",
            **options)["kernel-ms" if self.gpu else "frame-ms"]

    def wide_work_ms(self, filters: str, format: str = "RGBA") -> float:
        """The same, where the reference is too slow to check 4K frames."""
        self.driver.check(SIZES["720p"], filters=filters, format=format)
        return self.work_ms(filters, format, no_check=True)
