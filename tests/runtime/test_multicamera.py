import numpy as np
import pytest

from harec_edge import HarecError, Model, MultiCamera, Recognizer, base
from support.models import direction_model
from support.scenes import film, room, walker, waver


def starts(results):
    return [event.label for result in results for event in result.events if event.phase == "start"]


def test_the_majority_of_cameras_decides(direction, walk):
    cameras = MultiCamera(direction)
    results = [cameras.predict([frame[:, ::-1], frame, frame, room()], time) for frame, time in walk]
    assert (results[-1].label, len(results[-1].people), starts(results)) == ("right", 1, ["right"])


def test_a_camera_may_drop_out_or_be_covered(direction, walk):
    cameras = MultiCamera(direction)
    results = [
        cameras.predict({"hall": frame if time < 1.4 else None, "door": frame, "shelf": 0 * frame}, time)
        for frame, time in walk
    ]
    assert (results[-1].label, results[-1].status, starts(results)) == ("right", "ok", ["right"])
    assert len({result.people[0].id for result in results if result.people}) == 1
    gone = [cameras.predict({}, time) for time in np.arange(3, 5, 0.1)]
    assert (gone[-1].label, gone[-1].status) == (None, "no-signal")
    assert [event.phase for result in gone for event in result.events] == ["end"]


def test_one_bad_frame_refuses_the_whole_call(direction, walk):
    cameras, undisturbed = MultiCamera(direction), MultiCamera(direction)
    for frame, time in walk:
        for wrong in ([room(), "frame"], frame, [frame] * 65):
            with pytest.raises(HarecError):
                cameras.predict(wrong, time)
        assert cameras.predict([frame], time) == undisturbed.predict([frame], time)


def test_a_call_that_can_never_get_its_turn_says_so(
    direction: Model, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(base, "_PATIENCE_S", 0.01)
    cameras = MultiCamera(direction)

    class CallsBack(float):
        def __float__(self) -> float:
            return len(cameras.finish())

    with pytest.raises(HarecError, match="MultiCamera is still inside another call"):
        cameras.predict([room()], CallsBack())
    assert cameras.finish() == ()


def test_people_at_rest_do_not_veto_an_action(direction):
    cameras = MultiCamera(direction)
    stopping = film(lambda time: walker(min(time, 0.8)), seconds=5, empty_s=0.5)
    late = film(walker, seconds=2.5, empty_s=3)
    results = [
        cameras.predict([still, still, frame], time)
        for (still, _), (frame, time) in zip(stopping, late, strict=True)
    ]
    assert starts(results[45:]) == ["right"]


def test_people_who_do_something_else_do_not_veto_a_fall(walk):
    falls_left = Model.from_bytes(direction_model(labels=["fall", "right", "still", "unknown"]), "falls")
    cameras, alone = MultiCamera(falls_left), Recognizer(falls_left)
    results = [cameras.predict([frame, frame, frame[:, ::-1]], time) for frame, time in walk]
    own = [alone.predict(frame[:, ::-1], time) for frame, time in walk]
    assert starts(results) == starts(own) == ["fall"]
    assert results[-1].people[0].box == own[-1].people[0].box


def test_cameras_that_share_a_run_of_the_networks_get_their_own_answers():
    """Each sees someone else, at the same moments. Swapping them must change nothing."""
    views = list(zip(film(walker), film(waver), strict=True))
    one, other = MultiCamera(people_only=False), MultiCamera(people_only=False)
    for (walking, time), (waving, _) in views:
        first = one.predict({"a": walking, "b": waving, "c": walking}, time)
        second = other.predict({"b": waving, "c": walking, "a": walking}, time)
        assert (first.label, first.confidence) == (second.label, pytest.approx(second.confidence, abs=1e-3))
    assert first.label == "walk"
