"""Floors under the built-in model's figures on real video. benchmarks/builtin.py measures them in full."""

from collections import Counter

from harec_edge import Recognizer
from harec_edge.sources.video import read_video
from harec_export import Workers, evaluate_events
from video_sets import clip_rows

RENAMED = {"wave1": "wave", "wave2": "wave", "pjump": "jump", "jack": "jump"}
RENAMED |= {"pick-up": "bend", "get-up": "stand-up"}


def play(path, end_s=None, enlarge=1):
    """The predictions, and how many falls were reported."""
    recognizer = Recognizer()
    frames = read_video(path, end_s=end_s)
    predictions = [recognizer.predict(f.repeat(enlarge, 0).repeat(enlarge, 1), time) for f, time in frames]
    events = [*(event for each in predictions for event in each.events), *recognizer.finish()]
    return predictions, sum((event.phase, event.label) == ("start", "fall") for event in events)


def accuracy(folder, rows, enlarge=1):
    actions = set(Recognizer().labels) - {"unknown", "still", "lying"}
    right = []
    for row in rows:
        if (wanted := RENAMED.get(row["label"], row["label"])) in actions:
            votes = Counter()
            for each in play(folder / row["path"], float(row.get("end_s", 99)), enlarge)[0]:
                votes[each.label] += each.confidence * (each.label in actions)
            right.append(votes[wanted] == max(votes.values()) > 0)
    return sum(right) / len(right)


def test_events_in_homes(real_data):
    card = evaluate_events(
        real_data / "homes" / "events.csv", labels=["fall", "wave"], workers=Workers(jobs=1)
    )
    falls, waves = card.figures("fall"), card.figures("wave")
    assert falls.found.right >= 104
    assert falls.false_events <= 5
    assert waves.false_events <= 5


def test_people_who_have_fallen_are_lying_and_walkers_standing(real_data):
    def last_postures(prefix):
        for path in (real_data / "homes" / "caucafall").glob(f"{prefix}*.mp4"):
            yield from (person.posture for person in play(path)[0][-1].people[:1])

    assert Counter(last_postures("Fall"))["lying"] >= 43
    assert Counter(last_postures("Walk"))["standing"] >= 9


def test_weizmann(real_data):
    assert accuracy(real_data / "weizmann", clip_rows(real_data / "weizmann")) >= 0.92


def test_one_ixmas_camera(real_data):
    rows = [row for row in clip_rows(real_data / "ixmas") if row["camera"] == "cam1"]
    assert accuracy(real_data / "ixmas", rows, enlarge=2) >= 0.75


def test_falls_are_told_from_daily_activities(real_data):
    folder = real_data / "urfd"
    alarms = Counter(row["label"] for row in clip_rows(folder) if play(folder / row["path"])[1])
    assert alarms["fall"] >= 25
    assert alarms["adl"] <= 3


def test_pedestrians_walk_and_never_fall(real_data):
    predictions, falls = play(real_data / "pets09" / "s2l1.mp4")
    labels = Counter(person.label for each in predictions for person in each.people if person.label)
    assert labels["walk"] / labels.total() >= 0.75
    assert falls == 0
