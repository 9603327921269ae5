"""Writes shots as an MP4 file that browsers play, encoding them only if it must."""

import itertools
import os
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

import av
from av.video.stream import VideoStream

from harec_edge.files import atomic_path
from harec_edge.service.reel import Format, Shot
from harec_edge.sources import open_source
from harec_edge.sources.geometry import Geometry
from harec_edge.sources.picture import Picture
from harec_edge.sources.writer import VideoWriter

_TICK = Fraction(1, 90_000)
_USUAL_STEP_S = 0.04
_ENCODED_FPS = 15
_ENCODED_SIDE = 960


def write_clip(path: Path, shots: Sequence[Shot], geometry: Geometry) -> None:
    format = shots[0].format
    if format is None:
        encode_pictures(path, (shot.still for shot in shots if shot.still), _ENCODED_FPS)
    elif format.plays_in_browsers:
        with atomic_path(path) as partial:
            _mux(f"file:{partial}", "mp4", format, shots, geometry)
    else:
        # In memory, to spare the SD card.
        with os.fdopen(os.memfd_create("clip"), "rb") as memory:
            location = f"/proc/self/fd/{memory.fileno()}"
            times = _mux(f"file:{location}", "matroska", format, shots, geometry)
            with open_source(location, fps=_ENCODED_FPS) as source:
                # With a rate, frames are only counted: packets may have been timed in decoding order.
                pairs = zip(source.pictures(), times, strict=False)
                pictures = (Picture(picture.frame, time, geometry) for picture, time in pairs)
                encode_pictures(path, pictures, _ENCODED_FPS)


def encode_pictures(path: Path, pictures: Iterable[Picture], fps: float) -> None:
    """Thins them to about `fps`, and shrinks large ones."""
    due = -float("inf")
    with VideoWriter(path, fps, crf=26) as writer:
        for picture in pictures:
            if picture.timestamp >= due:
                due = picture.timestamp + 0.75 / fps
                pixels = picture.pixels(colour=True)
                step = -(-max(pixels.shape) // _ENCODED_SIDE)
                writer.write(pixels[::step, ::step], picture.timestamp)


def _mux(location: str, kind: str, format: Format, shots: Sequence[Shot], geometry: Geometry) -> list[float]:
    """Returns the frames' times, in order."""
    timed = [
        (data, index == 0, time - shots[0].time)
        for shot in shots
        for index, (data, time) in enumerate(shot.packets)
        if time >= shots[0].time  # What is shown before the first key frame needs an earlier one.
    ]
    shown = [round(time / _TICK) for _, _, time in timed]
    order = sorted(range(len(shown)), key=shown.__getitem__)
    for earlier, later in itertools.pairwise(order):  # a muxer refuses equal times
        shown[later] = max(shown[later], shown[earlier] + 1)
    # Decoding times follow from the times of showing.
    decoded = sorted(shown)
    delay = max(decode - show for decode, show in zip(decoded, shown, strict=True))
    with av.open(location, "w", kind, {"movflags": "+faststart"} if kind == "mp4" else {}) as container:
        stream = container.add_stream_from_template(format.template, opaque=True, time_base=_TICK)
        _orient(stream, geometry)
        for (data, key, _), show, decode in zip(timed, shown, decoded, strict=True):
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, _TICK, key
            packet.pts, packet.dts, packet.duration = show, decode - delay, round(_USUAL_STEP_S / _TICK)
            container.mux(packet)
    return [float(tick * _TICK) for tick in decoded]


def _orient(stream: VideoStream, geometry: Geometry) -> None:
    """Tells players how to show the stored picture, by FFmpeg's matrix in fixed point."""
    x, y = (-(1 << 16) if flip else 1 << 16 for flip in (geometry.flip_x, geometry.flip_y))
    a, b, c, d = (0, y, x, 0) if geometry.transpose else (x, 0, 0, y)
    stream.set_display_matrix((a, b, 0, c, d, 0, 0, 0, 1 << 30))
    stream.codec_context.sample_aspect_ratio = Fraction(geometry.pixel_ratio).limit_denominator(1000)
