import pytest

from harec_edge import Recognizer
from harec_export import Recipe, train
from harec_export.methods import METHODS
from support.filmed import FPS, write
from support.scenes import film, walker, waver

STRETCHES = [("walk", 0.4, 3), ("wave", 3, 6)]


def walk_then_wave(height):
    def figure(time):
        walking = walker(min(time, 2.6), height=height)
        return walking if time < 2.6 else waver(time, x=walking[0], height=height)

    return list(film(figure, seconds=6, fps=FPS, empty_s=0.4))


@pytest.fixture(scope="module")
def joined(tmp_path_factory):
    """A CSV file that labels stretches of one video."""
    folder = tmp_path_factory.mktemp("joined")
    frames, rows = [], ["path,label,subject,start_s,end_s"]
    for height in (100, 115, 135):
        offset = len(frames) / FPS
        frames += [frame for frame, _ in walk_then_wave(height)]
        rows += [
            f"all.mp4,{label},{height},{offset + start},{offset + end}" for label, start, end in STRETCHES
        ]
    write(folder / "all.mp4", frames)
    (folder / "clips.csv").write_text("\n".join(rows))
    return folder / "clips.csv"


@pytest.mark.parametrize("method", METHODS)
def test_a_video_of_several_actions_trains_and_another_is_split_into_them(method, joined, workers, tmp_path):
    train(joined, Recipe(method), workers=workers).checkpoint.export(tmp_path / "model.onnx")
    recognizer = Recognizer(tmp_path / "model.onnx")
    events = [
        event for frame, time in walk_then_wave(125) for event in recognizer.predict(frame, time).events
    ]
    ended = [e for e in [*events, *recognizer.finish()] if e.phase == "end" and e.label != "unknown"]
    assert [event.label for event in ended] == ["walk", "wave"]
    assert ended[0].start < 2 and 2.5 < ended[1].start < 5.5
