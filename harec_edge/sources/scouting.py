"""Decodes single packets out of turn, so that the stream's own decoder is not disturbed."""

from operator import attrgetter

import av
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType

from harec_edge.sources.containers import DECODER_OPTIONS
from harec_edge.sources.source import Packet
from harec_edge.sources.stillness import Cells, cell_side, cells_of

# Otherwise a decoder withholds a frame whose references are missing. One that it cannot decode even
# so must be an error, or it would show whatever its buffer last held.
_WITHOUT_REFERENCES = {"flags2": "+showall", "flags": "+output_corrupt", "err_detect": "+explode"}


class Scout:
    def __init__(self, codec: VideoCodecContext) -> None:
        self._whole = _like(codec, _WITHOUT_REFERENCES)
        shrinking = {"lowres": str(cell_side(codec.width, codec.height).bit_length() - 1)}
        self._small = _like(codec, shrinking) if codec.name == "mjpeg" else None

    @property
    def shrinks(self) -> bool:
        """Whether `small` can stand in for `key_frame`."""
        return self._small is not None

    def key_frame(self, packet: Packet) -> av.VideoFrame | None:
        """None if it is damaged, or is only where a gradual refresh begins."""
        frame = _decode_alone(self._whole, packet)
        return frame if frame and frame.pict_type == PictureType.I and not frame.is_corrupt else None

    def small(self, packet: Packet) -> Cells | None:
        """A JPEG, decoded straight to the size of its cells."""
        frame = _decode_alone(self._small, packet) if self._small else None
        return cells_of(frame, 1) if frame else None

    def residual(self, packets: list[Packet]) -> Cells | None:
        """What the largest of these adds to the frames before it. A B-frame holds too little to show that."""
        # Several, because H.264 cannot begin at a frame whose number has wrapped round to 0.
        for packet in sorted(packets, key=attrgetter("size"), reverse=True):
            if frame := _decode_alone(self._whole, packet):
                return cells_of(frame)
        return None


def _like(codec: VideoCodecContext, options: dict[str, str]) -> VideoCodecContext:
    context = av.CodecContext.create(codec.codec)
    assert isinstance(context, VideoCodecContext)
    context.extradata, context.thread_count, context.options = codec.extradata, 1, DECODER_OPTIONS | options
    return context


def _decode_alone(context: VideoCodecContext, packet: Packet) -> av.VideoFrame | None:
    try:
        with av.logging.Capture():  # It complains of each missing reference.
            frames = context.decode(packet) + context.decode(None)
    except av.FFmpegError:
        frames = []
    context.flush_buffers()
    return frames[-1] if frames else None
