import sys

from harec_edge.files import atomic_path
from support.processes import read_until, run, running

WRITER = """
import sys, time
from pathlib import Path
from harec_edge.files import atomic_path

with atomic_path(Path(sys.argv[1])) as partial:
    partial.write_text("whole")
    print("writing", flush=True)
    time.sleep(float(sys.argv[2]))
"""


def test_the_next_run_removes_what_a_killed_one_left_and_nothing_else(tmp_path):
    (tmp_path / ".partial-notes.txt").touch()
    with running(sys.executable, "-c", WRITER, tmp_path / "killed.mp4", 999) as killed:
        read_until(killed.stdout, "writing")
        with atomic_path(tmp_path / "busy.mp4") as busy:
            assert len(list(tmp_path.glob(".partial-*"))) == 3
            killed.kill()
            killed.wait()
            run(sys.executable, "-c", WRITER, tmp_path / "next.mp4", 0)
            assert busy.exists()
    assert {path.name for path in tmp_path.iterdir()} == {".partial-notes.txt", "busy.mp4", "next.mp4"}
