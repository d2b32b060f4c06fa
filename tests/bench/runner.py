# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the C driver and other programs, and reads their figures."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jobs import SIZES, Size

TIMEOUT_SECONDS = 300
# Small, as the reference is slow.
CARD_SIZE = (640, 512)
# A process that builds kernels in the background would disturb timings.
NO_HELPER = {"GST_CL_HELPER": ""}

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

    def launch(self, filters: str, output: Path,
               env: Mapping[str, str] = NO_HELPER) -> None:
        """Filters the frames into a file, with gst-launch-1.0."""
        caps = "video/x-raw,format={},width={},height={},framerate=60/1"
        output.unlink(missing_ok=True)
        run(["gst-launch-1.0", "--quiet", "filesrc", f"location={self.path}",
             f"blocksize={self.path.stat().st_size // self.count}", "!",
             caps.format(self.format, *self.size), "!", *filters.split(), "!",
             "filesink", f"location={output}"], env)
        if not output.exists() or not output.stat().st_size:
            raise Failure(f"no frame came out of {filters}")


class Driver:
    def __init__(self, path: Path, seconds: float, scratch: Path) -> None:
        self.path = path.resolve()
        self.seconds = seconds
        self.scratch = scratch
        self._runs: dict[frozenset[str], list[Figures]] = {}
        self._run_in_this_pass: set[frozenset[str]] = set()
        self._clips: dict[Path, Clip] = {}
        self._checked: set[frozenset[str]] = set()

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

    def run_once(self, size: Size, *, env: Mapping[str, str] = NO_HELPER,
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

    def check(self, size: Size, **options: Any) -> None:
        """Checks one frame against the reference, in the first pass only."""
        key = frozenset(self._command(size, **options))
        if key not in self._checked:
            self.run_once(size, frames=1, seconds=0, **options)
            self._checked.add(key)

    def limits(self, feed: str, traffic: int = 8,
               size: Size = SIZES["4K"]) -> Figures:
        """For a frame that moves `traffic` bytes a pixel in all, each from
        its fastest pass."""
        width, height = size
        passes = self._passes((width, height * traffic // 8), feed=feed,
                              measure="limits")
        return {name: min(each[name] for each in passes) for name in passes[0]}

    def launches(self, size: Size, **options: Any) -> int:
        """The kernels launched for a frame, by the plugin's log."""
        log = self.scratch / "launches.log"
        self.run_once(size, frames=1, seconds=0, no_check=True, env={
            **NO_HELPER, "GST_DEBUG": "cl*:4", "GST_DEBUG_FILE": str(log)},
            **options)
        return max(map(int, re.findall(r"launches a frame: (\d+)",
                                       log.read_text())))

    def device(self) -> Device:
        output = key_values(run(
            self._command((64, 64), measure="limits", seconds=0), NO_HELPER))
        return Device(output["opencl-name"], output["opencl-type"],
                      output["opencl-index"])

    def clip(self, format: str, feed: str = "ordinary", frames: int = 0,
             size: Size = SIZES["4K"]) -> Clip:
        path = self.scratch / f"{format}-{feed}-{frames}-{size[1]}.raw"
        if path not in self._clips:
            saved = self.run_once(size, format=format, feed=feed,
                                  frames=frames, measure="frames", file=path)
            self._clips[path] = Clip(path, format, size,
                                     int(saved["clip-frames"]))
        return self._clips[path]

    def card(self, format: str) -> Clip:
        """The frame that peers are checked on."""
        path = self.scratch / f"{format}-card.raw"
        if not path.exists():
            self.run_once(CARD_SIZE, format=format, measure="card", file=path)
        return Clip(path, format, CARD_SIZE, 1)

    def worst_error(self, card: Clip, filters: str, output: Path) -> float:
        return self.run_once(card.size, format=card.format, filters=filters,
                             measure="error", file=output)["worst-error"]
