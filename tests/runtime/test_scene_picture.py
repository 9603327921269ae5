"""A trembling camera, people who show only in colour, and cast shadows."""

import numpy as np
import pytest

from harec_edge import Recognizer
from harec_edge.features.settings import Block, FeatureSettings
from harec_edge.features.stream import FeatureStream
from support.scenes import film, room, walker
from support.watching import bounds, ids_in, new_stream, overlap, person_at, silhouette, watch

pytestmark = pytest.mark.slow_under_emulation

SCATTER = np.random.default_rng(0).normal(size=(997, 2))
# Each gives the shift right and down, in pixels, at a time.
SHAKES = {
    "fine": lambda time: 0.3 * SCATTER[round(time * 30)],
    "random": lambda time: 2 * SCATTER[round(time * 30)],
    "swaying": lambda time: (2 * np.sin(19 * time), 2 * np.cos(8 * time)),
    "bobbing later": lambda time: (0, 2 * np.sin(5 * time) * (time > 1)),
}
# The wall and the clothes are equally bright in grey.
COLOURS = {
    "red on blue": ((200, 40, 40), (40, 40, 200)),
    "green on grey": ((130, 130, 130), (75, 185, 75)),
    "red on green": ((50, 140, 50), (50, 50, 230)),
}


def moved(frame, right, down):
    picture = frame.astype(np.float32)
    for axis, shift in enumerate((down, right)):
        whole, part = divmod(shift, 1)
        lines = np.arange(frame.shape[axis]) - int(whole)
        near, far = (picture.take(lines - step, axis, mode="clip") for step in (0, 1))
        picture = near + np.float32(part) * (far - near)
    return picture.round().astype(np.uint8)


def shaken(frames, shake):
    return ((moved(frame, *SHAKES[shake](time)), time) for frame, time in frames)


def stops(time):
    return walker(min(time, 2.2), start=-20)


def in_colour(colours, figure, seconds, fps=15):
    wall, clothes = COLOURS[colours]
    wall = (wall + (room()[..., None] - 150.0) / 4).astype(np.uint8)
    times = np.arange(round(seconds * fps)) / fps
    return [(np.where(silhouette(figure(time))[..., None], np.uint8(clothes), wall), time) for time in times]


@pytest.mark.parametrize("size", [(320, 240), (640, 480)])
@pytest.mark.parametrize("shake", SHAKES)
def test_a_trembling_empty_room_has_no_foreground(shake, size):
    stream = new_stream()
    for frame, time in shaken(film(seconds=3, fps=10, background=room(*size)), shake):
        observation = stream.push(frame, time)
        assert not observation.people
        assert observation.status == "ok" or time < 0.3
        assert np.mean(stream.foreground() > 0) < 0.0005


@pytest.mark.parametrize("shake", SHAKES)
def test_someone_who_stops_before_a_trembling_camera_is_kept_and_looks_still(shake):
    stream = FeatureStream(FeatureSettings((Block("activity"),)), None)
    observations = watch(shaken(film(stops, seconds=6), shake), stream)
    assert ids_in(observations) == {1}
    assert overlap(observations[-1].people[0][1], bounds(silhouette(stops(6)))) > 0.7
    flow = {seen.time: seen.features[0, 0] ** 2 for seen in observations if seen.features is not None}
    assert flow[max(flow)] < 0.1 * max(flow.values())


@pytest.mark.parametrize("colours", COLOURS)
def test_a_walker_who_differs_only_in_colour_is_recognised_in_any_channel_order(colours):
    def recognise(convert):
        recognizer = Recognizer()
        return [recognizer.predict(convert(frame), time).people for frame, time in frames]

    frames = in_colour(colours, walker, seconds=3)
    found = recognise(lambda frame: frame)
    (person,) = found[-1]
    assert person.label == "walk"
    assert overlap(person.box, bounds(silhouette(walker(frames[-1][1])))) > 0.6
    assert recognise(lambda frame: frame[..., ::-1].copy()) == found
    assert recognise(lambda frame: np.dstack([frame, frame[..., 1]])[..., 2::-1]) == found


def test_someone_who_differs_only_in_colour_is_kept_when_they_stop_under_a_trembling_camera():
    observations = watch(shaken(in_colour("red on blue", stops, seconds=16, fps=5), "swaying"))
    assert ids_in(observations) == {1}
    assert person_at(observations[-1], stops(16)) == 1


def test_a_coloured_walker_leaves_nothing_behind_and_does_not_hide_the_next():
    frames = in_colour("red on blue", lambda time: walker(time, start=-20), seconds=18, fps=5)
    wall = frames[-1][0]
    for time in np.arange(10) / 5:  # this one differs from the wall in green alone
        figure = silhouette(walker(time))[..., None]
        frames.append((np.where(figure, wall + np.uint8([0, 150, 0]), wall), 18 + time))
    observations = watch(frames)
    assert not ids_in(seen for seen in observations if 7 < seen.time < 18)
    assert person_at(observations[-1], walker(time)) == 2


def test_a_reset_forgets_a_coloured_walker():
    frames = in_colour("red on blue", walker, seconds=2)
    stream = new_stream()
    first = [[box for _, box in seen.people] for seen in watch(frames, stream)]
    stream.reset()
    assert first[-1]
    assert [[box for _, box in seen.people] for seen in watch(frames, stream)] == first


@pytest.mark.parametrize("lit", range(3))
def test_light_of_one_colour_is_a_signal_after_a_coloured_walker_has_stopped(lit):
    frames = in_colour("green on grey", stops, seconds=9, fps=5)
    lamp = np.eye(3, dtype=np.uint8)[lit]
    assert watch((frame * lamp if time > 4 else frame, time) for frame, time in frames)[-1].status == "ok"


def shaded(frame, pose, side, brightness, sharpness):
    rows, columns = np.ogrid[:240, :320]
    away = np.hypot((columns - pose[0] - side * 40) / 50, (rows - pose[1]) / 10)
    shade = np.clip((1 - away) * sharpness, 0, 1) * ~silhouette(pose)
    return (frame * (1 - (1 - brightness) * shade)).astype(np.uint8)


@pytest.mark.parametrize("sharpness", [2, 100])
@pytest.mark.parametrize("brightness", [0.45, 0.6])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_deep_shadow_beside_the_feet_stays_out_of_the_box(side, brightness, sharpness):
    frames = film(walker, seconds=2.5, empty_s=1)
    cast = [
        (shaded(frame, walker(time - 1), side, brightness, sharpness) if time >= 1 else frame, time)
        for frame, time in frames
    ]
    plain, widened = ([seen.people[0][1][2] for seen in watch(clip)[-15:]] for clip in (frames, cast))
    assert np.median(widened) < 1.25 * np.median(plain)
