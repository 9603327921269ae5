"""`skip_still` against decoding every frame, on streams as cameras encode them."""

import os
import threading

import av
import numpy as np
import pytest

from harec_edge import Recognizer, Rules, open_source, watch
from harec_edge.sources import skipping
from support.scenes import draw_figure, room, walker, waver
from support.stories import FPS as STORY_FPS
from support.stories import demo, held, quick_fall
from support.stories import film as film_story
from support.videos import write_video

pytestmark = pytest.mark.slow_under_emulation

FPS = 15
WIDTH, HEIGHT = 320, 240
X264 = {"preset": "veryfast", "g": "30", "sc_threshold": "0", "threads": "1"}
CONSTANT = {"b": "300k", "maxrate": "300k", "bufsize": "300k"}


def x265(parameters):
    common = "keyint=30:min-keyint=30:log-level=0:pools=none:frame-threads=1"
    return {"codec": "libx265", "preset": "ultrafast", "x265-params": f"{common}:{parameters}"}


ENCODINGS = {
    "variable.mp4": X264 | {"bf": "0"},
    "b-frames.mkv": X264,
    "open-gop.ts": X264 | {"x264-params": "open-gop=1"},
    "constant.ts": X264 | CONSTANT | {"tune": "zerolatency"},
    "padded.ts": X264 | CONSTANT | {"nal-hrd": "cbr", "crf": "-1"},
    "sparse-keys.mkv": X264 | CONSTANT | {"g": "120", "bf": "0"},
    "all-keys.mkv": X264 | {"g": "1"},
    "bare.h264": X264,
    "h265-open-gop.mp4": x265("open-gop=1"),
    "h265-constant.ts": x265("bframes=0:bitrate=300:vbv-maxrate=300:vbv-bufsize=300"),
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p", "qmin": "4", "qmax": "4"},
}
CROSSING = (12.3, 13.7)  # between two key frames


def filmed(draw, seconds=22, noise=2.0, light=1.0):
    """`draw(frame, time)` adds whatever is in the room."""
    random, background = np.random.default_rng(0), room(WIDTH, HEIGHT)
    frames = []
    for index in range(seconds * FPS):
        frame = background.copy()
        draw(frame, index / FPS)
        grain = noise * random.standard_normal(frame.shape, np.float32)
        frames.append(np.clip(light * frame + grain, 0, 255).astype(np.uint8))
    return frames


def crossing(height):
    def draw(frame, time):
        if CROSSING[0] <= time < CROSSING[1]:
            draw_figure(frame, *walker(3 * (time - CROSSING[0]), floor=180, height=height))

    return draw


@pytest.fixture(scope="module")
def crossed():
    return filmed(crossing(60))


@pytest.fixture(scope="module")
def empty():
    return filmed(lambda *_: None)


def decoded_times(path):
    """The times of the frames that were decoded, once all that must hold of any stream has been checked."""
    fps = FPS if path.suffix == ".h264" else None
    every = {round(time, 3): frame.tobytes() for frame, time in open_source(path, colour=False, fps=fps)}
    with open_source(path, skip_still=True, fps=fps) as source:
        pictures = list(source.pictures())
    steps = np.diff([picture.timestamp for picture in pictures])
    assert 0 < steps.min() <= steps.max() < max(np.diff(list(every)).max() + 0.01, 0.3)
    assert pictures[-1].timestamp == pytest.approx(max(every), abs=0.001)
    real = {round(each.timestamp, 3): each.pixels(False).tobytes() for each in pictures if not each.repeated}
    assert [time for time, pixels in real.items() if pixels != every.get(time)] == []
    assert len(real) + source.skipped == len(every)
    return np.array(list(real))


def between(times, start, end):
    return np.count_nonzero((start <= times) & (times < end))


def is_whole(times, start, end):
    return between(times, start, end) == between(np.arange(60 * FPS) / FPS, start, end)


@pytest.mark.parametrize("name", ENCODINGS)
def test_someone_who_crosses_between_two_key_frames_is_seen_whole(tmp_path, crossed, name, caplog):
    times = decoded_times(write_video(tmp_path / name, crossed, fps=FPS, **ENCODINGS[name]))
    assert is_whole(times, *CROSSING)
    if name != "sparse-keys.mkv":
        assert between(times, 4.1, 11.2) <= (9 if name == "all-keys.mkv" else 3)
    assert caplog.messages == []


@pytest.mark.parametrize("name", ["open-gop.h264", "open-gop.hevc"])
def test_open_groups_with_no_times_of_their_own_lose_nothing_either(tmp_path, crossed, name, caplog):
    options = ENCODINGS["open-gop.ts" if name.endswith("h264") else "h265-open-gop.mp4"]
    path = write_video(tmp_path / name, crossed, fps=FPS, **options)
    every = [(frame.tobytes(), time) for frame, time in open_source(path, colour=False, fps=FPS)]
    with open_source(path, colour=False, fps=FPS, skip_still=True) as source:
        shown = {frame.tobytes(): time for frame, time in source}
    crossing = [(frame, time) for frame, time in every if CROSSING[0] <= time < CROSSING[1]]
    assert [shown.get(frame) for frame, _ in crossing] == pytest.approx(
        [time for _, time in crossing], abs=0.2
    )
    assert source.skipped > 100
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("height", "noise", "light", "name"),
    [
        (30, 1, 1, "variable.mp4"),
        (30, 2, 1, "constant.ts"),
        (90, 6, 1, "constant.ts"),
        (90, 1, 0.2, "constant.ts"),
    ],
)
def test_so_is_someone_small_or_in_a_poor_picture(tmp_path, height, noise, light, name):
    frames = filmed(crossing(height), 16, noise, light)
    times = decoded_times(write_video(tmp_path / name, frames, fps=FPS, **ENCODINGS[name]))
    assert is_whole(times, *CROSSING)
    assert between(times, 6.1, 11.9) <= 3


@pytest.mark.parametrize("name", ["variable.mp4", "constant.ts", "mjpeg.avi"])
def test_a_slow_movement_is_seen_whole_and_a_clock_in_the_caption_is_none(tmp_path, name):
    def draw(frame, time):
        digits = np.random.default_rng(int(time)).integers(0, 2, (4, 6), np.uint8)
        frame[8:20, 200:218] = 255 * digits.repeat(3, 0).repeat(3, 1)
        draw_figure(frame, *waver(0, floor=180 + 2 * np.clip(time - 11, 0, 4), height=80))

    times = decoded_times(write_video(tmp_path / name, filmed(draw, 18), fps=FPS, **ENCODINGS[name]))
    assert between(times, 4.1, 9.9) <= 3
    assert is_whole(times, 11.5, 15)


def test_sparse_key_frames_are_skipped_to(tmp_path, empty):
    path = write_video(tmp_path / "empty.mkv", empty, fps=FPS, **ENCODINGS["sparse-keys.mkv"])
    assert between(decoded_times(path), 8.1, 15.9) == 0


@pytest.mark.parametrize(
    "options",
    [
        X264 | {"tune": "zerolatency", "intra-refresh": "1"},
        X264 | {"g": "200"},
        {"codec": "mpeg4", "g": "30"},
        X264 | {"times": np.arange(22 * FPS) / 2},
    ],
    ids=["gradual refresh", "key frames too far apart", "another codec", "2 fps"],
)
def test_a_stream_that_cannot_be_skipped_gives_every_frame(tmp_path, empty, options):
    assert len(decoded_times(write_video(tmp_path / "empty.mkv", empty, fps=FPS, **options))) == len(empty)


def test_a_real_gap_stays_a_gap(tmp_path, empty):
    times = np.arange(len(empty)) / FPS
    times[140:] += 5
    path = write_video(tmp_path / "gap.mkv", empty, fps=FPS, times=times, **X264)
    shown = np.array([time for _, time in open_source(path, colour=False, skip_still=True)])
    assert between(shown, times[139] + 0.01, times[140] - 0.01) == 0


def test_packets_are_decoded_rather_than_held_without_bound(tmp_path, empty, monkeypatch):
    monkeypatch.setattr(skipping, "_MOST_HELD_BYTES", 30_000)
    path = write_video(tmp_path / "empty.ts", empty, fps=FPS, **ENCODINGS["constant.ts"])
    with open_source(path, skip_still=True) as source:
        assert max(picture.late_s for picture in source.pictures()) < 1
    assert source.skipped == 0


def test_every_frame_is_decoded_while_skipping_is_paused_and_the_hook_gets_every_packet(tmp_path, empty):
    path, packets, times = write_video(tmp_path / "empty.mkv", empty, fps=FPS, **X264), [], []
    with open_source(path, skip_still=True, on_packet=lambda packet, _: packets.append(packet)) as source:
        for picture in source.pictures():
            if not picture.repeated:
                times.append(picture.timestamp)
                source.pause_skipping(3600 if picture.timestamp > 7 else 0)
    assert between(np.array(times), 2.1, 7.9) == 0
    assert is_whole(np.array(times), 8, 22)
    assert len(packets) == len(empty)


def test_a_change_of_size_in_a_still_room_is_followed(tmp_path, empty):
    parts = [empty[:150], [frame[:120, :160] for frame in empty[:150]]]
    streams = [write_video(tmp_path / "part.h264", part, fps=FPS, **X264).read_bytes() for part in parts]
    (path := tmp_path / "joined.h264").write_bytes(b"".join(streams))
    assert is_whole(decoded_times(path), 10, 11.5)


def test_a_covered_lens_is_shown_by_the_next_key_frame(tmp_path, empty):
    frames = empty[:58] + [np.zeros_like(empty[0])] * 90
    path = write_video(tmp_path / "covered.mkv", frames, fps=FPS, **ENCODINGS["variable.mp4"])
    with open_source(path, skip_still=True) as source:
        first = next(picture for picture in source.pictures() if picture.pixels(False).max() < 30)
    assert first.timestamp == pytest.approx(58 / FPS, abs=0.001)
    assert 0 < first.late_s < 0.2


def test_a_damaged_key_frame_is_not_repeated(tmp_path, empty):
    path = write_video(tmp_path / "empty.mkv", empty, fps=FPS, **X264)
    with av.open(path) as container:
        key = [bytes(packet) for packet in container.demux() if packet.is_keyframe][4]
    path.write_bytes(path.read_bytes().replace(key, key[:200] + b"\xaa" * (len(key) - 200)))
    with open_source(path, skip_still=True) as source:
        repeats = [picture.pixels(False) for picture in source.pictures() if picture.repeated]
    assert max(np.abs(each.astype(int) - repeats[0]).mean() for each in repeats) < 3


def test_a_pipe_that_is_being_skipped_is_not_lost(tmp_path, empty):
    data = write_video(tmp_path / "empty.ts", empty[:150], fps=FPS, **ENCODINGS["constant.ts"]).read_bytes()
    os.mkfifo(pipe := tmp_path / "pipe")

    def write():
        with pipe.open("wb", buffering=0) as out:
            for piece in np.array_split(np.frombuffer(data, np.uint8), 100):
                out.write(piece)
                threading.Event().wait(0.04)

    threading.Thread(target=write, daemon=True).start()
    with open_source(pipe, skip_still=True, timeout_s=1.5, reconnect=False) as source:
        assert any(picture.repeated for picture in list(source.pictures()))


def test_skipped_time_keeps_a_fallen_person_and_advances_their_alert(tmp_path, caplog):
    frames = held(demo(0, 0.1), 9) + held(quick_fall(), 30)
    path = film_story(tmp_path / "fall.mp4", frames, **X264 | {"g": "25"})

    def story(source):
        rules, events, alerts = Rules(), [], []
        for update in watch(source, Recognizer()):
            events += [(event.phase, event.label, event.reason) for event in update.events]
            if seen := update.prediction:
                last = [(person.id, person.posture) for person in seen.people]
                alerts += [update.timestamp for _ in rules.update(seen, update.timestamp)]
        return events, last, alerts

    events, last, alerts = story(open_source(path))
    assert (("start", "fall", None) in events, len(last), len(alerts)) == (True, 1, 1)
    source = open_source(path, skip_still=True)
    assert story(source) == (events, last, pytest.approx(alerts, abs=0.5))
    assert source.skipped > 25 * STORY_FPS
    assert caplog.messages == []
