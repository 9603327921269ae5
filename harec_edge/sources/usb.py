"""A USB camera, through FFmpeg's Video4Linux input."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
from av.container import Flags, InputContainer
from av.video.stream import VideoStream

from harec_edge.errors import SourceError
from harec_edge.features.clock import ASSUMED_FPS
from harec_edge.sources.containers import nominal_fps, open_container
from harec_edge.sources.source import Packet
from harec_edge.sources.streams import StreamConnection

_POLL_S = 0.01
_AMPLE_FPS = 25
_NEAR_ENOUGH = 0.95


def _open_fastest(
    device: Path, name: str, size: tuple[int, int], fps: float | None, timeout_s: float
) -> tuple[InputContainer, VideoStream]:
    """FFmpeg prefers raw formats, which need no decoding. But USB 2 is often too narrow for their rate."""
    options = {
        "video_size": f"{size[0]}x{size[1]}",
        "framerate": str(fps or ASSUMED_FPS),
        # A blocking read waits in the driver, where no time-out reaches it.
        "fflags": f"+{Flags.non_block.value}",
    }

    def open_as(**choice: str) -> tuple[InputContainer, VideoStream]:
        return open_container(str(device), name, options | choice, format="v4l2", timeout=timeout_s)

    container, stream = open_as()
    raw_fps = nominal_fps(stream)
    if raw_fps >= _NEAR_ENOUGH * (fps or _AMPLE_FPS) or stream.codec_context.name == "mjpeg":
        return container, stream
    container.close()
    with suppress(SourceError):  # The camera has no MJPEG.
        container, stream = open_as(input_format="mjpeg")
        if nominal_fps(stream) > raw_fps:
            return container, stream
        container.close()
    return open_as()


class UsbCamera(StreamConnection):
    """An open camera. Its driver picks the nearest size and rate that it has."""

    def __init__(self, device: Path, size: tuple[int, int], fps: float | None, timeout_s: float) -> None:
        name = f"camera {device}"
        super().__init__(*_open_fastest(device, name, size, fps, timeout_s), name, timeout_s)

    def _demux(self) -> Iterator[Packet]:
        while True:
            try:
                # Through map, so that no name here keeps the driver's packet alive.
                yield from map(_copy, self._container.demux())
                return
            except av.error.BlockingIOError:
                time.sleep(_POLL_S)
                yield av.Packet()  # Lets the caller check its deadline.


def _copy(packet: Packet) -> Packet:
    """A raw frame shares its packet's memory, and the driver's is unmapped when the camera closes."""
    copy: Packet = av.Packet(packet.size)
    if packet.size:
        memoryview(copy)[:] = memoryview(packet)
    copy.stream, copy.pts, copy.time_base = packet.stream, packet.pts, packet.time_base
    copy.is_keyframe = packet.is_keyframe
    return copy
