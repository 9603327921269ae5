import sys

import numpy as np
import pytest

from harec_edge import HarecError, Recognizer, open_source, watch
from harec_edge.sources.video import read_video
from support.processes import DEMO_CLIP, run
from support.videos import write_video

pytestmark = pytest.mark.slow_under_emulation


@pytest.fixture(scope="module")
def walk():
    """Ends in the middle of an action."""
    return [frame for frame, _ in read_video(DEMO_CLIP, end_s=4.4, colour=True)]


def story(path):
    updates = list(watch(open_source(path), Recognizer()))
    reasons = [event.reason for update in updates for event in update.events if event.phase == "end"]
    return [update.change.status for update in updates if update.change], reasons


def test_a_files_end_is_no_loss_unless_it_is_cut_short(tmp_path, walk):
    path = write_video(tmp_path / "walk.mkv", walk, preset="ultrafast", qp="10")
    assert story(path) == (["ok", "ended"], ["over"])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert story(path) == (["ok", "ended"], ["lost"])


def test_a_covered_lens_is_reported_and_ends_the_event_as_lost(tmp_path, walk, caplog):
    frames = walk + [np.zeros_like(walk[0])] * 50 + walk[:10]
    path = write_video(tmp_path / "covered.mkv", frames, preset="ultrafast", qp="10")
    assert story(path) == (["ok", "no-signal", "ok", "ended"], ["lost"])
    assert [message.partition(".mkv ")[2] for message in caplog.messages] == [
        "has no signal: the picture is black or covered",
        "has a picture again",
    ]


def test_events_end_before_a_frame_is_refused(tmp_path, walk):
    parts = [
        write_video(tmp_path / "part.ts", frames, preset="ultrafast", qp="10").read_bytes()
        for frames in (walk, [walk[0][:8, :8]] * 5)
    ]
    (tmp_path / "shrinking.ts").write_bytes(b"".join(parts))
    phases = []
    with pytest.raises(HarecError, match="8x8"):
        for update in watch(open_source(tmp_path / "shrinking.ts"), Recognizer()):
            phases += [event.phase for event in update.events]
    assert phases == ["start", "end"]


def test_recognition_needs_no_pyav():
    script = """
import sys; sys.modules["av"] = None
import numpy as np
from harec_edge import MultiCamera, Recognizer, Rules, describe
frame = np.zeros((48, 64), np.uint8)
print(Recognizer().predict(frame, 0.0).people, MultiCamera().predict([frame], 0.0).people)
describe([frame], fps=30)
"""
    assert run(sys.executable, "-c", script).stdout == "() ()\n"
