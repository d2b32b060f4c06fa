# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs each gst-launch-1.0 line in the pages of the given source tree.

Cameras, networks and windows get stand-ins, and files are made up. An element
that is not listed here fails its line unrun, so no page can reach a host.
"""

import re
import resource
import shlex
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

import numpy as np

LAUNCH_LINE = re.compile(r"^(?:\w+=\S+ )*gst-launch-1\.0 .*", re.MULTILINE)
MAX_FILE_SIZE = 100 << 20
PATTERN = "videotestsrc num-buffers=3"
H264 = f"{PATTERN} ! video/x-raw,format=I420 ! x264enc"

STAND_INS = {
    "v4l2src": PATTERN,
    "videotestsrc": PATTERN,
    "rtspsrc": f"{H264} ! rtph264pay",
    "imagefreeze": "imagefreeze num-buffers=3",
    "facedetect": "identity",
    "fakesink": "filesink location=window",
    "autovideosink": "video/x-raw,format=BGRx ! filesink location=window",
}
RUN_AS_WRITTEN = {
    "clconvolve", "clmagnitude", "clthreshtop", "clrawparse", "clstats",
    "avdec_h264", "decodebin", "filesink", "filesrc", "jpegdec", "mp4mux",
    "pngenc", "queue", "rawvideoparse", "rtph264depay", "videoconvert",
    "x264enc", "clkernel",
}


def make_inputs(folder: Path) -> None:
    random = np.random.default_rng(1)
    radar = random.random((250, 500), np.float32).view(np.complex64)
    np.save(folder / "radar.npy", radar)
    radar.tofile(folder / "radar.slc")
    counts = random.integers(17000, 21000, (2, 480, 640), np.uint16)
    counts.tofile(folder / "thermal.raw")
    encode = f"gst-launch-1.0 -q {H264} ! mp4mux ! filesink location=in.mp4"
    subprocess.run(encode.split(), cwd=folder, check=True)


def local_stage(words: list[str]) -> list[str]:
    """Turns what stands between two `!` into something that runs anywhere."""
    name = words[0]
    if name in STAND_INS:
        return STAND_INS[name].split()
    if name.startswith("image/jpeg"):
        return ["jpegenc", "!", *words]
    if name not in RUN_AS_WRITTEN and not name.startswith("video/"):
        raise ValueError(f"{name} is unknown; list it or give it a stand-in")
    for word in words[1:]:
        if "=" not in word or re.match("location=.*/", word):
            raise ValueError(f"{word} is not a setting that can run here")
    # There may be only one device.
    return [word for word in words if not word.startswith("device=")]


def run_line(line: str, folder: Path) -> None:
    words = shlex.split(line)
    start = words.index("gst-launch-1.0") + 1
    while words[start].startswith("-"):
        start += 1

    command = ["env", *words[:start]]
    for is_link, stage in groupby(words[start:], lambda word: word == "!"):
        command += stage if is_link else local_stage(list(stage))

    result = subprocess.run(command, cwd=folder, timeout=300, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode != 0 or "WARNING" in result.stdout:
        raise ValueError(f"status {result.returncode}\n{result.stdout}")

    output = folder / command[-1].removeprefix("location=")
    if output.stat().st_size == 0:
        raise ValueError("nothing came out")
    output.unlink()


def main() -> int:
    source = Path(sys.argv[1])
    lines = [
        (page.name, line)
        for page in [source / "README.md", *sorted(source.glob("docs/*.md"))]
        for line in LAUNCH_LINE.findall(
            page.read_text("utf-8").replace("\\\n", ""))
    ]
    failures = 0
    # A line that never ends must not fill the disk.
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_SIZE, MAX_FILE_SIZE))

    with tempfile.TemporaryDirectory() as folder:
        make_inputs(Path(folder))
        for page, line in lines:
            print(f"{page}: {line}", flush=True)
            try:
                run_line(line, Path(folder))
            except (ValueError, OSError, subprocess.TimeoutExpired) as error:
                print(f"FAILED: {error}")
                failures += 1

    # Check's format, which tests/tally.py counts.
    print(f"Checks: {len(lines)}, Failures: {failures}, Errors: 0")
    return int(failures > 0 or not lines)


if __name__ == "__main__":
    sys.exit(main())
