"""Writes shots as an MP4 file that browsers play, encoding them only if it must."""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from harec_edge.files import atomic_path
from harec_edge.service.reel import Format, Shot
from harec_edge.sources import open_source
from harec_edge.sources.picture import Picture
from harec_edge.sources.writer import VideoWriter

_TICK = Fraction(1, 90_000)
_USUAL_STEP_S = 0.04
_ENCODED_FPS = 15
_ENCODED_SIDE = 960


def write_clip(path: Path, shots: Sequence[Shot], geometry: Mapping[str, Any]) -> None:
    """`geometry` holds the options of `open_source` that turn or stretch this camera's picture."""
    format = shots[0].format
    if format is None:
        stills = (shot.still._replace(timestamp=shot.time) for shot in shots if shot.still)
        encode_pictures(path, stills, _ENCODED_FPS)
    elif format.plays_in_browsers and not geometry:
        with atomic_path(path) as partial:
            _mux(f"file:{partial}", "mp4", format, shots)
    else:
        # In memory, to spare the SD card.
        with os.fdopen(os.memfd_create("clip"), "rb") as memory:
            location = f"/proc/self/fd/{memory.fileno()}"
            times = _mux(f"file:{location}", "matroska", format, shots)
            with open_source(location, **geometry) as source:
                # Packets with no times of their own were timed in decoding order.
                pairs = zip(source.pictures(), times, strict=False)
                pictures = (picture._replace(timestamp=time) for picture, time in pairs)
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


def _mux(location: str, kind: str, format: Format, shots: Sequence[Shot]) -> list[float]:
    """Returns the frames' times, in order."""
    timed = _timed_packets(shots)
    shown = [round(time / _TICK) for _, _, time in timed]
    order = sorted(range(len(shown)), key=shown.__getitem__)
    for earlier, later in itertools.pairwise(order):  # a muxer refuses equal times
        shown[later] = max(shown[later], shown[earlier] + 1)
    # Decoding times follow from the times of showing, which is all that some sources give.
    decoded = sorted(shown)
    delay = max(decode - show for decode, show in zip(decoded, shown, strict=True))
    with av.open(location, "w", kind, {"movflags": "+faststart"} if kind == "mp4" else {}) as container:
        stream = container.add_stream_from_template(format.template, opaque=True, time_base=_TICK)
        for (data, key, _), show, decode in zip(timed, shown, decoded, strict=True):
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, _TICK, key
            packet.pts, packet.dts, packet.duration = show, decode - delay, round(_USUAL_STEP_S / _TICK)
            container.mux(packet)
    return [float(tick * _TICK) for tick in decoded]


def _timed_packets(shots: Sequence[Shot]) -> list[tuple[bytes, bool, float]]:
    """Each packet, whether it is a key frame, and when it is shown, counted from the first."""
    timed: list[tuple[bytes, bool, float]] = []
    previous, start, latest = None, 0.0, 0.0
    for shot in shots:
        offsets = _offsets(shot)
        if previous:
            start = max(start + _interval(previous, shot), latest + 0.001)
        for index, ((data, _, _), offset) in enumerate(zip(shot.packets, offsets, strict=True)):
            if previous or offset >= 0:  # what is shown before the first key frame needs an earlier one
                timed.append((data, index == 0, start + offset))
        previous, latest = shot, start + max(offsets)
    return timed


def _offsets(shot: Shot) -> list[float]:
    """From its key frame, by the camera's own clock unless that is missing or has jumped."""
    arrivals = [time - shot.time for _, _, time in shot.packets]
    stamps = [pts for _, pts, _ in shot.packets if pts is not None]
    if shot.format and shot.format.tick_s and len(stamps) == len(arrivals):
        own = [(pts - stamps[0]) * shot.format.tick_s for pts in stamps]
        if min(own) > -1 and max(own) < arrivals[-1] + 5:
            return own
    return arrivals


def _interval(earlier: Shot, later: Shot) -> float:
    arrival, first, second = later.time - earlier.time, earlier.packets[0][1], later.packets[0][1]
    tick_s = later.format.tick_s if later.format and later.format is earlier.format else None
    own = (second - first) * tick_s if tick_s and first is not None and second is not None else 0
    return own if 0 < own < arrival + 5 else arrival
