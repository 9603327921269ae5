"""Streams in which a real clip comes between long stretches of stillness, as a camera would send them."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

Planes = NDArray[np.uint8]  # YUV420
Size = tuple[int, int]

KEY_INTERVAL_S = 2
NOISE = 2.0  # grey levels
FRESH_S = 8  # of stillness that is encoded. Any more is those packets again.
_MEGABITS = {360: 0.6, 1080: 4.0}


def encoder(name: str, height: int, fps: int) -> tuple[str, dict[str, str]]:
    """The codec and its options, for `constant` or `variable` H.264, `h265` or `mjpeg`."""
    keys, kilobits = KEY_INTERVAL_S * fps, round(1000 * _MEGABITS[height])
    x264 = {"preset": "veryfast", "g": str(keys), "sc_threshold": "0", "threads": "1"}
    rate = dict.fromkeys(("b", "maxrate", "bufsize"), f"{kilobits}k")
    x265 = {"preset": "ultrafast", "x265-params": f"keyint={keys}:scenecut=0:open-gop=0:log-level=0"}
    return {
        "constant": ("libx264", x264 | rate | {"bf": "0"}),
        "variable": ("libx264", x264 | {"crf": "23"}),
        "h265": ("libx265", x265 | rate | {"tune": "zerolatency"}),
        "mjpeg": ("mjpeg", {"qmin": "4", "qmax": "4"}),
    }[name]


def read_clip(path: Path, size: Size) -> tuple[list[Planes], int]:
    """Its frames and its rate. It keeps its shape, and its first frame, stretched, fills the sides."""
    with av.open(path) as container:
        fps = round(container.streams.video[0].average_rate or 25)
        frames = list(container.decode(video=0))
    canvas = frames[0].reformat(*size, "rgb24").to_ndarray()
    width = min(size[0], size[1] * frames[0].width // frames[0].height)
    planes = []
    for frame in frames:
        canvas[:, (size[0] - width) // 2 :][:, :width] = frame.reformat(width, size[1], "rgb24").to_ndarray()
        planes.append(np.asarray(av.VideoFrame.from_ndarray(canvas).to_ndarray(format="yuv420p"), np.uint8))
    return planes, fps


def film(path: Path, clip: list[Planes], fps: int, kind: str, before_s: float, after_s: float) -> None:
    """Holds the first and the last frame for about these times, under fresh noise."""
    keys = KEY_INTERVAL_S * fps
    fresh = FRESH_S * fps
    # The clip begins anywhere between two key frames, and each stretch that is repeated is a settled one.
    lead = keys + fresh + round(before_s * fps) % keys
    tail = keys + fresh + -(lead + len(clip)) % keys
    frames = itertools.chain([clip[0]] * lead, clip, [clip[-1]] * tail)
    once = path.with_suffix(".once.mkv")
    _encode(once, _noisy(frames), clip[0].shape, fps, kind)
    with av.open(once) as source, av.open(path, "w") as out:
        stream = out.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux() if packet.size]
        total = len(packets)
        first, last = range(keys, keys + fresh), range(total - fresh, total)
        order = [
            *range(first.stop),
            *itertools.islice(itertools.cycle(first), max(round(before_s * fps) - lead, 0) // keys * keys),
            *range(first.stop, total),
            *itertools.islice(itertools.cycle(last), max(round(after_s * fps) - tail, 0) // keys * keys),
        ]
        for place, index in enumerate(order):
            old = packets[index]
            packet = av.Packet(bytes(old))
            packet.stream, packet.is_keyframe, packet.time_base = stream, old.is_keyframe, Fraction(1, fps)
            packet.pts = round((old.pts or 0) * (old.time_base or 0) * fps) + place - index
            packet.dts = place - 2
            out.mux(packet)
    once.unlink()


def _noisy(frames: Iterable[Planes]) -> Iterator[Planes]:
    random, noise = np.random.default_rng(0), None
    for frame in frames:
        if noise is None:
            noise = random.normal(0, NOISE, 4 * frame.size).round().astype(np.int16)
        grain = noise[random.integers(3 * frame.size) :][: frame.size].reshape(frame.shape)
        yield np.clip(frame + grain, 0, 255).astype(np.uint8)


def _encode(path: Path, frames: Iterable[Planes], shape: tuple[int, ...], fps: int, kind: str) -> None:
    height, width = shape[0] * 2 // 3, shape[1]
    codec, options = encoder(kind, height, fps)
    with av.open(path, "w") as out:
        stream = out.add_stream(codec, fps, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = width, height
        stream.pix_fmt = "yuvj420p" if kind == "mjpeg" else "yuv420p"
        for frame in frames:
            out.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "yuv420p")))
        out.mux(stream.encode())
