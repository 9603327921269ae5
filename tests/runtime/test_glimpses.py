"""The body network's input, its steering, and the postures that follow from its answers."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harec_edge import Block, FeatureSettings, Model, MultiCamera, Recognizer, describe
from harec_edge.features.stream import FeatureStream
from harec_edge.models.body import BodyNetwork
from support.models import TRAJECTORY, direction_model, shape_body
from support.scenes import film, room, walker

TALL, WIDE = (100, 60, 40, 120), (60, 100, 120, 40)
ROOM = room()


def glimpses_of(frames, boxes, body=None, fps=20):
    stream, found = FeatureStream(TRAJECTORY, body and BodyNetwork(body), fps=fps), []
    for frame, box in zip(frames, boxes, strict=True):
        stream.push(frame, boxes=[box], mask=frame > 150)
        found += [stream.glimpses] if stream.glimpses else []
    return found


def test_a_patch_is_the_plain_arithmetic_on_its_square():
    """The square is 48 pixels of a frame that is its own working image, so nothing is resampled."""
    frames = [np.roll(room(160, 120), 2 * index, axis=1) for index in range(15)]
    (_, (patch,), (geometry,), (square,)) = glimpses_of(frames, [(54.8, 34.8, 38.4, 38.4)] * 15)[-1]
    assert square == pytest.approx((50, 30, 48), abs=1e-3)
    now, short, long = (frames[index][30:78, 50:98].astype(float) for index in (14, 12, 6))
    deviation = now.std() + 2
    changes = [127 * (now - then) / (np.abs(now - then) + deviation / 2) for then in (short, long)]
    expected = 128 + np.array([40 * (now - now.mean()) / deviation, *changes, np.where(now > 150, 64, -64)])
    assert np.abs(patch - expected.clip(0, 255)).max() < 3
    told = [0.2, 0.1, 0.4, 0, 0, 0, -0.4, -0.4, 0.4, 0.4, 0, np.log(deviation / 32)]
    assert geometry == pytest.approx(told, abs=0.01)


def test_what_lies_outside_the_frame_is_nothing():
    (_, (patch,), _, ((left, _, side),)) = glimpses_of([ROOM] * 8, [(0, 60, 20, 120)] * 8)[0]
    outside = round(-left / side * 48)
    assert outside > 10
    assert (patch[:, :, :outside] == 128).all()
    assert (patch[3, :, outside:] != 128).mean() > 0.9


@pytest.mark.parametrize("answer_interval_s", [0.05, 0.2, 1])
def test_glimpses_come_five_times_a_second_whatever_the_models_rate(answer_interval_s):
    settings = FeatureSettings((Block("trajectory"),), answer_interval_s=answer_interval_s, embedding=2)
    stream = FeatureStream(settings, BodyNetwork(shape_body()), fps=20)
    seen = [stream.push(ROOM, boxes=[TALL]) for _ in range(47)]
    assert seen[6].features[0, -1] == pytest.approx(0.3)
    assert seen[46].features[0, -1] == pytest.approx(2.3)


def test_each_person_keeps_their_own_memory_as_others_come_and_go():
    stream = FeatureStream(
        FeatureSettings((Block("trajectory"),), embedding=2), BodyNetwork(shape_body()), fps=10
    )
    larger = (200, 20, 80, 200)
    for index in range(60):
        seen = stream.push(ROOM, boxes=[TALL, larger] if 20 <= index < 40 or index >= 50 else [TALL])
        if seen.features is not None:
            ages = dict(zip(seen.described, seen.features[:, -1], strict=True))
            assert ages.pop(1) == pytest.approx(seen.time, abs=1e-3)
            assert all(age <= (seen.time - 2) % 3 + 1e-3 for age in ages.values())


def test_steering_narrows_a_loose_square_and_leaves_a_supplied_box_alone():
    loose = (40, 20, 240, 200)
    steered, doubted = (
        glimpses_of([ROOM] * 30, [loose] * 30, shape_body((person, 1, -0.1, -0.25, 0.2, 0.25)))
        for person in (0.9, 0.1)
    )
    assert doubted[-1].squares[0] == pytest.approx((10, -30, 300))
    left, _, side = steered[-1].squares[0]
    assert side < 220
    assert left + side / 2 > 190
    recognizer = Recognizer(
        Model.from_bytes(direction_model(body=shape_body((1, 1, 0, 0, 0.2, 0.2))), "m"), fps=20
    )
    assert {recognizer.predict(ROOM, boxes=[loose]).people[0].box for _ in range(30)} == {loose}


@given(st.tuples(*[st.floats(width=32)] * 4))
def test_no_steering_takes_a_square_away_from_its_track(edges):
    for _, _, geometry, ((left, top, side),) in glimpses_of(
        [ROOM] * 30, [TALL] * 30, shape_body((1, 1, *edges))
    ):
        assert np.isfinite(geometry).all()
        assert 1 <= side <= 400
        assert left < 140 and left + side > 100 and top < 180 and top + side > 60


def test_a_posture_holds_while_nobody_moves_and_changes_when_they_do():
    recognizer = Recognizer(Model.from_bytes(direction_model(body=shape_body()), "model"), fps=10)

    def postures(boxes):
        return [recognizer.predict(ROOM, boxes=[box]).people[0].posture for box in boxes]

    assert postures([TALL] * 60) == ["standing"] * 60
    widening = [(100 - step, 60 + step, 40 + 2 * step, 120 - 2 * step) for step in range(0, 41, 2)]
    assert set(postures(widening + [WIDE] * 30)) == {"standing"}
    assert postures([(60 + 3 * step, *WIDE[1:]) for step in range(10)])[-1] == "lying"


def test_a_model_runs_its_own_body_network_and_format_1_borrows_the_built_in_one(direction):
    assert direction.body.digest == Model().body.digest
    own = Model.from_bytes(direction_model(body=shape_body()), "model").body
    assert pickle.loads(pickle.dumps(own)).data == own.data == shape_body()


@pytest.mark.slow_under_emulation
def test_every_way_in_tells_a_walkers_posture(direction, walk):
    one, several = Recognizer(direction), MultiCamera(direction)
    for frame, time in walk:
        results = one.predict(frame, time), several.predict([frame, frame[:, ::-1]], time)
    assert [result.people[0].posture for result in results] == ["standing"] * 2


@pytest.mark.slow_under_emulation
def test_describe_gives_the_rows_that_the_built_in_model_reads():
    frames, model = film(walker, seconds=1.5, empty_s=0.5), Model()
    stream = FeatureStream(model.info.settings, model.body)
    rows = [seen.features for each in frames if (seen := stream.push(*each)).described]
    np.testing.assert_array_equal(
        describe(frames, settings=model.info.settings)["features"], np.concatenate(rows)
    )
