import logging
import socket
import traceback

import av
import pytest

from harec_edge.errors import SourceError
from harec_edge.sources import open_source


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture
def verbose_logs(caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(1, "libav")
    av.logging.set_level(av.logging.TRACE)
    yield caplog
    av.logging.set_level(None)


@pytest.mark.parametrize(
    "form",
    [
        "rtsp://admin:hunter2@{server}/stream",
        "RTSP://admin:a@hunter2@{server}/stream",
        "rtsp://admin:a hunter2@{server}",
        "rtsp://{server}/user=admin_password=hunter2_channel=1",
        "http://{server}/video.cgi?user=admin&pwd=hunter2",
        "http://{server}/video.cgi?pwd=a@hunter2",
        "rstp://admin:hunter2@{server}/stream",
        "rstp://admin:hunter2/a@{server}/stream",
        "rstp://admin:hunter2",
        "rtsp:/admin:hunter2@{server}/stream",
        "admin:hunter2@{server}/stream",
        "{server}/video.cgi?password=hunter2",
        "{server}/video?u=admin&p=hunter2",
        "{server}/admin/hunter2/stream",
        "rtsp//{server}/admin/hunter2/stream",
        "rtsp:/{server}/admin/hunter2/stream",
        "rtsp;//admin:hunter2@{server}",
        "//admin:hunter2@{server}",
        "://admin:hunter2@{server}",
        "hunter2@{server}",
        "admin:a hunter2@{server}",
        " http://admin:a hunter2@{server}/video",
        '"http://admin:hunter2@{server}/video"',
        "'http://admin:a hunter2@{server}/video",
        "<rtsp://admin:a hunter2@{server}>",
        "url=rtsp://{server}/admin/hunter2",
    ],
)
def test_a_password_reaches_neither_the_error_nor_the_logs(closed_port, verbose_logs, form):
    url = form.format(server=f"127.0.0.1:{closed_port}")
    with pytest.raises(SourceError) as caught:
        open_source(url)
    assert caught.value.__context__ is None
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + verbose_logs.text


def test_a_password_that_looks_like_a_port_is_not_shown():
    with pytest.raises(SourceError) as caught:
        open_source("rstp://admin:12345/stream")
    assert "12345" not in str(caught.value)


def test_a_missing_file_in_a_folder_that_exists_is_named_in_full(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v1.0").mkdir()
    for path in ("v1.0/take=2.mp4", tmp_path / "12:30.mp4", tmp_path / "take=2.mp4"):
        with pytest.raises(SourceError, match=f"{path}: No such file"):
            open_source(path)


def test_the_error_still_names_the_server_and_the_cause(closed_port):
    with pytest.raises(SourceError, match=f"rtsp://127.0.0.1:{closed_port}: Connection refused"):
        open_source(f"rtsp://admin:hunter2@127.0.0.1:{closed_port}/stream")


def test_a_password_that_needs_escaping_is_told_so(closed_port):
    with pytest.raises(SourceError, match="%23") as caught:
        open_source(f"rtsp://127.0.0.1:hunter#2@127.0.0.1:{closed_port}/stream")
    assert "hunter" not in str(caught.value)
