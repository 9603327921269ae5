"""What `predict` does besides answering: nothing."""

import re
import sys

from support.processes import PROJECT, program, run

SCRIPT = """
import os, time
os.environ.pop("ORT_DISABLE_TELEMETRY", None)  # The tests set it, and a user does not.
from harec_edge import Recognizer
from support.scenes import film, walker

recognizer = Recognizer()
assert any([recognizer.predict(*pair).label for pair in film(walker, empty_s=1)])
before = time.process_time()
time.sleep(1)
print(time.process_time() - before, len(os.listdir("/proc/self/task")))
"""


def test_predict_opens_no_socket_writes_no_file_and_rests_between_frames(tmp_path):
    home, trace = tmp_path / "home", tmp_path / "trace"
    home.mkdir()
    environment = {"HOME": home, "XDG_CACHE_HOME": home, "PYTHONPATH": PROJECT / "tests"}
    # numpy's own threads are not in question.
    environment["OPENBLAS_NUM_THREADS"] = 1
    # Sockets are refused as well as recorded, so that even a failing run sends nothing.
    strace = [program("strace"), "-f", "-o", trace, "-e", "trace=%network,%file", "-e", "fault=socket"]
    idle_cpu_s, threads = run(
        *strace, sys.executable, "-B", "-c", SCRIPT, env=environment, cwd=home
    ).stdout.split()
    calls = trace.read_text()
    assert "builtin.onnx" in calls
    assert not re.findall(
        r"^\d+ +(?:socket|connect|bind|mkdir|creat)\w*\(.*|.*O_(?:WRONLY|RDWR|CREAT).*", calls, re.M
    )
    assert not list(home.iterdir())
    assert float(idle_cpu_s) < 0.01
    assert int(threads) == 1
