"""`harec eval` gives the scores that `predict` would."""

import json
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from harec_edge import Event, MultiCamera
from harec_edge.errors import DataError
from harec_edge.features.settings import DEFAULT_SETTINGS
from harec_edge.features.stream import Observation
from harec_edge.models.metadata import ModelInfo
from harec_edge.sources.video import read_video
from harec_export import Clip, Scorecard, cross_validate, evaluate_model, read_dataset, train
from harec_export.evaluation.fusion import fused_predictions
from harec_export.evaluation.scoring import ClipResult
from harec_export.evaluation.summary import estimate_lines, evaluation_lines
from harec_export.extraction.trace import Trace
from support.filmed import acted, empty_room, play, write

INFO = ModelInfo(("fall", "still", "unknown", "walk"), DEFAULT_SETTINGS, "default", ("still",), {}, {})


def result(truth, answers, events=(), seconds=1.0):
    places = np.array([INFO.labels.index(label) if label else -1 for label, _ in answers], np.int16)
    confidences = np.array([confidence for _, confidence in answers], float)
    raised = [Event(0, phase, 0, label, 0, None, 1) for label in events for phase in ("start", "end")]
    trace = Trace.pack([Observation(time, "ok", (), (), None, {}) for time in (0, seconds / 2)], 1, [])
    return ClipResult(Clip(Path("a.mp4"), truth), INFO, trace, np.empty((0, 4)), places, confidences, raised)


def assert_as_played(scored, model, tolerance):
    predictions, events = play(model, scored.clip)
    for replayed, played in zip(scored.predictions, predictions, strict=True):
        assert (replayed.label, replayed.status) == (played.label, played.status)
        assert replayed.confidence == pytest.approx(played.confidence, abs=tolerance)
        assert [person[:3] for person in replayed.people] == [person[:3] for person in played.people]
    assert [(*event[:6], event.box) for event in scored.events] == [(*e[:6], e.box) for e in events]


@pytest.mark.parametrize("builtin", [False, True])
def test_replayed_results_are_those_of_predict(data, model, workers, tmp_path, builtin, monkeypatch):
    for constant in (
        "extraction.trace.PART_FRAMES",
        "extraction.storage.PART_FRAMES",
        "evaluation.scoring._ROWS_A_CALL",
    ):
        monkeypatch.setattr(f"harec_export.{constant}", 7)  # so that these clips count as long
    pair = [np.hstack(frames) for frames in zip(acted("walk", 5), acted("wave", 5) * 9, strict=False)]
    covered = [np.zeros_like(pair[0])] * 20
    clips = read_dataset(data)[::4]
    clips += [
        replace(clips[0], start_s=1, end_s=3),
        Clip(write(tmp_path / "two.mp4", pair + covered), "walk"),
    ]
    model = "builtin" if builtin else model
    for _ in ("extracted", "cached"):
        card = evaluate_model(clips, model, workers=workers)
        for scored in card.results:
            assert_as_played(scored, model, 1e-5)
    assert any(scored.events for scored in card.results)
    assert any(len(each.people) == 2 for each in card.results[-1].predictions)


def test_a_fold_is_what_training_without_that_person_gives(data, workers, tmp_path):
    clips = read_dataset(data)
    card = cross_validate(clips, "subject", workers=workers)
    assert [scored.clip for scored in card.results] == clips
    others = [clip for clip in clips if clip.columns["subject"] != "p0"]
    with threadpool_limits(1):  # as the folds were fitted: the number of threads changes the rounding
        train(others, workers=workers).checkpoint.export(tmp_path / "others.onnx")
    for scored in card.results[::4]:
        assert_as_played(scored, tmp_path / "others.onnx", 1e-3)


@pytest.mark.parametrize(
    ("truth", "answers", "predicted", "with_unknown"),
    [
        ("fall", [("walk", 0.4), ("walk", 0.4), ("fall", 0.9)], "fall", "fall"),
        ("fall", [("still", 1), ("unknown", 0.9), ("walk", 0.2), (None, 0)], "walk", "unknown"),
        ("fall", [("still", 1), ("unknown", 1)], None, "unknown"),
        ("unknown", [("unknown", 0.9), ("walk", 0.5)], "unknown", "unknown"),
        ("unknown", [(None, 0)], "unknown", None),
        ("unknown", [("still", 1), ("unknown", 0.3), ("walk", 0.5)], "walk", "walk"),
        ("still", [("still", 1), ("walk", 0.5)], "still", "walk"),
    ],
)
def test_the_scoring_rule(truth, answers, predicted, with_unknown):
    scored = result(truth, answers)
    assert (scored.predicted, scored.predicted_with_unknown) == (predicted, with_unknown)


def test_false_events_are_counted_over_the_hours_in_which_they_could_happen():
    results = [
        result("walk", [], ["walk", "fall", "fall", "still"], 1800),
        result("fall", [], ["walk"], 5400),
    ]
    card = Scorecard(results, {})
    assert card.false_events() == (3, 1.5)
    assert card.false_events("fall") == (2, 4.0)
    assert card.detected == (1, 2)


def test_the_summaries_name_the_clips_and_labels_behind_false_events():
    def raising(truth, name, *events):
        ends = [Event(0, "end", 0, label, start, start + 1, peak) for label, start, peak in events]
        return replace(result(truth, []), clip=Clip(Path(truth, name), truth), events=ends)

    results = [
        raising("fall", "a.mp4", ("walk", 0.5, 0.99), ("fall", 3, 1)),
        raising("unknown", "b.mp4", ("fall", 1.25, 0.7), ("still", 4, 1)),
        raising("unknown", "c.mp4", ("fall", 2, 0.9)),
    ]
    card = Scorecard(results, {"by": ["subject"], "folds": 3, "model": "m", "masks": False, "cropped": False})
    for lines in (estimate_lines(card, 3), evaluation_lines(card)):
        assert list(lines)[-2:] == [
            "False fall in clips of unknown (2): unknown/c.mp4 at 2.0 s, confidence 0.90; "
            "unknown/b.mp4 at 1.2 s, confidence 0.70",
            "False walk in clips of fall (1): fall/a.mp4 at 0.5 s, confidence 0.99",
        ]


def test_calibration_error_is_the_gap_between_confidence_and_being_right():
    honest = [("walk", 0.75)] * 3 + [("fall", 0.75)]
    boastful = [("fall", 1.0)] * 4
    assert Scorecard([result("walk", honest)], {}).calibration_error == 0
    assert Scorecard([result("walk", [*honest, *boastful, (None, 0)])], {}).calibration_error == 0.5


def test_fused_results_are_those_of_multicamera(data, model, workers):
    clips = read_dataset(data)[::4]
    replayed = fused_predictions(evaluate_model(clips, model, workers=workers).results)
    cameras = MultiCamera(model)
    for fused, pictures in zip(
        replayed, zip_longest(*(read_video(clip.path) for clip in clips)), strict=True
    ):
        timestamp = next(picture[1] for picture in pictures if picture)
        played = cameras.predict([picture and picture[0] for picture in pictures], timestamp)
        assert (fused.label, fused.confidence) == (played.label, pytest.approx(played.confidence, abs=1e-4))


def test_fusion_outvotes_a_camera_that_sees_nothing(data, model, workers, tmp_path):
    blind = write(tmp_path / "blind.mp4", empty_room(1))
    seeing = [replace(clip, columns={"event": clip.label}) for clip in read_dataset(data)[::4]]
    card = evaluate_model(
        [*(replace(c, path=blind) for c in seeing), *seeing], model, fuse="event", workers=workers
    )
    assert (card.correct, card.fused) == ((3, 6), (3, 3))
    assert card.to_dict()["fused_accuracy"] == 1
    with pytest.raises(DataError, match="cannot fuse by subject"):
        evaluate_model(data, model, fuse="subject", workers=workers)


def test_json_holds_the_figures_and_each_clip(harec, data):
    report = json.loads(harec("eval", data, "--by", "Subject", "--folds", "2", "--json").out)
    assert (report["clips"], report["folds"], report["masks"], report["cropped"]) == (12, 2, False, False)
    assert report["accuracy"] == np.mean([clip["predicted"] == clip["label"] for clip in report["results"]])
    assert report["accuracy"] > 0.6
    assert "fused_accuracy" not in report


def test_text_names_labels_that_the_model_was_not_taught(harec, data, model, tmp_path):
    clips = data.parent / "clips"
    (tmp_path / "other.csv").write_text(f"path,label\n{clips}/walk/0.mp4,WALK\n{clips}/jump/0.mp4,dance")
    out = harec("eval", tmp_path / "other.csv", "--model", model).out
    assert "Accuracy: 1 of 2 (50.0%)" in out
    assert "counted as wrong: dance" in out
    assert "an hour" in out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "either --model"),
        (["--model", "builtin", "--by", "subject"], "either --model"),
        (["--model", "builtin", "--method", "radial-svm"], "--method goes with --by"),
        (["--model", "missing.onnx"], "missing.onnx"),
        (["--by", "room"], "no column 'room'"),
    ],
)
def test_bad_options_get_one_line(harec, data, options, cause):
    outcome = harec("eval", data, *options)
    assert outcome.code != 0
    assert cause in outcome.err
    assert outcome.err.count("\n") == 1
