import json
import os
import pickle
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest

from harec_edge import HarecError, Recognizer, base
from support.scenes import film, room, walker, waver


def run(recognizer, frames):
    return [recognizer.predict(frame, time) for frame, time in frames]


def test_an_empty_room_has_no_label():
    results = run(Recognizer(), film(seconds=2))
    assert {result[:4] for result in results} == {(None, 0.0, (), ())}
    assert results[-1].status == "ok"


def test_the_builtin_model_sees_a_walk_within_0_6_s(walk):
    recognizer = Recognizer()
    results = run(recognizer, walk)
    first = next(time for (_, time), result in zip(walk, results, strict=True) if result.label)
    assert first - 0.5 <= 0.6
    assert results[-1].label == "walk"
    assert {"still", "lying", "walk", "run", "jump", "wave", "bend", "sit-down", "stand-up", "fall"} == set(
        recognizer.labels
    )


@pytest.mark.slow_under_emulation
def test_one_walks_while_another_waves():
    frames = film(
        lambda t: walker(t, 30, 110, 80), lambda t: waver(t, 220, 230, 100, sweep=0.4), seconds=4, empty_s=0.5
    )
    recognizer = Recognizer()
    results = run(recognizer, frames)
    ids = {person.label: person.id for person in results[-1].people}
    assert ids.keys() == {"walk", "wave"}
    assert {person.id for result in results for person in result.people} == set(ids.values())
    events = [*(event for result in results for event in result.events), *recognizer.finish()]
    assert sorted((event.label, event.person_id, event.phase) for event in events) == [
        (label, ids[label], phase) for label in ("walk", "wave") for phase in ("end", "start")
    ]


def test_results_are_immutable_and_travel(direction, walk):
    result = run(Recognizer(direction), walk)[-1]
    (person,) = result.people
    assert (result.label, result.confidence) == ("right", max(person.scores.values()))
    assert sum(person.scores.values()) == pytest.approx(1, abs=1e-5)
    with pytest.raises(AttributeError):
        result.label = "left"
    with pytest.raises(TypeError):
        person.scores["left"] = 1
    assert pickle.loads(pickle.dumps(result)) == result
    assert json.loads(json.dumps(person._asdict()))["box"] == list(person.box)
    assert "label='right'" in repr(result)


def test_reset_starts_afresh_with_new_ids(direction, walk):
    recognizer = Recognizer(direction)
    first = run(recognizer, walk)
    recognizer.reset()
    assert recognizer.finish() == ()
    second = run(recognizer, walk)
    assert [result[:2] for result in second] == [result[:2] for result in first]
    assert second[-1].people[0].id > first[-1].people[0].id


def test_the_foreground_covers_the_person(direction, walk):
    recognizer = Recognizer(direction)
    with pytest.raises(HarecError, match="before the first frame"):
        recognizer.foreground()
    run(recognizer, walk)
    found, truth = recognizer.foreground(), walk[-1][0] != room()
    assert (found.dtype, found.shape) == (np.uint8, truth.shape)
    assert (truth & (found > 0)).sum() / (truth | (found > 0)).sum() > 0.6


@pytest.mark.parametrize(
    "ignore", [[(0, 60, 320, 180)], np.array([[0, 60, 320, 180]]), np.arange(8)[:, None] >= 2]
)
def test_ignored_areas_hold_nobody(direction, walk, ignore):
    assert not any(result.people for result in run(Recognizer(direction, ignore=ignore), walk))


def test_a_frame_may_be_overwritten_after_the_call(direction, walk):
    recognizer, buffer = Recognizer(direction), np.empty_like(walk[0][0])
    results = []
    for frame, time in walk:
        buffer[:] = frame
        results.append(recognizer.predict(buffer, time))
    assert results == run(Recognizer(direction), walk)


def test_a_change_of_resolution_keeps_the_answer(direction, walk):
    frames = [(frame.repeat(2, 0).repeat(2, 1) if time > 1.4 else frame, time) for frame, time in walk]
    results = run(Recognizer(direction), frames)
    assert results[-1].label == "right"
    assert "left" not in {result.label for result in results}


def test_threads_take_turns(direction):
    recognizer, frame, results = Recognizer(direction, fps=30), room(), []

    def feed():
        results.extend([recognizer.predict(frame, boxes=[(50, 50, 40, 100)]) for _ in range(40)])

    threads = [threading.Thread(target=feed) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    alone = Recognizer(direction, fps=30)
    expected = [alone.predict(frame, boxes=[(50, 50, 40, 100)]) for _ in range(120)]
    assert sorted(map(repr, results)) == sorted(map(repr, expected))


def test_a_call_that_can_never_get_its_turn_says_so(direction, monkeypatch):
    monkeypatch.setattr(base, "_PATIENCE_S", 0.01)
    recognizer = Recognizer(direction)

    class CallsBack:
        def __array__(self, dtype=None, copy=None):
            recognizer.finish()

    with pytest.raises(HarecError, match="still inside another call"):
        recognizer.predict(room(), 0, boxes=CallsBack())


@pytest.mark.slow_under_emulation
def test_it_carries_on_after_a_fork(direction, walk):
    recognizer = Recognizer(direction)
    run(recognizer, walk[:20])
    expected = run(Recognizer(direction), walk)[20:]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # other tests may have left threads
        child = os.fork()
    if child == 0:
        try:
            os._exit(run(recognizer, walk[20:]) != expected)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.slow_under_emulation
def test_importing_it_leaves_the_host_alone():
    script = """
import logging, signal, sys, threading
def host():
    handlers = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
    return threading.active_count(), handlers, logging.root.handlers[:], logging.root.level
before = host()
from harec_edge import *
Recognizer()
assert host() == before and not {"av", "cv2", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
