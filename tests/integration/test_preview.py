import json
import socket
import threading
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import onnx
import psutil
import pytest

from harec_edge import HarecError, Prediction, Recognizer, open_source
from harec_edge.cli.camera_loop import watch
from harec_edge.cli.outputs import open_outputs
from harec_edge.models.loading import BUILTIN_PATH
from harec_edge.models.metadata import METADATA_KEY
from harec_edge.view.painter import Painter
from harec_edge.view.preview import Preview
from support.processes import DEMO_CLIP, FAKES, HAREC, PATIENCE_S, read_until, run, running, wait_for
from support.videos import numbered_frames, write_video

LABEL = '<b>&"é走'


@pytest.fixture(scope="module")
def preview():
    return Preview(0)


def get(preview, path, host=None):
    with closing(HTTPConnection("127.0.0.1", urlsplit(preview.url).port)) as connection:
        connection.request("GET", path, headers={"Host": host} if host else {})
        response = connection.getresponse()
        return response.status, response.read()


@pytest.mark.parametrize("path", ["/", "/view", "/static/page.js"])
@pytest.mark.parametrize("host", ["camera.example", "localhost.example:8000"])
def test_another_host_name_is_refused(preview, path, host):
    assert get(preview, path, host)[0] == 400
    assert not preview.wanted


def test_an_ssh_tunnel_may_use_any_port(preview):
    assert get(preview, "/", "localhost:9000")[0] == 200


def test_a_frame_is_wanted_only_while_a_request_waits(preview):
    answers = []
    request = threading.Thread(target=lambda: answers.append(get(preview, "/view")))
    request.start()
    wait_for(lambda: preview.wanted)
    preview.show(np.zeros((48, 64, 3), np.uint8), Prediction(None, 0, (), (), "calibrating"))
    request.join()
    assert json.loads(answers[0][1])["image"].startswith("data:image/jpeg")
    assert not preview.wanted


def test_nothing_is_drawn_while_nobody_watches(monkeypatch, tmp_path):
    monkeypatch.setattr(Painter, "paint", lambda *_: pytest.fail("a frame was drawn"))
    source = open_source(write_video(tmp_path / "clip.mp4", numbered_frames(5)))
    recognizer = Recognizer()
    with open_outputs(source, recognizer, preview_port=0) as outputs:
        assert watch(source, recognizer, outputs).frames == 5


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(HarecError, match="try --port"):
        Preview(other.getsockname()[1])


def test_the_page_shows_the_camera_and_keeps_a_label_as_text(browser, tmp_path):
    model = onnx.load(BUILTIN_PATH)
    (metadata,) = (entry for entry in model.metadata_props if entry.key == METADATA_KEY)
    metadata.value = metadata.value.replace('"walk"', json.dumps(LABEL))
    onnx.save(model, tmp_path / "model.onnx")
    arguments = ["picamera", "--fps", 25, "--model", tmp_path / "model.onnx", "--preview", "--port", 0]
    browser.get_log("browser")

    def text(name):
        return browser.find_element("id", name).text

    with running(*HAREC, "run", *arguments, env={"PYTHONPATH": FAKES}) as command:
        url = read_until(command.stderr, "Preview at").split()[-1]
        sockets = psutil.Process(command.pid).net_connections()
        assert [tuple(each.laddr) for each in sockets] == [("127.0.0.1", urlsplit(url).port)]
        browser.get(url)
        wait_for(lambda: LABEL in text("recent") and text("people"))
        wait_for(lambda: browser.find_element("id", "frame").get_property("naturalWidth") == 640)
        assert not browser.find_elements("tag name", "b")
        assert not browser.get_log("browser")
        browser.save_screenshot(tmp_path / "preview.png")
        command.terminate()
        assert command.wait(PATIENCE_S) == 0
    wait_for(lambda: text("status") == "stopped")
    browser.get("about:blank")


def test_the_demos_annotated_video_plays_in_a_browser(browser, tmp_path):
    run(*HAREC, "demo", cwd=tmp_path)
    originals, annotated = list(open_source(DEMO_CLIP)), list(open_source(tmp_path / "harec-demo.mp4"))
    assert [time for _, time in annotated] == pytest.approx([time for _, time in originals])
    marked = [
        np.abs(annotated[index][0].astype(int) - originals[index][0]).max() > 100 for index in (100, 200)
    ]
    assert all(marked)
    (tmp_path / "page.html").write_text('<video id="video" src="harec-demo.mp4" autoplay muted></video>')
    browser.get((tmp_path / "page.html").as_uri())
    video = browser.find_element("id", "video")
    wait_for(lambda: video.get_property("currentTime") > 0.2)
    assert video.get_property("videoWidth") == originals[0][0].shape[1]
    browser.get("about:blank")
