"""A stand-in for picamera2 0.3 with the same calls, array layouts and errors. It plays the demo clip."""

import itertools
import time
from concurrent.futures import TimeoutError
from pathlib import Path

import av
import numpy as np

import harec_edge

CLIP = Path(harec_edge.__file__).parent / "data" / "demo.mp4"
PADDING = 255
_PACKED_FORMATS = {"XBGR8888": "rgba", "XRGB8888": "bgra", "RGB888": "bgr24", "BGR888": "rgb24"}


def make_array(frame, size, format):
    """The frame as picamera2 lays it out: packed formats lose their row padding, and YUV420 keeps it."""
    width, height = size
    if format in _PACKED_FORMATS:
        return frame.to_ndarray(width=width, height=height, format=_PACKED_FORMATS[format])
    planar = frame.to_ndarray(width=width, height=height, format="yuv420p")
    stride = -(-width // 128) * 128
    padded = np.full((height * 3 // 2, stride), PADDING, np.uint8)
    padded[:height, :width] = planar[:height]
    padded[height:].reshape(height, stride // 2)[:, : width // 2] = planar[height:].reshape(height, -1)
    return padded


class Request:
    def __init__(self, camera, array, nanoseconds):
        self._camera, self._array, self._nanoseconds = camera, array, nanoseconds

    def make_array(self, name):
        return {"main": self._array}[name]

    def get_metadata(self):
        return {"SensorTimestamp": self._nanoseconds}

    def release(self):
        self._camera.held -= 1


class Picamera2:
    connected = True
    opened = 0
    captured = 0

    @classmethod
    def global_camera_info(cls):
        return [{"Num": 0}] if cls.connected else []

    def __init__(self, camera_num=0):
        if camera_num >= len(self.global_camera_info()) or Picamera2.opened:
            raise RuntimeError("Camera __init__ sequence did not complete.")
        Picamera2.opened += 1
        self.held = 0
        self._pending = False
        self._frames = None

    def create_video_configuration(self, main=None, controls=None):
        return {
            "main": {"format": "XBGR8888", "size": (1280, 720)} | (main or {}),
            "controls": controls or {},
        }

    def configure(self, configuration):
        self._configuration = configuration
        configuration["main"]["size"] = tuple(side // 2 * 2 for side in configuration["main"]["size"])

    def camera_configuration(self):
        return self._configuration

    def start(self):
        self._frames = self._play()

    def _play(self):
        main = self._configuration["main"]
        rate = self._configuration["controls"].get("FrameRate", 30)
        ticks = itertools.count(86_400 * 10**9, round(1e9 / rate))
        while True:
            with av.open(CLIP) as container:
                for frame in container.decode(video=0):
                    yield Request(self, make_array(frame, main["size"], main["format"]), next(ticks))

    def capture_request(self, wait=True):
        return self.wait("job") if wait else "job"

    def wait(self, job, timeout=None):
        assert self.held == 0, "a request was not released"
        time.sleep(0.01 if self.connected else timeout)
        if not self.connected:
            self._pending = True
            raise TimeoutError
        self.held += 1
        Picamera2.captured += 1
        return next(self._frames)

    def cancel_all_and_flush(self):
        self._pending = False

    def close(self):
        assert not self._pending, "the real close() would wait for ever"
        Picamera2.opened -= 1

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
