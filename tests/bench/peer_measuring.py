# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times OpenCV or NumPy at measuring GRAY16 frames, and saves the result for
the first one: four float64 statistics, or an RGB picture.

Usage: peer_measuring.py MODULE JOB FILE WIDTH HEIGHT SECONDS OUTPUT [PALETTE]
"""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from peer_host import timed
from peer_worker import median_ms

Work = Callable[[Any], Any]
PERCENTILES = (1, 99)

np = import_module("numpy")


def opencv(job: str, first: Any, palette: Any) -> Work:
    cv2 = import_module("cv2")
    cv2.setNumThreads(len(os.sched_getaffinity(0)))
    grey = np.empty(first.shape, "uint8")
    floor = np.empty_like(first)
    out = np.empty((*first.shape, 3), "uint8")

    def statistics(frame: Any) -> Any:
        least, most, _, _ = cv2.minMaxLoc(frame)
        mean, deviation = cv2.meanStdDev(frame)
        return np.array([least, most, mean.item(), deviation.item() ** 2])

    def colour(frame: Any) -> Any:
        counts = cv2.calcHist([frame], [0], None, [65536], [0, 65536])
        ranks = [round(p / 100 * (frame.size - 1)) for p in PERCENTILES]
        low, high = map(int, np.searchsorted(
            np.cumsum(counts, dtype="int64"), ranks, "right"))
        # Or convertScaleAbs would fold what is below the window back into it.
        cv2.subtract(frame, (low, 0, 0, 0), floor)
        cv2.convertScaleAbs(floor, grey, 255 / (high - low))
        return cv2.applyColorMap(grey, palette.reshape(256, 1, 3), out)

    return statistics if job == "statistics" else colour


def numpy(job: str, first: Any, palette: Any) -> Work:
    def statistics(frame: Any) -> Any:
        return np.array([frame.flat[frame.argmin()],
                         frame.flat[frame.argmax()],
                         frame.mean(), frame.var()])

    def colour(frame: Any) -> Any:
        low, high = map(int, np.percentile(frame, PERCENTILES,
                                           method="nearest"))
        levels = (np.arange(65536) - low) * 255 / (high - low) + 0.5
        return palette[levels.clip(0, 255).astype("uint8")].take(frame, 0)

    return statistics if job == "statistics" else colour


def main() -> None:
    module, job, path, width, height, seconds, output, *palette = sys.argv[1:]
    frames = list(np.fromfile(path, "<u2")
                  .reshape(-1, int(height), int(width)))
    colours = (np.fromfile(palette[0], "uint8").reshape(256, 3)
               if palette else None)
    work = (opencv if module == "cv2" else numpy)(job, frames[0], colours)
    timer = timed(work, frames, lambda: None).timer
    print(f"frame-ms={median_ms(timer, len(frames), float(seconds))}")
    work(frames[0]).tofile(output)


if __name__ == "__main__":
    main()
