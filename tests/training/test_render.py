from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import center_of_mass

from harec_edge.errors import DataError, HarecError
from harec_export import _raycast
from harec_export.builtin.targets import UNDECIDED, pose_measures, right_labels, shown_gesture
from harec_export.render import (
    ACTIONS,
    MocapLibrary,
    gesture_motion,
    render_action,
    render_motions,
    scripted_motion,
)
from harec_export.render.camera import aim_camera
from harec_export.render.gestures import GESTURE_LABELS
from harec_export.render.materials import texture_bank
from harec_export.render.sensor import Lens
from harec_export.render.skeleton import ANKLES, HANDS, HEAD, KNEES, PELVIS, rotation
from harec_export.render.solids import Material, boxes, joined, limbs
from harec_export.render.stage import Lamp, Stage

performances = given(action=st.sampled_from(ACTIONS), seed=st.integers(0, 2**32))
quick = settings(max_examples=40, deadline=None, derandomize=True)


def joints_during(action, seed, plain=False):
    motion = scripted_motion(action, np.random.default_rng(seed), plain=plain)
    span = [span for span in motion.spans if span.label == action][-1]
    return motion.at(np.arange(span.start, span.end + 0.1, 1 / 30))


def random_clip(seed):
    rng = np.random.default_rng(seed)
    return render_motions([scripted_motion("bend", rng)], np.arange(0, 2, 0.1), rng)


@quick
@performances
def test_a_motion_is_continuous_above_the_floor_and_labelled_throughout(action, seed):
    motion = scripted_motion(action, np.random.default_rng(seed))
    assert motion.joints[..., 1].min() > 0
    assert np.abs(np.diff(motion.joints[:, PELVIS], axis=0)).max() < 0.25
    assert action in [span.label for span in motion.spans]
    assert motion.spans[0].start == 0
    assert motion.spans[-1].end == pytest.approx(motion.seconds, abs=0.04)
    assert all(a.end == pytest.approx(b.start) for a, b in pairwise(motion.spans))
    shins = np.linalg.norm(motion.joints[:, KNEES] - motion.joints[:, ANKLES], axis=2)
    assert shins == pytest.approx(0.42, abs=0.06)


@pytest.mark.parametrize("seed", range(12))
def test_motions_do_what_their_labels_say(seed):
    def speed(action):
        return (
            np.linalg.norm(np.diff(joints_during(action, seed)[:, PELVIS, ::2], axis=0), axis=1).mean() * 30
        )

    assert speed("still") < 0.1 < speed("walk") < 1.7
    assert speed("run") > 1.5
    assert joints_during("fall", seed)[-1, HEAD, 1] < 0.8
    assert joints_during("jump", seed)[:, ANKLES, 1].min(axis=1).max() > 0.11
    assert np.ptp(joints_during("wave", seed)[:, HANDS, 1], axis=0).max() > 0.3
    assert np.diff(joints_during("sit-down", seed)[[0, -1], PELVIS, 1]) < -0.25
    assert np.diff(joints_during("stand-up", seed)[[0, -1], PELVIS, 1]) > 0.25
    head = joints_during("bend", seed, plain=True)[:, HEAD, 1]  # others may begin or end low
    assert head.min() < min(head[0], head[-1]) - 0.25


def test_a_seed_fixes_the_clip():
    assert np.array_equal(random_clip(1).frames, random_clip(1).frames)
    assert not np.array_equal(random_clip(1).frames, random_clip(2).frames)


def test_true_boxes_fit_the_drawn_figure():
    clip = render_action("wave", 4)
    assert clip.frames[0].shape == (240, 320)
    for frame, (x, y, width, height) in zip(clip.frames, clip.actors[0].boxes, strict=True):
        rows, columns = np.nonzero(frame < 80)
        drawn = (columns.min(), rows.min(), columns.max(), rows.max())
        assert drawn == pytest.approx((x, y, x + width, y + height), abs=12)  # hands are lighter than 80


def test_a_clip_without_people_still_moves():
    clips = [render_motions([], np.arange(0, 4, 0.1), np.random.default_rng(seed)) for seed in range(9)]
    assert all(clip.actors == () for clip in clips)
    assert np.median([np.ptp(clip.frames, axis=0).max() for clip in clips]) > 30


def test_an_unknown_action_is_refused_with_the_choices():
    with pytest.raises(HarecError, match=r"sit-down.*'dance'"):
        render_action("dance")


def write_trial(folder, joints, tags):
    (folder / "index.csv").write_text(f"trial,description,tags\none,a trial,{tags}\n")
    np.savez(folder / "one.npz", joints=joints)


def test_captured_walks_are_labelled_only_while_the_person_moves(tmp_path):
    walking = joints_during("walk", 0)
    write_trial(tmp_path, np.concatenate([np.repeat(walking[:1], 90, axis=0), walking]), "walk")
    library = MocapLibrary(tmp_path)
    assert not library.has("run")
    excerpt = library.excerpt("walk", np.random.default_rng(0))
    (span,) = [span for span in excerpt.spans if span.label == "walk"]
    assert span.end - span.start == pytest.approx(len(walking) / 30, rel=0.35)


def test_another_skeleton_is_refused(tmp_path):
    write_trial(tmp_path, np.zeros((30, 17, 3)), "walk")
    with pytest.raises(DataError, match=r"23.*17"):
        MocapLibrary(tmp_path)


@pytest.mark.parametrize("seed", range(12))
def test_true_places_are_where_things_show_through_any_lens(seed):
    camera = aim_camera((320, 240), fill=0.5, field_of_view=60, elevation=30, offset=(0.25, -0.1))
    camera, lens = replace(camera, squeeze=1 - seed / 40), Lens(camera.size, 1 + seed % 2, barrel=seed / 25)
    spot = np.random.default_rng(seed).normal([0, 0.8, 0], 0.2)
    stage = Stage(camera, Lamp(np.ones(3)), joined([]))
    picture = lens.image(stage.picture(limbs(spot, spot, 0.06, Material(200, glow=1)))[0])
    drawn = np.array(center_of_mass(picture))[::-1] + 0.5
    assert lens.points(camera.project(spot)) == pytest.approx(drawn, abs=0.5)


def distance_to(points, start, end, radii):
    """From a cone with a ball at each end, near enough: its axis is sampled finely."""
    shares = np.linspace(0, 1, 60)[:, None]
    centres, sizes = start + shares * (end - start), np.interp(shares[:, 0], (0, 1), radii)
    return (np.linalg.norm(points[:, None] - centres, axis=2) - sizes).min(axis=1)


@quick
@given(st.integers(0, 2**32))
def test_the_ray_caster_agrees_with_marching_along_each_ray(seed):
    rng = np.random.default_rng(seed)
    camera = aim_camera((24, 18), fill=1.2, field_of_view=40, elevation=rng.uniform(0, 60))
    start, end = rng.normal([0, 0.9, 0], 0.25, (2, 3))
    base, size, turn = (
        rng.normal([0, 0.6, 0], 0.25),
        rng.uniform(0.2, 0.7, 3),
        rotation(1, rng.uniform(0, 90)),
    )
    radii = rng.uniform(0.1, 0.25) + np.array([0, 0.1 * np.linalg.norm(end - start)])
    solids = joined([limbs(start, end, radii, Material(50, 1)), boxes(base, size, Material(150, 1), turn)])
    levels, depth = np.zeros((18, 24), np.float32), np.full((18, 24), 9, np.float32)
    coverage = _raycast.draw(solids, camera.record, np.ones(8, np.float32), texture_bank(), levels, depth)

    marched = np.zeros(18 * 24, np.float32)
    for _ in range(100):
        points = camera.unproject(marched.reshape(18, 24)).reshape(3, -1).T
        outside = np.abs((points - base) @ turn - size * [0, 0.5, 0]) - size / 2
        gaps = distance_to(points, start, end, radii), np.linalg.norm(outside.clip(0), axis=1)
        marched = np.minimum(marched + 0.85 * np.minimum(*gaps), 9).astype(np.float32)
    assert np.mean(np.abs(depth.ravel() - marched) < 0.02) > 0.97
    assert coverage[:, 0].tolist() == [np.sum(levels == 50), np.sum(levels == 150)]


def test_a_shadow_falls_away_from_the_lamp():
    post = limbs((0, 0.2, 0), (0, 1.5, 0), 0.1, Material(50))
    lamp = np.hstack(Lamp(np.array([-20.0, 20, 0]), softness=0.01, shadow=0.5)).astype(np.float32)
    floor = np.array([[1, -1, 1, 5], [0, 0, 0, 0], [0, 0, 1, 0]], np.float32)[:, None]
    assert (_raycast.shade(post, lamp, floor)[0] < 0.6).tolist() == [True, False, False, False]


@quick
@given(seed=st.integers(0, 2**32))
def test_a_made_up_gesture_is_never_taught_as_a_fall_and_is_numbered_once_it_shows(seed):
    motion = gesture_motion(np.random.default_rng(seed))
    assert motion.joints[..., 1].min() > 0
    span = next(span for span in motion.spans if span.label in GESTURE_LABELS)
    assert "fall" not in right_labels(motion.spans, span.end - 0.01, 0)
    assert shown_gesture(motion.spans, span.start + 0.1, 0) == UNDECIDED
    assert shown_gesture(motion.spans, span.end, 0) == GESTURE_LABELS[span.label]


def test_two_performances_of_a_gesture_are_more_alike_than_two_gestures():
    def hands(seed):
        motion = gesture_motion(np.random.default_rng(seed))
        span = next(span for span in motion.spans if span.label in GESTURE_LABELS)
        poses = [
            pose_measures(each, each, 1)[3:8] for each in motion.at(np.linspace(span.start, span.end, 12))
        ]
        return span.label, np.mean(poses, axis=0)

    distances = {True: [], False: []}
    for (label, first), (other, second) in combinations(map(hands, range(120)), 2):
        distances[label == other].append(np.linalg.norm(first - second))
    assert 0 < np.median(distances[True]) < 0.5 * np.median(distances[False])
