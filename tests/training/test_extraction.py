"""Features come from the stream that `predict` runs, once."""

import gc
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest

from harec_edge.errors import DataError, HarecError
from harec_edge.features.settings import DEFAULT_SETTINGS
from harec_edge.features.stream import FeatureStream
from harec_edge.models.body import BodyNetwork
from harec_edge.models.loading import Model, builtin_body
from harec_edge.sources.video import read_video
from harec_export import Clip, Workers, read_dataset
from harec_export.extraction import cache
from harec_export.extraction.corpus import load_corpus
from harec_export.extraction.variations import AS_FILMED, DISTORTED, MIRRORED, SLOW, Variation
from harec_export.methods import FEATURES
from support.filmed import FPS, acted, film, write
from support.models import shape_body
from support.processes import run

MASKED = replace(DEFAULT_SETTINGS, masks=True)


@pytest.fixture
def clip(data, tmp_path):
    return Clip(shutil.copy(data.parent / "clips/walk/0.mp4", tmp_path / "walk.mp4"), "walk")


@pytest.fixture
def load(tmp_path):
    def load(clips, settings=DEFAULT_SETTINGS, variations=(AS_FILMED,), body=None):
        return load_corpus(clips, settings, variations, Workers(jobs=1, cache=tmp_path / "cache"), body)

    return load


def streamed(frames, settings=DEFAULT_SETTINGS):
    stream = FeatureStream(settings, builtin_body())
    seen = [stream.push(frame, timestamp, mask=mask) for frame, timestamp, mask in frames]
    return np.concatenate([each.features for each in seen if each.features is not None])


def test_a_stretch_and_its_masks_give_the_streams_own_features(clip, load, tmp_path):
    masks = [np.uint8(255) * (frame < 100) for frame in acted("walk", 0)]
    clip = replace(clip, start_s=1, end_s=3, mask=write(tmp_path / "mask.mkv", masks))
    frames = [(*shown, mask) for shown, mask in zip(read_video(clip.path), masks, strict=True)][FPS : 3 * FPS]
    [trace] = load([clip], MASKED, [AS_FILMED, MIRRORED]).traces[AS_FILMED]
    np.testing.assert_array_equal(trace.features, streamed(frames, MASKED))
    [unmasked] = load([clip], DEFAULT_SETTINGS, [AS_FILMED, *SLOW, *DISTORTED]).traces[AS_FILMED]
    np.testing.assert_array_equal(unmasked.features, streamed([(*frame[:2], None) for frame in frames]))


@pytest.mark.parametrize("cropped", [False, True])
@pytest.mark.parametrize("features", ["builtin", "hybrid"])
def test_a_copy_that_alters_nothing_has_the_rows_of_the_clip(clip, load, features, cropped):
    settings = replace(
        Model().info.settings if features == "builtin" else FEATURES[features], cropped=cropped
    )
    unaltered = Variation(least_step_s=1e-9)
    [filmed], [copy] = load([clip], settings, [AS_FILMED, unaltered]).traces.values()
    _, ours, theirs = np.intersect1d(filmed.described[:, 0], copy.described[:, 0], return_indices=True)
    assert len(ours) >= len(filmed.described) - 1 > 5  # a copy learns of a new person one frame later
    np.testing.assert_array_equal(copy.features[theirs], filmed.features[ours])


@pytest.mark.parametrize("masks", [False, True])
def test_a_mirrored_copy_is_described_as_a_mirrored_video_is(clip, load, tmp_path, masks):
    def filmed(name, step):
        frames = [frame[:, ::step] for frame in acted("walk", 0)]
        mask = write(tmp_path / f"{name}.mkv", [np.uint8(255) * (frame < 100) for frame in frames])
        return Clip(write(tmp_path / f"{name}.mp4", frames), "walk", mask=mask)

    traces = load(
        [filmed("right", 1), filmed("left", -1)],
        replace(Model().info.settings, masks=masks),
        [AS_FILMED, MIRRORED],
    ).traces
    right, left, copy = (
        each.features[-5:].mean(axis=0) for each in (*traces[AS_FILMED], traces[MIRRORED][0])
    )
    assert np.linalg.norm(copy - left) < 0.5 * np.linalg.norm(right - left)


@pytest.mark.parametrize("variation", [MIRRORED, *DISTORTED])
def test_a_copy_keeps_its_box_and_foreground_on_the_person(variation):
    original, copy = (FeatureStream(DEFAULT_SETTINGS, None) for _ in range(2))
    checked = 0
    for step in range(10):
        mask = np.zeros((481, 643), np.uint8)
        mask[100:400, 100 + 9 * step : 180 + 9 * step] = 255
        original.push(mask, step / 10, mask=mask)
        shown = variation.show(mask)
        [(_, (x, y, width, height))] = copy.follow(
            original, shown, step / 10, variation.movement(481, 643), None
        ).people
        rows, columns = np.nonzero(shown > 127)
        assert (x + width / 2, y + height / 2) == pytest.approx((columns.mean(), rows.mean()), abs=3)
        assert height == pytest.approx(np.ptp(rows), rel=0.05)
        if copy.glimpses:
            bright, foreground = copy.glimpses.patches[0, [0, 3]] > 140
            checked += (bright & foreground).sum() > 0.8 * (bright | foreground).sum()
    assert checked >= 5


def test_only_a_stream_that_has_seen_a_frame_can_be_followed():
    original, copy = (FeatureStream(DEFAULT_SETTINGS, None) for _ in range(2))
    frame = np.zeros((48, 64), np.uint8)
    with pytest.raises(ValueError, match="has been pushed a frame"):
        copy.follow(original, frame, 0, AS_FILMED.movement(48, 64), None)
    original.push(frame, 0)
    for time, moved in enumerate(([0] * 6, [np.nan] * 6, [1e30, 0, 0, 0, 1, 0]), 1):
        with pytest.raises(ValueError, match="can be undone"):
            copy.follow(original, frame, time / 10, moved, None)


@pytest.mark.parametrize("variation", DISTORTED)
def test_a_distorted_copy_keeps_its_mask_on_the_person(variation):
    frame = np.zeros((1080, 1920), np.uint8)
    frame[300:900, 500:700] = 255
    shown, mask = variation.show(frame), variation.show(frame // 255, is_mask=True)
    assert shown.shape == mask.shape == (270, 480)
    assert mask.sum() == pytest.approx(150 * 50 * variation.stretch, rel=0.03)
    assert np.mean((shown > 127) != mask) < 1e-3


def test_distorted_copies_of_a_long_clip_are_short(load, tmp_path):
    clip = Clip(write(tmp_path / "long.mp4", acted("jump", 0) * 20), "jump", start_s=3)
    traces = load([clip], variations=[AS_FILMED, *DISTORTED]).traces
    assert traces[AS_FILMED][0].seconds > 15
    assert all(9 < traces[each][0].seconds * each.speed < 10.2 for each in DISTORTED)


def test_too_many_windows_are_thinned_and_every_clip_keeps_some(trained, monkeypatch):
    everything = trained.corpus.windows(range(12))
    monkeypatch.setattr("harec_export.extraction.corpus.MAX_WINDOWS", 40)
    thinned = trained.corpus.windows(range(12))
    assert len(thinned.bags) <= 40 + 12 < len(everything.bags)
    assert set(thinned.bags) == set(range(12))
    for row, bag in zip(thinned.features, thinned.bags, strict=True):
        assert (everything.features[everything.bags == bag] == row).all(axis=1).any()


def test_a_long_clip_or_a_large_label_is_thinned_before_the_rest(clip, load, tmp_path, monkeypatch):
    long = Clip(write(tmp_path / "long.mp4", acted("jump", 0) * 12), "walk")
    corpus = load([clip, long, *[replace(clip, label="unknown")] * 20])
    before = np.bincount(corpus.windows(range(22)).bags)
    monkeypatch.setattr("harec_export.extraction.corpus.MAX_WINDOWS", 4 * before[0] + 4)
    after = np.bincount(corpus.windows(range(22)).bags)
    assert after[0] == before[0] < after[1] < before[1]
    assert 0 < after[2:].min() <= after[2:].max() < before[0] / 4


def test_a_cached_rerun_opens_no_video(clip, load, monkeypatch):
    first = load([clip])
    monkeypatch.delattr(av, "open")
    again = load([replace(clip, label="relabelled")])
    assert (first.extracted, again.extracted) == (1, 0)
    for before, after in zip(first.traces[AS_FILMED][0], again.traces[AS_FILMED][0], strict=True):
        np.testing.assert_array_equal(before, after)


def test_whatever_shapes_the_features_misses_the_cache(clip, load, monkeypatch):
    load([clip])
    assert load([replace(clip, end_s=2)]).extracted
    assert load([clip], replace(DEFAULT_SETTINGS, cropped=True)).extracted
    assert load([clip], variations=[Variation(mirrored=True)]).extracted
    assert load([clip], body=BodyNetwork(shape_body())).extracted
    before = clip.path.stat()
    film(clip.path, "jump", 0)
    os.utime(clip.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load([clip]).extracted
    monkeypatch.setattr(cache, "_code_version", lambda: "another build")
    assert load([clip]).extracted


def test_the_cache_key_covers_every_module_that_tracing_loads() -> None:
    script = """
import sys, harec_export.extraction.tracing
for name, module in sys.modules.items():
    if name.startswith("harec_"):
        print(name, module.__file__)
"""
    loaded = dict(line.split(" ", 1) for line in run(sys.executable, "-c", script).stdout.splitlines())
    assert {"harec_edge.features.clock", "harec_edge.sources.decoding"} <= loaded.keys()
    covered = cache._shaping_files()
    left_out = {name for name, file in loaded.items() if Path(file) not in covered}
    # These give only names, errors and the list of clips, whose paths and stretches are in the key.
    assert {name for name in left_out if not name.startswith("harec_export.data")} == {
        "harec_edge",
        "harec_edge.errors",
        "harec_export",
    }


def test_a_damaged_cache_entry_is_extracted_again(clip, load, tmp_path):
    load([clip])
    [entry] = (tmp_path / "cache").iterdir()
    whole = entry.read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle], whole[:middle] + b"damage" + whole[middle + 6 :], whole[:-40]):
        entry.write_bytes(damaged)
        assert load([clip]).extracted == 1
    assert load([clip]).extracted == 0


def test_a_cache_that_cannot_be_written_costs_only_a_warning(clip, load, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file in the way")
    assert len(load([clip]).traces[AS_FILMED][0].features)
    assert "cannot write the feature cache" in caplog.text


def test_with_nowhere_to_write_the_error_names_the_places(clip, load, tmp_path, monkeypatch):
    for name in ("cache", "full"):
        (tmp_path / name).write_text("a file in the way")
    monkeypatch.setattr(cache.TraceCache, "folders", lambda _: [tmp_path / "cache", tmp_path / "full"])
    with pytest.raises(HarecError, match=r"cannot write features in .*cache.*full.*TMPDIR"):
        load([clip])


def test_uncached_features_go_with_their_corpus_or_with_the_next_run(clip, tmp_path, monkeypatch):
    temporary = tmp_path / "tmp"
    (temporary / "harec-features-killed").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    corpora = []
    for _ in range(2):
        for folder in temporary.iterdir():
            os.utime(folder, (0, 0))
        corpora.append(load_corpus([clip], DEFAULT_SETTINGS, [AS_FILMED], Workers(jobs=1, cache=None)))
    np.testing.assert_array_equal(*(each.windows([0]).features for each in corpora))
    assert len(list(temporary.iterdir())) == 2
    corpora.clear()
    gc.collect()
    assert not list(temporary.iterdir())


def test_features_that_vanish_during_a_run_are_a_clear_error(clip, load, tmp_path):
    corpus = load([clip])
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(HarecError, match="was deleted while its features were in use"):
        corpus.windows([0])
    assert len(load([clip]).windows([0]).features)


def test_pruning_drops_the_oldest_and_spares_what_is_in_use_and_other_files(clip, load, tmp_path):
    load([clip])
    [entry] = (tmp_path / "cache").iterdir()
    folder = tmp_path / "pruned"
    folder.mkdir()
    for key in ("old", "recent", "current"):
        shutil.copy(entry, folder / (key + entry.suffix))
    (folder / "notes.txt").touch()
    for age, path in enumerate(sorted(folder.iterdir())):
        os.utime(path, (age, age))

    def pruned_to(limit):
        run = cache.TraceCache(folder, max_bytes=limit)
        run.get("current")
        run.prune()
        return {path.stem for path in folder.iterdir()}

    assert pruned_to(2 * entry.stat().st_size) == {"recent", "current", "notes"}
    another_runs = cache.TraceCache(folder).get("recent")
    assert pruned_to(0) == {"recent", "current", "notes"}
    del another_runs
    assert pruned_to(0) == {"current", "notes"}


def test_every_unreadable_clip_is_named_before_any_is_extracted(data, clip, load, tmp_path):
    (tmp_path / "text.mp4").write_text("not a video")
    clips = [*read_dataset(data), Clip(tmp_path / "text.mp4", "walk"), replace(clip, start_s=900)]
    with pytest.raises(DataError, match=r"2 clips.*text\.mp4.*walk\.mp4 from 900 s has no frame"):
        load(clips)
    assert not (tmp_path / "cache").exists()


def test_masks_must_match_their_clip(clip, load, tmp_path):
    with pytest.raises(DataError, match="has no mask"):
        load([clip], MASKED)
    small = write(tmp_path / "small.mkv", [np.zeros((60, 80), np.uint8)] * 5)
    with pytest.raises(DataError, match=r"shape \(120, 160\).*got one of shape \(60, 80\)"):
        load([replace(clip, mask=small)], MASKED)
    short = write(tmp_path / "short.mkv", [np.zeros((120, 160), np.uint8)] * 5)
    with pytest.raises(DataError, match="got none"):
        load([replace(clip, mask=short)], MASKED)


def test_a_truncated_clip_is_used_and_named_on_every_run(clip, load, caplog):
    clip.path.write_bytes(clip.path.read_bytes()[: clip.path.stat().st_size * 3 // 4])
    for _ in range(2):
        caplog.clear()
        assert len(load([clip]).traces[AS_FILMED][0].times)
        assert caplog.text.count("reading stopped at") == 1
