import pytest

from harec_edge.errors import SourceError
from harec_edge.sources import open_source
from support.videos import encode_image, frame_number, numbered_frames


def save(folder, names):
    for name, frame in zip(names, numbered_frames(len(names)), strict=True):
        (folder / name).write_bytes(encode_image(frame, name[-3:].lower()))


def test_images_come_in_natural_order_without_the_clutter(tmp_path, caplog):
    save(tmp_path, ["frame1.png", "Frame2.JPG", "frame03.bmp", "frame10.png", "frame100 %d.jpg"])
    for clutter in (".DS_Store", "._frame1.png", "Thumbs.db", "notes.txt"):
        (tmp_path / clutter).write_bytes(b"\0\1")
    frames, times = zip(*open_source(tmp_path, fps=5), strict=True)
    assert [frame_number(frame) for frame in frames] == [0, 1, 2, 3, 4]
    assert times == pytest.approx([0, 0.2, 0.4, 0.6, 0.8])
    assert not caplog.records


def test_an_assumed_rate_is_reported_once(tmp_path, caplog):
    save(tmp_path, ["1.jpg", "2.jpg"])
    assert [timestamp for _, timestamp in open_source(tmp_path)] == pytest.approx([0, 1 / 30])
    assert caplog.text.count("assuming 30 frames a second") == 1


def test_an_unreadable_image_is_named_and_leaves_a_gap_in_time(tmp_path, caplog):
    save(tmp_path, ["1.png", "2.png", "3.png"])
    (tmp_path / "2.png").write_bytes(b"")
    assert [timestamp for _, timestamp in open_source(tmp_path, fps=1)] == [0, 2]
    assert "2.png" in caplog.text


def test_a_folder_with_no_readable_image_is_refused(tmp_path):
    with pytest.raises(SourceError, match=r"expected images .* found none"):
        open_source(tmp_path)
    (tmp_path / "1.png").write_text("not an image")
    with pytest.raises(SourceError, match="none of the 1 images"):
        list(open_source(tmp_path))
