"""`harec eval --continuous` scores the events that `harec run` prints."""

import json
import re
import shutil

import numpy as np
import pytest

from harec_edge import Recognizer, open_source, watch
from harec_export import Clip, Workers, evaluate_events, threshold_curves
from harec_export.evaluation.continuous import playback
from harec_export.evaluation.report import strips
from support.crossings import LEFT, RIGHT, RIGHT_AGAIN, SECONDS, film_crossings
from support.models import direction_model
from support.processes import DEMO_CLIP, HAREC, PROJECT, run
from support.stories import demo, film, held, quick_fall
from support.videos import noisy_frames, write_video

DEMO = [Clip(DEMO_CLIP, "fall", 19.5, 21)]


@pytest.fixture(scope="module")
def crossings(tmp_path_factory):
    return film_crossings(tmp_path_factory.mktemp("crossings") / "a.mp4")


@pytest.fixture
def folder(crossings, tmp_path, monkeypatch):
    """The working folder, with the video as a.mp4 and b.mp4, and the model."""
    for name in ("a.mp4", "b.mp4"):
        shutil.copy(crossings, tmp_path / name)
    (tmp_path / "model.onnx").write_bytes(direction_model())
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(harec, folder):
    def evaluate(rows, *options):
        (folder / "list.csv").write_text("\n".join(["path,label,start_s,end_s,room", *rows]))
        return harec("eval", "list.csv", "--model", "model.onnx", "--continuous", *options)

    return evaluate


@pytest.fixture
def score(command):
    def evaluate(rows, *options):
        outcome = command(rows, "--json", *options)
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out)

    return evaluate


def marked(label, span, path="a.mp4", room=""):
    return f"{path},{label},{span[0]},{span[1]},{room}"


def counts(figures):
    return [figures[key] for key in ("found", "rows", "false_events", "repeats")]


def scored_fields(event):
    return [event[key] for key in ("id", "phase", "person_id", "label", "start", "end", "confidence")]


def test_events_equal_those_of_harec_run_with_and_without_a_threshold(harec, tmp_path):
    (tmp_path / "list.csv").write_text(f"path,label\n{DEMO_CLIP},fall")

    def compared(*options):
        printed = list(map(json.loads, run(*HAREC, "run", DEMO_CLIP, "--json", *options).stdout.splitlines()))
        scored = harec("eval", tmp_path / "list.csv", "-m", "builtin", "--continuous", "--json", *options)
        events = json.loads(scored.out)["results"][0]["events"]
        for phase, keys in (("start", {"end": None}), ("end", {})):
            confidence = "confidence" if phase == "start" else "peak_confidence"
            ours = [event | keys | {"phase": phase, "confidence": event[confidence]} for event in events]
            theirs = sorted((each for each in printed if each["phase"] == phase), key=lambda each: each["id"])
            assert list(map(scored_fields, ours)) == list(map(scored_fields, theirs))
        return events

    usual = compared()
    weakest = min(usual, key=lambda event: event["confidence"])
    assert compared("--threshold", f"{weakest['label']}={weakest['confidence'] + 0.001:.4f}") != usual


@pytest.mark.parametrize("colour", [False, True])
def test_events_are_reported_when_predict_returns_them(colour, workers, monkeypatch):
    monkeypatch.setattr(playback, "PART_FRAMES", 7)
    recognizer, returned = Recognizer(), []
    for frame, time in open_source(DEMO_CLIP, colour=colour):
        returned += [(event, time) for event in recognizer.predict(frame, time).events]
    returned += [(event, time) for event in recognizer.finish()]
    (video,) = evaluate_events(DEMO, colour=colour, workers=workers).results
    started = [(event, time) for event, time in returned if event.phase == "start"]
    assert [(event.alarm.started, event.alarm.reported_s) for event in video.events] == started != []
    assert {part.features.shape[1] for part in video.playback.parts} == {len(video.playback.info.labels)}


def test_still_time_is_skipped_as_harec_run_skips_it(tmp_path):
    video = film(tmp_path / "fall.mp4", held(demo(0, 0.1), 9) + quick_fall(), g="25", preset="ultrafast")
    with open_source(video, skip_still=True) as source:
        updates = [update for update in watch(source, Recognizer()) if update.prediction]
    played = playback.play(video, "builtin", colour=False)
    assert source.skipped > 50
    assert [time for time, _ in played.predictions()] == [update.timestamp for update in updates]
    assert "fall" in [alarm.started.label for alarm in played.alarms({})]


def test_figures_by_label_and_column(score):
    rows = [
        marked("right", RIGHT, room="hall"),
        marked("left", LEFT, room="hall"),
        marked("left", (0.5, 1), room="hall"),
        "b.mp4,right,,,stairs",
        "b.mp4,unknown,9,16,",
    ]
    card = score(rows)
    assert counts(card["labels"]["right"]) == [2, 2, 1, 1]
    assert counts(card["labels"]["left"]) == [1, 2, 1, 0]
    assert counts(card["overall"]) == [3, 4, 2, 1]
    assert card["overall"]["recall"] == 0.75
    assert card["overall"]["false_events_per_hour"] == pytest.approx(3600 / SECONDS)
    rooms = card["by"]["room"]
    assert {room: counts(own["right"]) for room, own in rooms.items()} == {
        "hall": [1, 1, 1, 0],
        "stairs": [1, 1, 0, 1],
    }
    assert rooms["stairs"]["left"]["recall"] is None

    a, b = card["results"]
    assert [row["outcome"] for row in a["rows"]] == ["found", "found", "missed"]
    assert [(event["outcome"], event["row"]) for event in b["events"]] == [
        ("found", 0),
        ("false", None),
        ("repeat", 0),
    ]
    delays = [event["reported_s"] - span[1] for event, span in zip(a["events"], (RIGHT, LEFT), strict=False)]
    assert [row["delay_s"] for row in a["rows"]] == [*delays, None]
    assert [card["overall"][key] for key in ("timed_rows", "timed_found", "within_2_s")] == [3, 2, 1]
    assert card["overall"]["delay_median_s"] == pytest.approx(np.mean(delays))


def test_a_late_report_is_found_but_not_within_two_seconds(score):
    start = score(["a.mp4,left"])["results"][0]["events"][1]["start"]
    figures = score([marked("left", (start - 1.9, start - 1.9))])["overall"]
    assert (figures["found"], figures["within_2_s"]) == (1, 0)
    assert figures["delay_p90_s"] > 2


def test_the_documented_keys_are_the_printed_ones(score):
    card = score([marked("right", RIGHT)])
    video = card["results"][0]
    section = (PROJECT / "docs/training.md").read_text().partition("## Continuous evaluation")[2]
    documented = set(re.findall(r"`(\w+)`", section.partition("\n## ")[0]))
    assert {*card, *card["overall"], *video, *video["rows"][0], *video["events"][0]} <= documented


def test_the_summary_has_the_tables_and_names_the_mistakes(command):
    rows = [marked("right", RIGHT, room="hall"), marked("right", (0.5, 1), room="stairs"), "a.mp4,dance"]
    text = re.sub(" +", " ", command(rows).out)
    assert "\nright 1 of 2 (50.0%) 1 171.4 0 " in text
    assert "\nright stairs 0 of 1 (0.0%) 1 171.4 0 - - -\n" in text
    assert re.search(r"Missed right: .*a.mp4 from 0.5 s\nFalse right: .*a.mp4 at 1[89]\.\d s", text)
    assert "Rows not scored, as the model lacks them: dance (1)" in text


def test_one_video_under_several_spellings_plays_once(score, folder):
    (folder / "sub").mkdir()
    (folder / "link.mp4").symlink_to("a.mp4")
    rows = [marked("Right", RIGHT), marked("RIGHT", RIGHT_AGAIN, "sub/../a.mp4"), "link.mp4,LEFT"]
    card = score([*rows, f"{folder}/a.mp4,unknown", "a.mp4,dance", "a.mp4,still"], "--labels", "Left, right")
    assert (card["videos"], list(card["labels"])) == (1, ["left", "right"])
    assert counts(card["overall"]) == [3, 3, 0, 0]
    assert card["unscored"] == {"dance": 1, "still": 1}


def test_a_folder_marks_whole_videos(harec, folder):
    for label, name in (("Left", "a.mp4"), ("unknown", "b.mp4")):
        (folder / "data" / label).mkdir(parents=True)
        (folder / name).rename(folder / "data" / label / name)
    card = json.loads(harec("eval", "data", "-m", "model.onnx", "--continuous", "--json").out)
    assert {label: counts(figures) for label, figures in card["labels"].items()} == {"left": [1, 1, 1, 0]}


def test_columns_are_chosen_by_name_or_for_having_few_values(score):
    rows = [marked("right", (number + 1, number + 2), room=f"room {number}") for number in range(13)]
    assert list(score(rows[:12])["by"]) == ["room"]
    assert score(rows)["by"] == {}
    by = score([*rows, "b.mp4,unknown"], "--by", "Room,path,label")["by"]
    assert (len(by["room"]), len(by["path"]), len(by)) == (14, 2, 2)
    assert counts(by["room"][""]["right"]) == [0, 0, 2, 0]


def test_a_resting_state_is_scored_once_it_has_a_threshold(score, command):
    rows = [marked("right", RIGHT), "a.mp4,still"]
    assert "resting states raise no event without --threshold: still (1)" in command(rows).out
    card = score(rows, "--threshold", "Still=0.5")
    assert (list(card["labels"]), card["thresholds"]["still"]) == (["right", "still"], 0.5)


def test_a_row_past_the_end_is_missed_with_a_warning(score, caplog):
    card = score([marked("right", (500, 530)), marked("right", (18, 900))], "--report", "report.html")
    rows = card["results"][0]["rows"]
    assert [(row["outcome"], row["past_end"]) for row in rows] == [("missed", True), ("found", False)]
    assert "a.mp4 from 500 s, which ends at 21.0 s" in caplog.text


def test_a_damaged_video_counts_as_far_as_it_goes(score, folder, caplog):
    whole = write_video(folder / "cut.mkv", noisy_frames(100)).read_bytes()
    (folder / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    (video,) = score(["cut.mkv,right"], "--report", "report.html")["results"]
    assert video["cut_short"]
    assert 1 < video["seconds"] < 3
    assert caplog.text.count("cut short") == len(video["warnings"]) == 1


def test_unreadable_videos_are_named_together(command, folder):
    for name in ("c.mp4", "d.mp4"):
        (folder / name).write_text("not a video")
    outcome = command(["a.mp4,right", "c.mp4,right", "d.mp4,unknown"])
    assert (outcome.code, outcome.out) == (1, "")
    assert re.search("c.mp4.*d.mp4", outcome.err)


@pytest.mark.parametrize(
    ("label", "options", "code", "message"),
    [
        ("right", ["--labels", "right,fall"], 1, "among left, right, got 'fall'"),
        ("right", ["--labels", "unknown"], 1, "among left, right, got 'unknown'"),
        ("right", ["--labels", ","], 1, "among left, right, got ''"),
        ("right", ["--labels", "still"], 1, "add --threshold still=0.6"),
        ("unknown", [], 1, "only unknown: to count false events, give --labels"),
        ("right", ["--by", "camera"], 1, "among path, label, got 'camera'"),
        ("right", ["--threshold", "fall=0.5"], 1, "got 'fall'"),
        ("right", ["--threshold", "left=5"], 1, "from 0 to 1"),
        ("right,3,2", [], 1, "row 2: expected end_s after start_s"),
        ("right", ["--report", "a.mp4"], 1, "also an input"),
        ("right", ["--fuse", "event"], 2, "--fuse does not go with --continuous"),
        ("right", ["--masks"], 2, "--masks does not go with --continuous"),
        ("right", ["--cropped"], 2, "--cropped does not go with --continuous"),
        ("right", ["--folds", "3"], 2, "--folds does not go with --continuous"),
    ],
)
def test_bad_choices_are_explained(command, label, options, code, message):
    outcome = command([f"a.mp4,{label}"], *options)
    assert (outcome.code, outcome.out) == (code, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--continuous", "--by", "room"], "--continuous needs a trained model"),
        (["-m", "builtin", "--labels", "fall"], "--labels goes with --continuous"),
        (["-m", "builtin", "--colour"], "--colour goes with --continuous"),
    ],
)
def test_options_of_one_mode_are_refused_in_the_other(harec, options, message):
    outcome = harec("eval", "list.csv", *options)
    assert outcome.code == 2
    assert message in outcome.err


def test_worker_processes_give_the_same_results(folder, workers):
    clips = [Clip(folder / name, "right", *RIGHT) for name in ("a.mp4", "b.mp4")]
    alone, together = (evaluate_events(clips, "model.onnx", workers=each) for each in (workers, Workers(2)))
    assert together.to_dict() == alone.to_dict()
    assert threshold_curves(together, Workers(2)) == threshold_curves(alone, workers)


def test_a_curve_gives_what_each_threshold_would(workers):
    labels = Recognizer().labels
    thresholds = dict.fromkeys(labels, 0.61)
    card = evaluate_events(DEMO, labels=labels, thresholds=thresholds, workers=workers)
    curves = threshold_curves(card, workers)
    changing = max(labels, key=lambda label: len({point[1:] for point in curves[label]}))
    points = {point[1:]: point for point in curves[changing]}.values()
    assert len(points) > 1
    assert 0.61 in [point.threshold for point in curves[changing]]
    for point in points:
        chosen = thresholds | {changing: point.threshold}
        figures = evaluate_events(DEMO, labels=changing, thresholds=chosen, workers=workers).figures()
        assert point[1:] == (figures.found, figures.false_events, figures.false_per_hour)


def test_the_report_states_its_cap_and_shares_it_among_the_labels(command, folder, monkeypatch):
    monkeypatch.setattr(strips, "MAX_STRIPS", 2)
    command(["a.mp4,unknown", "b.mp4,unknown"], "--labels", "left,right", "--report", "report.html")
    page = (folder / "report.html").read_text()
    assert re.findall(r"<h3>False <bdi>(\w+)", page) == ["left", "right"]
    assert "The page shows 2 of the 6" in page
    assert page.count("<img") == 12
