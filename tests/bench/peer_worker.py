# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times one Python peer, in whichever interpreter has its module.

Usage: peer_worker.py PEER JOB FILE WIDTH HEIGHT SECONDS
"""

import statistics
import sys
import time
from importlib import import_module
from typing import Any

import peer_cuda
import peer_host
from jobs import JOBS, Job

PEERS = {
    "opencv": peer_host.opencv,
    "opencv-umat": peer_host.opencv_umat,
    "numpy": peer_host.numpy,
    "npp": peer_cuda.npp,
    "cupy": peer_cuda.cupy,
}


def load_frames(job: Job, path: str, width: int, height: int) -> list[Any]:
    dtype = "complex64" if job.format == "GRAY_CF32LE" else "uint8"
    shape = (height, width, 4) if job.format == "RGBA" else (height, width)
    return list(import_module("numpy").fromfile(path, dtype)
                .reshape(-1, *shape))


def median_ms(timer: peer_host.Timer, count: int, seconds: float) -> float:
    for index in range(count):
        timer(index)
    samples: list[float] = []
    end = time.perf_counter() + seconds
    while len(samples) < count or time.perf_counter() < end:
        samples.append(timer(len(samples) % count))
    return statistics.median(samples)


def main() -> None:
    peer, name, path, width, height, seconds = sys.argv[1:]
    frames = load_frames(JOBS[name], path, int(width), int(height))
    timer = PEERS[peer](JOBS[name], frames)
    print(f"frame-ms={median_ms(timer, len(frames), float(seconds))}")


if __name__ == "__main__":
    main()
