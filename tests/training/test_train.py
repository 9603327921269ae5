"""`harec train`, from clips to a model that `Recognizer` loads."""

import itertools
import shutil
import signal
from contextlib import suppress

import numpy as np
import psutil
import pytest
from distributed import LocalCluster

from harec_edge import Recognizer
from harec_edge.models.loading import Model
from harec_export import Clip, Recipe, Workers, evaluate_model, read_dataset, train
from harec_export.render import render_action
from support.filmed import empty_room, film, write
from support.processes import HAREC, running, wait_for
from support.scenes import room


@pytest.fixture
def folder(data, tmp_path):
    return shutil.copytree(data.parent / "clips", tmp_path / "clips")


def exported(training, path):
    training.checkpoint.export(path)
    return path.read_bytes()


def test_a_model_recognises_people_it_has_not_seen(model, workers, tmp_path):
    unseen = [
        Clip(film(tmp_path / f"{action}{seed}.mp4", action, seed), action)
        for action in ("walk", "jump", "wave")
        for seed in range(10, 18)
    ]
    assert evaluate_model(unseen, model, workers=workers).correct.right >= 17  # rounding moves it by two


def test_train_writes_a_checkpoint_and_a_model_and_estimates_from_held_out_people(
    harec, data, model, tmp_path
):
    outcome = harec("train", data, "-o", tmp_path / "new" / "actions.onnx")
    assert outcome.code == 0
    assert "0 extracted, 12 cached" in outcome.out
    assert "held-out people" in outcome.out
    assert harec("export", tmp_path / "new" / "actions.skops", "-o", tmp_path / "again.onnx").code == 0
    same_seed = {
        path.read_bytes() for path in (model, tmp_path / "new" / "actions.onnx", tmp_path / "again.onnx")
    }
    assert len(same_seed) == 1


def test_train_names_empty_clips_and_confused_actions(harec, folder, tmp_path):
    write(folder / "jump" / "nobody.mp4", empty_room())
    for seed in range(4, 8):
        film(folder / "stroll" / f"{seed}.mp4", "walk", seed)
    outcome = harec("train", folder, "-o", tmp_path / "actions.skops")
    assert "Nobody was seen in: jump/nobody.mp4" in outcome.out
    assert "held-out clips" in outcome.out
    assert "stroll as walk" in outcome.out or "walk as stroll" in outcome.out


def test_an_action_in_which_nobody_is_ever_seen_is_refused(harec, folder, tmp_path):
    write(folder / "vanish" / "nobody.mp4", empty_room())
    outcome = harec("train", folder, "-o", tmp_path / "actions.skops")
    assert outcome.code == 1
    assert "nobody was seen in any clip of 'vanish'" in outcome.err


def test_one_action_alone_trains_and_claims_no_accuracy(harec, folder, tmp_path):
    shutil.rmtree(folder / "jump")
    shutil.rmtree(folder / "wave")
    outcome = harec("train", folder, "-o", tmp_path / "walk.onnx")
    assert "False events were not measured" in outcome.out
    assert "walk" in Recognizer(tmp_path / "walk.onnx").labels


def test_one_clip_an_action_gives_a_model_and_no_estimate(harec, folder, tmp_path):
    for path in folder.glob("*/[123].mp4"):
        path.unlink()
    outcome = harec("train", folder, "-o", tmp_path / "actions.onnx")
    assert outcome.code == 0
    assert "No held-out estimate" in outcome.out


def leftward_walks():
    for seed in itertools.count():
        clip = render_action("walk", seed, size=(160, 120))
        steps = np.diff(clip.actors[0].boxes[:31:5, 0])
        if abs(steps.sum()) > 30 and (steps * steps.sum() > 0).all():
            yield [frame[:, :: -1 if steps[0] > 0 else 1] for frame in clip.frames[:31]]


def test_without_mirroring_left_is_told_from_right(workers, tmp_path):
    clips = []
    for take, walk in zip(range(4), leftward_walks(), strict=False):
        clips += [Clip(write(tmp_path / f"l{take}.mp4", walk), "left")]
        clips += [Clip(write(tmp_path / f"r{take}.mp4", [frame[:, ::-1] for frame in walk]), "right")]
    exported(train(clips[:4], Recipe(mirror=False), workers=workers), tmp_path / "sides.onnx")
    assert evaluate_model(clips[4:], tmp_path / "sides.onnx", workers=workers).accuracy == 1


def test_the_model_records_its_parts_and_options(harec, data, tmp_path):
    options = ["--classifier", "lda", "--cropped", "--no-mirror", "--seed", "3", "--no-estimate"]
    assert harec("train", data, "-o", tmp_path / "lda.onnx", *options).code == 0
    info = Model(tmp_path / "lda.onnx").info
    assert info.method.endswith("+lda")
    assert (info.settings.cropped, info.settings.masks) == (True, False)
    assert (info.training["mirror"], info.training["seed"]) == (False, 3)


def test_extending_keeps_the_built_in_actions(harec, tmp_path):
    for seed in range(2):
        film(tmp_path / "clips" / "signal" / f"{seed}.mp4", "unknown", seed)
    film(tmp_path / "clips" / "Walk" / "0.mp4", "walk", 0)
    assert harec("train", tmp_path / "clips", "-o", tmp_path / "more.skops", "--extend", "builtin").code == 0
    assert harec("export", tmp_path / "more.skops", "-o", tmp_path / "more.onnx").code == 0
    assert set(Recognizer(tmp_path / "more.onnx").labels) == {*Recognizer().labels, "signal"}
    assert Model(tmp_path / "more.onnx").info.resting == Model("builtin").info.resting


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "magic"], "expected one of default"),
        (["--extend", "builtin", "--method", "radial-svm"], "fixes the method"),
        (["--masks"], "has no mask"),
    ],
)
def test_bad_options_get_one_line(harec, data, tmp_path, options, cause):
    outcome = harec("train", data, "-o", tmp_path / "actions.onnx", *options)
    assert outcome.code != 0
    assert cause in outcome.err
    assert outcome.err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_no_command_overwrites_its_input(harec, data, model, trained, tmp_path):
    video, checkpoint = read_dataset(data)[0].path, tmp_path / "actions.skops"
    trained.checkpoint.save(checkpoint)
    for *command, target in (
        ("train", data, "-o", data),
        ("train", data, "-o", video),
        ("eval", data, "--model", model, "--report", model),
        ("export", checkpoint, "-o", checkpoint),
    ):
        before = target.read_bytes()
        assert "also an input" in harec(*command, target).err
        assert target.read_bytes() == before


def test_two_processes_give_the_same_model_as_one(data, model, tmp_path):
    training = train(data, workers=Workers(jobs=2, cache=None))
    assert exported(training, tmp_path / "two.onnx") == model.read_bytes()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker(data, tmp_path, stop):
    video, table, temporary = read_dataset(data)[0].path, tmp_path / "many.csv", tmp_path / "tmp"
    table.write_text("\n".join(["path,label,end_s", *(f"{video},walk,{end}" for end in range(10, 2000))]))
    temporary.mkdir()
    options = "-o", tmp_path / "model.onnx", "--no-cache", "--jobs", 2
    with running(*HAREC, "train", table, *options, env={"TMPDIR": temporary}) as command:
        wait_for(lambda: any(temporary.glob("harec-features-*/[!.]*")))
        workers = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(stop)
        try:
            assert len(workers) >= 2
            wait_for(lambda: command.poll() and all(map(has_ended, workers)))
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
        if stop == signal.SIGTERM:
            assert (command.returncode, command.stderr.read()) == (143, "")
            assert not list(temporary.glob("harec-features-*"))


@pytest.mark.filterwarnings("error:Sending large graph")
def test_a_dask_cluster_gives_the_same_model_and_estimate(data, model, trained, workers, tmp_path):
    quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **quiet) as cluster:
        remote = Workers(scheduler=cluster.scheduler_address, cache=None)
        training = train(data, workers=remote)
        estimate = training.estimate(remote)
        assert cluster.scheduler.n_tasks > 0
    assert exported(training, tmp_path / "dask.onnx") == model.read_bytes()
    assert estimate.confusion == trained.estimate(workers).confusion


def rolling(way, seed):
    """A ball that crosses the picture, which no network takes for a person."""
    rows, columns = np.ogrid[:120, :160]
    for step in range(-5, 40):
        x, y = (step * 4 - 10, 50 + 5 * seed) if way == "across" else (70 + 5 * seed, step * 3 - 10)
        yield np.where(np.hypot(columns - x, rows - y) < 12, 40, room(160, 120)).astype(np.uint8)


def test_clips_of_things_make_a_model_that_follows_whatever_moves(tmp_path, workers, model, caplog):
    for way, seed in itertools.product(("across", "down"), range(3)):
        write(tmp_path / "balls" / way / f"{seed}.mp4", list(rolling(way, seed)))
    train(tmp_path / "balls", Recipe(augment=False), workers=workers).checkpoint.export(tmp_path / "m.onnx")
    assert "whatever moves" in caplog.text
    recognizer = Recognizer(tmp_path / "m.onnx", fps=15)
    assert "down" in {recognizer.predict(frame).label for frame in rolling("down", 3)}
    assert Model(model).info.settings.people_only
