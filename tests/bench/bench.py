#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Prints the plugin's speed, its peers' and the limits, as Markdown tables.

A wrong output or a failing pipeline fails the run; a missed target does not.
"""

import argparse
import io
import re
import shutil
import sys
import tempfile
import time
from importlib import metadata
from pathlib import Path

from peer_npp import find_npp
from report import Report, say
from runner import CORES, Driver, Failure, Unavailable, run
from scores import Scores
from tables_camera import live, startup
from tables_convert import convert, jobs
from tables_filters import filters, formats, settings, transfers
from tables_kernel import kernel

CPU_SECTIONS = (filters, settings, formats, convert, jobs, kernel, startup,
                live)
GPU_SECTIONS = (filters, transfers, convert, jobs, startup)
SECTIONS = {each.__name__: each for each in CPU_SECTIONS + GPU_SECTIONS}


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
    add("--sections", type=section_names, metavar="A,B",
        help="tables to print, of " + ", ".join(SECTIONS))
    add("--rows", type=row_pattern, default="", metavar="REGEX",
        help="measure only rows whose name matches")
    add("--no-peers", action="store_true", help="time only the plugin")
    add("--seconds", type=float, metavar="S",
        help="timed part of each figure (0.4 on a CPU, 0.15 on a GPU)")
    add("--passes", type=int, metavar="N",
        help="times to take each figure (3 on a CPU, 1 on a GPU)")
    add("--h264", type=Path, metavar="FILE",
        help="a 4K H.264 byte stream for the jobs that start at NVDEC")
    add("--as-gpu", action="store_true",
        help="use a GPU's tables on any device")
    return parser.parse_args()


def versions() -> str:
    found = [run(["gst-launch-1.0", "--gst-version"]).strip()]
    found += [f"{package.name} {package.version}"
              for package in metadata.distributions()
              if re.match("halide|opencv", package.name or "", re.IGNORECASE)]
    if shutil.which("ffmpeg"):
        found.append("FFmpeg " + run(["ffmpeg", "-version"]).split()[2])
    if npp := find_npp():
        found.append(npp.name)
    return ", ".join(found)


def benchmark(arguments: argparse.Namespace, scratch: Path) -> Report:
    start = time.monotonic()
    driver = Driver(arguments.driver, scratch, arguments.seconds,
                    arguments.as_gpu, arguments.h264)
    sections = [SECTIONS[name] for name in arguments.sections or ()] or (
        GPU_SECTIONS if driver.gpu else CPU_SECTIONS)
    tables = [section(driver.gpu) for section in sections]
    passes = max(1, arguments.passes or (1 if driver.gpu else 3))
    scores = Scores(driver)

    say(f"## {driver.device_name}\n\n{CORES} host cores; {versions()}.\n\n"
        "Frames are 4K RGBA unless noted. Times are medians, from the fastest "
        f"of {passes} pass(es). In brackets is an output's worst error in "
        "codes, or its PSNR, on a test card.")
    # A shared machine's speed drifts over seconds, which would decide the
    # ratios. So the passes lie apart, and only the last one is printed.
    for scores.passes in range(1, passes + 1):
        last = scores.passes == passes
        report = Report(scores, arguments.rows, not arguments.no_peers)
        for table in tables:
            if last or not table.once:
                report.run_table(table, quiet=not last)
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
    except (Failure, Unavailable) as problem:
        sys.exit(str(problem))
    sys.exit(1 if report.failed else 0)


if __name__ == "__main__":
    main()
