"""What one taught action does and does not fire on, with real people whom it has not seen."""

import numpy as np
import pytest

pytest.importorskip("sklearn", reason="needs the [train] extra")

import filler
from harec_edge import Recognizer
from harec_edge.sources.video import read_video
from harec_edge.sources.writer import VideoWriter
from harec_export import Clip, Workers, read_dataset, train

FPS = 25
TEACHERS = 4


def held(clip, at_highest):
    """A Weizmann clip that stops for four seconds, with the arms at their highest or at its end."""
    frames = [np.array(frame) for frame, _ in read_video(clip.path)]
    if at_highest:
        tops = [(mask > 127).any(axis=1).argmax() for mask, _ in read_video(clip.mask)]
        frames = frames[: 16 + np.argmin(tops[15:60])]
    noise = np.random.default_rng(0).normal(0, 1.5, (4 * FPS, *frames[0].shape))
    return frames + list((frames[-1] + noise).clip(0, 255).astype(np.uint8))


@pytest.fixture(scope="module")
def poses(real_data):
    clips = read_dataset(real_data / "weizmann" / "clips.csv")
    return {
        label: [held(clip, at_highest=label == "wave2") for clip in clips if clip.label == label]
        for label in ("wave2", "bend")
    }


def taught(films, folder):
    for number, frames in enumerate(films[:TEACHERS]):
        with VideoWriter(folder / f"{number}.mp4", FPS, crf=10) as writer:
            for frame in frames:
                writer.write(frame)
    clips = [Clip(path, "signal") for path in sorted(folder.glob("*.mp4"))]
    train(clips, workers=Workers(jobs=1, cache=None)).checkpoint.export(folder / "model.onnx")

    def labels(frames):
        recognizer = Recognizer(folder / "model.onnx", fps=FPS)
        return [recognizer.predict(frame).label for frame in frames]

    return labels


def test_raised_arms_are_taught_as_a_pose_and_standing_is_not_that_pose(poses, tmp_path):
    labels = taught(poses["wave2"], tmp_path)
    assert sum(labels(frames)[-1] == "signal" for frames in poses["wave2"][TEACHERS:]) >= 4
    assert not any(labels(frames)[-1] == "signal" for frames in poses["bend"][TEACHERS:])


def test_standing_about_after_an_action_is_not_taught_as_the_action(poses, tmp_path):
    seen = list(map(taught(poses["bend"], tmp_path), poses["bend"][TEACHERS:]))
    assert all("signal" in labels and "signal" not in labels[-FPS:] for labels in seen)


def test_untrimmed_falls_do_not_teach_the_walk_before_them(real_data):
    [[*_, own, others]] = filler.untrimmed(real_data, Workers(cache=None), ["fall"])
    assert own.right >= 19
    assert others.right <= 3


def test_the_first_steps_of_a_clip_are_not_taught_as_the_kick_that_ends_it(real_data, tmp_path):
    [[*_, own, walks]] = filler.joined(real_data, tmp_path, Workers(cache=None), ["kick"], ["Walking"])
    assert own.right >= 18
    assert walks.right <= 2
