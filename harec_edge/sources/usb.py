"""A USB camera, through FFmpeg's Video4Linux input."""

import time
from collections.abc import Iterator
from pathlib import Path

import av
from av.container import Flags

from harec_edge.sources.decoding import open_container
from harec_edge.sources.source import Packet
from harec_edge.sources.streams import StreamConnection

_POLL_S = 0.01


class UsbCamera(StreamConnection):
    """An open camera. Its driver picks the nearest size and rate that it has."""

    def __init__(self, device: Path, size: tuple[int, int], fps: float | None, timeout_s: float) -> None:
        # A blocking read waits in the driver, where no time-out reaches it.
        options = {"video_size": f"{size[0]}x{size[1]}", "fflags": f"+{Flags.non_block.value}"}
        if fps:
            options["framerate"] = str(fps)
        name = f"camera {device}"
        opened = open_container(str(device), name, options, format="v4l2", timeout=(timeout_s, timeout_s))
        super().__init__(*opened, name, timeout_s)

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
    return copy
