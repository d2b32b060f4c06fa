# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the C driver and other programs, and reads their figures."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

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


def _time(output: dict[str, str]) -> float:
    """A run's main figure, or 0 if it times nothing."""
    names = ("kernel-ms", "frame-ms", "host-pass-ms", "device-copy-ms")
    return next((float(output[name]) for name in names if name in output), 0)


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
        self._outputs: dict[str, dict[str, str]] = {}
        self._current: set[str] = set()

    def begin_pass(self) -> None:
        """Has timed runs repeated; each keeps its fastest result."""
        self._current -= {key for key, output in self._outputs.items()
                          if _time(output)}

    def _run(self, size: Size, env: Mapping[str, str] | None = None,
             **options: object) -> dict[str, str]:
        """Reuses a run with the same arguments, unless `env` is given."""
        command = [str(self.path), "--size={}x{}".format(*size)]
        options.setdefault("seconds", self.seconds)
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            if value is not False:
                command.append(flag if value is True else f"{flag}={value}")
        key = repr(sorted(command))
        if env:
            return key_values(run(command, env))
        if key not in self._current:
            output = key_values(run(command))
            self._outputs[key] = min(
                output, self._outputs.get(key, output), key=_time)
            self._current.add(key)
        return self._outputs[key]

    def figures(self, size: Size = SIZES["4K"], format: str = "RGBA",
                feed: str = "ordinary", env: Mapping[str, str] | None = None,
                **options: object) -> Figures:
        output = self._run(size, env, format=format, feed=feed, **options)
        return {key: float(value) for key, value in output.items()
                if not key.startswith("opencl-")}

    def limits(self, feed: str, traffic: int = 8) -> Figures:
        """For a 4K frame that moves `traffic` bytes a pixel in all."""
        width, height = SIZES["4K"]
        return self.figures((width, height * traffic // 8), feed=feed,
                            measure="limits")

    def device(self) -> Device:
        output = self._run((64, 64), measure="limits", seconds=0)
        return Device(output["opencl-name"], output["opencl-type"],
                      output["opencl-index"])

    def clip(self, format: str, feed: str = "ordinary",
             frames: int = 0) -> Clip:
        path = self.scratch / f"{format}-{feed}-{frames}.raw"
        saved = self.figures(format=format, feed=feed, frames=frames,
                             measure="frames", output=path)
        return Clip(path, format, SIZES["4K"], int(saved["clip-frames"]))
