"""A live container: its packets are read, timed and decoded, in that order."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from harec_edge.sources.containers import UNTIMED_FORMATS, demux, explain, nominal_fps
from harec_edge.sources.live import Lost
from harec_edge.sources.packet_clock import PacketClock
from harec_edge.sources.picture import Picture
from harec_edge.sources.skipping import open_decoder
from harec_edge.sources.source import Packet, PacketHook, Skipping
from harec_edge.sources.timing import ON_ARRIVAL, STREAMED

UNDECODABLE = "it sends no frame that can be decoded"
# The wait for a key frame, in time-outs: a camera that saves bandwidth sends one only now and then.
_KEY_FRAME_TIMEOUTS = 10
_DECODER_BEHIND_S = 3.0


class _Arrival(NamedTuple):
    packet: Packet
    time: float


class _Doorman:
    """Notes when each packet comes. It has a thread of its own, because decoding would blur those times."""

    def __init__(self, receive: Callable[[], _Arrival]) -> None:
        self._arrivals: queue.SimpleQueue[_Arrival | Exception] = queue.SimpleQueue()
        self._closed = False
        self._thread = threading.Thread(target=self._run, args=(receive,), name="harec-packets", daemon=True)
        self._thread.start()

    def take(self, patience_s: float | None) -> _Arrival | None:
        try:
            arrival = self._arrivals.get(timeout=patience_s)
        except queue.Empty:
            return None
        if isinstance(arrival, Exception):
            raise arrival
        return arrival

    def close(self) -> None:
        self._closed = True
        self._thread.join()

    def _run(self, receive: Callable[[], _Arrival]) -> None:
        try:
            while not self._closed:
                self._arrivals.put(receive())
        except Exception as error:
            self._arrivals.put(error)


class StreamConnection:
    """An open live container. One whose format has no times is timed by its packets' arrival."""

    on_packet: PacketHook | None = None
    skipping: Skipping | None = None
    _when_only_other_data_comes = "timed out"

    def __init__(self, container: InputContainer, stream: VideoStream, name: str, timeout_s: float) -> None:
        self.name = name
        self.fps = nominal_fps(stream)
        self._container = container
        self._stream = stream
        self._timeout_s = timeout_s
        self._packets = self._demux()
        self._doorman: _Doorman | None = None

    def batches(self) -> Iterator[Iterable[Picture]]:
        untimed = self._container.format.name in UNTIMED_FORMATS
        doorman = self._doorman = _Doorman(self._receive) if untimed else None
        clock = PacketClock(self._stream, self.fps, ON_ARRIVAL if untimed else STREAMED)
        decoder = open_decoder(self._stream, clock.reorders, self.on_packet, self.skipping)
        decoded, decoded_at = 0, time.monotonic()
        excused_s = 0.0  # Catching up with skipped packets is no overload.
        try:
            while True:
                arrival = doorman.take(clock.patience_s()) if doorman else self._receive()
                now = time.monotonic()
                lag_s = now - arrival.time if arrival else 0.0
                behind = lag_s > _DECODER_BEHIND_S + excused_s
                yield []
                for packet, timestamp in clock.add(*arrival) if arrival else clock.flush(final=False):
                    yield decoder.decode(packet, timestamp, skip=behind)
                if doorman and self.skipping:
                    excused_s = max(min(excused_s, lag_s), time.monotonic() - now)
                if decoder.frames > decoded:
                    decoded, decoded_at = decoder.frames, now
                elif now > decoded_at + _KEY_FRAME_TIMEOUTS * self._timeout_s:
                    raise Lost(self.name, UNDECODABLE)
        except Lost:
            for timed in clock.flush():
                yield decoder.decode(*timed)
            yield decoder.drain()
            raise

    def close(self) -> None:
        if self._doorman:
            self._doorman.close()
        with av.logging.Capture():
            self._container.close()

    def _demux(self) -> Iterator[Packet]:
        """Packets of any stream. An empty one lets the caller check its deadline."""
        return demux(self._container)

    def _why_it_ended(self) -> str:
        return "the stream ended"

    def _receive(self) -> _Arrival:
        # FFmpeg's own time-out misses a camera that still sends sound.
        deadline = time.monotonic() + self._timeout_s
        try:
            with av.logging.Capture():  # As in open_input.
                for packet in self._packets:
                    if packet.size and packet.stream is self._stream:
                        return _Arrival(packet, time.monotonic())
                    if time.monotonic() > deadline:
                        raise Lost(self.name, self._when_only_other_data_comes)
            cause = self._why_it_ended()
        except av.FFmpegError as error:
            cause = explain(error)
        raise Lost(self.name, cause)
