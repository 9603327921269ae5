"""Opening a container with FFmpeg, and putting its frames on a timeline."""

from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from harec_edge.errors import SourceError
from harec_edge.features.clock import ASSUMED_FPS
from harec_edge.sources.redaction import redact

MAX_PIXELS = 8192 * 8192
# Checked against a frame's header, before the decoder allocates it.
_DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
# These carry no times, and FFmpeg makes some up.
UNTIMED_FORMATS = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")
_FASTEST_FPS = 480


def open_container(
    location: str,
    name: str,
    options: dict[str, str],
    *,
    format: str | None = None,
    timeout: tuple[float, float] | None = None,
) -> tuple[InputContainer, VideoStream]:
    """Opens `location` and picks its video. Errors mention `name`, never `location`."""
    try:
        # FFmpeg's messages quote the URL, password included, if the host program has turned them on.
        with av.logging.Capture():
            container = av.open(
                location,
                format=format,
                container_options=options,  # Kept from the decoder, which has a video_size of its own.
                options=_DECODER_OPTIONS,
                metadata_errors="replace",
                timeout=timeout,
            )
    except av.FFmpegError as error:
        reason = explain(error)
    else:
        stream = container.streams.best("video")
        # FFmpeg's "tty" format would play a text file as a video of its text.
        if isinstance(stream, VideoStream) and stream.codec_context and container.format.name != "tty":
            stream.codec_context.options = dict(_DECODER_OPTIONS)
            return container, stream
        container.close()
        reason = "expected video, found none that can be decoded"
    # Raised out here so that FFmpeg's error, which holds the URL, is not its context.
    raise SourceError(f"cannot read {name}: {reason}")


def open_file(path: Path) -> tuple[InputContainer, VideoStream]:
    """Opens a local file. A playlist in disguise cannot send FFmpeg to the network."""
    options = {"protocol_whitelist": "file", "pattern_type": "none"}
    return open_container(f"file:{path}", redact(str(path)), options)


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


class Timeline:
    """Turns a container's times into seconds that start at 0 and always advance.

    A missing time is one frame after the last. After a step back, as where two recordings were joined,
    time carries on from where it was.
    """

    def __init__(self, fps: float) -> None:
        self._period = 1 / fps
        self._offset: float | None = None
        self.latest = -self._period

    def place(self, time: float | None) -> float:
        """The timestamp of the next frame, whose own time is `time`."""
        expected = self.latest + self._period
        if time is None:
            self.latest = expected
        elif self._offset is None or time + self._offset <= self.latest:
            self._offset = expected - time
            self.latest = expected
        else:
            self.latest = time + self._offset
        return self.latest
