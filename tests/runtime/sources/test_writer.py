import av
import numpy as np
import pytest

from harec_edge.errors import HarecValueError
from harec_edge.sources import open_source
from harec_edge.sources.writer import VideoWriter
from support.videos import numbered_frames


@pytest.mark.parametrize("name", ["out.mp4", "out.MKV"])
def test_colours_and_uneven_times_survive(tmp_path, caplog, name):
    frame = np.full((49, 65, 3), (200, 90, 30), np.uint8)
    times = [100.0, 100.04, 100.3, 100.31, 101.0]
    with VideoWriter(tmp_path / name, 25) as writer:
        for timestamp in times:
            writer.write(frame, timestamp)
    frames, read_times = zip(*open_source(tmp_path / name), strict=True)
    assert read_times == pytest.approx([time - 100 for time in times], abs=1e-3)
    assert np.abs(frames[0].astype(int) - frame[:48, :64]).max() <= 4
    assert not caplog.records


def test_the_file_is_what_browsers_need(tmp_path):
    with VideoWriter(tmp_path / "out.mp4", 25) as writer:
        writer.write(np.zeros((48, 64), np.uint8))
        writer.write(np.zeros((96, 128), np.uint8))
    with av.open(tmp_path / "out.mp4") as container:
        stream = container.streams.video[0]
        assert (stream.codec.name, stream.pix_fmt, stream.width, stream.frames) == ("h264", "yuv420p", 64, 2)
    content = (tmp_path / "out.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_ctrl_c_leaves_a_playable_file(tmp_path):
    with pytest.raises(KeyboardInterrupt), VideoWriter(tmp_path / "out.mp4", 25) as writer:
        for frame in numbered_frames(3):
            writer.write(frame)
        raise KeyboardInterrupt
    assert len(list(open_source(tmp_path / "out.mp4"))) == 3


@pytest.mark.parametrize("frames", [0, 3])
def test_a_failure_leaves_the_previous_file_and_nothing_else(tmp_path, frames):
    path = tmp_path / "out.mp4"
    path.write_text("previous")
    with pytest.raises(OSError, match="disk full"), VideoWriter(path, 25) as writer:
        for frame in numbered_frames(frames):
            writer.write(frame)
        raise OSError("disk full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["previous"]


def test_no_frames_make_no_file(tmp_path):
    with VideoWriter(tmp_path / "out.mp4", 25):
        pass
    assert not list(tmp_path.iterdir())


def test_an_unknown_kind_of_file_is_refused(tmp_path):
    with pytest.raises(HarecValueError, match=r"ends in \.mp4.*out\.gif"):
        VideoWriter(tmp_path / "out.gif", 25)
