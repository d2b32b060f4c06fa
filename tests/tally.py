# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints "N passed, N failed" for the cases in Meson's or Check's logs."""

import argparse
import json
import re
import sys
from pathlib import Path

CHECK_TOTALS = re.compile(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)")


def count_program(output: str, has_failed: bool) -> tuple[int, int]:
    """Counts Check's cases, or the program as one if it has no totals."""
    totals = [tuple(map(int, found)) for found in CHECK_TOTALS.findall(output)]
    if not totals:
        return (0, 1) if has_failed else (1, 0)
    failed = sum(failures + errors for _, failures, errors in totals)
    passed = sum(checks for checks, _, _ in totals) - failed
    # A program can fail after its cases have passed: a leak report, say.
    return passed, max(failed, int(has_failed))


def count_log(log: Path) -> list[tuple[int, int]]:
    """Counts each program; tests that never ran count as one failure."""
    if log.suffix != ".json":
        output = log.read_text(errors="replace") if log.exists() else ""
        return [count_program(output, not CHECK_TOTALS.search(output))]
    lines = log.read_bytes().splitlines() if log.exists() else []
    return [
        count_program(program.get("stdout") or "",
                      program["result"] not in ("OK", "EXPECTEDFAIL"))
        for program in map(json.loads, lines)
        if program["result"] != "SKIP"
    ] or [(0, 1)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--failed", type=int, default=0,
                        help="failures outside the logs, to add to the count")
    arguments = parser.parse_args()

    counts = [count for log in arguments.logs for count in count_log(log)]
    failed = arguments.failed + sum(count[1] for count in counts)
    print(f"{sum(count[0] for count in counts)} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
