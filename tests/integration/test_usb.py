import json
import sys

import numpy as np
import pytest

from harec_edge.errors import SourceError
from harec_edge.sources import open_source
from support.processes import FAKES, program, run

# Keeps every frame until the camera has stalled, been opened again and been closed.
CONSUMER = """
import json
from harec_edge.sources import open_source

with open_source("/dev/video-fake", timeout_s=1) as source:
    held = []
    for picture in source.pictures():
        held.append(picture)
        if picture.timestamp > 1.3:
            break
print(json.dumps([[picture.timestamp, int(picture.pixels(colour=False)[0, 0])] for picture in held]))
"""


def test_a_camera_that_stalls_is_reopened_and_held_frames_stay_valid(tmp_path):
    driver = tmp_path / "camera.so"
    run(program("gcc"), "-shared", "-fPIC", "-o", driver, FAKES / "v4l2_camera.c")
    result = run(sys.executable, "-c", CONSUMER, env={"LD_PRELOAD": driver})
    times, levels = np.array(json.loads(result.stdout)[:-1]).T
    numbers = np.round((levels * 219 / 255 + 16 - 40) / 5)
    assert numbers[-1] > 0
    assert times == pytest.approx(0.04 * numbers)
    assert "lost camera /dev/video-fake: timed out; reconnecting" in result.stderr
    assert "is back" in result.stderr


@pytest.mark.parametrize("number", [9999, "9999"])
def test_a_missing_camera_is_named(number):
    with pytest.raises(SourceError, match="camera /dev/video9999: No such file"):
        open_source(number)
