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

# A user's code follows this line, and may choose any name that came before.
HIDE_NAMES = "#pragma hide_names\n"
MACRO = r"^#define (\w*[^\W_])\b"
# Functions, types and enumerators, by where the house style puts them.
DECLARED = (r"^(\w+) \(|^(?:typedef |\} ).*?(\w+)(?:\[.*\])?;$"
            r"|^  ([A-Z]\w+)(?: = .*)?,(?: +/\*.*)?$")


def name_of(path: Path) -> str:
    return path.relative_to(ROOT).as_posix()


def expand(path: Path, seen: set[Path]) -> Iterator[str]:
    """The #line markers make a driver's build log name the real files."""
    text = path.read_text("utf-8")
    if path in seen and "#pragma once" in text:
        return
    seen.add(path)
    yield f'#line 1 "{name_of(path)}"'
    for number, line in enumerate(text.splitlines(), 1):
        if included := re.fullmatch(r'#include "(.*)"', line):
            yield from expand((path.parent / included[1]).resolve(), seen)
            yield f'#line {number + 1} "{name_of(path)}"'
        else:
            yield "" if line == "#pragma once" else line


def hide_names(text: str) -> str:
    """Names that end in an underscore stay, for the language's own macros."""
    before, marker, after = text.partition(HIDE_NAMES)
    if not marker:
        return text
    macros = set(re.findall(MACRO, before, re.MULTILINE))
    declared = {"".join(groups)
                for groups in re.findall(DECLARED, before, re.MULTILINE)}
    renamed = {name for name in declared - macros if not name.endswith("_")}
    return (before + "".join(f"#undef {name}\n" for name in sorted(macros)) +
            "".join(f"#define {name} user_{name}\n"
                    for name in sorted(renamed)) + after)


def main(output: str, depfile: str, *kernels: str) -> None:
    entries = []
    used: set[Path] = set()
    for kernel in (Path(kernel).resolve() for kernel in kernels):
        seen: set[Path] = set()
        text = hide_names("\n".join([*expand(kernel, seen), ""])).encode()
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
