#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes each kernel, with the files that it includes, as a C array.

Usage: embed.py OUTPUT.c DEPFILE KERNEL...
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def name_of(path: Path) -> str:
    return path.relative_to(ROOT).as_posix()


def expand(path: Path, seen: set[Path]) -> Iterator[str]:
    """The #line markers make a driver's build log name the real files."""
    if path in seen:
        return
    seen.add(path)
    yield f'#line 1 "{name_of(path)}"'
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if included := re.fullmatch(r'#include "(.*)"', line):
            yield from expand((path.parent / included[1]).resolve(), seen)
            yield f'#line {number + 1} "{name_of(path)}"'
        else:
            yield "" if line == "#pragma once" else line


def main(output: str, depfile: str, *kernels: str) -> None:
    entries = []
    used: set[Path] = set()
    for kernel in (Path(kernel).resolve() for kernel in kernels):
        seen: set[Path] = set()
        text = "\n".join([*expand(kernel, seen), ""]).encode()
        literal = "".join(f"\\{byte:o}" for byte in text)
        entries.append(f'  {{ "{name_of(kernel)}", "{literal}" }},\n')
        used |= seen

    Path(output).write_text(
        '#include "kernels/sources.h"\n\n'
        "const GstClSource gst_cl_sources[] = {\n"
        f"{''.join(entries)}  {{ 0 }},\n}};\n")
    Path(depfile).write_text(f"{output}: " + " ".join(
        str(path).replace(" ", "\\ ") for path in sorted(used)) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
