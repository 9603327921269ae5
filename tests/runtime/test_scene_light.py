"""Changes of light, noise and camera are not people, and do not lose the people who are there."""

import numpy as np
import pytest

from support.scenes import film, room, walker
from support.watching import ids_in, new_stream, person_at, silhouette, watch

pytestmark = pytest.mark.slow_under_emulation

LEFT_HALF = np.arange(320) < 160
LAMP = np.exp(-(((np.arange(320) - 90) / 70) ** 2) - ((np.arange(240)[:, None] - 80) / 70) ** 2)
NOISE = np.random.default_rng(0).normal(size=(11, 240, 320))


def ramp(time, seconds):
    return np.clip(time / seconds, 0, 1)


def shifted(frame, right, down):
    return np.pad(frame, 20, mode="edge")[20 - down : 260 - down, 20 - right : 340 - right]


# Each takes a frame and the seconds since the change began.
CHANGES = {
    "halved": lambda frame, time: frame * 0.5,
    "brightened": lambda frame, time: frame * 1.5,
    "dimming": lambda frame, time: frame * (1 - 0.7 * ramp(time, 10)),
    "exposure": lambda frame, time: 255 * (frame / 255) ** (1 + 0.6 * ramp(time, 0.7)),
    "half darker": lambda frame, time: frame * np.where(LEFT_HALF, 0.5, 1),
    "half lighter": lambda frame, time: frame + np.where(LEFT_HALF, 0, 50),
    "half fading": lambda frame, time: frame * np.where(LEFT_HALF, 1 - 0.5 * ramp(time, 1), 1),
    "half fading slowly": lambda frame, time: frame * np.where(LEFT_HALF, 1 - 0.5 * ramp(time, 8), 1),
    "lamp": lambda frame, time: frame * (1 + 0.5 * LAMP * ramp(time, 0.3)),
    "flicker": lambda frame, time: frame * (1 + 0.05 * np.sin(41 * time)),
    "bands": lambda frame, time: frame * (1 + 0.05 * np.sin(41 * time + np.arange(240)[:, None] / 15)),
    "noise": lambda frame, time: frame + 3 * NOISE[round(time * 30) % len(NOISE)],
    "heavy noise": lambda frame, time: frame + 10 * NOISE[round(time * 30) % len(NOISE)],
    "tremor": lambda frame, time: shifted(frame, round(time * 15) % 2, 0),
    "nudge": lambda frame, time: shifted(frame, 5, 3),
    "knock": lambda frame, time: shifted(frame, round(6 + 6 * np.cos(20 * time) * (time < 0.6)), 2),
}


def changed(frames, change, start):
    for frame, time in frames:
        picture = CHANGES[change](frame.astype(np.float32), time - start) if time >= start else frame
        yield picture.clip(0, 255).astype(np.uint8), time


def stops(time):
    return walker(min(time, 2.2), start=-20)


@pytest.mark.parametrize("fps", [5, 30])
@pytest.mark.parametrize("change", CHANGES)
def test_an_empty_room_stays_empty(change, fps):
    stream = new_stream()
    seconds = 12 if change in ("dimming", "half fading slowly") else 5
    observations = watch(changed(film(seconds=seconds, fps=fps), change, 1), stream)
    assert not ids_in(observations)
    assert observations[-1].status == "ok"
    assert np.mean(stream.foreground() > 0) < 0.01


@pytest.mark.parametrize("change", CHANGES)
def test_a_still_person_keeps_their_id(change):
    observations = watch(changed(film(stops, seconds=9, fps=10), change, 4))
    assert ids_in(observations) == {1}
    assert person_at(observations[-1], stops(9)) == 1


@pytest.mark.parametrize("change", CHANGES)
def test_a_walker_keeps_their_id(change):
    observations = watch(changed(film(walker, seconds=3, empty_s=1), change, 2.2))
    assert ids_in(observations) == {1}
    assert person_at(observations[-1], walker(3)) == 1


def test_a_shadow_is_left_out():
    stream, shade = new_stream(), None
    rows, columns = np.ogrid[:240, :320]
    for frame, time in film(walker, seconds=2, empty_s=1):
        pose = walker(time - 1)
        shade = np.exp(-((((columns - pose[0] - 40) / 45) ** 2 + ((rows - 200) / 12) ** 2) ** 2))
        observation = stream.push((frame * (1 - 0.3 * shade * (time >= 1))).astype(np.uint8), time)
    assert np.mean(stream.foreground()[(shade > 0.5) & ~silhouette(pose)] > 0) < 0.1
    assert person_at(observation, pose) == 1


def test_status_goes_from_calibrating_to_ok():
    statuses = [observation.status for observation in watch(film(seconds=1))]
    assert statuses[0] == "calibrating"
    assert set(statuses[5:]) == {"ok"}


@pytest.mark.parametrize(("level", "noise"), [(0, 0), (16, 2), (120, 2), (255, 0)])
def test_a_covered_camera_has_no_signal_until_it_is_uncovered(level, noise):
    frames = film(stops, seconds=6)
    cover = (level + noise * NOISE[0]).astype(np.uint8)
    observations = watch((cover if 3 <= time < 5 else frame, time) for frame, time in frames)
    assert {(seen.status, seen.people) for seen in observations if 3 <= seen.time < 5} == {("no-signal", ())}
    assert observations[-1].status == "ok"
    assert person_at(observations[-1], stops(6)) == 1


def test_a_dim_room_and_a_plain_wall_have_a_signal():
    for background in (room() // 4, np.full((240, 320), 128, np.uint8)):
        assert watch(film(seconds=1, background=background))[-1].status == "ok"


def test_a_small_light_figure_on_black_is_a_person():
    poses = [walker(index / 15, height=50) for index in range(30)]
    observations = watch((silhouette(pose) * np.uint8(200), index / 15) for index, pose in enumerate(poses))
    assert person_at(observations[-1], poses[-1]) == 1
