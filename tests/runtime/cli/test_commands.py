import json
import re
import shutil
import sys

import pytest

from harec_edge import Event, Recognizer, open_source
from harec_edge.cli.printing import format_event
from harec_edge.models import metadata
from harec_edge.models.loading import BUILTIN_PATH
from support.format_fixtures import FOLDER
from support.processes import run
from support.videos import numbered_frames, write_video

pytestmark = pytest.mark.slow_under_emulation


def test_run_prints_the_librarys_events_and_ends_each(harec, clip):
    recognizer = Recognizer()
    expected = [
        event for pair in open_source(clip, colour=False) for event in recognizer.predict(*pair).events
    ]
    expected += recognizer.finish()
    assert [event.phase for event in expected[-2:]] == ["start", "end"]

    code, out, err = harec("run", clip, "--json")
    assert (code, err) == (0, "")
    assert out.splitlines() == [json.dumps(event._asdict()) for event in expected]
    lines = harec("run", clip).out.splitlines()
    assert [line.split()[4:6] for line in lines] == [[event.phase, event.label] for event in expected]


def test_rotate_and_pixel_ratio_set_the_picture_right(harec, clip, tmp_path):
    frames = [frame[::-2, ::-1] for frame, _ in open_source(clip)]
    write_video(tmp_path / "odd.mkv", frames, preset="ultrafast", qp="10")
    first, seen = (
        json.loads(harec("run", "--json", *arguments).out.splitlines()[0])
        for arguments in ([clip], ["odd.mkv", "--rotate", 180, "--pixel-ratio", "1:2"])
    )
    assert seen["label"] == first["label"]
    assert seen["box"] == pytest.approx(first["box"], abs=15)


def test_an_ignored_area_has_no_events(harec, clip):
    assert harec("run", clip, "--ignore", "0,0,2000,2000") == (0, "", "No events in 110 frames.\n")


def test_a_threshold_holds_back_its_labels_events(harec, clip):
    first = json.loads(harec("run", clip, "--json").out.splitlines()[0])
    strict = harec("run", clip, "--json", "--threshold", f"{first['label']}=1").out.splitlines()
    assert first not in map(json.loads, strict)


def test_a_truncated_video_gives_its_events_and_then_fails(harec, clip, tmp_path, caplog):
    content = clip.read_bytes()
    (tmp_path / "cut.mkv").write_bytes(content[: len(content) * 3 // 4])
    code, out, _ = harec("run", "cut.mkv")
    assert code == 1
    assert "start" in out
    assert re.search(r"cut.mkv is damaged or cut short: reading stopped at [34]\.\d\d s", caplog.text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run missing.mp4", "missing.mp4: No such file"),
        ("run notes.txt", "notes.txt: expected video"),
        ("run .", "expected images"),
        ("run 9999", "/dev/video9999"),
        ("run tiny.mp4", "got"),
        ("run", "Missing argument 'SOURCE'"),
        ("run clip.mp4 --model notes.txt", "notes.txt: expected an ONNX model"),
        ("run clip.mp4 --threshold fly=0.5", "fly"),
        ("run clip.mp4 --threshold fall", "such as fall=0.8"),
        ("run clip.mp4 --threshold fall=80", "80"),
        ("run clip.mp4 --ignore 1,2,3", "X,Y,WIDTH,HEIGHT"),
        ("run clip.mp4 --fps nan", "expected a positive number"),
        ("run clip.mp4 --debug", "needs --out or --preview"),
        ("run clip.mp4 rtsp://admin:hunter2@camera/", "unexpected extra argument"),
        ("run rtsp://admin:a hunter2@camera/", "unexpected extra argument"),
        ("run camera.local/video?p=hunter2", "a URL begins"),
        ("run clip.mp4 --fps camera.local/video?p=hunter2", "--fps"),
        ("run clip.mp4 --model camera.local/video?p=hunter2", "expected a model"),
        ("camera.local/video?p=hunter2", "No such command"),
        ("run clip.mp4 --rotate 45", "90, 180 or 270"),
        ("run clip.mp4 --pixel-ratio 1:0", "expected a positive number"),
        ("run clip.mp4 --pixel-ratio wide", "such as 2, 0.5 or 16:11"),
        ("record ../wave --to data --source clip.mp4", "expected a folder name"),
        ("record wave --to notes.txt --source clip.mp4", "is a file"),
        ("record wave --to notes.txt/data --source clip.mp4", "Not a directory"),
        ("record wave --to data --source clip.mp4 --seconds nan", "expected a positive number"),
        ("info missing.onnx", "missing.onnx: expected a model file"),
        ("bench --size 9999x9999", "8192"),
        ("fly", "No such command"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(harec, tmp_path, arguments, cause):
    (tmp_path / "notes.txt").write_text("Not a video.\n")
    write_video(tmp_path / "clip.mp4", numbered_frames(2))
    write_video(tmp_path / "tiny.mp4", [frame[:8, :8] for frame in numbered_frames(2)])
    code, out, err = harec(*arguments.split())
    assert code in (1, 2)
    assert out == ""
    assert err.startswith("harec: ") and err.count("\n") == 1
    assert cause in err
    assert "hunter2" not in err


@pytest.mark.parametrize("out", ["clip.mp4", "./folder/../clip.mp4", "link.mp4", "model.mp4"])
def test_run_never_overwrites_its_input(harec, tmp_path, out):
    (tmp_path / "folder").mkdir()
    (tmp_path / "link.mp4").symlink_to(write_video(tmp_path / "clip.mp4", numbered_frames(2)))
    shutil.copy(BUILTIN_PATH, tmp_path / "model.mp4")
    before = (tmp_path / out).read_bytes()
    code, _, err = harec("run", "clip.mp4", "--model", "model.mp4", "--out", out)
    assert code == 1
    assert "also an input" in err
    assert (tmp_path / out).read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "absent", "extra"),
    [
        ("run clip.mp4 --out out.mp4", "PIL", "view"),
        ("run clip.mp4 --preview --port 0", "flask", "view"),
        ("train . -o model.onnx", "sklearn", "train"),
    ],
)
def test_a_missing_extra_is_named_in_one_line(tmp_path, arguments, absent, extra):
    write_video(tmp_path / "clip.mp4", numbered_frames(2))
    script = f"import sys; sys.modules[{absent!r}] = None; import harec_edge.cli.__main__"
    result = run(sys.executable, "-c", script, *arguments.split(), cwd=tmp_path, code=1)
    assert result.stderr.count("\n") == 1
    assert f'pip install ".[{extra}]"' in result.stderr


def test_help_lists_every_command_and_loads_no_heavy_library():
    result = run(sys.executable, "-X", "importtime", "-m", "harec_edge.cli", "--help")
    listed = re.findall(r"^  (\w+)  ", result.stdout, re.MULTILINE)
    assert listed == ["demo", "run", "serve", "record", "train", "eval", "export", "info", "bench"]
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "av", "onnxruntime", "PIL", "sklearn"}


def test_the_demo_tells_its_story_on_the_base_install(harec, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "noto_cjk_sans_jp_regular", None)
    code, out, _ = harec("demo")
    assert code == 0
    assert {"walk", "wave", "fall"} <= set(re.findall(r"start  (\S+)", out))
    assert "microseconds a frame" in out
    assert not list(tmp_path.iterdir())


def test_info_shows_the_labels(harec):
    labels = json.loads(harec("info", "--json").out)["labels"]
    assert set(labels) == {*Recognizer().labels, "unknown"}
    assert ", ".join(labels) in harec("info", BUILTIN_PATH).out


def test_a_later_release_opens_an_earlier_model_and_shows_its_version(harec, monkeypatch):
    monkeypatch.setattr(metadata, "FORMAT_VERSION", metadata.FORMAT_VERSION + 1)
    assert re.search(r"^format version +1$", harec("info", FOLDER / "default.onnx").out, re.MULTILINE)
    assert json.loads(harec("info", FOLDER / "default.onnx", "--json").out)["format_version"] == 1


def test_bench_reports_time_memory_and_vector_instructions(harec):
    figures = json.loads(harec("bench", "--size", "160x120", "--json").out)
    assert 0 < figures["median_us"] <= figures["p99_us"]
    assert 0 < figures["memory_mb"] <= figures["memory_with_decoder_mb"]
    assert figures["vector_instructions"] in ("NEON", "AVX2", "SSE2")
    assert "160x120 grey" in harec("bench", "--size", "160x120", "--grey").out


def test_a_label_cannot_command_the_terminal_or_break_a_line():
    event = Event(1, "start", 1, "\x1b[2J走\n", 0.0, None, 0.9)
    assert "\\x1b[2J走\\n" in format_event(event, as_json=False, epoch=None)
    assert json.loads(format_event(event, as_json=True, epoch=None))["label"] == event.label
