# SPDX-License-Identifier: LGPL-2.1-or-later
"""The plugin against its peers and the hardware's limits, at 4K."""

import jobs
from context import Context, list_peers
from jobs import JOBS, SHARPEN
from peers import FFMPEG_OPENCL, PART_OF_THE_JOB
from report import Cells, Table, Verdict, at_least, at_most, duration, times

# Times faster than the fastest peer, on a CPU.
SPEED_UPS = {SHARPEN: 5, jobs.SHARPEN_GRAY: 5, jobs.BLUR: 5, jobs.GRADIENT: 5,
             jobs.GAUSSIAN: 1.5, jobs.BOX: 2, jobs.MAGNITUDE: 1.1,
             jobs.THRESHOLD: 0.9}
# Kernel microseconds on an NVIDIA H100.
H100_KERNELS = {SHARPEN: 33, jobs.BLUR: 43, jobs.THRESHOLD: 27,
                jobs.MAGNITUDE: 42}

COLUMNS = ["Work", "Ours", "Limit", "Ours / limit", "Peers, fastest first",
           "Fastest / ours", "Target"]


def _fastest(peers: dict[str, float]) -> float | None:
    return min((ms for label, ms in peers.items()
                if PART_OF_THE_JOB not in label), default=None)


def _against(ours: float, limit: float, peers: dict[str, float]) -> list[str]:
    fastest = _fastest(peers)
    return [duration(ours), duration(limit), times(ours / limit),
            list_peers(peers), times(fastest / ours) if fastest else ""]


def _cpu_filters(context: Context) -> Table:
    def measure(name: str) -> Cells:
        job = JOBS[name]
        ours = context.frame_ms(job.filters, job.format)
        limit = context.driver.limits("ordinary", job.traffic)["host-pass-ms"]
        peers = context.time_peers(job, context.peers.host_to_host(job))
        fastest = _fastest(peers)
        return [*_against(ours, limit, peers),
                at_least(fastest / ours, SPEED_UPS[job])
                if fastest else "needs a peer"]

    return Table(
        "Filters",
        "4K, RGBA unless noted, through a pipeline from ordinary memory. The "
        "limit is one pass over as many bytes on all cores.",
        COLUMNS, list(JOBS), measure)


def _gpu_filters(context: Context) -> Table:
    def measure(name: str) -> Cells:
        job = JOBS[name]
        ours = context.work_ms(job.filters, job.format)
        limits = context.driver.limits("device", job.traffic)
        limit = limits["device-copy-ms"]
        if job == jobs.THRESHOLD:
            context.report.notes.append(
                "The limit and the peers launch back to back. A kernel that "
                "only copies an RGBA frame, launched on an idle device as the "
                f"plugin's are, takes {duration(limits['lone-copy-ms'])}.")
        if job not in H100_KERNELS:
            return _against(ours, limit, {})
        peers = context.time_peers(job, context.peers.kernels(job))
        return [*_against(ours, limit, peers),
                at_most(ours * 1000, H100_KERNELS[job], " µs on an H100")]

    return Table(
        "Kernels",
        "4K, RGBA unless noted, eight frames on the device in rotation. The "
        "limit is a device copy of as many bytes.",
        COLUMNS, list(JOBS), measure)


def filters(context: Context) -> Table:
    return _gpu_filters(context) if context.gpu else _cpu_filters(context)


def feeds(context: Context) -> Table:
    # The feed, the queue and a GPU's limit.
    rows = {
        "pool": ("pool", False, "pinned-round-trip-ms"),
        "pool, queue": ("pool", True, "pinned-stream-ms"),
        "ordinary memory": ("ordinary", False, "pinned-round-trip-ms"),
        "ordinary memory, queue": ("ordinary", True, "pinned-stream-ms"),
    }

    def gpu_peers() -> dict[str, float]:
        plain = context.driver.limits("pool")["ordinary-round-trip-ms"]
        context.report.notes.append(
            "A plain OpenCL write, kernel and read from ordinary memory takes "
            f"{duration(plain)}.")
        return context.time_peers(
            SHARPEN, context.peers.host_to_host(SHARPEN, umat=True))

    def measure(name: str) -> Cells:
        feed, queue, limit_name = rows[name]
        ours = context.driver.figures(
            filters=SHARPEN.filters, feed=feed, queue=queue)["frame-ms"]
        if not context.gpu:
            limit = context.driver.limits("ordinary")["host-pass-ms"]
            return _against(ours, limit, {})[:3]
        limit = context.driver.limits("pool")[limit_name]
        if feed == "pool":
            return [*_against(ours, limit, {})[:3], "", "",
                    Verdict("≤ 1.1x the limit", ours <= 1.1 * limit)]
        if queue:
            return _against(ours, limit, {})[:3]
        peers = gpu_peers()
        if FFMPEG_OPENCL not in peers:
            return [*_against(ours, limit, peers), "needs FFmpeg"]
        ratio = peers[FFMPEG_OPENCL] / ours
        return [*_against(ours, limit, peers),
                at_least(ratio, 2, f"x {FFMPEG_OPENCL} (is {times(ratio)})")]

    limits = ("a round trip from pinned memory or, with a queue, uploads and "
              "downloads at once on two queues" if context.gpu else
              "one pass over the frame on all cores")
    return Table(
        "Host to host",
        "Sharpen, 4K RGBA. Upstream writes into the plugin's pool or brings "
        "its own memory; a queue goes before the sink. The limit is "
        f"{limits}.",
        ["Feed", *COLUMNS[1:None if context.gpu else 4]], list(rows), measure)
