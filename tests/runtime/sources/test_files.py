import struct

import av
import numpy as np
import pytest

from harec_edge.errors import HarecError, SourceError
from harec_edge.sources import open_source
from harec_edge.sources.video import read_video
from support.videos import frame_number, noisy_frames, numbered_frames, write_video


def timestamps(source, **options):
    return [timestamp for _, timestamp in open_source(source, colour=False, **options)]


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.MOV"])
def test_uneven_times_are_kept_and_start_at_zero(tmp_path, caplog, name):
    times = [5.0, 5.04, 5.08, 5.2, 5.24, 6.0, 6.02]
    path = write_video(tmp_path / name, numbered_frames(7), times=times, bf="0")
    assert timestamps(path) == pytest.approx([time - 5 for time in times])
    assert not caplog.records


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("b-frames.mp4", "libx264", "yuv420p"),
        ("b-frames.avi", "libx264", "yuv420p"),
        ("b-frames.ts", "libx264", "yuv420p"),
        ("ten bits.mkv", "libx264", "yuv420p10le"),
        ("stream.flv", "libx264", "yuv420p"),
        ("old.mpg", "mpeg2video", "yuv420p"),
        ("browser.webm", "libvpx", "yuv420p"),
        ("rgb.mkv", "ffv1", "bgr0"),
        ("webcam.avi", "mjpeg", "yuvj422p"),
        ("12:30 50%d é走.avi", "mpeg4", "yuv420p"),
    ],
)
def test_frames_come_in_order_at_their_rate(tmp_path, caplog, name, codec, pixels):
    path = write_video(tmp_path / name, numbered_frames(12), fps=10, codec=codec, pixels=pixels)
    frames, times = zip(*open_source(path), strict=True)
    assert [frame_number(frame) for frame in frames] == list(range(12))
    assert times == pytest.approx(np.arange(12) / 10)
    assert [frame_number(grey) for grey, _ in open_source(path, colour=False)] == list(range(12))
    assert not caplog.records


def test_tags_that_are_not_utf8_are_no_obstacle(tmp_path):
    path = write_video(tmp_path / "old.avi", numbered_frames(2))
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "café".encode("latin-1")))
    assert len(timestamps(path)) == 2


def test_fps_replaces_a_files_times(tmp_path):
    path = write_video(tmp_path / "clip.mp4", numbered_frames(4))
    assert timestamps(path, fps=2) == pytest.approx([0, 0.5, 1, 1.5])


def test_a_bare_h264_stream_says_that_its_rate_is_assumed(tmp_path, caplog):
    path = write_video(tmp_path / "rpicam.h264", numbered_frames(6))
    assert timestamps(path) == pytest.approx(np.arange(6) / 25)
    assert [record.getMessage().count("assuming 25 frames") for record in caplog.records] == [1]


def test_a_clip_trimmed_without_encoding_it_again_is_not_damaged(tmp_path, caplog):
    whole = write_video(tmp_path / "whole.mp4", numbered_frames(40), fps=10)
    with av.open(whole) as original, av.open(tmp_path / "trimmed.mp4", "w") as trimmed:
        stream = trimmed.add_stream_from_template(original.streams[0])
        for packet in original.demux():
            if packet.size:  # As a phone does it: earlier frames stay in the file, hidden by an edit list.
                two_seconds = round(2 / packet.time_base)
                packet.stream, packet.pts, packet.dts = (
                    stream,
                    packet.pts - two_seconds,
                    packet.dts - two_seconds,
                )
                trimmed.mux(packet)
    assert [frame_number(frame) for frame, _ in open_source(tmp_path / "trimmed.mp4")] == list(range(20, 40))
    assert not caplog.records


def test_time_carries_on_where_two_recordings_were_joined(tmp_path):
    part = write_video(tmp_path / "part.ts", numbered_frames(10), fps=10).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part + part)
    assert timestamps(tmp_path / "joined.ts") == pytest.approx(np.arange(20) / 10)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.ts"])
@pytest.mark.parametrize("b_frames", ["0", "3"])
def test_frames_that_are_stamped_in_bunches_get_an_even_clock(tmp_path, name, b_frames):
    stamps = [number // 8 * 0.8 + number % 8 * 0.001 for number in range(40)]
    frames, times = zip(
        *open_source(write_video(tmp_path / name, numbered_frames(40), times=stamps, bf=b_frames)),
        strict=True,
    )
    assert [frame_number(frame) for frame in frames] == list(range(40))
    assert times == pytest.approx(np.arange(40) / 10, abs=0.002)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.ts"])
def test_the_hook_gets_each_packet_unchanged_with_its_frames_time(tmp_path, name):
    path, seen = write_video(tmp_path / name, numbered_frames(20), fps=10), []
    list(open_source(path, on_packet=lambda packet, time: seen.append((bytes(packet), packet.pts, time))))
    with av.open(path) as container:
        stream = container.streams[0]
        own = [(bytes(packet), packet.pts) for packet in container.demux() if packet.size]
        times = [float((pts - stream.start_time) * stream.time_base) for _, pts in own]
    assert times != sorted(times), "expected B-frames"
    assert [entry[:2] for entry in seen] == own
    assert [entry[2] for entry in seen] == pytest.approx(times)


def test_a_raw_bottom_up_avi_is_upright(tmp_path):
    stored = np.zeros((48, 64, 3), np.uint8)
    stored[:16] = 255, 200, 100
    path = write_video(tmp_path / "raw.avi", [stored] * 2, codec="rawvideo", pixels="bgr24")
    # FFmpeg writes the top row first and says so with a negative height; Windows does the opposite.
    path.write_bytes(path.read_bytes().replace(struct.pack("<ii", 64, -48), struct.pack("<ii", 64, 48)))
    assert np.array_equal(next(open_source(path))[0], stored[::-1])
    grey = next(open_source(path, colour=False))[0]
    assert grey[-16:].min() > 150 > grey[:-16].max()


def test_colour_is_writable_bgr_and_grey_is_the_decoders_own_plane(tmp_path):
    blue = np.full((46, 70, 3), (250, 0, 0), np.uint8)
    path = write_video(tmp_path / "blue.mp4", [blue])
    bgr, grey = next(open_source(path))[0], next(open_source(path, colour=False))[0]
    assert np.abs(bgr.astype(int) - blue).max() < 8
    assert bgr.flags.writeable and bgr.flags.c_contiguous
    assert grey.shape == (46, 70)
    assert not grey.flags.writeable and not grey.flags.owndata


@pytest.mark.parametrize(
    ("name", "container"), [("cut.mp4", {"movflags": "faststart"}), ("cut.mkv", {}), ("cut.avi", {})]
)
def test_a_truncated_video_gives_what_it_has_and_says_where_it_stopped(tmp_path, caplog, name, container):
    path = write_video(
        tmp_path / name, noisy_frames(40), fps=10, codec="mpeg4", qmax="2", sound_s=4, container=container
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    source = open_source(path)
    times = [timestamp for _, timestamp in source]
    assert 15 <= len(times) <= 22
    assert source.cut_short
    assert f"{name} is damaged or cut short: reading stopped at {times[-1]:.2f} s" in caplog.text


@pytest.mark.parametrize("name", ["hole.mp4", "hole.mkv", "hole.avi"])
def test_reading_goes_on_past_a_hole_and_says_so(tmp_path, caplog, name):
    path = write_video(tmp_path / name, noisy_frames(60), fps=10, codec="mpeg4", qmax="2", g="5")
    content = bytearray(path.read_bytes())
    start, length = len(content) // 3, len(content) // 10
    content[start : start + length] = bytes(length)
    path.write_bytes(content)
    times = timestamps(path)
    assert 40 < len(times) < 60
    assert f"{name} is damaged" in caplog.text


@pytest.mark.parametrize("name", ["hole.mp4", "hole.mkv", "hole.avi", "hole.ts", "hole.flv"])
@pytest.mark.parametrize("filling", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "noise"])
def test_a_hole_moves_no_later_time(tmp_path, name, filling):
    frames = [np.vstack(pair) for pair in zip(numbered_frames(100), noisy_frames(100), strict=True)]
    content = bytearray(write_video(tmp_path / name, frames, g="10", crf="5", preset="veryfast").read_bytes())
    start, length = len(content) // 4, len(content) // 3
    assert length > 1 << 16
    content[start : start + length] = filling(length)
    (tmp_path / name).write_bytes(content)
    last = list(open_source(tmp_path / name))[-20:]
    assert [frame_number(frame) for frame, _ in last] == list(range(80, 100))
    assert [time for _, time in last] == pytest.approx(np.arange(80, 100) / 25)


@pytest.mark.parametrize(("change", "numbers"), [(0, range(30)), (120, [*range(13), *range(20, 30)])])
def test_frames_after_a_patch_are_withheld_until_a_key_frame_if_it_shows(tmp_path, change, numbers):
    """Frame 13 loses its second half, and the decoder makes that up from the frame before."""
    random = np.random.default_rng(0)
    frames = [
        random.integers(60, 70, (96, 64, 3), np.uint8) + np.uint8(change * (n >= 13)) for n in range(30)
    ]
    options = {"g": "10", "bf": "0", "qp": "5", "sc_threshold": "0", "preset": "ultrafast"}
    write_video(tmp_path / "patched.ts", frames, **options)
    with av.open(tmp_path / "patched.ts") as container:
        start, end = [packet.pos for packet in container.demux()][13:15]
    content = (tmp_path / "patched.ts").read_bytes()
    (tmp_path / "patched.ts").write_bytes(content[: start + (end - start) // 376 * 188] + content[end:])
    assert timestamps(tmp_path / "patched.ts") == pytest.approx(np.array(numbers) / 25)


@pytest.mark.parametrize("name", ["talk.mp4", "talk.mkv"])
def test_a_longer_sound_track_is_not_damage(tmp_path, caplog, name):
    source = open_source(write_video(tmp_path / name, numbered_frames(5), sound_s=2))
    assert len(list(source)) == 5
    assert not source.cut_short and not caplog.records


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.mp4", None, "No such file"),
        ("empty.mp4", b"", "expected video"),
        ("notes.mp4", b"not a video\n" * 200, "expected video"),
        ("notes.txt", b"not a video\n" * 200, "expected video"),
        ("huge.pgm", b"P5 20000 10000 255\n" + bytes(100), "at most 67,108,864 pixels"),
    ],
)
def test_what_is_no_video_is_refused_by_name(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"{name}.*{cause}"):
        list(open_source(tmp_path / name))


@pytest.mark.parametrize(
    ("source", "options", "kind"),
    [
        (None, {}, TypeError),
        (True, {}, TypeError),
        ("", {}, ValueError),
        ("a.mp4", {"fps": 0}, ValueError),
        ("a.mp4", {"fps": float("nan")}, ValueError),
        ("a.mp4", {"timeout_s": -1}, ValueError),
        ("a.mp4", {"size": (640, 0)}, ValueError),
    ],
)
def test_bad_arguments_are_refused(source, options, kind):
    with pytest.raises(kind, match="expected") as caught:
        open_source(source, **options)
    assert isinstance(caught.value, HarecError)


def test_a_closed_source_ends_and_its_frames_stay_valid(tmp_path):
    with open_source(write_video(tmp_path / "clip.mp4", numbered_frames(5)), colour=False) as source:
        frame, _ = next(source)
        copy = frame.copy()
    assert list(source) == []
    assert np.array_equal(frame, copy)


@pytest.mark.parametrize("name", ["long.mp4", "long.mkv", "long.ts"])
@pytest.mark.parametrize(("start", "end"), [(0, 4), (3, 8), (33, 41)])
def test_a_stretch_of_a_video_holds_exactly_its_frames(tmp_path, name, start, end):
    path = write_video(tmp_path / name, numbered_frames(50), fps=10, g="8")
    frames, times = zip(*read_video(path, start_s=start / 10, end_s=end / 10, colour=True), strict=True)
    assert [frame_number(frame) for frame in frames] == list(range(start, end))
    assert times == pytest.approx(np.arange(start, end) / 10)
