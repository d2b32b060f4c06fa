# SPDX-License-Identifier: LGPL-2.1-or-later
"""The ways to do a job that GStreamer and the C driver provide."""

import re
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from frames import np
from jobs import Job, Way, number
from runner import NO_HELPER, Driver, Failure, Unavailable, launch

CACHE_VARIABLES = ("GST_CL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
# These runs are so many times as long as another measurement.
LIVE_LENGTH, DECODING_LENGTH = 50, 8
DECODER = "nvh264dec"


def _card_source(driver: Driver, job: Job, upside_down: bool = False) -> str:
    source = f'filesrc location="{driver.card(job.source, upside_down)}"'
    if job.two_inputs:
        # An aggregator needs timestamps.
        return "{} ! rawvideoparse format={} width={} height={}".format(
            source, job.source.format.lower(), *job.source.size)
    return (f"{source} blocksize={job.source.bytes} ! "
            f"{job.source.caps},framerate=60/1")


def _card_through(driver: Driver, job: Job) -> str:
    return f"{_card_source(driver, job)} ! {job.filters}{job.output_caps}"


def _filter_card(driver: Driver, job: Job,
                 env: Mapping[str, str] = NO_HELPER) -> Path:
    output = driver.scratch / "picture.raw"
    line = f'{_card_through(driver, job)} ! filesink location="{output}"'
    if job.two_inputs:
        line += f" {_card_source(driver, job, upside_down=True)} ! mixer."
    launch(line, env)
    if output.stat().st_size != job.output.bytes:
        raise Failure(f"{job.filters} did not give one frame")
    return output


@dataclass(frozen=True)
class Pipeline(Way):
    """The plugin. With no feed it gives the filters' own cost, which on a GPU
    is their kernels' time."""

    feed: str = ""
    queue: bool = False

    def measure(self, driver: Driver, job: Job) -> float:
        if job.witness:
            return self._run(driver, job, no_check=True)
        # The reference would take minutes over these two at full size.
        if job.regions:
            self._run(driver, job.at((192, 108)), seconds=0, region_side=10)
        elif job.reach > 10:
            self._run(driver, job.at((1280, 288)), seconds=0)
        else:
            return self._run(driver, job)
        return self._run(driver, job, no_check=True)

    def _run(self, driver: Driver, job: Job, **options: object) -> float:
        return driver.ms(
            job.source, filters=job.filters + job.output_caps,
            feed=self.feed or ("device" if driver.gpu else "ordinary"),
            queue=self.queue, regions=job.regions,
            two_inputs=job.two_inputs, **options)

    def picture(self, driver: Driver, job: Job) -> Any:
        return job.output.load(_filter_card(driver, job))[0]


@dataclass(frozen=True)
class Statistics(Pipeline):
    """clstats, whose result is a message."""

    def picture(self, driver: Driver, job: Job) -> Any:
        messages = launch(f"{_card_through(driver, job)} ! fakesink")
        return np.array(re.findall(
            r" (?:min|max|mean|variance)=\(double\)([^,]+)", messages), float)


@dataclass(frozen=True)
class Stock(Pipeline):
    """GStreamer's own elements in place of the job's."""

    filters: str = ""
    is_peer = True

    def _job(self, job: Job) -> Job:
        return replace(job.in_bytes(), filters=self.filters)

    def measure(self, driver: Driver, job: Job) -> float:
        return super().measure(driver, self._job(job))

    def picture(self, driver: Driver, job: Job) -> Any:
        return super().picture(driver, self._job(job))


@dataclass(frozen=True)
class CudaConvert(Way):
    is_peer = True

    @staticmethod
    def _filters(job: Job) -> str:
        return "cudaconvertscale ! " + job.output.caps.replace(
            "x-raw", "x-raw(memory:CUDAMemory)")

    def measure(self, driver: Driver, job: Job) -> float:
        line = _card_through(driver, replace(job, result=None, filters=(
            f"cudaupload ! imagefreeze ! {self._filters(job)}")))
        return driver.ms(job.source, measure="launch", feed="device",
                         filters=line)

    def picture(self, driver: Driver, job: Job) -> Any:
        return OURS.picture(driver, replace(job, filters=(
            f"cudaupload ! {self._filters(job)} ! cudadownload")))


@dataclass(frozen=True)
class Decoded(Way):
    """The job behind NVDEC, by the clock or by the process's CPU time."""

    figure: str = "frame-ms"
    streams: int = 1

    def _line(self, driver: Driver, job: Job) -> str:
        if not driver.h264:
            raise Unavailable("no --h264 file")
        return (f'filesrc location="{driver.h264}" ! h264parse ! {DECODER} ! '
                f"{job.filters}{job.output_caps}")

    def measure(self, driver: Driver, job: Job) -> float:
        return float(driver.run(
            job.source, measure="launch", filters=self._line(driver, job),
            streams=self.streams,
            seconds=DECODING_LENGTH * driver.seconds)[self.figure])

    def picture(self, driver: Driver, job: Job) -> Any:
        if (self.figure, self.streams) != ("frame-ms", 1):
            return None
        output = driver.scratch / "picture.raw"
        launch(f"{self._line(driver, job)} ! identity eos-after=3 ! "
               f'filesink location="{output}"')
        if not output.stat().st_size:
            raise Failure(f"no frame came out of {job.filters}")
        return job.output.load(output)[0]

    def show(self, ms: float) -> str:
        return (super().show(ms) if self.streams == 1 else
                f"{number(1000 / ms)} frames a second")


@dataclass(frozen=True)
class StockDecoded(Decoded):
    filters: str = ""
    is_peer = True

    def _line(self, driver: Driver, job: Job) -> str:
        return super()._line(driver, replace(job, filters=self.filters))


@dataclass(frozen=True)
class Limit(Way):
    """Moves the job's bytes and does nothing else."""

    kind: str
    both_ways_at_once: bool = False

    def key(self, job: Job) -> object:
        return job.source.bytes, job.output.bytes

    def measure(self, driver: Driver, job: Job) -> float:
        return driver.ms(
            job.source, measure=self.kind, out_bytes=job.output.bytes,
            feed="device" if driver.gpu else "ordinary",
            queue=self.both_ways_at_once)


def cache_env(driver: Driver, cold: bool) -> dict[str, str]:
    """Kernel caches that are empty, or as the last cold start left them."""
    folder = driver.scratch / "caches"
    if cold:
        shutil.rmtree(folder, ignore_errors=True)
        for name in CACHE_VARIABLES:
            (folder / name).mkdir(parents=True)
    return {name: str(folder / name) for name in CACHE_VARIABLES}


@dataclass(frozen=True)
class Start(Way):
    """A whole process that filters one frame. A warm one follows its cold."""

    cold: bool

    def measure(self, driver: Driver, job: Job) -> float:
        env = cache_env(driver, self.cold)
        driver.card(job.source)
        start = time.perf_counter()
        _filter_card(driver, job, env)
        return (time.perf_counter() - start) * 1000


@dataclass(frozen=True)
class Live(Way):
    def measure(self, driver: Driver, job: Job) -> float:
        return float(driver.run(
            job.source, measure="live", filters=job.filters,
            seconds=LIVE_LENGTH * driver.seconds)["dropped"])

    def show(self, dropped: float) -> str:
        return f"{dropped:.0f} dropped"


@dataclass(frozen=True)
class Reference(Way):
    def picture(self, driver: Driver, job: Job) -> Any:
        output = driver.scratch / "expected.raw"
        driver.run(job.source, measure="expected", filters=job.filters,
                   input=driver.card(job.source), output=output)
        return np.fromfile(output).reshape(job.output.shape)


OURS = Pipeline("this plugin")
HOST_COPY = Limit("a copy", "host-copy")
DEVICE_COPY = Limit("a copy kernel", "device-copy")
ROUND_TRIP = Limit("an upload, then a download", "bus")
BOTH_WAYS = Limit("uploads and downloads at once", "bus", True)
