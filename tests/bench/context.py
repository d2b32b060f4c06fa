# SPDX-License-Identifier: LGPL-2.1-or-later
"""What every table's measurements share."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from jobs import Job
from peers import Peer, Peers
from report import Report, duration
from runner import Driver, Failure


@dataclass(frozen=True)
class Context:
    driver: Driver
    report: Report
    peers: Peers
    with_peers: bool
    gpu: bool
    live_seconds: float
    _peer_passes: dict[tuple[Job, str], list[float]] = field(
        default_factory=dict)

    @property
    def feed(self) -> str:
        """The usual feed: a CPU device reads ordinary memory in place."""
        return "pool" if self.gpu else "ordinary"

    @property
    def work_label(self) -> str:
        return "Kernel time" if self.gpu else "Time through a pipeline"

    def frame_ms(self, filters: str, format: str = "RGBA",
                 no_check: bool = False) -> float:
        return self.driver.figures(filters=filters, format=format,
                                   feed=self.feed,
                                   no_check=no_check)["frame-ms"]

    def work_ms(self, filters: str, format: str = "RGBA",
                no_check: bool = False) -> float:
        """The filter's own cost, which transfers would hide on a GPU."""
        if not self.gpu:
            return self.frame_ms(filters, format, no_check)
        return self.driver.figures(filters=filters, format=format,
                                   feed="device",
                                   no_check=no_check)["kernel-ms"]

    def time_peers(self, job: Job, peers: Iterable[Peer]) -> dict[str, float]:
        """Fastest first, each by its fastest pass. A failure is noted."""
        timings = {}
        try:
            for label, measure in peers if self.with_peers else ():
                passes = self._peer_passes.setdefault((job, label), [])
                try:
                    passes.append(measure())
                except Failure as failure:
                    self.report.notes.append(f"{label} failed: {failure}")
                if passes:
                    timings[label] = min(passes)
        except Failure as failure:
            self.report.notes.append(f"Looking for peers failed: {failure}")
        return dict(sorted(timings.items(), key=lambda timing: timing[1]))


def list_peers(timings: dict[str, float]) -> str:
    return "; ".join(f"{label} {duration(ms)}"
                     for label, ms in timings.items()) or "–"
