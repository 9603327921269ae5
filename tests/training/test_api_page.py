"""The Python examples in the README and docs/api.md run as printed."""

import re
from pathlib import Path

import pytest

from support.filmed import film

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    code
    for page in ("README.md", "docs/api.md")
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for seed, name in enumerate(["clip", "front", "side", "walk", "wave"]):
        film(folder / f"{name}.mp4", "wave" if name == "wave" else "walk", seed)
    return folder


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_prints_the_walk(videos, monkeypatch, capsys, code):
    monkeypatch.chdir(videos)
    exec(code, {})
    assert "walk" in capsys.readouterr().out
