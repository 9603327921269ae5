"""Plays UR Fall through each kind of source and each distortion, and compares the falls with the clean files.

Usage: python benchmarks/cameras.py DATA/urfd [WORD...]    # only the rows whose names hold one of the words

The cameras are the tests' stand-ins, on 127.0.0.1, so it needs the [test] extra, gcc, openssl and mediamtx.
They play in real time, several at once, so the machine must be quiet. The exit status is 1 if a count is off
by more than one in any row but the control.
"""

import logging
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np

from harec_edge import Model, Recognizer, SourceError, open_source
from harec_edge.sources.picture import Pixels
from video_sets import clip_rows

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support import videos
from support.fakes import http_camera as http
from support.fakes import picamera2, usb_camera
from support.fakes.rtsp_server import RtspServer

FPS = 30
AT_ONCE = 8
# Without loss, so that a row shows its own distortion and not compression's too.
H264 = {"preset": "ultrafast", "qp": "0", "threads": "1"}
COMPRESSED = {"qp": "-1", "crf": "23", "g": "24"}
CONTROL = "Compressed again, as a control"
TICK = Fraction(1, 90_000)

Frames = Iterable[tuple[Pixels, float | None]]


class Take(NamedTuple):
    """One clip, a folder for what is made from it, and what must be closed afterwards."""

    path: Path
    frames: list[Pixels]
    folder: Path
    stack: ExitStack
    seed: int

    @property
    def times(self) -> np.ndarray:
        return np.arange(len(self.frames)) / FPS

    def write(self, suffix: str = "mp4", frames: list[Pixels] | None = None, **options: Any) -> Path:
        path = self.folder / f"clip.{suffix}"
        return videos.write_video(
            path, frames or self.frames, fps=FPS, pixels="gray", tick=TICK, **H264 | options
        )

    def jpegs(self, edit: Callable[[Pixels], Pixels] = lambda frame: frame) -> list[bytes]:
        return [videos.encode_image(edit(frame), "jpg", qmin="2", qmax="2") for frame in self.frames]

    def serve(self, answer: Callable[[Any], None], certificate: Path | None = None) -> str:
        return self.stack.enter_context(http.serving(answer, certificate))


def read(source: str | Path, **options: Any) -> Frames:
    """Until the file ends or the camera is lost."""
    with open_source(source, colour=False, reconnect=False, **options) as frames:
        try:
            yield from frames
        except SourceError:
            if not frames.live:
                raise


def clean(take: Take) -> Frames:
    return read(take.path)


def squeezed(take: Take, size: tuple[int, int], declared: bool = True) -> Frames:
    scaled = [videos.as_frame(frame).reformat(*size) for frame in take.frames]
    frames, ratio = [frame.to_ndarray() for frame in scaled], Fraction(320 * size[1], 240 * size[0])
    if declared:
        return read(take.write(frames=frames, pixel_ratio=ratio))
    return read(take.write(frames=frames), pixel_ratio=ratio)


def tagged(take: Take, edit: Callable[[Pixels], Pixels], **tags: Any) -> Frames:
    return read(take.write(frames=list(map(edit, take.frames)), **tags))


def mounted(take: Take, degrees: int) -> Frames:
    return read(take.write(frames=[np.rot90(frame, degrees // 90) for frame in take.frames]), rotate=degrees)


def mirrored_photos(take: Take) -> Frames:
    for number, jpeg in enumerate(take.jpegs(np.fliplr)):
        (take.folder / f"{number}.jpg").write_bytes(videos.with_exif_orientation(jpeg, 2))
    return read(take.folder, fps=FPS)


def lossy(take: Take) -> Frames:
    path = take.write("ts", **COMPRESSED)
    path.write_bytes(videos.lose_datagrams(path.read_bytes(), 0.02, take.seed))
    return read(path)


def bunched(take: Take, sizes: tuple[int, int], by_last: bool) -> Frames:
    lengths = np.random.default_rng(take.seed).integers(*sizes, len(take.frames), endpoint=True)
    bunches = np.split(take.times, np.cumsum(lengths))
    stamps = [bunch[-by_last] + np.arange(len(bunch)) * 1e-3 for bunch in bunches if len(bunch)]
    return read(take.write(times=np.concatenate(stamps)))


def after_idling(take: Take) -> Frames:
    times = np.concatenate((np.arange(6) * 5, 30 + take.times))
    return read(take.write("mkv", take.frames[:1] * 6 + take.frames, times=times))


def after_damage(take: Take) -> Frames:
    """Four seconds of an empty picture come first, with a hole. Only their times can matter."""
    path = take.write("ts", [np.zeros_like(take.frames[0])] * 4 * FPS + take.frames, g=str(FPS))
    content = bytearray(path.read_bytes())
    content[10_000:30_000] = bytes(100_000)
    path.write_bytes(content)
    return ((frame, time - 4) for frame, time in read(path) if time > 4 - 0.5 / FPS)


def untimed(take: Take, pause_s: float) -> Frames:
    for frame, _ in read(take.path):
        time.sleep(pause_s)
        yield frame, None


def piped(take: Take) -> Frames:
    os.mkfifo(pipe := take.folder / "pipe")
    take.stack.enter_context(subprocess.Popen(["cp", take.write("h264"), pipe]))
    return read(pipe, fps=FPS)


def downloaded(take: Take, suffix: str) -> Frames:
    return read(
        take.serve(http.whole(take.write(suffix).read_bytes())), fps=FPS if suffix == "h264" else None
    )


def mjpeg(take: Take, arrivals: Callable[[Take], np.ndarray] = lambda take: take.times) -> Frames:
    return read(take.serve(http.paced(http.MULTIPART, map(http.part, take.jpegs()), arrivals(take))))


def stalling(take: Take) -> np.ndarray:
    """Silences of 0.2 to 1.2 s, at random, after which everything that is late comes at once."""
    random, arrivals = np.random.default_rng(take.seed), take.times
    for start in np.cumsum(random.uniform(0.5, 2, 20)):
        end = start + random.uniform(0.2, 1.2)
        arrivals[(start < arrivals) & (arrivals < end)] = end
    return arrivals + random.uniform(0, 0.02, len(arrivals))


def loose_mjpeg_over_https(take: Take) -> Frames:
    parts = [http.sized(jpeg) + b"\r\n" + http.BOUNDARY for jpeg in take.jpegs()]
    certificate = http.make_certificate(take.folder / "camera.pem")
    return read(
        take.serve(http.paced(http.MULTIPART, parts, take.times), certificate), certificate=certificate
    )


def snapshots(take: Take) -> Frames:
    jpegs, began = take.jpegs(), cache(time.monotonic)

    def answer(request: Any) -> None:
        first = began()
        if (number := int((time.monotonic() - first) * FPS)) < len(jpegs):
            request.wfile.write(http.OK + http.sized(jpegs[number]))
        else:
            request.send_error(503)

    return read(take.serve(answer), timeout_s=1)


def fragmented_mp4(take: Take) -> Frames:
    content = np.frombuffer(take.write(container=http.FRAGMENTED_MP4).read_bytes(), np.uint8)
    pieces = map(bytes, np.array_split(content, len(take.frames)))
    return read(take.serve(http.paced(http.OK + b"\r\n", pieces, take.times)))


def rtsp(take: Take, transport: str) -> Frames:
    """White frames, which are not passed on, fill the time until the reader has joined."""
    server, joined = RtspServer(take.folder, take.stack, transport), threading.Event()
    server.start(until="listener opened")
    output = take.stack.enter_context(av.open(server.url, "w", "rtsp", {"rtsp_transport": transport}))
    options = H264 | {"tune": "zerolatency", "g": str(FPS)}
    stream = output.add_stream("libx264", FPS, options, width=320, height=240, pix_fmt="gray")
    output.start_encoding()

    def film() -> Iterator[Pixels]:
        while not joined.is_set():
            yield np.full_like(take.frames[0], 255)
        yield from take.frames

    def publish() -> None:
        began = time.monotonic()
        for number, pixels in enumerate(film()):
            time.sleep(max(began + number / FPS - time.monotonic(), 0))
            frame = videos.as_frame(pixels)
            frame.pts = number
            output.mux(stream.encode(frame))

    publisher = threading.Thread(target=publish)
    publisher.start()
    take.stack.callback(publisher.join)
    take.stack.callback(joined.set)
    for frame, timestamp in read(server.url, timeout_s=2):
        joined.set()
        if frame.min() < 200:
            yield frame, timestamp


def usb(take: Take, raw_fps: int) -> Frames:
    raw = [np.dstack((frame, np.full_like(frame, 128))).tobytes() for frame in take.frames]
    films = {"YUYV": (raw_fps, raw), "MJPEG": (FPS, take.jpegs())}
    for kind, (fps, frames) in films.items():
        film = usb_camera.write_film(take.folder / kind, frames[:: FPS // fps])
        os.environ[f"FAKE_{kind}"] = f"{fps} {film}"
    return read(usb_camera.DEVICE, size=(320, 240), timeout_s=1)


def pi_camera(take: Take) -> Frames:
    sys.modules["picamera2"], picamera2.Picamera2.clip = picamera2, take.path
    with open_source("picamera", colour=False, size=(320, 240)) as source:
        for frame, timestamp in source:
            if timestamp > take.times[-1] + 0.5 / FPS:  # The stand-in has begun the clip again.
                return
            yield frame, timestamp


SOURCES = {
    "Clean files": clean,
    CONTROL: lambda take: read(take.write(**COMPRESSED)),
    "Half height, declared": partial(squeezed, size=(320, 120)),
    "Half width, declared": partial(squeezed, size=(160, 240)),
    "Half height, with `pixel_ratio`": partial(squeezed, size=(320, 120), declared=False),
    "Mirror tag": partial(tagged, edit=np.fliplr, mirror=True),
    "Quarter turn and mirror tag": partial(
        tagged, edit=lambda f: np.rot90(np.fliplr(f), -1), rotation=90, mirror=True
    ),
    "Photos with mirrored EXIF": mirrored_photos,
    "Upside down, with `rotate`": partial(mounted, degrees=180),
    "On its side, with `rotate`": partial(mounted, degrees=90),
    "Compressed again, and 2% of datagrams lost": lossy,
    "Stamped in bunches of 8": partial(bunched, sizes=(8, 8), by_last=False),
    "Stamped in bunches of 2 to 20, at their ends": partial(bunched, sizes=(2, 20), by_last=True),
    "After idle frames 5 s apart": after_idling,
    "After a hole in the file": after_damage,
    "H.264 through a pipe": piped,
    "A `.ts` URL": partial(downloaded, suffix="ts"),
    "A `.h264` URL": partial(downloaded, suffix="h264"),
    "No timestamps, read at 12 ms a frame": partial(untimed, pause_s=0.012),
    "No timestamps, read at 100 ms a frame": partial(untimed, pause_s=0.1),
    "MJPEG": mjpeg,
    "MJPEG in a burst each second": partial(mjpeg, arrivals=lambda take: np.ceil(take.times)),
    "MJPEG with random stalls and jitter": partial(mjpeg, arrivals=stalling),
    "MJPEG over https, with no leading boundary": loose_mjpeg_over_https,
    "Snapshots": snapshots,
    "Live fragmented MP4": fragmented_mp4,
    "RTSP over TCP": partial(rtsp, transport="tcp"),
    "RTSP that refuses TCP": partial(rtsp, transport="udp"),
    "USB in YUYV": partial(usb, raw_fps=FPS),
    "USB with 5 fps in YUYV and 30 in MJPEG": partial(usb, raw_fps=5),
    "Pi camera": pi_camera,
}

builtin_model = cache(Model)


def has_fall(name: str, path: Path, seed: int) -> bool:
    logging.disable(logging.WARNING)
    recognizer = Recognizer(builtin_model())
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        take = Take(path, [frame for frame, _ in open_source(path, colour=False)], Path(folder), stack, seed)
        predictions = [recognizer.predict(*pair) for pair in SOURCES[name](take)]
    events = [*(event for prediction in predictions for event in prediction.events), *recognizer.finish()]
    return any(event.label == "fall" for event in events)


def main(data: Path, words: list[str]) -> int:
    rows = clip_rows(data)
    paths, falls = [data / row["path"] for row in rows], np.array([row["label"] == "fall" for row in rows])
    names = [name for name in SOURCES if not words or any(word in name for word in words)]
    print(
        f"| Source | Falls found, of {falls.sum()} | False falls, in {(~falls).sum()} | Clips that differ |"
    )
    print("|---|---|---|---|")
    expected, worst = None, 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(LD_PRELOAD=str(usb_camera.build_driver(Path(folder))), no_proxy="127.0.0.1")
        with ProcessPoolExecutor(AT_ONCE, multiprocessing.get_context("spawn")) as pool:
            for name in dict.fromkeys(["Clean files", *names]):
                seen = np.array(list(pool.map(partial(has_fall, name), paths, range(len(paths)))))
                expected = seen if expected is None else expected
                errors = [abs(seen[part].sum() - expected[part].sum()) for part in (falls, ~falls)]
                worst = worst if name == CONTROL else max(worst, *errors)
                counts = seen[falls].sum(), seen[~falls].sum(), (seen != expected).sum()
                print(f"| {name} | {' | '.join(map(str, counts))} |", flush=True)
    return int(worst > 1)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]) if len(sys.argv) > 1 else __doc__)
