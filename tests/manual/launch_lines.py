# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs each gst-launch-1.0 line in the pages of the given source tree.

Cameras, networks, windows and NVIDIA's elements get stand-ins, and files are
made up. An element that is not listed here fails its line unrun, so no page
can reach a host.
"""

import re
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

LAUNCH_LINE = re.compile(r"^(?:\w+=\S+ )*gst-launch-1\.0 .*", re.MULTILINE)
CAPS = re.compile(r"(video|image)/")
PAD = re.compile(r"\w+\.\w*")
KERNELS = "docs/examples/kernels"
# No file outside the test's own folder can be named.
SETTING = re.compile(rf"location=({KERNELS}/)?[\w.-]+|(?!location=)[\w:-]+=.*")
MAX_FILE_SIZE = 100 << 20
PATTERN = "videotestsrc num-buffers=3"
STILL = "videotestsrc num-buffers=1"
H264 = f"{PATTERN} ! video/x-raw,format=I420 ! x264enc"

STAND_INS = {
    "v4l2src": PATTERN,
    "videotestsrc": PATTERN,
    "rtspsrc": f"{H264} ! rtph264pay",
    "imagefreeze": "imagefreeze num-buffers=3",
    "facedetect": "video/x-raw,format=RGB",
    "fakesink": "filesink location=window",
    "autovideosink": "video/x-raw,format=BGRx ! filesink location=window",
    "h264parse": "identity",
    "nvh264dec": "avdec_h264 ! videoconvert ! video/x-raw,format=NV12",
    "cudaupload": "identity",
    "cudaconvertscale": "videoconvertscale",
    "cudadownload": "identity",
}
RUN_AS_WRITTEN = {
    "clconvertscale", "clconvolve", "clkernel", "clmagnitude", "clmixer",
    "clrawparse", "clstats", "clthreshtop",
    "avdec_h264", "compositor", "decodebin", "filesink", "filesrc", "jpegdec",
    "mp4mux", "pngdec", "pngenc", "qtdemux", "qtmux", "queue", "rawvideoparse",
    "rtph264depay", "x264enc",
}
INPUTS = {
    "in.mp4": f"{H264} ! mp4mux",
    "mask.mp4": f"{PATTERN} pattern=ball ! video/x-raw,format=I420,"
                "width=80,height=60 ! x264enc ! mp4mux",
    "hdr.mp4": f"{PATTERN} ! video/x-raw,format=I420_10LE,"
               "colorimetry=bt2100-pq ! x264enc ! mp4mux",
    "v210.mov": f"{PATTERN} ! video/x-raw,format=v210 ! qtmux",
    "in.jpg": f"{STILL} ! jpegenc",
    "mask.png": f"{STILL} pattern=ball ! video/x-raw,format=RGBA ! pngenc",
    "dark.png": f"{STILL} pattern=black ! video/x-raw,format=GRAY8 ! pngenc",
    "flat.png": f"{STILL} pattern=white ! video/x-raw,format=GRAY8 ! pngenc",
}


def make_inputs(folder: Path, source: Path) -> None:
    random = np.random.default_rng(1)
    radar = random.random((250, 500), np.float32).view(np.complex64)
    np.save(folder / "radar.npy", radar)
    counts = random.integers(17000, 21000, (2, 480, 640), np.uint16)
    counts.tofile(folder / "thermal.raw")
    shutil.copytree(source / KERNELS, folder / KERNELS)
    for name, pipeline in INPUTS.items():
        launch = f"gst-launch-1.0 -q {pipeline} ! filesink location={name}"
        subprocess.run(launch.split(), cwd=folder, check=True)


def split_stages(words: list[str]) -> list[list[str]]:
    """Gives each element, caps, pad and `!` with the settings after it."""
    stages: list[list[str]] = []
    for word in words:
        if stages and "=" in word and not CAPS.match(word):
            stages[-1].append(word)
        else:
            stages.append([word])
    return stages


def local_stage(words: list[str]) -> list[str]:
    """Turns a stage into something that runs anywhere."""
    name = words[0]
    if name in STAND_INS:
        return STAND_INS[name].split()
    if name.startswith("image/jpeg"):
        return ["jpegenc", "!", name]
    if name.startswith("video/x-bayer"):
        # GStreamer 1.22 has no source of deep mosaics.
        frame = "width=320,height=240,framerate=30/1"
        return (f"video/x-raw,format=GRAY16_LE,{frame} ! capssetter "
                f"join=false replace=true caps={name},{frame}").split()
    if not (name in RUN_AS_WRITTEN or name == "!" or CAPS.match(name)
            or PAD.fullmatch(name)):
        raise ValueError(f"{name} is unknown; list it or give it a stand-in")
    for word in words[1:]:
        if not SETTING.fullmatch(word):
            raise ValueError(f"{word} is not a setting that can run here")
    # There may be only one device.
    return [word for word in words if not word.startswith("device=")]


def run_line(line: str, folder: Path) -> None:
    words = shlex.split(line)
    start = words.index("gst-launch-1.0") + 1
    while words[start].startswith("-"):
        start += 1

    command = ["env", *words[:start]]
    for stage in split_stages(words[start:]):
        command += local_stage(stage)

    result = subprocess.run(command, cwd=folder, timeout=300, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode != 0 or "WARNING" in result.stdout:
        raise ValueError(f"status {result.returncode}\n{result.stdout}")

    location = command[command.index("filesink") + 1]
    output = folder / location.removeprefix("location=")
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
        make_inputs(Path(folder), source)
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
