"""Frames with timestamps from files, image folders, cameras and streams.

PyAV is imported only below this package, and only once a source is opened.
"""

import math
import os
import re
from functools import partial
from pathlib import Path

from harec_edge.errors import HarecTypeError, HarecValueError, SourceError
from harec_edge.features.clock import checked_number
from harec_edge.sources.geometry import MAX_PIXEL_RATIO
from harec_edge.sources.redaction import looks_like_url, redact_source
from harec_edge.sources.source import Feed, PacketHook, Skipping, Source, StatusChange

__all__ = ["Source", "StatusChange", "open_source"]

# Spaces and quotes come along when a URL is pasted, or kept in a file of variables.
_URL = re.compile(r"""\s*(["']?)([A-Za-z][A-Za-z0-9+]+://.*?)\1\s*""", re.DOTALL)
_STDIN = Path("/dev/stdin")


def open_source(
    source: str | int | os.PathLike[str],
    *,
    colour: bool = True,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    timeout_s: float = 3.0,
    reconnect: bool = True,
    rotate: int = 0,
    pixel_ratio: float | None = None,
    certificate: str | os.PathLike[str] | None = None,
    on_packet: PacketHook | None = None,
    skip_still: bool = False,
) -> Source:
    """Opens a source of `(frame, timestamp)` pairs, with timestamps in seconds from its first frame.

    Args:
        source: A video file, a folder of images, a USB camera's number or `/dev` path, `"picamera"`
            (`"picamera:1"` for the second one), a stream's URL, a pipe, or `"-"` for standard input.
        colour: BGR frames if true. Otherwise read-only grey frames, which cost no conversion.
        fps: The rate of an image folder, the rate to ask of a camera, or a rate that replaces a
            recording's own timestamps. A live stream sets its own.
        size: The width and height to ask of a camera; 640x480 by default.
        timeout_s: How long a live source or a pipe may stay silent before it counts as lost.
        reconnect: Whether a lost source is waited for. If not, the loss raises `SourceError`.
        rotate: Degrees clockwise, a multiple of 90, after any turn that the video itself declares.
        pixel_ratio: A stored pixel's width over its height, in place of what the video declares.
        certificate: A PEM file to trust in place of the system's: the camera's own, or its issuer's.
        on_packet: Called with each compressed video packet and its timestamp, on the thread that decodes.
        skip_still: Saves most of the decoding of H.264, H.265 and MJPEG while nothing moves. The last
            picture is then repeated five times a second, and frames can come a key-frame interval late.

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
    if checked_number(rotate, "rotate") % 90:
        raise HarecValueError(f"expected 0, 90, 180 or 270 degrees clockwise as rotate, got {rotate}")
    if pixel_ratio is not None:
        pixel_ratio = checked_number(pixel_ratio, "pixel_ratio")
        if not 1 / MAX_PIXEL_RATIO <= pixel_ratio <= MAX_PIXEL_RATIO:
            raise HarecValueError(
                f"expected a pixel's width over its height, from 1/{MAX_PIXEL_RATIO} to {MAX_PIXEL_RATIO}, "
                f"as pixel_ratio, got {pixel_ratio:g}"
            )
    trusted = None if certificate is None else Path(certificate)
    skipping = Skipping() if skip_still else None
    feed = _open_feed(source, fps, size or (640, 480), timeout_s, reconnect, trusted, on_packet, skipping)
    feed.on_packet, feed.skipping = on_packet, skipping
    return Source(feed, colour, int(rotate), pixel_ratio)


def _open_feed(
    source: str | int | os.PathLike[str],
    fps: float | None,
    size: tuple[int, int],
    timeout_s: float,
    reconnect: bool,
    certificate: Path | None,
    on_packet: PacketHook | None,
    skipping: Skipping | None,
) -> Feed:
    from harec_edge.sources import images, live, picamera, pipes, urls, usb, video

    if isinstance(source, str | int):
        text = str(source)
        if match := _URL.fullmatch(text):
            server = urls.Server(match[2], fps, timeout_s, certificate)
            first = server.connect()
            if isinstance(first, video.VideoFile):
                return first
            return live.LiveFeed(first, server.reconnect if reconnect else None, on_packet, skipping)
        if match := re.fullmatch(r"picamera(?::([0-9]+))?", text):
            connect = partial(picamera.PiCamera, int(match[1] or 0), size, fps, timeout_s)
            return live.LiveFeed(connect(), connect if reconnect else None, on_packet, skipping)
        if re.fullmatch(r"[0-9]+", text):
            source = f"/dev/video{int(text)}"
        elif text == "-":
            source = _STDIN
    if looks_like_url(text := os.fspath(source) if isinstance(source, os.PathLike) else str(source)):
        raise SourceError(
            f"cannot read {redact_source(text)}: No such file, and a URL begins as rtsp://host or http://host"
        )
    path = Path(text)
    if path.is_fifo() or (path == _STDIN and not path.is_file()):
        return pipes.PipeFeed(
            None if path == _STDIN else path, fps, timeout_s, reconnect, on_packet, skipping
        )
    if path.is_char_device() or str(path).startswith(("/dev/video", "/dev/v4l/")):
        plug_in = partial(usb.UsbCamera, path, size, fps, timeout_s)
        return live.LiveFeed(plug_in(), plug_in if reconnect else None, on_packet, skipping)
    if path.is_dir():
        return images.ImageFolder(path, fps)
    recording = video.open_video(path, fps)
    recording.use_every_core()
    return recording
