# SPDX-License-Identifier: LGPL-2.1-or-later
"""The plugin against its peers and the hardware's limits, at 4K."""

import jobs
from context import Context
from jobs import JOBS, SHARPEN, Job
from report import Cells, Table, Verdict, at_least, at_most, duration, times
from standings import ERROR_NOTE, Standing, fastest_ms

# On a CPU: at most so many times a copy, and at least so many times faster
# than the fastest peer.
CPU_TARGETS = {
    SHARPEN: (1.2, 1.1), jobs.SHARPEN_GRAY: (1.4, 1.1), jobs.BLUR: (1.4, 1.1),
    jobs.GRADIENT: (2.5, 1.1), jobs.GAUSSIAN_3: (4, 1.25),
    jobs.GAUSSIAN_15: (10, 2), jobs.GAUSSIAN_40: (10, 2), jobs.BOX: (3, 2),
    jobs.CHAIN: (4, 0.85), jobs.MAGNITUDE: (None, 1.1),
    jobs.THRESHOLD: (None, 0.9)}
# On an NVIDIA H100 or H200.
GPU_TIMES_A_COPY = {SHARPEN: 1.2, jobs.BLUR: 1.4, jobs.MAGNITUDE: 1.1,
                    jobs.THRESHOLD: 1.1}
GPU_MICROSECONDS = {jobs.GAUSSIAN_3: 90, jobs.GAUSSIAN_15: 250, jobs.BOX: 90}
AHEAD_OF_NPP = (jobs.GAUSSIAN_3, jobs.BOX)

PEER_COLUMNS = ["Peers, fastest first", "Fastest / ours"]
FILTER_COLUMNS = ["Work", "Ours", "Copy", "Ours / copy", "Target",
                  *PEER_COLUMNS, "Target"]


def _ours_ms(context: Context, job: Job) -> float:
    if job.wide:
        return context.wide_work_ms(job.filters, job.format)
    return context.work_ms(job.filters, job.format)


def _against_limit(ours: float, limit: float) -> list[str]:
    return [duration(ours), duration(limit), times(ours / limit)]


def _against_peers(ours: float, peers: list[Standing]) -> list[str]:
    fastest = fastest_ms(peers)
    return ["; ".join(map(str, peers)) or "–",
            times(fastest / ours) if fastest else ""]


def _cpu_filters(context: Context) -> Table:
    def measure(name: str) -> Cells:
        job = JOBS[name]
        copies, speed_up = CPU_TARGETS[job]
        ours = _ours_ms(context, job)
        copy = context.driver.limits("ordinary", job.traffic)["host-pass-ms"]
        peers = context.standings.rank(job, context.peers.host_to_host(job))
        fastest = fastest_ms(peers)
        return [*_against_limit(ours, copy),
                at_most(ours / copy, copies) if copies else "",
                *_against_peers(ours, peers),
                at_least(fastest / ours, speed_up)
                if fastest else "needs a peer"]

    return Table(
        "Filters",
        "4K, RGBA unless noted, through a pipeline from ordinary memory. The "
        "copy is the fastest pass over as many bytes on all cores. Halide "
        "skips the borders, OpenCV filters alpha too, and FFmpeg's CPU "
        f"filters get planar RGB without it. {ERROR_NOTE}",
        FILTER_COLUMNS, list(JOBS), measure)


def _gpu_filters(context: Context) -> Table:
    def measure(name: str) -> Cells:
        job = JOBS[name]
        ours = _ours_ms(context, job)
        limits = context.driver.limits("device", job.traffic)
        copy = limits["lone-copy-ms"]
        if job == SHARPEN:
            context.report.notes.append(
                "The peers launch back to back. Launched so, a copy of an "
                f"RGBA frame takes {duration(limits['device-copy-ms'])}.")
        target: str | Verdict = ""
        if job in GPU_TIMES_A_COPY:
            target = at_most(ours / copy, GPU_TIMES_A_COPY[job])
        elif job in GPU_MICROSECONDS:
            target = at_most(ours * 1000, GPU_MICROSECONDS[job], " µs")
        peers = context.standings.rank(job, context.peers.kernels(job))
        cells = [*_against_limit(ours, copy), target,
                 *_against_peers(ours, peers)]
        if job in AHEAD_OF_NPP:
            npp = fastest_ms(peers)
            cells.append(
                Verdict("ahead of NPP", ours < npp) if npp else "needs NPP")
        return cells

    return Table(
        "Kernels",
        "4K, RGBA unless noted, eight frames on the device in rotation. The "
        "copy is a kernel that only copies as many bytes, launched on an idle "
        "device as the plugin's are. The targets are for an H100 or H200. "
        f"NPP filters alpha too. {ERROR_NOTE}",
        FILTER_COLUMNS, list(JOBS), measure)


def filters(context: Context) -> Table:
    return _gpu_filters(context) if context.gpu else _cpu_filters(context)


def feeds(context: Context) -> Table:
    # The feed, the queue, and a GPU's limit and target.
    rows = {
        "pool": ("pool", False, "pinned-round-trip-ms", 1.1),
        "pool, queue": ("pool", True, "pinned-stream-ms", 1.1),
        "ordinary memory": ("ordinary", False, "pinned-round-trip-ms", 1.35),
        "ordinary memory, queue": ("ordinary", True, "pinned-stream-ms", 1.2),
    }

    def measure(name: str) -> Cells:
        feed, queue, limit_name, bound = rows[name]
        ours = context.driver.figures(
            filters=SHARPEN.filters, feed=feed, queue=queue)["frame-ms"]
        if not context.gpu:
            return _against_limit(
                ours, context.driver.limits("ordinary")["host-pass-ms"])
        limits = context.driver.limits("pool")
        cells: Cells = [*_against_limit(ours, limits[limit_name]),
                        at_most(ours / limits[limit_name], bound)]
        if feed == "pool" or queue:
            return cells
        context.report.notes.append(
            "A plain OpenCL write, kernel and read from ordinary memory takes "
            f"{duration(limits['ordinary-round-trip-ms'])}.")
        return [*cells, *_against_peers(ours, context.standings.rank(
            SHARPEN, context.peers.host_to_host(SHARPEN, umat=True)))]

    limits = ("a round trip from pinned memory or, with a queue, uploads and "
              "downloads at once on two queues" if context.gpu else
              "one pass over the frame on all cores")
    return Table(
        "Host to host",
        "Sharpen, 4K RGBA. Upstream writes into the plugin's pool or brings "
        "its own memory; a queue goes before the sink. The limit is "
        f"{limits}.",
        ["Feed", "Ours", "Limit", "Ours / limit",
         *(["Target", *PEER_COLUMNS] if context.gpu else [])],
        list(rows), measure)
