"""A Raspberry Pi camera module, through picamera2."""

from concurrent import futures

from av import VideoFrame

from harec_edge.errors import SourceError
from harec_edge.features.clock import ASSUMED_FPS
from harec_edge.sources.source import PacketHook


class PiCamera:
    """A running camera that delivers YUV420, whose first plane is the grey picture."""

    on_packet: PacketHook | None = None

    def __init__(self, number: int, size: tuple[int, int], fps: float | None, timeout_s: float) -> None:
        try:
            from picamera2 import Picamera2
        except ImportError as error:
            raise SourceError(
                f"cannot import picamera2 ({error}): install python3-picamera2 with apt, "
                "and create the environment with `python3 -m venv --system-site-packages`"
            ) from error
        self.name = f"picamera:{number}"
        self.fps = fps or ASSUMED_FPS
        self._timeout_s = timeout_s
        # Asked first, because each failed Picamera2() leaks a pipe, and a lost camera is retried for ever.
        cameras = len(Picamera2.global_camera_info())
        if number >= cameras:
            raise SourceError(f"cannot open {self.name}: found {cameras} cameras; check the cable")
        try:
            self._camera = Picamera2(number)
        except RuntimeError as error:
            raise SourceError(f"cannot open {self.name}, which may be in use: {error}") from error
        try:
            main = {"size": size, "format": "YUV420"}
            self._camera.configure(
                self._camera.create_video_configuration(main, controls={"FrameRate": self.fps})
            )
            # libcamera may have adjusted the size.
            self._width = self._camera.camera_configuration()["main"]["size"][0]
            self._camera.start()
        except RuntimeError as error:
            self._camera.close()
            raise SourceError(f"cannot start {self.name}: {error}") from error

    def read(self) -> list[tuple[VideoFrame, float | None]]:
        job = self._camera.capture_request(wait=False)
        try:
            request = self._camera.wait(job, timeout=self._timeout_s)
        except futures.TimeoutError:
            # Without this, close() would queue behind the capture that never ends.
            self._camera.cancel_all_and_flush()
            raise SourceError(f"lost {self.name}: timed out") from None
        try:
            padded = request.make_array("main")  # A copy, so it outlives the request.
            nanoseconds = request.get_metadata()["SensorTimestamp"]
        finally:
            request.release()
        return [(VideoFrame.from_numpy_buffer(padded, "yuv420p", self._width), nanoseconds / 1e9)]

    def close(self) -> None:
        self._camera.close()
