"""Frame layouts, gaps, ignored areas, and boxes and masks from the caller."""

import numpy as np
import pytest

from support.scenes import film, room, walker
from support.watching import bounds, ids_in, new_stream, overlap, person_at, silhouette, watch


def coloured(frame):
    return np.dstack([frame, frame * 0.9, frame * 0.7]).astype(np.uint8)


def boxes_of(frames):
    return [seen.people for seen in watch(frames)]


LAYOUTS = {
    "swapped": lambda frame: frame[..., ::-1].copy(),
    "swapped view": lambda frame: frame[..., ::-1],
    "four channels": lambda frame: np.dstack([frame, ~frame[..., 0]]),
    "padded rows": lambda frame: np.pad(frame, ((0, 0), (0, 13), (0, 0)))[:, :-13],
    "bottom up": lambda frame: frame[::-1].copy()[::-1],
    "right to left": lambda frame: frame[:, ::-1].copy()[:, ::-1],
    "column major": np.asfortranarray,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_of_a_colour_frame_changes_nothing(layout):
    frames = [(coloured(frame), time) for frame, time in film(walker, seconds=1)]
    expected = boxes_of(frames)
    assert expected[-1]
    assert boxes_of((LAYOUTS[layout](frame), time) for frame, time in frames) == expected


def test_grey_gives_nearly_the_boxes_of_colour():
    frames = film(walker, seconds=2)
    for grey, colour in zip(
        boxes_of(frames)[8:], boxes_of((coloured(f), t) for f, t in frames)[8:], strict=True
    ):
        assert overlap(grey[0][1], colour[0][1]) > 0.85


@pytest.mark.parametrize(("width", "height"), [(48, 64), (333, 251), (720, 1280), (3840, 2160)])
@pytest.mark.slow_under_emulation
def test_boxes_are_in_frame_pixels_at_any_size(width, height):
    rows, columns = np.arange(height) * 240 // height, np.arange(width) * 320 // width
    frames = film(walker, seconds=1.5, fps=8, empty_s=0.25)
    ((_, box),) = watch((frame[rows][:, columns], time) for frame, time in frames)[-1].people
    assert overlap(box, bounds(silhouette(walker(1.375))[rows][:, columns])) > 0.6


@pytest.mark.parametrize("convert", [lambda frame: frame.repeat(3, 0).repeat(3, 1), coloured])
def test_an_id_survives_a_change_of_resolution_or_colour(convert):
    frames = film(walker, seconds=3)
    observations = watch((convert(frame) if time < 1.5 else frame, time) for frame, time in frames)
    assert ids_in(observations) == {1}
    assert person_at(observations[-1], walker(2.95)) == 1


def test_someone_who_went_during_a_gap_is_gone():
    before = film(walker, seconds=2)
    after = [(frame // 2, time + 600) for frame, time in film(seconds=2)]
    assert not ids_in(watch(before + after)[len(before) :])


def test_ignored_areas_are_never_foreground():
    ignored = np.zeros((240, 320), bool)
    ignored[:, :200] = True
    stream = new_stream(ignore=ignored)
    frames = film(walker, seconds=3)
    assert not ids_in(watch(frames[:20], stream))
    for frame, time in frames[20:]:
        observation = stream.push(frame, time)
        assert not stream.foreground()[ignored].any()
    assert person_at(observation, walker(time)) == 1


def test_supplied_boxes_come_back_unaltered_with_steady_ids():
    stream, background = new_stream(), room()
    for index in range(40):
        first, second = (10 + 6 * index, 20, 40, 100), (250 - 6 * index, 30, 30, 80)
        boxes = [first, second][:: 1 if index % 2 else -1]
        assert stream.push(background, index / 15, boxes=boxes).people == ((1, first), (2, second))
    assert stream.push(background, 3, boxes=[]).people == ()


def test_supplied_boxes_show_the_shapes_inside_them():
    stream = new_stream()
    for frame, time in film(walker, lambda time: walker(time, start=170), seconds=1.5):
        truth = silhouette(walker(time))
        stream.push(frame, time, boxes=[bounds(truth)])
    found = stream.foreground() > 0
    assert (found & truth).sum() / (found | truth).sum() > 0.75


def test_boxes_on_some_frames_only_keep_one_id():
    stream = new_stream()
    observations = [
        stream.push(frame, time, boxes=None if index % 5 else [bounds(silhouette(walker(time)))])
        for index, (frame, time) in enumerate(film(walker, seconds=3))
    ]
    assert len(ids_in(observations[10:])) == 1


def test_a_supplied_mask_gives_tight_boxes_from_the_first_frame():
    near, far = silhouette(walker(0.3)), silhouette(walker(0.3, start=230, height=70))
    near[130:135] = False
    mask = near | far
    mask[5, 5] = True
    observation = new_stream().push(room(), 0, mask=mask)
    assert observation.status == "ok"
    assert observation.people == ((1, bounds(near)), (2, bounds(far)))


def test_a_detector_on_few_frames_keeps_someone_who_is_in_the_background():
    stream, box = new_stream(), (100, 60, 40, 120)
    seen = [stream.push(room(), index / 25, boxes=None if index % 25 else [box]) for index in range(200)]
    assert {each.people for each in seen} == {((1, box),)}


def test_someone_whom_the_detector_loses_is_kept_by_their_foreground():
    stream = new_stream()
    for frame, time in film(walker, seconds=2.5, empty_s=0.5):
        boxes = [bounds(silhouette(walker(time - 0.5)))] if 0.5 <= time < 1.5 else []
        seen = stream.push(frame, time, boxes=boxes)
    assert person_at(seen, walker(time - 0.5)) == 1


def test_nobody_new_is_reported_on_frames_whose_boxes_leave_them_out():
    stream = new_stream()
    assert not any(stream.push(frame, time, boxes=[]).people for frame, time in film(walker))


def test_only_a_box_inside_an_ignored_area_is_dropped():
    inside, across = (20, 20, 40, 100), (80, 100, 60, 120)
    people = new_stream(ignore=[(0, 0, 120, 240)]).push(room(), 0, boxes=[inside, across]).people
    assert [box for _, box in people] == [across]


def test_boxes_are_matched_as_a_whole_and_not_nearest_first():
    stream = new_stream()
    stream.push(room(), 0, boxes=[(100, 50, 40, 100), (150, 50, 40, 100)])
    people = stream.push(room(), 0.1, boxes=[(145, 50, 40, 100), (195, 50, 40, 100)]).people
    assert sorted(people) == [(1, (145, 50, 40, 100)), (2, (195, 50, 40, 100))]


def test_two_who_meet_and_turn_back_are_told_by_their_looks():
    stream = new_stream()
    for step in range(-20, 21):
        frame, apart = room(), 3 * abs(step) + 2
        dark, light = (150 - apart, 60, 30, 100), (150 + apart, 60, 30, 100)
        for (x, y, width, height), level in ((dark, 30), (light, 240)):
            frame[y : y + height, x : x + width] = level
        if abs(step) > 3:  # the detector misses them while they overlap
            people = stream.push(frame, step / 15 + 2, boxes=[dark, light]).people
    assert dict(people) == {1: dark, 2: light}
