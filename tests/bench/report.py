# SPDX-License-Identifier: LGPL-2.1-or-later
"""Rows and their targets, printed as Markdown tables."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from jobs import Job, Way
from peer_worker import stop_worker
from runner import Failure
from scores import Score, Scores
from ways import OURS

COLUMNS = ("Work", "Ours", "Beside", "Ratio", "Target", "Others")


class Target(NamedTuple):
    """At most one is set."""

    times_as_fast: float | None = None
    times_the_cost: float | None = None
    cost: float | None = None


@dataclass(frozen=True)
class Row:
    job: Job
    # The fastest of these is the base of the ratio. A job stands for the
    # plugin doing that job.
    rivals: Sequence[Way | Job] = ()
    target: Target = Target()
    # Shown, but kept out of the ratio.
    others: Sequence[Way] = ()
    ours: Way = OURS
    suffix: str = ""

    @property
    def name(self) -> str:
        return self.job.name + self.suffix


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    rows: Sequence[Row]
    # For counts, where the best of several passes would hide a bad one.
    once: bool = False


def say(line: str = "") -> None:
    print(line, flush=True)


@dataclass
class Report:
    scores: Scores
    row_filter: re.Pattern[str]
    with_peers: bool
    met: int = 0
    missed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def _beside(self, row: Row,
                entries: Sequence[Way | Job]) -> list[tuple[Score, str]]:
        """Those that ran, fastest first, each with its text."""
        found = []
        for entry in entries:
            way, job, label = ((row.ours, entry, entry.name)
                               if isinstance(entry, Job) else
                               (entry, row.job, entry.label))
            if way.is_peer and not self.with_peers:
                continue
            score = self.scores.take(way, job)
            if not score.problem:
                found.append((score, f"{label} {score}"))
            elif not isinstance(score.problem, Failure):
                self.notes.append(f"{label}: not available, {score.problem}.")
            else:
                self.notes.append(
                    f"{label} FAILED on {row.name}: {score.problem}")
                if not way.is_peer:
                    self.failed.append(f"{row.name}: {label}")
        return sorted(found, key=lambda each: each[0].cost)

    def _verdict(self, row: Row, ours: float, rivals: list[float]) -> str:
        speed, times, cost = row.target
        base = min(rivals, default=math.inf)
        if cost is not None:
            bound, met = f"≤ {row.ours.show(cost)}", ours <= cost
        elif speed:
            bound, met = f"≥ {speed:g}x", ours * speed <= base
        elif times:
            bound, met = f"≤ {times:g}x", ours <= times * base
        else:
            return ""
        if met and cost is None and len(rivals) < len(row.rivals):
            return f"{bound}: needs every peer"
        self.met += met
        if not met:
            self.missed.append(f"{row.name} ({bound})")
        return f"{bound}: {'met' if met else '**missed**'}"

    def _cells(self, row: Row) -> list[str]:
        ours = self.scores.take(row.ours, row.job)
        others = self._beside(row, row.others)
        rivals = self._beside(row, row.rivals)
        costs = [score.cost for score, _ in rivals]
        beside = rivals[0][1] if rivals else ""
        rest = "; ".join(text for _, text in rivals[1:] + others)

        if isinstance(ours.problem, Failure):
            self.failed.append(row.name)
            self.notes.append(f"{row.name} FAILED: {ours.problem}")
            return [row.name, "**FAILED**", beside, "", "", rest]
        if ours.problem:
            self.notes.append(f"Not available: {ours.problem}.")
            return [row.name, "not available", beside, "", "", rest]
        ratio = ""
        if costs and row.target.times_as_fast:
            ratio = f"{costs[0] / ours.cost:.2f}x as fast"
        elif costs:
            ratio = f"{ours.cost / costs[0]:.2f}x the time"
        return [row.name, str(ours), beside, ratio,
                self._verdict(row, ours.cost, costs), rest]

    def run_table(self, table: Table, quiet: bool) -> None:
        rows = [row for row in table.rows if self.row_filter.search(row.name)]
        if rows and not quiet:
            say(f"\n### {table.title}\n\n{table.note}\n")
            say("| " + " | ".join(COLUMNS) + " |")
            say("|---" * len(COLUMNS) + "|")
        for cells in map(self._cells, rows):
            if not quiet:
                say("| " + " | ".join(cells) + " |")
        for note in () if quiet else dict.fromkeys(self.notes):
            say(f"\n> {note}")
        self.notes.clear()
        stop_worker()

    def print_summary(self) -> None:
        say(f"\n### Summary\n\nTargets: {self.met} met, {len(self.missed)} "
            f"missed. Failed rows: {len(self.failed)}.\n")
        for place in self.missed:
            say(f"- Missed: {place}")
        for place in self.failed:
            say(f"- FAILED: {place}")
