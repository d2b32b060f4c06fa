# SPDX-License-Identifier: LGPL-2.1-or-later
"""Names the failures in Meson's or Check's logs, and counts all the cases."""

import argparse
import json
import re
import sys
from pathlib import Path

CHECK_TOTALS = re.compile(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)")
CAUSE = re.compile(r"^(?:\S+:\d+:[EF]:|FAILED: |SUMMARY: ).*", re.MULTILINE)
MAX_CAUSES = 5


def count_program(output: str, has_failed: bool) -> tuple[int, int]:
    """Counts Check's cases, or the program as one if it has no totals."""
    totals = [tuple(map(int, found)) for found in CHECK_TOTALS.findall(output)]
    if not totals:
        return (0, 1) if has_failed else (1, 0)
    failed = sum(failures + errors for _, failures, errors in totals)
    passed = sum(checks for checks, _, _ in totals) - failed
    # A program can fail after its cases have passed: a leak report, say.
    return passed, max(failed, int(has_failed))


def read_log(log: Path) -> list[tuple[str, str, bool]]:
    """Gives each program's name and output, and whether it failed."""
    if log.suffix != ".json":
        output = log.read_text(errors="replace") if log.exists() else ""
        return [(log.parent.name, output, not CHECK_TOTALS.search(output))]
    lines = log.read_bytes().splitlines() if log.exists() else []
    return [
        (f"{log.stem}: {program['name']} ({program['result']})",
         (program.get("stdout") or "") + (program.get("stderr") or ""),
         program["result"] not in ("OK", "EXPECTEDFAIL"))
        for program in map(json.loads, lines)
        if program["result"] != "SKIP"
    ] or [(f"{log.stem}: no test ran", "", True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--failed", type=int, default=0,
                        help="failures outside the logs, to add to the count")
    arguments = parser.parse_args()

    passed, failed = 0, arguments.failed
    for log in arguments.logs:
        for name, output, has_failed in read_log(log):
            passes, failures = count_program(output, has_failed)
            passed += passes
            failed += failures
            if failures:
                # Check prints each failure to both streams.
                causes = list(dict.fromkeys(CAUSE.findall(output)))
                print(f"Failed: {name}", *causes[:MAX_CAUSES], sep="\n  ")
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
