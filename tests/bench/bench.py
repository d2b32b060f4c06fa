#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the plugin's speed, its peers' and the limits, as Markdown tables.

A wrong output or a failing pipeline fails the run; a missed target does not.
"""

import argparse
import io
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

import tables_costs
import tables_kernel
import tables_live
import tables_measuring
import tables_peers
from context import Context
from peers import Peers
from report import Report, say
from runner import Driver, Failure
from standings import Standings

SECTIONS = {section.__name__: section for section in (
    tables_peers.filters, tables_peers.feeds, tables_costs.formats,
    tables_costs.depths, tables_costs.settings, tables_costs.regions,
    tables_costs.privacy, tables_costs.boxes, tables_costs.sizes,
    tables_costs.chain, tables_costs.streams, tables_costs.memory,
    tables_kernel.kernel, tables_measuring.measuring,
    tables_live.startup, tables_live.live)}
# Counts, and runs that must hold the first time.
ONCE = {"memory", "startup", "live"}


def section_names(text: str) -> list[str]:
    names = text.split(",")
    if not set(names) <= set(SECTIONS):
        raise argparse.ArgumentTypeError("choose from " + ",".join(SECTIONS))
    return names


def row_pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--driver", type=Path, required=True, help="the compiled C driver")
    add("--sections", type=section_names, default=list(SECTIONS),
        metavar="A,B", help="tables to print, of " + ", ".join(SECTIONS))
    add("--skip", type=section_names, default=[], metavar="A,B",
        help="tables to leave out")
    add("--rows", type=row_pattern, default="", metavar="REGEX",
        help="measure only rows whose name matches")
    add("--no-peers", action="store_true", help="time only the plugin")
    add("--seconds", type=float, default=0.4, metavar="S",
        help="timed part of each figure (%(default)s)")
    add("--passes", type=int, metavar="N",
        help="times to take each figure (3 on a CPU, 1 on a GPU)")
    add("--live-seconds", type=float, metavar="S",
        help="length of each live run (30 on a CPU, 15 on a GPU)")
    add("--tables", choices=("cpu", "gpu"),
        help="whose tables and targets to use (the device's own kind)")
    return parser.parse_args()


def processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)",
                      info.read_text() if info.exists() else "")
    return (f"{model[1] if model else platform.machine()}, "
            f"{len(os.sched_getaffinity(0))} cores")


def benchmark(arguments: argparse.Namespace, scratch: Path) -> Report:
    start = time.monotonic()
    driver = Driver(arguments.driver, arguments.seconds, scratch)
    device = driver.device()
    gpu = (arguments.tables or device.type.lower()) == "gpu"
    report = Report(arguments.rows)
    context = Context(driver, report, Peers(driver, device),
                      Standings(driver, report, not arguments.no_peers), gpu,
                      arguments.live_seconds or (15 if gpu else 30))

    passes = arguments.passes or (1 if gpu else 3)
    names = [name for name in arguments.sections if name not in arguments.skip]

    say(f"## {device.name}\n\nHost: {processor()}. Times are medians" +
        (f", from the fastest of {passes} passes; memory and live run "
         "once." if passes > 1 else "."))
    # A shared machine's speed drifts over seconds, which would decide the
    # ratios. Peers and limits get the same passes as the plugin.
    for _ in range(passes - 1):
        for name in names:
            if name not in ONCE:
                report.rehearse_table(SECTIONS[name](context))
        driver.begin_pass()
    for name in names:
        report.print_table(SECTIONS[name](context))
    report.print_summary()
    say(f"\nThe run took {time.monotonic() - start:.0f} s.")
    return report


def main() -> None:
    arguments = parse_arguments()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
            report = benchmark(arguments, Path(scratch))
    except Failure as failure:
        sys.exit(str(failure))
    sys.exit(1 if report.failed else 0)


if __name__ == "__main__":
    main()
