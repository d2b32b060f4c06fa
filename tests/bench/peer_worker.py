# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs one Python peer, in whichever interpreter has its module.

Usage: peer_worker.py PEER JOB FILE WIDTH HEIGHT time SECONDS
       peer_worker.py PEER JOB FILE WIDTH HEIGHT save OUTPUT
"""

import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import peer_cuda
import peer_halide
import peer_host
from jobs import JOBS, Job

PEERS = {
    "halide": peer_halide.halide,
    "opencv": peer_host.opencv,
    "opencv-stack-blur": peer_host.opencv_stack_blur,
    "opencv-umat": peer_host.opencv_umat,
    "numpy": peer_host.numpy,
    "npp": peer_cuda.npp,
    "npp-advanced": peer_cuda.npp_advanced,
    "npp-float-lines": peer_cuda.npp_float_lines,
    "npp-integer-lines": peer_cuda.npp_integer_lines,
    "cupy": peer_cuda.cupy,
}


def load_frames(job: Job, path: str, width: int, height: int) -> list[Any]:
    dtype = "complex64" if job.format == "GRAY_CF32LE" else "uint8"
    shape = (height, width, 4) if job.format == "RGBA" else (height, width)
    return list(import_module("numpy").fromfile(path, dtype)
                .reshape(-1, *shape))


def median_ms(timer: Callable[[int], float], count: int,
              seconds: float) -> float:
    for index in range(count):
        timer(index)
    samples: list[float] = []
    end = time.perf_counter() + seconds
    while len(samples) < count or time.perf_counter() < end:
        samples.append(timer(len(samples) % count))
    return statistics.median(samples)


def main() -> None:
    peer, name, path, width, height, action, argument = sys.argv[1:]
    frames = load_frames(JOBS[name], path, int(width), int(height))
    timer, output = PEERS[peer](JOBS[name], frames)
    if action == "time":
        print(f"frame-ms={median_ms(timer, len(frames), float(argument))}")
    else:
        timer(0)
        output().tofile(argument)


if __name__ == "__main__":
    main()
