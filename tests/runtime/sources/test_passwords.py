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
    ],
)
def test_a_password_reaches_neither_the_error_nor_the_logs(closed_port, verbose_logs, form):
    url = form.format(server=f"127.0.0.1:{closed_port}")
    with pytest.raises(SourceError) as caught:
        open_source(url)
    assert caught.value.__context__ is None
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + verbose_logs.text


def test_the_error_still_names_the_server_and_the_cause(closed_port):
    with pytest.raises(SourceError, match=f"rtsp://127.0.0.1:{closed_port}: Connection refused"):
        open_source(f"rtsp://admin:hunter2@127.0.0.1:{closed_port}/stream")


def test_a_password_that_needs_escaping_is_told_so(closed_port):
    with pytest.raises(SourceError, match="%23") as caught:
        open_source(f"rtsp://127.0.0.1:hunter#2@127.0.0.1:{closed_port}/stream")
    assert "hunter" not in str(caught.value)
