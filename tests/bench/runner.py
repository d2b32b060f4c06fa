# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the C driver and other programs, and reads their figures."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jobs import SIZES, Size

TIMEOUT_SECONDS = 300

Figures = dict[str, float]


class Failure(Exception):
    """A program failed, and this is what it said."""


def run(command: Sequence[str], env: Mapping[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            command, env={**os.environ, **(env or {})}, text=True,
            stdin=subprocess.DEVNULL, capture_output=True, errors="replace",
            timeout=TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if done.returncode != 0:
        said = " ".join(done.stderr.strip().splitlines()[-3:])
        raise Failure(f"{said} (exit status {done.returncode})")
    return done.stdout


def key_values(output: str) -> dict[str, str]:
    pairs = (line.partition("=") for line in output.splitlines())
    return {key: value for key, equals, value in pairs if equals}


def _time(figures: Figures) -> float:
    return figures["kernel-ms" if "kernel-ms" in figures else "frame-ms"]


@dataclass(frozen=True)
class Device:
    name: str
    type: str
    # "platform.device", as FFmpeg takes it.
    index: str


@dataclass(frozen=True)
class Clip:
    """The frames that the driver uses, in a file."""

    path: Path
    format: str
    size: Size
    count: int


class Driver:
    def __init__(self, path: Path, seconds: float, scratch: Path) -> None:
        self.path = path.resolve()
        self.seconds = seconds
        self.scratch = scratch
        self._runs: dict[frozenset[str], list[Figures]] = {}
        self._run_in_this_pass: set[frozenset[str]] = set()
        self._clips: dict[Path, Clip] = {}

    def begin_pass(self) -> None:
        """Has `figures` and `limits` measure again."""
        self._run_in_this_pass.clear()

    def _command(self, size: Size, **given: object) -> list[str]:
        options = {"format": "RGBA", "feed": "ordinary",
                   "seconds": self.seconds, **given}
        command = [str(self.path), "--size={}x{}".format(*size)]
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            if value is not False:
                command.append(flag if value is True else f"{flag}={value}")
        return command

    def run_once(self, size: Size, *, env: Mapping[str, str] | None = None,
                 **options: Any) -> Figures:
        output = key_values(run(self._command(size, **options), env))
        return {key: float(value) for key, value in output.items()
                if not key.startswith("opencl-")}

    def _passes(self, size: Size, **options: Any) -> list[Figures]:
        """A run from each pass so far, shared by all rows that ask for it."""
        key = frozenset(self._command(size, **options))
        if key not in self._run_in_this_pass:
            figures = self.run_once(size, **options)
            self._runs.setdefault(key, []).append(figures)
            self._run_in_this_pass.add(key)
        return self._runs[key]

    def figures(self, size: Size = SIZES["4K"], **options: object) -> Figures:
        """A stream's, from its fastest pass."""
        return min(self._passes(size, **options), key=_time)

    def limits(self, feed: str, traffic: int = 8) -> Figures:
        """For a 4K frame that moves `traffic` bytes a pixel in all, each from
        its fastest pass."""
        width, height = SIZES["4K"]
        passes = self._passes((width, height * traffic // 8), feed=feed,
                              measure="limits")
        return {name: min(each[name] for each in passes) for name in passes[0]}

    def device(self) -> Device:
        output = key_values(
            run(self._command((64, 64), measure="limits", seconds=0)))
        return Device(output["opencl-name"], output["opencl-type"],
                      output["opencl-index"])

    def clip(self, format: str, feed: str = "ordinary",
             frames: int = 0) -> Clip:
        path = self.scratch / f"{format}-{feed}-{frames}.raw"
        if path not in self._clips:
            saved = self.run_once(SIZES["4K"], format=format, feed=feed,
                                  frames=frames, measure="frames", output=path)
            self._clips[path] = Clip(path, format, SIZES["4K"],
                                     int(saved["clip-frames"]))
        return self._clips[path]
