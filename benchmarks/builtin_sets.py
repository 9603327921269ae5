"""A function for each video set of builtin.py. It prints the set's figures, and yields its false falls."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from builtin_player import Playback, Player, Size
from harec_export import Clip
from harec_export.evaluation.continuous.summary import evaluation_lines
from harec_export.evaluation.scorecard import tally
from video_sets import clip_rows, pedestrian_truth

WEIZMANN = {"walk": "walk", "run": "run", "bend": "bend", "wave1": "wave", "wave2": "wave"}
WEIZMANN |= {"jump": "jump", "pjump": "jump", "jack": "jump"}
IXMAS = {"walk": "walk", "wave": "wave", "sit-down": "sit-down", "pick-up": "bend", "get-up": "stand-up"}
IXMAS_SIZE = (192, 256)
FALL_DEADLINE_S = 1.5
MOVING_HEIGHTS_PER_S = 0.2  # about 0.35 m/s
EVERY_NAME = 1000
# CAUCAFall's clips by the start of their names: the posture to expect, and how far through the clip.
POSTURES = {"Fall": ("lying", 1.0), "Walk": ("standing", 1.0), "SitDown": ("sitting", 0.8)}


class FalseFalls(NamedTuple):
    """Those of one video in which nobody falls."""

    view: str
    falls: int
    seconds: float


def false_falls(view: str, playback: Playback) -> FalseFalls:
    return FalseFalls(view, playback.raised.count("fall"), playback.seconds)


def report_actions(name: str, results: list[tuple[str, str | None]], labels: dict[str, str]) -> None:
    """Prints accuracy by class from pairs of the set's label and the model's answer."""
    right = sum(labels[label] == answer for label, answer in results)
    print(f"{name}: {right}/{len(results)} = {right / len(results):.1%}")
    for label, wanted in labels.items():
        answers = Counter(answer for other, answer in results if other == label)
        total, hits = answers.total(), answers.pop(wanted, 0)
        mistakes = ", ".join(f"{count} {answer or 'no action'}" for answer, count in answers.most_common())
        print(f"  {label:9} {hits}/{total}  {mistakes}")


def moving_labels(folder: Path, playback: Playback) -> Iterator[str]:
    """The labels of the tracked people whose box holds the centre of a true pedestrian who is moving."""
    centres: defaultdict[int, dict[int, tuple[complex, float]]] = defaultdict(dict)
    for frame, person, left, top, width, height, scored in pedestrian_truth(folder).tolist():
        if scored:
            centres[int(frame) - 1][int(person)] = complex(left + width / 2, top + height / 2), height
    fps = (len(playback.predictions) - 1) / playback.seconds
    for index, prediction in enumerate(playback.predictions):
        second_ago = centres[index - round(fps)]
        moving = [
            centre
            for person, (centre, height) in centres[index].items()
            if person in second_ago and abs(centre - second_ago[person][0]) > MOVING_HEIGHTS_PER_S * height
        ]
        for tracked in prediction.people:
            x, y, width, height = tracked.box
            if tracked.label and any(0 <= c.real - x <= width and 0 <= c.imag - y <= height for c in moving):
                yield tracked.label


def score_actions(
    player: Player, folder: Path, labels: dict[str, str], size: Size | None = None
) -> Iterator[FalseFalls]:
    """Prints each view's accuracy by class on the clips with `labels`, and the waves that raise `wave`."""
    rows = clip_rows(folder)
    ends = [float(row["end_s"]) if "end_s" in row else None for row in rows]
    playbacks = player.play([folder / row["path"] for row in rows], ends, size)
    answers, waves = defaultdict(list), defaultdict(list)
    for playback, row in zip(playbacks, rows, strict=True):
        view = folder.name + (", overhead" if row.get("camera") == "cam4" else "")
        yield false_falls(view, playback)
        if row["label"] in labels:
            answers[view].append((row["label"], playback.action))
        if labels.get(row["label"]) == "wave":
            waves[view].append("wave" in playback.raised)
    for view, own in answers.items():
        report_actions(view, own, labels)
        print(f"  a wave event in {tally(waves[view])} of the waves")


def homes(player: Player, data: Path) -> Iterator[FalseFalls]:
    """Its false falls stand in its own tables, as its videos also hold true ones."""
    card = player.score_events(data / "homes" / "events.csv", "fall,wave")
    print("homes:", "\n".join(evaluation_lines(card, EVERY_NAME)), end="\n\n")
    yield from ()


def weizmann(player: Player, data: Path) -> Iterator[FalseFalls]:
    return score_actions(player, data / "weizmann", WEIZMANN)


def ixmas(player: Player, data: Path) -> Iterator[FalseFalls]:
    return score_actions(player, data / "ixmas", IXMAS, IXMAS_SIZE)


def urfd(player: Player, data: Path) -> Iterator[FalseFalls]:
    """By when each fall was reported, and then as `harec eval --continuous` scores them."""
    folder = data / "urfd"
    clips = [
        Clip(folder / row["path"], "fall", float(row["fall_start_s"]), float(row["fall_end_s"]))
        if row["label"] == "fall"
        else Clip(folder / row["path"], "unknown")
        for row in clip_rows(folder)
    ]
    card = player.score_events(clips, "fall")
    found, daily = {}, {}
    for clip, video in zip(clips, card.results, strict=True):
        falls = [event.alarm.reported_s for event in video.events if event.label == "fall"]
        if clip.start_s is not None and clip.end_s is not None:
            found[clip.path.stem] = any(
                clip.start_s <= time <= clip.end_s + FALL_DEADLINE_S for time in falls
            )
        else:
            daily[clip.path.stem] = len(falls)
            yield FalseFalls("urfd, daily", len(falls), video.playback.seconds)
    missed = [name for name in found if not found[name]]
    alarms = [name for name in daily if daily[name]]
    print(f"urfd: {sum(found.values())}/{len(found)} falls reported in time; missed: {' '.join(missed)}")
    print(f"urfd: a fall in {len(alarms)}/{len(daily)} daily activities: {' '.join(alarms)}")
    print("urfd, continuous:", "\n".join(evaluation_lines(card, EVERY_NAME)), end="\n\n")


def pets09(player: Player, data: Path) -> Iterator[FalseFalls]:
    (playback,) = player.play([data / "pets09" / "s2l1.mp4"])
    labels = Counter(moving_labels(data / "pets09", playback))
    print(f"pets09: {labels['walk'] / labels.total():.1%} of moving people's labels are walk: {dict(labels)}")
    yield false_falls("pets09", playback)


def foreground(player: Player, data: Path) -> Iterator[FalseFalls]:
    paths = [data / "foreground" / row["path"] for row in clip_rows(data / "foreground")]
    return (false_falls("foreground", playback) for playback in player.play(paths))


def tree(player: Player, data: Path) -> Iterator[FalseFalls]:
    return (false_falls("tree", each) for each in player.play([data / "odd" / "waving_trees_empty.mp4"]))


def postures(player: Player, data: Path) -> Iterator[FalseFalls]:
    """The most prominent person's posture in one frame of each CAUCAFall clip."""
    for prefix, (wanted, share) in POSTURES.items():
        paths = sorted((data / "homes" / "caucafall").glob(f"{prefix}*.mp4"))
        answers = {}
        for playback, path in zip(player.play(paths), paths, strict=True):
            people = playback.predictions[round(share * (len(playback.predictions) - 1))].people
            answers[path.stem] = people[0].posture if people else "nobody"
        right = tally(answer == wanted for answer in answers.values())
        wrong = ", ".join(f"{name} {answer}" for name, answer in answers.items() if answer != wanted)
        print(f"postures: {wanted} {share:.0%} of the way through {right} {prefix} clips; wrong: {wrong}")
    yield from ()


SETS = {each.__name__: each for each in (homes, weizmann, ixmas, urfd, pets09, foreground, tree, postures)}
