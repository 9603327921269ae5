"""Live cameras in a room that is still until someone falls in it."""

import itertools

import av
import numpy as np
import pytest

from harec_edge import Recognizer, open_source, watch
from support.fakes.http_camera import MULTIPART, OK, paced, part, serving
from support.serving import RtspCamera, Service, first, only, serve_files
from support.stories import FPS, demo, film, held, quick_fall
from support.videos import encode_image

CAMERA = {"g": "25", "tune": "zerolatency", "preset": "veryfast"}


def follow(url, on_skipping):
    """The pictures up to the fall, from the first that was repeated."""
    pictures = []
    with open_source(url, skip_still=True, timeout_s=10) as source:
        for update in watch(source, Recognizer()):
            if update.picture and (pictures or update.picture.repeated):
                pictures.append(update.picture)
                on_skipping()
            if any(event.label == "fall" for event in update.events):
                return pictures
            assert update.timestamp < 40


def test_an_rtsp_camera_that_is_skipped_shows_the_fall(stack, tmp_path, fall):
    camera = RtspCamera(stack, tmp_path, fall)
    assert np.diff([picture.timestamp for picture in follow(camera.url, camera.play)]).min() > 0


def test_so_does_an_mjpeg_camera(stack):
    parts = [part(encode_image(frame, "jpg")) for frame in quick_fall()]
    pieces = itertools.chain(held(parts[:1], 3), parts, itertools.repeat(parts[-1]))
    url = stack.enter_context(serving(paced(MULTIPART, pieces, itertools.count(0, 1 / FPS))))
    assert not follow(url, lambda: None)[-1].repeated


def test_the_service_gives_the_same_alert_and_clip_with_and_without_skipping(tmp_path):
    video = film(tmp_path / "fall.mp4", held(demo(0, 0.1), 19) + held(quick_fall(), 25), **CAMERA)
    cameras = {"some": {"source": str(video)}, "all": {"source": str(video), "skip_still": False}}
    lines = serve_files(tmp_path, cameras=cameras)
    (some,), (every,) = (only(lines, type="alert", camera=name) for name in cameras)
    assert some["start"] == pytest.approx(every["start"], abs=0.3)
    lengths = [len(list(open_source(alert["clip"], colour=False))) for alert in (some, every)]
    assert min(lengths) > 29 * FPS


def test_a_live_alert_does_not_wait_for_a_distant_key_frame(stack, tmp_path):
    frames = held(quick_fall(), 18)
    video = film(tmp_path / "fall.ts", frames, **CAMERA | {"g": str(10 * round(FPS)), "sc_threshold": "0"})
    with av.open(video) as container:
        starts = [packet.pos for packet in container.demux() if packet.size]
    data = video.read_bytes()
    pieces = [data[start:end] for start, end in itertools.pairwise([0, *starts[1:], len(data)])]
    sent = []

    def sending():
        for piece in pieces:
            yield piece
            sent.append(piece)

    url = stack.enter_context(serving(paced(OK + b"\r\n", sending(), itertools.count(0, 1 / FPS))))
    service = Service(stack, tmp_path, cameras={"lounge": {"source": url}}, rules={"down": {"for_s": 8}})
    alert = first(service.lines, type="alert", rule="down")
    assert alert["start"] + 8 > 10  # It falls due after the first key frame at which skipping could begin,
    assert len(sent) < 20 * round(FPS)  # and comes before the next.
    service.stop()
