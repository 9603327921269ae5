import io
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from harec_edge.cli import main
from harec_export import Workers, train
from support.filmed import film


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A CSV file of walk, jump and wave by four people, in a folder for each label."""
    folder = tmp_path_factory.mktemp("data")
    rows = ["path,label,subject"]
    for action in ("walk", "jump", "wave"):
        for seed in range(4):
            film(folder / "clips" / action / f"{seed}.mp4", action, seed)
            rows.append(f"clips/{action}/{seed}.mp4,{action},p{seed}")
    (folder / "clips.csv").write_text("\n".join(rows))
    return folder / "clips.csv"


@pytest.fixture(scope="session")
def workers(tmp_path_factory):
    return Workers(jobs=1, cache=tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def trained(data, workers):
    return train(data, workers=workers)


@pytest.fixture(scope="session")
def model(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.onnx"
    trained.checkpoint.export(path)
    return path


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def harec(workers, monkeypatch):
    """Runs the command in this process, which spares each test the import of scikit-learn."""
    monkeypatch.setenv("HAREC_CACHE", str(workers.cache))

    def run(*arguments):
        one_job = ["--jobs", "1"] if arguments[0] in ("train", "eval") else []
        monkeypatch.setattr(sys, "argv", ["harec", *map(str, arguments), *one_job])
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code or 0, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)
