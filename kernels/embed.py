#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes each program's OpenCL source as a C array.

Usage: embed.py OUTPUT.c NAME=FILE,FILE... ...   (files beside this script)
"""

import sys
from pathlib import Path


def c_array(name: str, files: list[str]) -> str:
    folder = Path(__file__).parent
    # The #line markers make a driver's build log name the real files.
    text = b"".join(
        f'#line 1 "{file}"\n'.encode() + (folder / file).read_bytes()
        for file in files
    )
    rows = (
        ",".join(map(str, text[start:start + 32])) + ",\n"
        for start in range(0, len(text), 32)
    )
    return f"const char gst_cl_source_{name}[] = {{\n{''.join(rows)}0 }};\n"


def main(output: str, programs: list[str]) -> None:
    arrays = ['#include "kernels/sources.h"\n']
    for program in programs:
        name, files = program.split("=")
        arrays.append(c_array(name, files.split(",")))
    Path(output).write_text("\n".join(arrays))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
