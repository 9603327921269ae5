import json
import sys

import numpy as np
import pytest

from harec_edge.errors import SourceError
from harec_edge.sources import open_source
from support.fakes.usb_camera import DEVICE, build_driver, write_film
from support.processes import run
from support.videos import encode_image

LEVELS = range(40, 190, 5)
# Keeps every frame until the camera has stalled, been opened again and been closed.
CONSUMER = f"""
import json
from harec_edge.sources import open_source

with open_source("{DEVICE}", size=(64, 48), timeout_s=1) as source:
    held = []
    for picture in source.pictures():
        held.append(picture)
        if picture.timestamp > 1.3:
            break
print(json.dumps([[picture.timestamp, int(picture.pixels(colour=False)[0, 0])] for picture in held]))
"""
FORMAT = f"""
import json, sys
from harec_edge.sources import open_source

with open_source("{DEVICE}", size=(64, 48), fps=json.loads(sys.argv[1])) as source:
    print(next(source.pictures()).frame.format.name, source.fps)
"""


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    """The environment for a camera that offers each format at a rate, and films an ever brighter picture."""
    folder = tmp_path_factory.mktemp("usb")
    driver = build_driver(folder)
    write_film(folder / "YUYV", [bytes([level, 128]) * 64 * 48 for level in LEVELS])
    write_film(
        folder / "MJPEG", [encode_image(np.full((48, 64, 3), level, np.uint8), "jpg") for level in LEVELS]
    )
    return lambda **rates: (
        {"LD_PRELOAD": driver} | {f"FAKE_{kind}": f"{fps} {folder / kind}" for kind, fps in rates.items()}
    )


def test_a_camera_that_stalls_is_reopened_and_held_frames_stay_valid(camera):
    result = run(sys.executable, "-c", CONSUMER, env=camera(YUYV=25))
    times, levels = np.array(json.loads(result.stdout)[:-1]).T
    numbers = np.round((levels * 219 / 255 + 16 - 40) / 5)
    assert numbers[-1] > 0
    assert times == pytest.approx(0.04 * numbers)
    assert "lost camera /dev/video-fake: timed out; reconnecting" in result.stderr
    assert "is back" in result.stderr


@pytest.mark.parametrize(
    ("offered", "asked", "taken"),
    [
        ({"YUYV": 5, "MJPEG": 30}, None, "yuvj420p 30.0"),
        ({"YUYV": 30, "MJPEG": 60}, 60, "yuvj420p 60.0"),
        ({"YUYV": 30, "MJPEG": 60}, None, "yuyv422 30.0"),
        ({"YUYV": 10, "MJPEG": 30}, 10, "yuyv422 10.0"),
        ({"YUYV": 10, "MJPEG": 10}, None, "yuyv422 10.0"),
        ({"YUYV": 10}, None, "yuyv422 10.0"),
        ({"MJPEG": 15}, None, "yuvj420p 15.0"),
    ],
)
def test_mjpeg_is_taken_only_when_it_gives_the_rate_that_raw_frames_lack(camera, offered, asked, taken):
    assert run(sys.executable, "-c", FORMAT, json.dumps(asked), env=camera(**offered)).stdout.strip() == taken


@pytest.mark.parametrize("number", [9999, "9999"])
def test_a_missing_camera_is_named(number):
    with pytest.raises(SourceError, match="camera /dev/video9999: No such file"):
        open_source(number)
