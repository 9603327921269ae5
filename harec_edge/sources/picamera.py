"""A Raspberry Pi camera module, through picamera2."""

import os
from collections.abc import Iterator
from concurrent import futures
from typing import Any

from av import VideoFrame

from harec_edge.errors import SourceError
from harec_edge.features.clock import ASSUMED_FPS
from harec_edge.sources.live import Lost
from harec_edge.sources.picture import Picture
from harec_edge.sources.source import PacketHook, Skipping

_WHOLE_VIEW = 0.99  # of the sensor's area: binning can shave a few pixels


def whole_view(modes: list[dict[str, Any]], size: tuple[int, int], fps: float) -> dict[str, Any]:
    """The arguments of a configuration that shows the whole sensor, at this width and in its own shape.

    Left to itself, picamera2 takes the mode nearest in size, which for a small picture is a narrow crop.
    """
    areas = [mode["crop_limits"][2] * mode["crop_limits"][3] for mode in modes if "crop_limits" in mode]
    if not areas:  # A USB camera has no modes.
        return {"main": {"size": size, "format": "YUV420"}}
    width = size[0] // 2 * 2
    mode = min(
        (mode for mode, area in zip(modes, areas, strict=True) if area >= _WHOLE_VIEW * max(areas)),
        key=lambda mode: (
            max(fps - mode["fps"], 0),
            mode["size"][0] < width,
            mode["size"],
            -mode["bit_depth"],
        ),
    )
    height = round(width * mode["size"][1] / mode["size"][0] / 2) * 2
    return {
        "main": {"size": (width, height), "format": "YUV420"},
        "sensor": {"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
    }


class PiCamera:
    """A running camera that delivers YUV420, whose first plane is the grey picture."""

    on_packet: PacketHook | None = None
    skipping: Skipping | None = None

    def __init__(self, number: int, size: tuple[int, int], fps: float | None, timeout_s: float) -> None:
        self.name = f"picamera:{number}"
        self.fps = fps or ASSUMED_FPS
        self._timeout_s = timeout_s
        self._camera = camera = _acquire(number, self.name)
        try:
            view = whole_view(camera.sensor_modes, size, self.fps)
            camera.configure(camera.create_video_configuration(**view, controls={"FrameRate": self.fps}))
            # libcamera may have adjusted the size.
            self._width = camera.camera_configuration()["main"]["size"][0]
            camera.start()
        except RuntimeError as error:
            camera.close()
            raise SourceError(f"cannot start {self.name}: {error}") from error

    def batches(self) -> Iterator[list[Picture]]:
        first = None
        while True:
            job = self._camera.capture_request(wait=False)
            try:
                request = self._camera.wait(job, timeout=self._timeout_s)
            except futures.TimeoutError:
                # Without this, close() would queue behind the capture that never ends.
                self._camera.cancel_all_and_flush()
                raise Lost(self.name, "timed out") from None
            try:
                padded = request.make_array("main")  # A copy, so it outlives the request.
                nanoseconds = request.get_metadata()["SensorTimestamp"]
            finally:
                request.release()
            first = nanoseconds if first is None else first
            frame = VideoFrame.from_numpy_buffer(padded, "yuv420p", self._width)
            yield [Picture(frame, (nanoseconds - first) / 1e9)]

    def close(self) -> None:
        self._camera.close()


def _acquire(number: int, name: str) -> Any:
    try:
        from picamera2 import Picamera2
    except ImportError as error:
        raise SourceError(
            f"cannot import picamera2 ({error}): install python3-picamera2 with apt, "
            "and create the environment with `python3 -m venv --system-site-packages`"
        ) from error
    cameras = len(Picamera2.global_camera_info())
    if number >= cameras:
        raise SourceError(f"cannot open {name}: found {cameras} cameras; check the cable")
    # A Picamera2() that fails leaves its pipe open, and a busy camera is retried for ever. Making the
    # object in two steps keeps hold of it.
    camera = Picamera2.__new__(Picamera2)
    try:
        camera.__init__(number)
    except RuntimeError as error:
        if (reader := getattr(camera, "notifymeread", None)) and not reader.closed:
            reader.close()
            os.close(camera.notifyme_w)
        raise SourceError(f"cannot open {name}, which may be in use: {error}") from error
    return camera
