import signal
import sys
from typing import NamedTuple

import pytest

from harec_edge.cli import main
from harec_edge.sources.video import read_video
from support.processes import DEMO_CLIP
from support.videos import write_video


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def harec(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HAREC_SOURCE", raising=False)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["harec", *map(str, arguments)])
        with pytest.raises(SystemExit) as caught:
            main()
        return Outcome(caught.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """The demo's first 4.4 s, which end in the middle of an action."""
    frames = [frame for frame, _ in read_video(DEMO_CLIP, end_s=4.4, colour=True)]
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mkv", frames, preset="ultrafast", qp="10")
