# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs peers that are libraries in a process of their own, which may crash."""

import functools
import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from jobs import Job, Way
from runner import Driver, Failure, Unavailable

LEAST_SAMPLES = 3


class Prepared(NamedTuple):
    """A peer that is ready to run."""

    # Works on the frame with this index and gives the milliseconds it took.
    timer: Callable[[int], float]
    # The latest result, as a NumPy array.
    output: Callable[[], Any]


Prepare = Callable[[Job, list[Any]], Prepared]


def timed(work: Callable[[Any], object], frames: list[Any],
          output: Callable[[], Any]) -> Prepared:
    def timer(index: int) -> float:
        start = time.perf_counter()
        work(frames[index])
        return (time.perf_counter() - start) * 1000

    return Prepared(timer, output)


def _median_ms(prepare: Prepare, job: Job, clip: Path,
               seconds: float) -> float:
    frames = list(job.source.load(clip))
    peer = prepare(job, frames)
    samples: list[float] = []

    def sample(least: int, length: float) -> list[float]:
        first, end = len(samples), time.perf_counter() + length
        while len(samples) < first + least or time.perf_counter() < end:
            samples.append(peer.timer(len(samples) % len(frames)))
        return samples[first:]

    sample(1, seconds / 4)
    return statistics.median(sample(LEAST_SAMPLES, seconds))


def _picture(prepare: Prepare, job: Job, card: Path) -> Any:
    timer, output = prepare(job, list(job.source.load(card)))
    timer(0)
    return output()


@functools.cache
def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def stop_worker() -> None:
    """Frees whatever the peers hold, such as a GPU's context."""
    _worker().shutdown()
    _worker.cache_clear()


@dataclass(frozen=True)
class Library(Way):
    prepare: Prepare
    # Whose frames it gets.
    feed: str = "ordinary"
    is_peer = True

    def _call(self, function: Callable[..., Any], job: Job,
              *arguments: object) -> Any:
        try:
            return _worker().submit(function, self.prepare,
                                    replace(job, witness=None),
                                    *arguments).result()
        except ModuleNotFoundError as error:
            raise Unavailable(f"no Python module {error.name}") from error
        except Unavailable:
            raise
        except Exception as error:
            stop_worker()
            raise Failure(repr(error)) from error

    def measure(self, driver: Driver, job: Job) -> float:
        return float(self._call(
            _median_ms, job, driver.clip(job.source, self.feed),
            driver.seconds))

    def picture(self, driver: Driver, job: Job) -> Any:
        return self._call(_picture, job, driver.card(job.source))
