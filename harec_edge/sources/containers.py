"""Opening a container with FFmpeg."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from harec_edge.errors import SourceError
from harec_edge.features.clock import ASSUMED_FPS
from harec_edge.sources.redaction import redact
from harec_edge.sources.source import Packet

MAX_PIXELS = 8192 * 8192
# Checked against a frame's header, before the decoder allocates it.
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
# These carry no times, and FFmpeg makes some up.
UNTIMED_FORMATS = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")
# Five seconds by default, which a live source would have to wait.
BRIEF_ANALYSIS = {"analyzeduration": "300000"}
_PAST_DAMAGE = {"resync_size": str(2**31 - 1)}  # By default MPEG-TS gives up on a hole of over 64 KiB.
_INDEX_BYTES_A_FRAME = 64  # with those of its sound
_TRAILER_BYTES = 1 << 20
_FASTEST_FPS = 480


class CannotOpen(SourceError):
    """`kind` is the class of FFmpeg's error, which itself holds the URL."""

    kind: type[av.FFmpegError] = av.FFmpegError


def open_input(location: Any, name: str, options: dict[str, str], **arguments: Any) -> InputContainer:
    """Opens a URL or a file object, with `av.open`'s arguments. Errors mention `name`, never `location`."""
    try:
        # FFmpeg's messages quote the URL, password included, if the host program has turned them on.
        with av.logging.Capture():
            container: InputContainer = av.open(
                location,
                "r",
                container_options=options,  # Kept from the decoder, which has a video_size of its own.
                options=DECODER_OPTIONS,
                metadata_errors="replace",
                **arguments,
            )
            return container
    except av.FFmpegError as error:
        failure = CannotOpen(f"cannot read {name}: {explain(error)}")
        failure.kind = type(error)
    # Raised out here so that FFmpeg's error, which holds the URL, is not its context.
    raise failure


def open_container(
    location: Any, name: str, options: dict[str, str], **arguments: Any
) -> tuple[InputContainer, VideoStream]:
    """Opens as `open_input` does, and picks the video."""
    container = open_input(location, name, _PAST_DAMAGE | options, **arguments)
    stream = container.streams.best("video")
    # FFmpeg's "tty" format would play a text file as a video of its text.
    if isinstance(stream, VideoStream) and stream.codec_context and container.format.name != "tty":
        stream.codec_context.options = dict(DECODER_OPTIONS)
        return container, stream
    container.close()
    raise SourceError(f"cannot read {name}: expected video, found none that can be decoded")


def open_file(path: Path) -> tuple[InputContainer, VideoStream]:
    """Opens a local file. A playlist in disguise cannot send FFmpeg to the network."""
    options = {"protocol_whitelist": "file", "pattern_type": "none"}
    location, name = f"file:{path}", redact(str(path))
    container, stream = open_container(location, name, options)
    if container.format.name == "avi" and _is_indexed_to_the_end(container, stream):
        # It then goes by the index. Otherwise it counts frames, and a hole moves every later time.
        container.close()
        return open_container(location, name, options | {"fflags": "+sortdts"})
    return container, stream


def _is_indexed_to_the_end(container: InputContainer, stream: VideoStream) -> bool:
    index = stream.index_entries
    if not len(index):
        return False
    beyond = (container.size or 0) - index[-1].pos - index[-1].size
    return beyond < len(index) * _INDEX_BYTES_A_FRAME + _TRAILER_BYTES


def demux(container: InputContainer) -> Iterator[Packet]:
    """The packets of every stream. At the end, PyAV trips over any stream that damage has made up."""
    with suppress(IndexError):
        yield from container.demux()


def explain(error: av.FFmpegError) -> str:
    """FFmpeg's reason, without the location that its own message holds."""
    if isinstance(error, av.error.ExitError):
        return "timed out"
    if isinstance(error, av.error.InvalidDataError | av.error.EOFError):
        return "expected video, got data that is damaged or of another kind"
    return str(error.strerror)


def nominal_fps(stream: VideoStream) -> float:
    """The rate that the stream declares. One with uneven times may declare its clock's rate instead."""
    rates = (stream.guessed_rate, stream.average_rate)
    return next((float(rate) for rate in rates if rate and rate <= _FASTEST_FPS), ASSUMED_FPS)
