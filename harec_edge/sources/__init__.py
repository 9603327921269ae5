"""Frames with timestamps from files, image folders, cameras and streams.

PyAV is imported only below this package, and only once a source is opened.
"""

import math
import os
import re
from pathlib import Path

from harec_edge.errors import HarecTypeError, HarecValueError
from harec_edge.sources.source import Feed, PacketHook, Source, StatusChange

__all__ = ["Source", "StatusChange", "open_source"]


def open_source(
    source: str | int | os.PathLike[str],
    *,
    colour: bool = True,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    timeout_s: float = 3.0,
    reconnect: bool = True,
    on_packet: PacketHook | None = None,
) -> Source:
    """Opens a source of `(frame, timestamp)` pairs, with timestamps in seconds from its first frame.

    Args:
        source: A video file, a folder of images, a USB camera's number or `/dev` path, `"picamera"`
            (`"picamera:1"` for the second one) or a stream's URL.
        colour: BGR frames if true. Otherwise read-only grey frames, which cost no conversion.
        fps: The rate of an image folder, the rate to ask of a camera, or a rate that replaces a file's
            own timestamps. A stream sets its own.
        size: The width and height to ask of a camera; 640x480 by default.
        timeout_s: How long a live source may stay silent before it counts as lost.
        reconnect: Whether a lost live source is opened again. If not, the loss raises `SourceError`.
        on_packet: Called with each compressed video packet and its timestamp, on the thread that decodes.

    Raises:
        SourceError: The source cannot be opened.
    """
    if isinstance(source, bool) or not isinstance(source, str | int | os.PathLike):
        raise HarecTypeError(f"expected a path, URL or camera number as source, got {type(source).__name__}")
    if source == "":
        raise HarecValueError("expected a path, URL or camera number as source, got an empty string")
    for name, value in (("fps", fps), ("timeout_s", timeout_s)):
        if value is not None and not 0 < value < math.inf:
            raise HarecValueError(f"expected a positive number as {name}, got {value}")
    if size is not None and not (len(size) == 2 and all(side > 0 for side in size)):
        raise HarecValueError(f"expected a positive width and height as size, got {size}")
    feed = _open_feed(source, fps, size or (640, 480), timeout_s, reconnect, on_packet)
    feed.on_packet = on_packet
    return Source(feed, colour)


def _open_feed(
    source: str | int | os.PathLike[str],
    fps: float | None,
    size: tuple[int, int],
    timeout_s: float,
    reconnect: bool,
    on_packet: PacketHook | None,
) -> Feed:
    from harec_edge.sources import images, live, picamera, streams, usb, video

    if isinstance(source, str | int):
        text = str(source)
        if re.match(r"[A-Za-z][A-Za-z0-9+]+://", text):
            return streams.open_url(text, timeout_s, reconnect, on_packet)
        if match := re.fullmatch(r"picamera(?::([0-9]+))?", text):
            number = int(match[1] or 0)
            return live.LiveFeed(lambda: picamera.PiCamera(number, size, fps, timeout_s), reconnect)
        source = f"/dev/video{int(text)}" if re.fullmatch(r"[0-9]+", text) else text
    path = Path(source)
    if path.is_char_device() or str(path).startswith(("/dev/video", "/dev/v4l/")):
        return live.LiveFeed(lambda: usb.UsbCamera(path, size, fps, timeout_s), reconnect, None, on_packet)
    if path.is_dir():
        return images.ImageFolder(path, fps)
    recording = video.open_video(path, fps)
    recording.use_every_core()
    return recording
