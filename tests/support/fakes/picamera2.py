"""A stand-in for picamera2 0.3 with the same calls, sensor modes, layouts and errors.

It plays the demo clip, and `shown` tells how much of the sensor's view a real one would have given.
"""

import itertools
import os
import time
from concurrent.futures import TimeoutError
from pathlib import Path

import av
import numpy as np

import harec_edge

CLIP = Path(harec_edge.__file__).parent / "data" / "demo.mp4"
PADDING = 255
_PACKED_FORMATS = {"XBGR8888": "rgba", "XRGB8888": "bgra", "RGB888": "bgr24", "BGR888": "rgb24"}
# As `rpicam-hello --list-cameras` gives them: size, bits, top rate and the part of the sensor that is read.
MODULES = {
    "Module 2": [
        ((640, 480), 10, 206.65, (1000, 752, 1280, 960)),
        ((1640, 1232), 10, 41.85, (0, 0, 3280, 2464)),
        ((1920, 1080), 10, 47.57, (680, 692, 1920, 1080)),
        ((3280, 2464), 10, 21.19, (0, 0, 3280, 2464)),
        ((640, 480), 8, 206.65, (1000, 752, 1280, 960)),
        ((1640, 1232), 8, 83.70, (0, 0, 3280, 2464)),
    ],
    "Module 3": [
        ((1536, 864), 10, 120.13, (768, 432, 3072, 1728)),
        ((2304, 1296), 10, 56.03, (0, 0, 4608, 2592)),
        ((4608, 2592), 10, 14.35, (0, 0, 4608, 2592)),
    ],
    "High Quality": [
        ((1332, 990), 10, 120.05, (696, 528, 2664, 1980)),
        ((2028, 1080), 12, 50.03, (0, 440, 4056, 2160)),
        ((2028, 1520), 12, 40.01, (0, 0, 4056, 3040)),
        ((4056, 3040), 12, 10.00, (0, 0, 4056, 3040)),
    ],
}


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
    module = "Module 2"
    clip = CLIP
    mode = None
    shown = None  # the shares of the sensor's width and height

    @classmethod
    def global_camera_info(cls):
        return [{"Num": 0}] if cls.connected else []

    def __init__(self, camera_num=0):
        # As in the real one, a failure leaves this pipe open, and the camera manager keeps the object.
        reading, self.notifyme_w = os.pipe()
        self.notifymeread = os.fdopen(reading, "rb")
        Picamera2.latest = self
        if camera_num >= len(self.global_camera_info()) or Picamera2.opened:
            raise RuntimeError("Camera __init__ sequence did not complete.")
        Picamera2.opened += 1
        self.held = 0
        self._pending = False
        self._frames = None

    @property
    def sensor_modes(self):
        return [
            dict(zip(("size", "bit_depth", "fps", "crop_limits"), mode, strict=True))
            for mode in MODULES[self.module]
        ]

    def create_video_configuration(self, main=None, controls=None, sensor=None):
        return {
            "main": {"format": "XBGR8888", "size": (1280, 720)} | (main or {}),
            "controls": controls or {},
            "sensor": sensor or {},
        }

    def configure(self, configuration):
        """Takes the mode that is nearest in size, and cuts from it a picture of the wanted shape."""
        self._configuration = configuration
        main, sensor = configuration["main"], configuration["sensor"]
        main["size"] = width, height = tuple(side // 2 * 2 for side in main["size"])
        wanted = np.array(sensor.get("output_size", main["size"]))
        Picamera2.mode = mode = min(
            self.sensor_modes,
            key=lambda mode: (
                np.abs(wanted - mode["size"]).sum() + abs(sensor.get("bit_depth", 10) - mode["bit_depth"])
            ),
        )
        whole = np.max([mode["crop_limits"][2:] for mode in self.sensor_modes], axis=0)
        scale = min(np.divide(mode["crop_limits"][2:], (width, height)))
        Picamera2.shown = tuple(np.array((width, height)) * scale / whole)

    def camera_configuration(self):
        return self._configuration

    def start(self):
        self._frames = self._play()

    def _play(self):
        main = self._configuration["main"]
        rate = self._configuration["controls"].get("FrameRate", 30)
        ticks = itertools.count(86_400 * 10**9, round(1e9 / rate))
        while True:
            with av.open(self.clip) as container:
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
        self.notifymeread.close()
        os.close(self.notifyme_w)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
