# SPDX-License-Identifier: LGPL-2.1-or-later
"""Markdown tables, printed row by row, and the tally of targets."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from runner import Failure


def say(line: str = "") -> None:
    print(line, flush=True)


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def duration(ms: float) -> str:
    return f"{number(ms * 1000)} µs" if ms < 0.5 else f"{number(ms)} ms"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


@dataclass(frozen=True)
class Verdict:
    target: str
    met: bool

    def __str__(self) -> str:
        return f"{self.target}: {'met' if self.met else '**missed**'}"


def at_most(value: float, bound: float, unit: str = "x") -> Verdict:
    return Verdict(f"≤ {bound:g}{unit}", value <= bound)


def at_least(value: float, bound: float, unit: str = "x") -> Verdict:
    return Verdict(f"≥ {bound:g}{unit}", value >= bound)


Cells = Sequence[str | Verdict]


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[str]
    # Measures the named row and gives the cells after its name.
    measure: Callable[[str], Cells]


@dataclass
class Report:
    row_filter: re.Pattern[str]
    met: int = 0
    missed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def _print_row(cells: Cells) -> None:
        say("| " + " | ".join(map(str, cells)) + " |")

    def _measure_row(self, table: Table, name: str) -> Cells:
        place = f"{table.title}: {name}"
        try:
            cells = table.measure(name)
        except Failure as failure:
            self.failed.append(place)
            self.notes.append(f"{name} FAILED: {failure}")
            return ["**FAILED**"]
        for cell in cells:
            if isinstance(cell, Verdict) and cell.met:
                self.met += 1
            elif isinstance(cell, Verdict):
                self.missed.append(f"{place} ({cell.target})")
        return cells

    def _chosen_rows(self, table: Table) -> list[str]:
        return [name for name in table.rows if self.row_filter.search(name)]

    def rehearse_table(self, table: Table) -> None:
        """Measures without printing. A wrong output ends the run."""
        for name in self._chosen_rows(table):
            table.measure(name)
        self.notes.clear()

    def print_table(self, table: Table) -> None:
        names = self._chosen_rows(table)
        if not names:
            return
        say(f"\n### {table.title}\n\n{table.note}\n")
        self._print_row(table.columns)
        say("|---" * len(table.columns) + "|")
        for name in names:
            cells = [name, *self._measure_row(table, name)]
            self._print_row(cells + [""] * (len(table.columns) - len(cells)))
        for note in dict.fromkeys(self.notes):
            say(f"\n> {note}")
        self.notes.clear()

    def print_summary(self) -> None:
        say(f"\n### Summary\n\nTargets: {self.met} met, {len(self.missed)} "
            f"missed. Failed rows: {len(self.failed)}.\n")
        for place in self.missed:
            say(f"- Missed: {place}")
        for place in self.failed:
            say(f"- FAILED: {place}")
