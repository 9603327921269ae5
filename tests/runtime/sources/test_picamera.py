import runpy
import sys
import threading
import time
from pathlib import Path

import av
import numpy as np
import pytest

from harec_edge import Recognizer
from harec_edge.errors import SourceError
from harec_edge.sources import open_source
from support.fakes import picamera2
from support.fakes.picamera2 import Picamera2
from support.processes import PROJECT, wait_for
from support.scenes import film, room, walker


@pytest.fixture(autouse=True)
def camera(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", picamera2)
    yield
    for thread in threading.enumerate():
        if thread.name == "harec-source":
            thread.join(30)
    assert Picamera2.opened == 0


@pytest.mark.parametrize("size", [(640, 480), (704, 528), (323, 243)])
def test_row_padding_never_reaches_the_frame(monkeypatch, size):
    orange = av.VideoFrame.from_ndarray(np.full((48, 64, 3), (20, 100, 200), np.uint8), "bgr24")
    lay_out = picamera2.make_array
    monkeypatch.setattr(picamera2, "make_array", lambda _, *layout: lay_out(orange, *layout))
    with open_source("picamera", size=size) as source:
        picture = next(source.pictures())
    grey, bgr = picture.pixels(colour=False), picture.pixels(colour=True)
    assert grey.shape == (size[1] // 2 * 2, size[0] // 2 * 2)
    assert np.ptp(grey) <= 1
    assert np.abs(bgr.astype(int) - (20, 100, 200)).max() <= 4


@pytest.mark.slow_under_emulation
@pytest.mark.parametrize("layout", ["XBGR8888", "XRGB8888", "RGB888", "BGR888", "YUV420"])
def test_predict_finds_the_person_in_each_of_the_cameras_layouts(layout):
    size = (352, 264)
    recognizer = Recognizer(pixel_format="yuv420", size=size) if layout == "YUV420" else Recognizer()
    for grey, timestamp in film(walker, seconds=1.5, empty_s=1, background=room(*size)):
        array = picamera2.make_array(av.VideoFrame.from_ndarray(grey, "gray"), size, layout)
        people = recognizer.predict(array, timestamp).people
    ((x, y, width, height),) = (person.box for person in people)
    centre, floor, tallness, *_ = walker(timestamp - 1)
    assert (x + width / 2, y + height, height) == pytest.approx((centre, floor, tallness), abs=20)
    assert recognizer.foreground().shape == size[::-1]


@pytest.mark.parametrize(
    ("module", "options", "mode", "size"),
    [
        ("Module 2", {}, ((1640, 1232), 10), (640, 480)),
        ("Module 2", {"fps": 60}, ((1640, 1232), 8), (640, 480)),
        ("Module 2", {"size": (1280, 720)}, ((1640, 1232), 10), (1280, 962)),
        ("Module 2", {"size": (1920, 1080), "fps": 15}, ((3280, 2464), 10), (1920, 1442)),
        ("Module 3", {}, ((2304, 1296), 10), (640, 360)),
        ("Module 3", {"fps": 100}, ((2304, 1296), 10), (640, 360)),
        ("High Quality", {}, ((2028, 1520), 12), (640, 480)),
    ],
)
def test_the_whole_sensor_is_shown_in_its_own_shape(monkeypatch, module, options, mode, size):
    monkeypatch.setattr(Picamera2, "module", module)
    with open_source("picamera", colour=False, **options) as source:
        assert next(source)[0].shape == size[::-1]
    assert (Picamera2.mode["size"], Picamera2.mode["bit_depth"]) == mode
    assert min(Picamera2.shown) > 0.99


@pytest.mark.parametrize(("module", "area"), [("Module 2", 0.15), ("Module 3", 0.33)])
def test_the_example_shows_the_whole_sensor_where_the_default_would_crop(monkeypatch, module, area):
    monkeypatch.setattr(Picamera2, "module", module)
    with Picamera2() as camera:
        camera.configure(camera.create_video_configuration({"size": (640, 480)}))
    assert np.prod(Picamera2.shown) == pytest.approx(area, abs=0.01)

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Picamera2, "capture_request", interrupt)
    runpy.run_path(PROJECT / "examples" / "picamera2_loop.py")
    assert min(Picamera2.shown) > 0.99


def test_frames_have_the_sensors_times():
    with open_source("picamera", fps=0.5, size=(64, 48)) as source:
        assert source.live
        times = [next(source)[1] for _ in range(3)]
    assert times == sorted(set(times))
    assert all(time % 2 == 0 for time in times)


def test_a_busy_camera_leaks_no_descriptor():
    with Picamera2():
        before = len(list(Path("/proc/self/fd").iterdir()))
        for _ in range(5):
            with pytest.raises(SourceError, match="in use"):
                open_source("picamera")
        assert len(list(Path("/proc/self/fd").iterdir())) <= before


def test_a_camera_that_stalls_is_reopened_and_time_runs_on(monkeypatch, caplog):
    with open_source("picamera", size=(64, 48), fps=100, timeout_s=0.1) as source:
        _, before = next(source)
        monkeypatch.setattr(Picamera2, "connected", False)
        wait_for(lambda: "lost picamera:0: timed out; reconnecting" in caplog.text)
        time.sleep(0.6)
        monkeypatch.setattr(Picamera2, "connected", True)
        next(source)
        assert "picamera:0 is back" in caplog.text, "a frame from before the stall was delivered"
        assert next(source)[1] > before + 0.6


def test_without_reconnection_a_stall_is_an_error(monkeypatch):
    with open_source("picamera", size=(64, 48), timeout_s=0.05, reconnect=False) as source:
        monkeypatch.setattr(Picamera2, "connected", False)
        with pytest.raises(SourceError, match="timed out"):
            list(source)


def test_another_thread_can_stop_a_consumer_that_waits(monkeypatch):
    with open_source("picamera", size=(64, 48), timeout_s=0.05) as source:
        monkeypatch.setattr(Picamera2, "connected", False)
        threading.Timer(0.2, source.stop).start()
        assert len(list(source)) <= 2


def test_a_dropped_source_releases_the_camera():
    next(open_source("picamera", size=(64, 48)))
    wait_for(lambda: Picamera2.opened == 0)


def test_an_absent_or_busy_camera_is_named():
    with pytest.raises(SourceError, match="picamera:1: found 1 cameras"):
        open_source("picamera:1")
    with Picamera2(), pytest.raises(SourceError, match="picamera:0, which may be in use"):
        open_source("picamera")


def test_a_missing_library_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(SourceError, match="--system-site-packages"):
        open_source("picamera")
