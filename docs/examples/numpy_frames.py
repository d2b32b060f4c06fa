#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Passes NumPy arrays through the filters, with appsrc and appsink."""

from collections.abc import Iterable, Iterator
from typing import Any

import gi  # type: ignore[import]
import numpy as np
import numpy.typing as npt

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # type: ignore[import]  # noqa: E402

Frame = npt.NDArray[np.float32] | npt.NDArray[np.complex64]


def caps_of(frame: Frame) -> Any:
    """Describes an array shaped (h, w) or (h, w, 3)."""
    media, sample = {
        "<f4": ("float", "F32LE"),
        "<c8": ("complex", "CF32LE"),
    }[frame.dtype.str]
    channels = "RGB" if frame.ndim == 3 else "GRAY"
    return Gst.Caps.from_string(
        f"video/x-{media},format={channels}_{sample},"
        f"width={frame.shape[1]},height={frame.shape[0]},framerate=0/1")


def array_of(sample: Any) -> Frame:
    """Copies a frame out. Float and complex output has no row padding."""
    caps, buffer = sample.get_caps(), sample.get_buffer()
    fields = caps.get_structure(0)
    shape = [fields.get_value("height"), fields.get_value("width")]
    if fields.get_value("format").startswith("RGB"):
        shape.append(3)
    dtype = "<c8" if fields.has_name("video/x-complex") else "<f4"
    data = buffer.extract_dup(0, buffer.get_size())
    return np.frombuffer(data, dtype).reshape(shape)


def apply(filters: str, frames: Iterable[Frame]) -> Iterator[Frame]:
    """Yields each frame after `filters`, a piece of a launch line."""
    Gst.init([])
    pipeline = Gst.parse_launch(
        f"appsrc name=source format=time ! {filters} ! "
        "appsink name=sink sync=false")
    source, sink = pipeline.get_by_name("source"), pipeline.get_by_name("sink")
    bus = pipeline.get_bus()

    pipeline.set_state(Gst.State.PLAYING)
    try:
        for frame in frames:
            source.set_property("caps", caps_of(frame))
            source.emit("push-buffer", Gst.Buffer.new_wrapped(frame.tobytes()))
            # After an error no sample comes, so keep an eye on the bus.
            while not (sample := sink.emit("try-pull-sample", Gst.SECOND)):
                if message := bus.pop_filtered(Gst.MessageType.ERROR):
                    raise RuntimeError(message.parse_error()[0].message)
            yield array_of(sample)
    finally:
        pipeline.set_state(Gst.State.NULL)


def main() -> None:
    pictures = np.random.default_rng(1).random((3, 240, 320))
    spectra = [np.fft.fft2(each).astype(np.complex64) for each in pictures]

    results = apply("clmagnitude mapping=db ! clthreshtop value=40", spectra)
    for result, spectrum in zip(results, spectra, strict=True):
        expected = np.minimum(20 * np.log10(np.abs(spectrum)), 40)
        np.testing.assert_allclose(result, expected, atol=1e-4)
        print(f"{result.shape}: {result.min():.1f} to {result.max():.1f} dB, "
              "as NumPy has it")


if __name__ == "__main__":
    main()
