# SPDX-License-Identifier: LGPL-2.1-or-later
"""Each way's best figure so far, and how far its output is from the truth."""

import math
from dataclasses import dataclass
from typing import Any

from frames import np
from jobs import Job, Way
from runner import Driver, Failure, Unavailable
from ways import Reference

# Small, as the reference is slow.
CARD_SIZE = (768, 432)


@dataclass
class Score:
    way: Way
    cost: float = math.inf
    remark: str = ""
    problem: Failure | Unavailable | None = None
    passes: int = 0

    def __str__(self) -> str:
        remark = f" ({self.remark})" if self.remark else ""
        return self.way.show(self.cost) + remark


def _interior(picture: Any, job: Job) -> Any:
    """Peers treat borders and alpha in their own ways."""
    if picture.ndim > 1:
        margin = job.reach + 1
        picture = picture[margin:-margin, margin:-margin]
    return (picture[..., :3] if picture.ndim == 3 else picture).astype(float)


class Scores:
    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.passes = 0
        self._scores: dict[tuple[Way, object], Score] = {}
        self._truths: dict[Job, Any] = {}

    def _check(self, way: Way, job: Job) -> str:
        """Gives a peer's error. The plugin's is either small or a failure."""
        # Where the reference knows the job, the driver checks the plugin.
        if way == job.witness or not (way.is_peer or job.witness):
            return ""
        if job.output.size == job.source.size:
            job = job.at(CARD_SIZE)
        if (picture := way.picture(self.driver, job)) is None:
            return ""
        if job not in self._truths:
            witness = job.witness or Reference("the reference")
            try:
                self._truths[job] = _interior(
                    witness.picture(self.driver, job), job)
            except Unavailable:
                return "unchecked"

        picture, truth = _interior(picture, job), self._truths[job]
        if picture.shape != truth.shape:
            raise Failure("wrong output: its size differs")
        errors = np.abs(picture - truth)
        if job.floor_db:
            db = 10 * math.log10(255 ** 2 / max(np.mean(errors ** 2), 1e-5))
            remark, right = f"{db:.0f} dB", db >= job.floor_db
        else:
            remark, right = f"±{round(errors.max(), 2):g}", errors.max() <= 1
        if not (right or way.is_peer):
            raise Failure(f"wrong output: {remark} from its witness")
        return remark

    def take(self, way: Way, job: Job) -> Score:
        """Measures once a pass, however many rows ask."""
        score = self._scores.setdefault((way, way.key(job)), Score(way))
        if score.passes < self.passes and not score.problem:
            try:
                cost = way.measure(self.driver, job)
                if score.cost == math.inf:
                    score.remark = self._check(way, job)
                score.cost = min(score.cost, cost)
            except (Failure, Unavailable) as problem:
                score.problem = problem
            score.passes = self.passes
        return score
