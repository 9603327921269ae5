"""Leaves most packets undecoded while nothing moves, and catches up with them when something does."""

import math
from collections.abc import Iterable, Iterator
from time import monotonic

from av import VideoFrame
from av.video.stream import VideoStream

from harec_edge.sources.decoding import Decoder
from harec_edge.sources.picture import Picture
from harec_edge.sources.scouting import Scout
from harec_edge.sources.source import LONGEST_HOLD_S, Packet, PacketHook, Skipping
from harec_edge.sources.stillness import Cells, Residual, SizeWatch, cells_of, differ, is_dim, read_residual

_CODECS = ("h264", "hevc", "mjpeg")
_LOOK_S = 0.3  # between the pictures that are compared while every frame is decoded
_SETTLING_S = 1.5  # without a change, before anything is skipped
_GLANCE_S = 0.79  # between looks while it skips: less than the shortest visit that raises an event
_REFRESH_S = 6.1  # at most between whole pictures, while cheaper signs would show even a small person
_REPEAT_S = 0.26  # at most between repeats: the recognizer needs four frames a second
_LONGEST_STEP_S = 0.3  # a stream with fewer frames is shown as it is
_KEY_SIZE_CHANGE = 0.2  # more than a constant bit rate explains
_MOST_B_FRAMES = 4
_MOST_HELD_BYTES = 16_000_000
_BYTES_A_PACKET = 1000  # besides its data


def open_decoder(
    stream: VideoStream, reorders: bool, on_packet: PacketHook | None, skipping: Skipping | None
) -> Decoder:
    if skipping and stream.codec_context.name in _CODECS:
        return SkippingDecoder(stream, reorders, on_packet, skipping)
    return Decoder(stream, reorders, on_packet)


class SkippingDecoder(Decoder):
    """Once the picture has settled, it holds the packets from a key frame on, and gives nothing for them.

    If a later key frame is the same, they are dropped, and the last picture is repeated over their time.
    At any sign of movement, and in any doubt, they are decoded after all. So time stays in order, and no
    stretch is called still before its end has been seen.
    """

    def __init__(
        self, stream: VideoStream, reorders: bool, on_packet: PacketHook | None, skipping: Skipping
    ) -> None:
        super().__init__(stream, reorders, on_packet)
        self._skipping = skipping
        self._scout = Scout(self._codec)
        self._all_keys = self._codec.name == "mjpeg"
        self._sizes = SizeWatch()
        self._residual = Residual.UNCLEAR
        self._held: list[tuple[Packet, float]] = []  # The first is a key frame whose picture has been given.
        self._held_bytes = 0
        self._unchecked = 0  # the place there of the last key frame, unless it has been looked at
        # These are on the packets' clock.
        self._newest = self._key_at = self._looked_at = self._refreshed_at = -math.inf
        self._moved_at = math.inf
        # What later pictures are compared with.
        self._cells: Cells | None = None
        self._small_cells: Cells | None = None

    def decode(self, packet: Packet, time: float, skip: bool = False) -> Iterable[Picture]:
        self._pass_on(packet, time)
        now, step = monotonic(), time - self._newest
        if step > 0:
            self._newest = time
        is_key = packet.is_keyframe or self._all_keys
        pictures: Iterable[Picture] | None = None
        if skip or now < self._skipping.paused_until or (abs(step) > _LONGEST_STEP_S and self._is_gap(step)):
            self._note_movement(time)
        elif self._held:
            pictures = self._at_key(packet, time) if is_key else self._between_keys(packet, time)
        elif not is_key:
            self._sizes.stands_out(packet.size, time)
        elif time - self._moved_at >= _SETTLING_S and time - self._key_at <= LONGEST_HOLD_S:
            pictures = self._start_holding(packet, time)
        if is_key:
            self._key_at = time
        if pictures is None:
            return self._catch_up([(packet, time)], skip)
        self._skipping.held_at = now
        self.frames += 1
        return pictures

    def drain(self) -> Iterable[Picture]:
        yield from self._catch_up([])
        yield from super().drain()

    def _is_gap(self, step: float) -> bool:
        """A frame that B-frames depend on comes early, by as many steps as there are of them."""
        return (
            not (self._reorders and self._codec.reorder_depth) or abs(step) > _MOST_B_FRAMES * _LONGEST_STEP_S
        )

    def _note_movement(self, time: float) -> None:
        self._moved_at = time
        self._sizes.forget()

    # The next five return None if the packet, and those that are held, must be decoded.

    def _start_holding(self, key: Packet, time: float) -> list[Picture] | None:
        frame = self._unchanged_frame(key, time)
        if frame is None:
            self._moved_at = time
            return None
        last = super().drain()
        self._restart()
        self._hold_from(key, time)
        return [*last, *self._pictures_to(time, frame)]

    def _between_keys(self, packet: Packet, time: float) -> tuple[()] | None:
        if self._sizes.stands_out(packet.size, time):
            return None
        if time >= self._looked_at + _GLANCE_S and not self._sizes.is_telling:
            recent = (each for each, _ in self._held[-_MOST_B_FRAMES:] if not each.is_keyframe)
            self._residual, self._looked_at = read_residual(self._scout.residual([packet, *recent])), time
            if self._residual is Residual.MOVING:
                return None
        return self._hold(packet, time)

    def _at_key(self, key: Packet, time: float) -> Iterable[Picture] | None:
        may_wait = 2 * time - self._key_at <= self._refreshed_at + _REFRESH_S  # for the next key frame
        first, since = self._held[0]
        may_wait &= abs(key.size - first.size) < _KEY_SIZE_CHANGE * first.size
        if time < since + _GLANCE_S or (may_wait and self._is_guarded()):
            self._unchecked = len(self._held)
            return self._hold(key, time)
        self._unchecked, frame = 0, None
        if may_wait and self._scout.shrinks:
            if differ(self._small_cells, self._scout.small(key)):
                return None
        elif (frame := self._unchanged_frame(key, time)) is None:
            return None
        self._skipping.frames += len(self._held) - (frame is not None)
        self._hold_from(key, time)
        return self._pictures_to(time, frame)

    def _hold(self, packet: Packet, time: float) -> tuple[()] | None:
        self._held_bytes += packet.size + _BYTES_A_PACKET
        if self._held_bytes > _MOST_HELD_BYTES or time > self._held[0][1] + LONGEST_HOLD_S:
            return None
        self._held.append((packet, time))
        return ()

    def _unchanged_frame(self, key: Packet, time: float) -> VideoFrame | None:
        frame = self._scout.key_frame(key)
        if frame is None or differ(self._cells, cells := cells_of(frame)):
            return None
        self._cells, self._small_cells, self._refreshed_at = cells, self._scout.small(key), time
        return frame

    def _is_guarded(self) -> bool:
        """Whether the packets between key frames would show even a small person."""
        return (self._sizes.is_telling or self._residual is Residual.STILL) and not is_dim(self._cells)

    def _hold_from(self, key: Packet, time: float) -> None:
        self._held, self._held_bytes, self._looked_at = [(key, time)], 0, time
        self._sizes.learn(key.size)

    def _pictures_to(self, time: float, frame: VideoFrame | None) -> list[Picture]:
        """Repeats the last picture up to this time, which gets `frame` or one more repeat."""
        start, end = self._latest, time - (self._zero or 0.0)
        if end <= start or not (shown := self._shown or frame):
            return []
        steps, late_s = math.ceil((end - start) / _REPEAT_S), self._newest - time
        earlier = [(end - start) * step / steps for step in range(steps - 1, 0, -1)]
        pictures = [Picture(shown, end - by, self._geometry, late_s + by, True) for by in earlier]
        self._latest, self._shown = end, frame or shown
        return [*pictures, Picture(frame or shown, end, self._geometry, late_s, frame is None)]

    def _catch_up(self, more: list[tuple[Packet, float]], skip: bool = False) -> Iterator[Picture]:
        """Gives one picture at a time, since all of them together could fill the memory."""
        held, unchecked = self._held, self._unchecked
        self._held, self._unchecked = [], 0
        # One more key frame may spare the decoding of all that came before it.
        if (
            0 < unchecked < len(held)
            and not self._all_keys
            and (frame := self._unchanged_frame(*held[unchecked]))
        ):
            held = held[unchecked:]
            self._skipping.frames += unchecked - 1
            yield from self._pictures_to(held[0][1], frame)
        # In an open group, the B-frames that are shown before its key frame depend on what was dropped.
        self._skipping.frames += sum(time < held[0][1] for _, time in held)
        for packet, time in held + more:
            for picture in self._decode(packet, time, skip):
                self._look_at(picture)
                yield picture._replace(late_s=self._newest - time) if held else picture

    def _look_at(self, picture: Picture) -> None:
        time = picture.timestamp + (self._zero or 0.0)
        if abs(time - self._looked_at) >= _LOOK_S:
            self._looked_at = time
            # The cells are kept until they differ, so that a slow movement adds up.
            if differ(self._cells, cells := cells_of(picture.frame)):
                self._cells = cells
                self._note_movement(time)
