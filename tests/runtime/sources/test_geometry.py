from fractions import Fraction

import numpy as np
import pytest

from harec_edge import HarecError, open_source
from harec_edge.sources.video import read_video
from support.videos import encode_image, with_exif_orientation, write_video

# No turn or mirror maps it onto itself.
UPRIGHT = np.kron([[30, 90, 150, 210], [240, 60, 120, 180], [100, 200, 40, 140]], np.ones((16, 16)))
UPRIGHT = np.dstack([UPRIGHT] * 3).astype(np.uint8)


def assert_upright(frame):
    assert frame.shape[:2] == UPRIGHT.shape[:2]
    assert np.abs(np.atleast_3d(frame)[8::16, 8::16] - UPRIGHT[8::16, 8::16].astype(int)).max() < 20


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("counterclockwise", [0, 90, 180, -90])
def test_the_whole_display_matrix_is_applied_to_every_frame(tmp_path, colour, mirror, counterclockwise):
    stored = np.rot90(np.fliplr(UPRIGHT) if mirror else UPRIGHT, -counterclockwise // 90)
    path = write_video(tmp_path / "phone.mp4", [stored] * 3, rotation=counterclockwise, mirror=mirror)
    frames = [frame for frame, _ in (*open_source(path, colour=colour), *read_video(path, colour=colour))]
    assert len(frames) == 6
    for frame in frames:
        assert_upright(frame)


@pytest.mark.parametrize(
    ("orientation", "store"),
    [
        (1, lambda picture: picture),
        (2, np.fliplr),
        (3, lambda picture: np.rot90(picture, 2)),
        (4, np.flipud),
        (5, lambda picture: picture.swapaxes(0, 1)),
        (6, np.rot90),
        (7, lambda picture: np.rot90(picture, 2).swapaxes(0, 1)),
        (8, lambda picture: np.rot90(picture, -1)),
    ],
)
@pytest.mark.parametrize("rotate", [0, 90, 180, 270, -90])
def test_each_exif_orientation_is_applied_and_then_rotate(tmp_path, orientation, store, rotate):
    stored = store(np.rot90(UPRIGHT, rotate // 90)).copy()
    (tmp_path / "photo.jpg").write_bytes(with_exif_orientation(encode_image(stored, "jpg"), orientation))
    assert_upright(next(open_source(tmp_path, fps=1, rotate=rotate))[0])


def test_a_turn_or_mirror_copies_no_grey_pixel(tmp_path):
    path = write_video(tmp_path / "clip.mp4", [UPRIGHT], mirror=True)
    picture = next(open_source(path, rotate=90).pictures())
    assert np.shares_memory(picture.pixels(colour=False), np.frombuffer(picture.frame.planes[0], np.uint8))


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.ts", "clip.h264"])
@pytest.mark.parametrize(
    ("stored", "ratio"), [(UPRIGHT[::2], "1/2"), (UPRIGHT[:, ::2], "2")], ids=["tall", "wide"]
)
def test_declared_pixels_are_made_square(tmp_path, colour, name, stored, ratio):
    path = write_video(tmp_path / name, [stored] * 9, pixel_ratio=ratio)
    assert_upright(list(open_source(path, colour=colour))[-1][0])
    assert_upright(next(read_video(path, colour=colour))[0])


def test_pixels_are_made_square_before_the_turn_and_keep_their_levels(tmp_path):
    plain = next(open_source(write_video(tmp_path / "plain.mp4", [UPRIGHT]), colour=False))[0]
    path = write_video(tmp_path / "clip.mp4", [np.rot90(UPRIGHT)[::2]], pixel_ratio="1/2")
    frame = next(open_source(path, colour=False, rotate=90))[0]
    assert np.abs(frame[8::16, 8::16] - plain[8::16, 8::16].astype(int)).max() <= 3
    assert not frame.flags.writeable


@pytest.mark.parametrize(
    ("stored", "declared", "given", "shown"),
    [
        ((640, 240), None, 0.5, (640, 480)),
        ((352, 288), "12/11", None, (384, 288)),
        ((704, 576), "12/11", None, (704, 528)),
        ((960, 1080), "2", None, (960, 540)),
        ((320, 240), "2", 1, (320, 240)),
        ((320, 240), "2", Fraction(1, 2), (320, 480)),
        ((320, 240), "200/201", None, (320, 240)),
        ((320, 240), "255", None, (320, 240)),
    ],
)
def test_a_small_picture_is_stretched_and_a_large_one_shrunk(tmp_path, stored, declared, given, shown):
    frame = np.zeros((*stored[::-1], 3), np.uint8)
    path = write_video(tmp_path / "clip.mkv", [frame], pixel_ratio=declared, preset="ultrafast")
    assert next(open_source(path, colour=False, pixel_ratio=given))[0].shape == shown[::-1]


def test_a_stream_may_change_its_pixels_shape(tmp_path):
    parts = [(UPRIGHT[::2], "1/2"), (UPRIGHT[:, ::2], "2")]
    streams = [
        write_video(tmp_path / "part.ts", [frame] * 9, pixel_ratio=ratio).read_bytes()
        for frame, ratio in parts
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(streams))
    assert {frame.shape for frame, _ in open_source(tmp_path / "joined.ts")} == {UPRIGHT.shape}


@pytest.mark.parametrize(
    "options",
    [
        {"rotate": 45},
        {"rotate": "90"},
        {"rotate": True},
        {"pixel_ratio": 0},
        {"pixel_ratio": 100},
        {"pixel_ratio": "2:1"},
    ],
)
def test_a_bad_turn_or_ratio_is_refused_by_name(options):
    with pytest.raises(HarecError, match=f"as {next(iter(options))}"):
        open_source("clip.mp4", **options)
