# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the C driver and other programs, and reads their figures."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from frames import BAYER, Frames

CORES = len(os.sched_getaffinity(0))
TIMEOUT_SECONDS = 600
# A process that builds kernels in the background would disturb timings.
NO_HELPER = {"GST_CL_HELPER": ""}


class Failure(Exception):
    """A program failed, and this is what it said."""


class Unavailable(Exception):
    """An element, a property or a peer is not installed."""


def run(command: Sequence[str], env: Mapping[str, str] = NO_HELPER) -> str:
    try:
        done = subprocess.run(
            command, env={**os.environ, "LC_ALL": "C", **env}, text=True,
            stdin=subprocess.DEVNULL, capture_output=True, errors="replace",
            timeout=TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if missing := re.search(r'no (element|property) "[^"]*"', done.stderr):
        raise Unavailable(missing[0])
    if done.returncode != 0:
        said = " ".join(done.stderr.strip().splitlines()[-3:])
        raise Failure(f"{said} (exit status {done.returncode})")
    return done.stdout


def launch(line: str, env: Mapping[str, str] = NO_HELPER) -> str:
    """Gives the pipeline's messages."""
    return run(["gst-launch-1.0", "--messages", *shlex.split(line)], env)


class Driver:
    def __init__(self, path: Path, scratch: Path, seconds: float | None,
                 as_gpu: bool, h264: Path | None) -> None:
        self.h264 = h264
        self.path = path.resolve()
        self.seconds = 0.0
        self.scratch = scratch
        device = self.run(Frames(), measure="device")
        self.device_name = device["device-name"]
        # "platform.device", as FFmpeg takes it.
        self.device_index = device["device-index"]
        self.gpu = as_gpu or device["device-type"] == "GPU"
        usual = 0.15 if self.gpu else 0.4
        self.seconds = usual if seconds is None else seconds

    def run(self, frames: Frames, **options: object) -> dict[str, str]:
        format = "GRAY8" if frames.format == BAYER else frames.format
        command = [str(self.path), f"--format={format}",
                   "--size={}x{}".format(*frames.size),
                   f"--caps={frames.caps},framerate=60/1"]
        options.setdefault("seconds", self.seconds)
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            if value is not False:
                command.append(flag if value is True else f"{flag}={value}")
        pairs = (line.partition("=") for line in run(command).splitlines())
        return {key: value for key, _, value in pairs}

    def ms(self, frames: Frames, **options: object) -> float:
        figures = self.run(frames, **options)
        return float(figures.get("kernel-ms") or figures["frame-ms"])

    def _file(self, frames: Frames, kind: str) -> Path:
        return self.scratch / "{}-{}x{}.{}".format(frames.format, *frames.size,
                                                   kind)

    def clip(self, frames: Frames, feed: str = "ordinary") -> Path:
        """A file of the frames that the plugin is timed on."""
        if not (path := self._file(frames, feed)).exists():
            self.run(frames, measure="clip", feed=feed, output=path)
        return path

    def card(self, frames: Frames, upside_down: bool = False) -> Path:
        path = self._file(frames, "flipped" if upside_down else "card")
        if not path.exists():
            frames.card()[::-1 if upside_down else 1].tofile(path)
        return path
