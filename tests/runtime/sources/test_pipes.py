import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from harec_edge import SourceError, StatusChange, open_source
from harec_edge.sources.video import read_video
from support.processes import DEMO_CLIP, HAREC, PATIENCE_S, read_until, run, running
from support.videos import frame_number, numbered_frames, write_video


@pytest.fixture
def pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("clip.h264", {}),
        ("clip.ts", {}),
        ("clip.mkv", {}),
        ("clip.mjpeg", {"codec": "mjpeg", "pixels": "yuvj420p"}),
    ],
)
def test_a_pipe_is_read_to_its_end_and_a_slow_consumer_misses_nothing(tmp_path, pipe, name, options):
    content = write_video(tmp_path / name, numbered_frames(40), **options).read_bytes()
    with ThreadPoolExecutor() as pool, open_source(pipe, timeout_s=PATIENCE_S) as source:
        pool.submit(pipe.write_bytes, content)
        first = next(source)
        time.sleep(0.6)
        frames, times = zip(first, *source, strict=True)
    assert not source.live
    assert [frame_number(frame) for frame in frames] == list(range(40))
    assert times == pytest.approx(np.arange(40) / 25)


def test_a_pipe_that_stalls_is_lost_until_it_goes_on(tmp_path, pipe):
    content = write_video(
        tmp_path / "clip.h264", numbered_frames(200), tune="zerolatency", g="5"
    ).read_bytes()
    with open_source(pipe, fps=25, timeout_s=0.5) as source:
        changes = (item.status for item in source.updates() if isinstance(item, StatusChange))
        with pipe.open("wb", buffering=0) as writer:
            writer.write(content[:-500])
            assert [next(changes) for _ in range(3)] == ["connecting", "ok", "lost"]
            writer.write(content[-500:])
        assert (next(changes), list(changes)[-1]) == ("ok", "ended")


def test_a_pipe_that_holds_no_video_is_refused(pipe):
    source = open_source(pipe)
    pipe.write_text("not a video\n" * 200)
    with pytest.raises(SourceError, match="pipe: expected video"):
        list(source)


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    """Ends in the middle of an action."""
    frames = [frame for frame, _ in read_video(DEMO_CLIP, end_s=4.4, colour=True)]
    return write_video(tmp_path_factory.mktemp("walk") / "walk.h264", frames, preset="ultrafast")


@pytest.mark.slow_under_emulation
def test_the_command_reads_standard_input_as_it_reads_the_file(walk):
    command = [*HAREC, "run", "--json", "--fps", 25]
    expected = run(*command, walk).stdout
    assert "walk" in expected
    with subprocess.Popen(["cat", walk], stdout=subprocess.PIPE) as writer, walk.open() as redirected:
        assert run(*command, "-", stdin=writer.stdout).stdout == expected
        assert run(*command, "-", stdin=redirected).stdout == expected


@pytest.mark.slow_under_emulation
@pytest.mark.parametrize("source", ["-", "/dev/stdin"])
def test_a_signal_ends_the_command_while_its_pipe_has_stalled(walk, source):
    with running(*HAREC, "run", source, "--fps", 25, "--timeout", 1, stdin=subprocess.PIPE) as command:
        command.stdin.buffer.write(walk.read_bytes())
        command.stdin.flush()
        read_until(command.stderr, "lost standard input: timed out")
        command.send_signal(signal.SIGTERM)
        assert command.wait(PATIENCE_S) == 0
        assert " end " in command.stdout.read()
