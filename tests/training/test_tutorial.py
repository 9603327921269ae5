"""Follows docs/tutorial.md, but for its first step: the package is already installed."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_tutorial_works_word_for_word(tmp_path):
    install, *blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    assert "pip install" in install[1]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "HAREC_CACHE": str(tmp_path / "cache")}
    printed = []
    for language, code in blocks:
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"
        printed.append(done.stdout)
    *_, events, program = printed
    assert events.count("jump") == 2
    assert program == "open the gate\n"
    assert (tmp_path / "report.html").exists()
