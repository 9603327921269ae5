"""Clips that were marked wrong silence their mistake, and leave the real thing."""

import shutil

import pytest

from harec_export import Clip, read_dataset
from harec_export.render import render_action
from support.filmed import empty_room, film, play, write


def raised(model, path):
    return {event.label for event in play(model, Clip(path, ""))[1]}


@pytest.fixture(scope="module")
def falls(tmp_path_factory):
    """Videos in which the built-in model finds a fall."""
    folder = tmp_path_factory.mktemp("falls")
    videos = [write(folder / f"{seed}.mp4", render_action("fall", seed).frames) for seed in range(8)]
    found = [path for path in videos if "fall" in raised("builtin", path)]
    assert len(found) >= 6
    return found


def marked(video, folder):
    folder.mkdir(parents=True)
    return shutil.copy(video, folder)


@pytest.mark.parametrize(("label", "taught"), [("unknown", False), ("sit-down", False), ("unknown", True)])
def test_a_correction_silences_its_fall_and_leaves_most_others(harec, falls, tmp_path, label, taught):
    mistake, *real = falls
    marked(mistake, tmp_path / "corrections" / label)
    write(tmp_path / "corrections" / label / "nobody.mp4", empty_room())
    for seed in range(2 * taught):
        film(tmp_path / "corrections" / "signal" / f"{seed}.mp4", "unknown", seed)
    model = tmp_path / "corrected.onnx"
    outcome = harec("train", tmp_path / "corrections", "--extend", "builtin", "-o", model)
    assert f"Nobody was seen in: {label}/nobody.mp4" in outcome.out
    assert harec("export", tmp_path / "corrected.skops", "-o", model).code == 0
    assert "fall" not in raised(model, mistake)
    # This mistake is a true fall, and some of the others follow its script from much the same view.
    assert sum("fall" in raised(model, path) for path in real) > len(real) / 2


def test_corrections_join_the_data_set_that_a_model_came_from(harec, data, model, tmp_path):
    runs = (film(tmp_path / f"{seed}.mp4", "run", seed) for seed in range(20))
    mistake = next(path for path in runs if raised(model, path))
    marked(mistake, tmp_path / "corrections" / "Unknown")
    corrected = tmp_path / "corrected.onnx"
    alone = harec("train", tmp_path / "corrections", "-o", corrected)
    assert alone.code == 1 and "--extend builtin" in alone.err
    assert "13 clips" in harec("train", data, tmp_path / "corrections", "-o", corrected, "--no-estimate").out
    assert not raised(corrected, mistake)
    assert all(clip.label in raised(corrected, clip.path) for clip in read_dataset(data)[::4])
