# SPDX-License-Identifier: LGPL-2.1-or-later
"""OpenCV's medianBlur on RGBA, in whichever interpreter has it.

Usage: peer_median.py FILE WIDTH HEIGHT SECONDS OUTPUT
"""

import sys

import jobs
import peer_host
import peer_worker


def main(path: str, width: str, height: str, seconds: str,
         output: str) -> None:
    cv2 = peer_host.load_opencv()
    frames = peer_worker.load_frames(jobs.SHARPEN, path, int(width),
                                     int(height))
    out = frames[0].copy()
    timer, _ = peer_host.timed(lambda frame: cv2.medianBlur(frame, 3, out),
                               frames, lambda: out)
    ms = peer_worker.median_ms(timer, len(frames), float(seconds))
    print(f"frame-ms={ms}")
    timer(0)
    out.tofile(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
