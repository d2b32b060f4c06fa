# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each peer's best time so far, and how far its output is from the truth."""

from collections.abc import Iterable
from dataclasses import dataclass

from jobs import Job
from peers import Peer
from report import Report, duration
from runner import Driver, Failure

# In codes. Two passes that each round down stay within it.
ROUNDING_ERROR = 2
# A peer this many times slower than the fastest is timed once: that is twice
# what a shared machine drifts by, so it cannot decide a ratio.
OUT_OF_REACH = 3

ERROR_NOTE = (
    "± is a peer's worst error against the float64 reference, in codes, on "
    "the colour channels of a test card's interior. Exact rounding gives 0.5.")


@dataclass
class Standing:
    peer: Peer
    ms: float
    # None if the check could not be run.
    error: float | None

    def __str__(self) -> str:
        remark = ("unchecked" if self.error is None else
                  f"±{round(self.error, 2):g}")
        if self.peer.other_job:
            remark += f", {self.peer.other_job}, not counted"
        elif (self.error or 0) > ROUNDING_ERROR:
            remark += ", far off"
        return f"{self.peer.label} {duration(self.ms)} ({remark})"


def fastest_ms(standings: Iterable[Standing]) -> float | None:
    """Of the peers that do the job, however roughly."""
    return min((each.ms for each in standings if not each.peer.other_job),
               default=None)


class Standings:
    def __init__(self, driver: Driver, report: Report, enabled: bool) -> None:
        self.enabled = enabled
        self._driver = driver
        self._report = report
        self._known: dict[tuple[Job, str], Standing] = {}

    def _error(self, job: Job, peer: Peer) -> float | None:
        output = self._driver.scratch / "peer-output.raw"
        output.unlink(missing_ok=True)
        try:
            card = self._driver.card(peer.format)
            peer.save(card, output)
            return self._driver.worst_error(card, job.filters, output)
        except Failure as failure:
            self._report.notes.append(
                f"Checking {peer.label} on {job.name} failed: {failure}")
            return None

    def _measure(self, job: Job, peer: Peer, best: float | None) -> None:
        known = self._known.get((job, peer.label))
        if not known:
            self._known[job, peer.label] = Standing(
                peer, peer.frame_ms(), self._error(job, peer))
            return
        if not best or known.ms < OUT_OF_REACH * best:
            known.ms = min(known.ms, peer.frame_ms())
        if known.error is None:
            known.error = self._error(job, peer)

    def _ranked(self, job: Job, peers: list[Peer]) -> list[Standing]:
        found = (self._known.get((job, peer.label)) for peer in peers)
        return sorted(filter(None, found), key=lambda each: each.ms)

    def rank(self, job: Job, candidates: Iterable[Peer]) -> list[Standing]:
        """Times the peers and puts the fastest first. A failure is noted."""
        peers: list[Peer] = []
        try:
            peers.extend(candidates if self.enabled else ())
        except Failure as failure:
            self._report.notes.append(f"Looking for peers failed: {failure}")
        best = fastest_ms(self._ranked(job, peers))
        for peer in peers:
            try:
                self._measure(job, peer, best)
            except Failure as failure:
                self._report.notes.append(
                    f"{peer.label} failed on {job.name}: {failure}")
        return self._ranked(job, peers)
