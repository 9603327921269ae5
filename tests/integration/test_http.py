import itertools
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harec_edge.errors import SourceError
from harec_edge.sources import open_source
from support.videos import encode_image, frame_number, numbered_frames, write_video

PERIOD_S = 0.1


def jpegs(count):
    return [encode_image(frame, "jpg") for frame in numbered_frames(count)]


class Camera(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/clip.mp4":
            self.send_response(200)
            self.send_header("Content-Length", len(self.server.clip))
            self.end_headers()
            self.wfile.write(self.server.clip)
        elif self.path == "/live":
            with suppress(ConnectionError):
                self.send_jpegs()
        else:
            self.send_error(404)

    def send_jpegs(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        for jpeg in self.server.jpegs:
            header = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            self.wfile.write(header.encode() + jpeg + b"\r\n")
            time.sleep(PERIOD_S)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_mjpeg_is_timed_by_its_arrival(server):
    server.jpegs = jpegs(250)
    with open_source(f"{server.url}/live") as source:
        frames, times = zip(*itertools.islice(source, 20), strict=True)
    assert source.live
    # FFmpeg's own times for such a stream would be 0.04 s apart.
    assert (times[-1] - times[-10]) / (frame_number(frames[-1]) - frame_number(frames[-10])) > 0.7 * PERIOD_S


def test_a_stream_that_ends_is_opened_again(server, caplog):
    server.jpegs = jpegs(12)
    with open_source(f"{server.url}/live") as source:
        times = [next(source)[1] for _ in range(14)]
    assert times == sorted(set(times))
    assert "reconnecting" in caplog.text


def test_a_stream_of_nothing_but_damage_times_out(server, monkeypatch):
    monkeypatch.setattr("harec_edge.sources.streams._KEY_FRAME_TIMEOUTS", 0.1)
    server.jpegs = jpegs(10) + [bytes(500)] * 200
    with pytest.raises(SourceError, match="no frame that can be decoded"):
        list(open_source(f"{server.url}/live", reconnect=False))


def test_a_recording_is_read_whole_and_once(server, tmp_path):
    path = write_video(tmp_path / "clip.mp4", numbered_frames(20), container={"movflags": "faststart"})
    server.clip = path.read_bytes()
    source = open_source(f"{server.url}/clip.mp4")
    assert not source.live
    assert [frame_number(frame) for frame, _ in source] == list(range(20))


def test_a_wrong_path_gives_the_servers_answer(server):
    with pytest.raises(SourceError, match="404"):
        open_source(f"{server.url}/nothing")
