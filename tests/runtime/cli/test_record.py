import re
import signal
import sys
import time

import pytest

from harec_edge import open_source
from support.fakes import picamera2
from support.processes import DEMO_CLIP, FAKES, HAREC, PATIENCE_S, program, read_until, run, running, wait_for
from support.videos import frame_number, numbered_frames, write_video


def takes(folder):
    return [[frame_number(frame) for frame, _ in open_source(path)] for path in sorted(folder.iterdir())]


def test_takes_follow_each_other_and_never_replace_earlier_ones(harec, tmp_path):
    source = write_video(tmp_path / "source.mp4", numbered_frames(25), fps=10)
    command = ["record", "arm é走", "--to", "data", "--source", source, "--takes", 2, "--seconds", 1]
    assert harec(*command).code == 0
    expected = [list(range(10)), list(range(10, 20))]
    assert takes(tmp_path / "data" / "arm é走") == expected
    assert harec(*command).code == 0
    assert takes(tmp_path / "data" / "arm é走") == 2 * expected


def test_a_source_that_ends_early_leaves_what_it_had(harec, tmp_path):
    source = write_video(tmp_path / "source.mp4", numbered_frames(15), fps=10)
    _, _, err = harec("record", "wave", "--to", "data", "--source", source, "--seconds", 1)
    assert [len(take) for take in takes(tmp_path / "data" / "wave")] == [10, 5]
    assert "Stopped after 2 of 3 takes" in err


@pytest.mark.slow_under_emulation
def test_a_camera_that_is_lost_leaves_the_take_so_far(harec, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "picamera2", picamera2)
    recording = tmp_path / "data" / "wave"
    wait = picamera2.Picamera2.wait

    def unplug_once_recording(camera, job, timeout):
        if recording.exists():
            raise TimeoutError
        return wait(camera, job, timeout)

    monkeypatch.setattr(picamera2.Picamera2, "wait", unplug_once_recording)
    code, _, err = harec("record", "wave", "--to", "data", "--source", "picamera", "--countdown", 0)
    assert code == 1
    assert err.endswith("harec: lost picamera:0: timed out\n")
    assert len(takes(recording)) == 1


@pytest.mark.slow_under_emulation
def test_ctrl_c_after_the_countdown_leaves_a_playable_take(tmp_path):
    options = ["--source", "picamera", "--size", "160x120", "--countdown", 1, "--seconds", 9999]
    with running(*HAREC, "record", "wave", "--to", tmp_path, *options, env={"PYTHONPATH": FAKES}) as command:
        read_until(command.stderr, "1...")
        wait_for(lambda: list(tmp_path.glob("wave/*")))
        time.sleep(0.2)
        command.send_signal(signal.SIGINT)
        out, _ = command.communicate(timeout=PATIENCE_S)
    assert command.returncode == 0
    (path,) = (tmp_path / "wave").iterdir()
    assert out == f"Saved {path} ({len(list(open_source(path)))} frames)\n"


@pytest.mark.slow_under_emulation
def test_a_full_disk_gets_one_line_and_leaves_no_broken_clip(tmp_path):
    command = [*HAREC, "record", "wave", "--to", tmp_path, "--source", DEMO_CLIP]
    result = run(program("prlimit"), "--fsize=2000", *command, code=1)
    assert re.fullmatch(r"Recording .*\nharec: cannot write .*-1.mp4: File too large\n", result.stderr)
    assert not list(tmp_path.glob("wave/*"))
