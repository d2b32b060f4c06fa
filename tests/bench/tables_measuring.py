# SPDX-License-Identifier: LGPL-2.1-or-later
"""Statistics and automatic range, beside a read of the frame and the peers.

The reference knows neither job, so each peer's result is compared with ours.
"""

import math
import re
from array import array
from pathlib import Path

from context import Context
from peers import find_module
from report import Cells, Table, Verdict, at_least, at_most, duration, times
from runner import NO_HELPER, Clip, Failure, key_values, run

FORMAT = "GRAY16_LE"
STATISTICS = "statistics"
FILTERS = {
    STATISTICS: "clstats",
    # Adaptation costs nothing, but the driver checks that output repeats.
    "automatic range with a palette":
        "clthreshtop bottom-percentile=1 value-percentile=99 adaptation=0 "
        "palette=inferno",
}
PEERS = {"cv2": "OpenCV", "numpy": "NumPy"}
# A level that is half way between two may round to either.
MOST_DIFFERING_BYTES = 0.001

# A pass's figure for each job and peer.
_peer_passes: dict[tuple[str, str], list[float]] = {}


def _to_rgb(clip: Clip, filters: str, output: Path) -> Path:
    clip.launch(f"{filters} ! video/x-raw,format=RGB", output)
    return output


def _save_palette(scratch: Path) -> Path:
    ramp = Clip(scratch / "ramp.raw", "GRAY8", (256, 1), 1)
    ramp.path.write_bytes(bytes(range(256)))
    return _to_rgb(ramp, "clthreshtop palette=inferno", scratch / "palette")


def _agrees_on_statistics(clip: Clip, theirs: bytes) -> bool:
    width, height = clip.size
    messages = run(
        ["gst-launch-1.0", "-m", "filesrc", f"location={clip.path}", "!",
         "rawvideoparse", "format=gray16-le", f"width={width}",
         f"height={height}", "!", "clstats", "!", "fakesink"], NO_HELPER)
    ours = re.findall(r" (?:min|max|mean|variance)=\(double\)([^,]+)",
                      messages)[:4]
    return len(ours) == 4 and all(
        math.isclose(float(a), b, rel_tol=1e-9)
        for a, b in zip(ours, array("d", theirs)))


def _agrees_on_colours(clip: Clip, filters: str, theirs: bytes) -> bool:
    output = _to_rgb(clip, filters, clip.path.with_name("coloured.raw"))
    with output.open("rb") as file:
        ours = file.read(len(theirs))
    difference = int.from_bytes(ours, "big") ^ int.from_bytes(theirs, "big")
    same = difference.to_bytes(len(theirs), "big").count(0)
    return same >= (1 - MOST_DIFFERING_BYTES) * len(theirs) > 0


def _peer_ms(context: Context, job: str, module: str, python: str) -> float:
    driver = context.driver
    clip = driver.clip(FORMAT)
    output = driver.scratch / "measured.raw"
    palette = [] if job == STATISTICS else [_save_palette(driver.scratch)]
    figures = key_values(run([str(word) for word in (
        python, "-B", Path(__file__).with_name("peer_measuring.py"), module,
        job, clip.path, *clip.size, driver.seconds, output, *palette)]))

    passes = _peer_passes.setdefault((job, module), [])
    if not passes and not (
            _agrees_on_statistics(clip, output.read_bytes())
            if job == STATISTICS else
            _agrees_on_colours(clip, FILTERS[job], output.read_bytes())):
        raise Failure(f"{PEERS[module]} gives another result for {job}")
    passes.append(float(figures["frame-ms"]))
    return min(passes)


def measuring(context: Context) -> Table:
    def measure(job: str) -> Cells:
        ours = context.work_ms(FILTERS[job], FORMAT, no_check=True)
        whole = context.driver.figures(
            filters=FILTERS[job], format=FORMAT, feed=context.feed,
            no_check=True)["frame-ms"]
        read = (context.driver.limits("device", 4)["lone-read-ms"]
                if context.gpu else
                context.driver.limits("ordinary", 4)["host-read-ms"])
        peers = {module: _peer_ms(context, job, module, found[0])
                 for module in PEERS
                 if context.standings.enabled
                 and (found := find_module(module))}
        cells: list[str | Verdict] = [
            duration(ours), times(ours / read),
            at_most(ours / read, 3 if context.gpu else 1.5)
            if job == STATISTICS else "",
            duration(whole),
            *(duration(peers[module]) if module in peers else ""
              for module in PEERS)]
        if "cv2" in peers:
            lead = peers["cv2"] / whole
            cells.append(times(lead))
            cells.append(at_least(lead, 1 if job == STATISTICS else 2))
        return cells

    return Table(
        "Measuring",
        f"{context.work_label}, 4K GRAY16, against one read of the frame; "
        "then from host memory, as the peers work. OpenCV runs `minMaxLoc` "
        "and `meanStdDev`, or `calcHist`, `subtract`, `convertScaleAbs` and "
        "`applyColorMap`.",
        ["Work", "Ours", "Ours / a read", "Target", "From the host",
         *PEERS.values(), "OpenCV / ours", "Target"],
        list(FILTERS), measure)
