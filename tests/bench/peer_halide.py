# SPDX-License-Identifier: LGPL-2.1-or-later
"""Halide pipelines, scheduled by hand and compiled for this processor.

A frame is rows of bytes, in which a pixel's neighbour is `step` bytes away.
Only the interior is right: Halide's boundary conditions cost it several times
the filter, so reads run on into the next row, and the outer rows are skipped.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from importlib import import_module
from operator import add
from typing import Any

from frames import np
from jobs import BLUR, BOUND, Job
from peer_worker import Library, Prepared, timed

STRIP_ROWS = 32
# Computed together, so that they share their row sums in registers.
ROWS_AT_ONCE = 4
CACHE_LINE = 64

# Gives the signed 16-bit sample so many pixels across and down from here.
Source = Callable[[int, int], Any]


def _sum(terms: Iterable[Any]) -> Any:
    return reduce(add, terms)


class _Pipeline:
    def __init__(self, job: Job, row_bytes: int, rows: int) -> None:
        hl = self.hl = import_module("halide")
        self.job = job
        self.step = 4 if job.source.format == "RGBA" else 1
        self.target = (hl.get_jit_target_from_environment()
                       .with_feature(hl.TargetFeature.NoAsserts)
                       .with_feature(hl.TargetFeature.NoBoundsQuery))
        self.lanes = self.target.natural_vector_size(hl.UInt(8))
        self.x, self.y, self.vector, self.lane, self.row, self.strip = (
            hl.Var() for _ in range(6))
        self.input = hl.ImageParam(hl.UInt(8), 2)
        self.input.dim(1).set_stride(row_bytes)

        self.output = hl.Func()
        filters = {
            "convolve": self._blur if job.taps == BLUR.taps else self._sharpen,
            "gradient": self._gradient, "gaussian": self._gaussian,
            "chain": self._chain}
        self.rows_at_once = 1 if job.operation == "gaussian" else ROWS_AT_ONCE
        self.output[self.x, self.y] = self._with_alpha(row_bytes, hl.u8_sat(
            filters[job.operation](self._source(self.input), self.output)))
        self.output.bound(self.x, 0, row_bytes).bound(self.y, 0, rows)
        self.output.output_buffer().dim(1).set_stride(row_bytes)
        self.output.split(self.y, self.strip, self.y, STRIP_ROWS)
        self._tile(self.output).parallel(self.strip)

    def compile(self) -> Any:
        return self.output.compile_to_callable([self.input], self.target)

    def _source(self, image: Any) -> Source:
        return lambda across, down: self.hl.i16(
            image[self.x + across * self.step, self.y + down])

    def _stage(self, value: Any) -> Any:
        stage = self.hl.Func()
        stage[self.x, self.y] = value
        return stage

    def _tile(self, stage: Any) -> Any:
        return (stage.split(self.x, self.vector, self.lane, self.lanes)
                .split(self.y, self.y, self.row, self.rows_at_once)
                .reorder(self.lane, self.row, self.vector, self.y)
                .vectorize(self.lane).unroll(self.row))

    def _in_registers(self, value: Any, consumer: Any) -> Source:
        return self._source(
            self._stage(value).compute_at(consumer, self.vector)
            .vectorize(self.x, self.lanes).unroll(self.x).unroll(self.y))

    def _with_alpha(self, row_bytes: int, value: Any) -> Any:
        if self.step == 1:
            return value
        # A select on x % 4 is lowered to shuffles that double the time.
        mask = self.hl.Buffer(
            np.tile(np.array([0, 0, 0, 255], "uint8"), row_bytes // 4)).copy()
        return ((value & ~mask[self.x]) |
                (self.input[self.x, self.y] & mask[self.x]))

    def _sum_3x3(self, at: Source, consumer: Any) -> Any:
        rows = self._in_registers(at(-1, 0) + at(0, 0) + at(1, 0), consumer)
        return rows(0, -1) + rows(0, 0) + rows(0, 1)

    def _sharpen(self, at: Source, consumer: Any) -> Any:
        return 10 * at(0, 0) - self._sum_3x3(at, consumer)

    def _blur(self, at: Source, consumer: Any) -> Any:
        total = (self._sum_3x3(at, consumer) +
                 at(-2, 0) + at(2, 0) + at(0, -2) + at(0, 2))
        divisor = self.job.divisor
        return self.hl.i16(self.hl.u16(total + divisor // 2) // divisor)

    def _gradient(self, at: Source, consumer: Any) -> Any:
        hl = self.hl
        slope = self._in_registers(at(1, 0) - at(-1, 0), consumer)
        smooth = self._in_registers(
            at(-1, 0) + 2 * at(0, 0) + at(1, 0), consumer)
        across = hl.i32(slope(0, -1) + 2 * slope(0, 0) + slope(0, 1))
        down = hl.i32(smooth(0, 1) - smooth(0, -1))
        power = hl.f32(across * across + down * down)
        # A tenth faster than sqrt, and within a tenth of a code.
        size = power * hl.fast_inverse_sqrt(power + hl.f32(1e-9))
        return hl.i16_sat(hl.i32(size + hl.f32(0.5)))

    def _gaussian(self, at: Source, consumer: Any) -> Any:
        """Down with 8-bit weights, then across with 15-bit ones."""
        hl = self.hl
        centre, *sides = self.job.line[self.job.reach:]
        coarse = [round(256 * weight) for weight in sides]
        column = hl.u16(at(0, 0)) * (256 - 2 * sum(coarse)) + _sum(
            hl.u16(at(0, -i) + at(0, i)) * weight
            for i, weight in enumerate(coarse, 1) if weight)
        # Six bits of fraction leave room for the sum of a pair.
        down = self._source(
            self._stage(hl.i16(column >> 2)).compute_at(consumer, self.y)
            .vectorize(self.x, self.lanes))

        def weigh(value: Any, weight: float) -> Any:
            product = hl.i32(value) * round(weight * (1 << 15))
            return hl.i16_sat((product + (1 << 14)) >> 15)

        return (weigh(down(0, 0), centre) + 32 + _sum(
            weigh(down(-i, 0) + down(i, 0), weight)
            for i, weight in enumerate(sides, 1))) >> 6

    def _chain(self, at: Source, consumer: Any) -> Any:
        sharp = self.hl.Func()
        sharp[self.x, self.y] = self.hl.clamp(self._sharpen(at, sharp), 0, 255)
        self._tile(sharp.compute_at(consumer, self.strip))
        return self.hl.min(
            self._gradient(self._source(sharp), consumer), BOUND)


def _aligned_copy(rows: Any) -> Any:
    room = np.empty(rows.size + CACHE_LINE, "uint8")
    start = -room.ctypes.data % CACHE_LINE
    copy = room[start:start + rows.size].reshape(len(rows), -1)
    copy[:] = rows.reshape(copy.shape)
    return copy


def _halide(job: Job, frames: list[Any]) -> Prepared:
    hl = import_module("halide")
    # One more row, for the reads that run over a row's ends.
    margin = job.reach + 1
    copies = [_aligned_copy(frame) for frame in frames]
    inputs = [hl.Buffer(copy) for copy in copies]
    for each in inputs:
        each.set_min([0, -margin])
    out = _aligned_copy(frames[0])
    interior = out[margin:-margin]
    output = hl.Buffer(interior)
    rows, row_bytes = interior.shape
    run = _Pipeline(job, row_bytes, rows).compile()
    return timed(lambda frame: run(frame, output), inputs,
                 lambda: out.reshape(frames[0].shape))


HALIDE = Library("Halide", _halide)
