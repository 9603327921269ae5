import itertools
import socket
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest

from harec_edge import Recognizer, SourceError, StatusChange, open_source, watch
from harec_edge.sources.video import read_video
from support.fakes.http_camera import (
    BOUNDARY,
    FRAGMENTED_MP4,
    MULTIPART,
    OK,
    make_certificate,
    paced,
    part,
    serving,
    sized,
    whole,
)
from support.processes import DEMO_CLIP, HAREC, PATIENCE_S, program, read_until, run, running
from support.videos import encode_image, frame_number, numbered_frames, write_video

PERIOD_S = 0.1


def jpegs(count):
    return [encode_image(frame, "jpg") for frame in numbered_frames(count)]


def mjpeg(pictures, period_s=PERIOD_S):
    return paced(MULTIPART, list(map(part, pictures)), np.arange(len(pictures)) * period_s)


def until_lost(url, **options):
    """Each frame's number and time."""
    seen = []
    with (
        pytest.raises(SourceError, match=r"lost .*: the stream ended"),
        open_source(url, reconnect=False, **options) as source,
    ):
        for frame, timestamp in source:
            seen.append((frame_number(frame), timestamp))
    return np.array(seen).T


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(serving(*arguments))


@pytest.fixture
def unhurried(monkeypatch):
    """No frame is overdue, however busy the machine that runs the test."""
    monkeypatch.setattr("harec_edge.sources.backlog._PATIENCE_S", PATIENCE_S)
    monkeypatch.setattr("harec_edge.sources.backlog.statistics", SimpleNamespace(median=lambda _: 0))


def test_mjpeg_is_timed_by_its_arrival(serve):
    with open_source(serve(mjpeg(jpegs(250)))) as source:
        frames, times = zip(*itertools.islice(source, 20), strict=True)
    assert source.live
    # FFmpeg's own times for such a stream would be 0.04 s apart.
    assert (times[-1] - times[-10]) / (frame_number(frames[-1]) - frame_number(frames[-10])) > 0.7 * PERIOD_S


def test_mjpeg_in_bursts_loses_no_frame_and_gets_an_even_clock(serve, unhurried):
    arrivals = np.ceil(np.arange(61) / 20)
    numbers, times = until_lost(serve(paced(MULTIPART, map(part, jpegs(61)), arrivals)))
    assert list(numbers) == list(range(61))
    assert np.median(np.diff(times)) == pytest.approx(0.05, rel=0.3)


@pytest.mark.parametrize(
    "framing",
    [
        lambda jpeg: sized(jpeg) + b"\r\n" + BOUNDARY,
        lambda jpeg: b"\r\n--another\nContent-type: image/jpeg\n\n" + jpeg,
        lambda jpeg: BOUNDARY + b"Content-Length: 7\r\n\r\n" + jpeg,
        lambda jpeg: jpeg,
    ],
    ids=["no leading boundary", "wrong boundary and no length", "wrong length", "bare"],
)
def test_mjpeg_is_read_however_it_is_framed(serve, unhurried, framing):
    numbers, _ = until_lost(serve(paced(MULTIPART, map(framing, jpegs(8)), np.arange(8) * 0.02)))
    assert list(numbers) == list(range(8))


@pytest.mark.parametrize("reply", [sized, lambda jpeg: b"\r\n" + jpeg], ids=["sized", "unsized"])
def test_a_snapshot_url_is_asked_again_and_again_despite_a_refusal(serve, unhurried, reply):
    pictures = jpegs(6)
    replies = iter([*pictures[:3], None, pictures[2], *pictures[3:]])

    def answer(request):
        jpeg = next(replies, None)
        request.wfile.write(OK + reply(jpeg)) if jpeg else request.send_error(503)

    with open_source(serve(answer), fps=50) as source:
        assert source.live
        numbers = [frame_number(frame) for frame, _ in itertools.islice(source, 6)]
    assert sorted(set(numbers)) == list(range(max(numbers) + 1)) and max(numbers) >= 4


def test_mjpeg_may_come_over_bare_tcp(unhurried):
    with socket.create_server(("127.0.0.1", 0)) as server:

        def film():
            with server.accept()[0] as connection:
                connection.sendall(b"".join(jpegs(8)))

        threading.Thread(target=film).start()
        numbers, _ = until_lost(f"tcp://127.0.0.1:{server.getsockname()[1]}")
    assert list(numbers) == list(range(8))


def test_a_snapshot_camera_that_keeps_refusing_is_lost(serve):
    replies = iter([OK + sized(jpegs(1)[0])])
    url = serve(lambda request: request.wfile.write(next(replies, b"HTTP/1.0 503 Busy\r\n\r\n")))
    with pytest.raises(SourceError, match="no more pictures"):
        list(open_source(url, reconnect=False, timeout_s=0.5))


def test_a_stream_that_ends_is_opened_again(serve, caplog):
    with open_source(serve(mjpeg(jpegs(12)))) as source:
        times = [next(source)[1] for _ in range(14)]
    assert times == sorted(set(times))
    assert "reconnecting" in caplog.text


@pytest.mark.parametrize(
    "damage", [bytes(500), b"\xff\xd8\xff\xe0\0\2\xff\xd9"], ids=["no JPEG", "empty JPEG"]
)
def test_a_stream_of_nothing_but_damage_times_out(serve, monkeypatch, damage):
    monkeypatch.setattr("harec_edge.sources.streams._KEY_FRAME_TIMEOUTS", 0.1)
    with pytest.raises(SourceError, match="no frame that can be decoded"):
        list(open_source(serve(mjpeg(jpegs(3) + [damage] * 200)), reconnect=False, timeout_s=2))


@pytest.mark.parametrize(
    ("name", "container"),
    [
        ("live.mp4", FRAGMENTED_MP4),
        ("live.mp4", {"movflags": "frag_keyframe+skip_trailer"}),
        ("live.ts", {}),
        ("live.h264", {}),
    ],
    ids=["fragmented", "fragmented with a first index", "ts", "h264"],
)
def test_a_stream_without_a_length_is_live_and_joined_again(serve, tmp_path, name, container):
    content = write_video(tmp_path / name, numbered_frames(30), container=container, g="10").read_bytes()
    pieces = list(map(bytes, np.array_split(np.frombuffer(content, np.uint8), 10)))
    with open_source(serve(paced(OK + b"\r\n", pieces, np.arange(10) * 0.03))) as source:
        changes = (item.status for item in source.updates() if isinstance(item, StatusChange))
        assert source.live
        assert list(itertools.islice(changes, 4)) == ["connecting", "ok", "lost", "ok"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("clip.mp4", {"container": {"movflags": "faststart"}}),
        ("clip.mp4", {"container": FRAGMENTED_MP4}),
        ("clip.ts", {}),
        ("clip.h264", {}),
        ("clip.mjpeg", {"codec": "mjpeg", "pixels": "yuvj420p"}),
    ],
)
def test_a_recording_is_read_whole_and_once(serve, tmp_path, name, options):
    content = write_video(tmp_path / name, numbered_frames(20), **options).read_bytes()
    source = open_source(f"{serve(whole(content))}/{name}", fps=10)
    assert not source.live
    frames, times = zip(*source, strict=True)
    assert [frame_number(frame) for frame in frames] == list(range(20))
    assert times == pytest.approx(np.arange(20) / 10)


def test_a_recording_that_declares_its_duration_needs_no_length(serve, tmp_path):
    content = write_video(tmp_path / "clip.mkv", numbered_frames(20)).read_bytes()
    assert len(list(open_source(serve(paced(OK + b"\r\n", [content], [0]))))) == 20


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(lambda request: request.send_error(404), "404"), (whole(b"<html>Log in</html>"), "expected video")],
)
def test_a_wrong_path_gives_the_servers_answer(serve, answer, cause):
    with pytest.raises(SourceError, match=cause):
        open_source(serve(answer))


def test_a_url_may_come_with_the_quotes_and_spaces_of_a_paste(serve):
    url = serve(mjpeg(jpegs(50)))
    for pasted in (f" {url}\r\n", f'"{url}"', f"'{url}' "):
        with open_source(pasted) as source:
            assert source.name == url


def test_the_hook_gets_every_packet_on_the_frames_clock_across_a_reconnection(serve, unhurried):
    pictures, packets = jpegs(5), []

    def keep(packet, timestamp):
        packets.append((bytes(packet), packet.stream.codec_context.name, timestamp))

    with open_source(serve(mjpeg(pictures, 0.03)), on_packet=keep) as source:
        times = [timestamp for _, timestamp in itertools.islice(source, 10)]
    assert packets[:10] == list(zip(pictures * 2, ["mjpeg"] * 10, times, strict=True))


@pytest.fixture
def dying_camera(serve):
    """Films the demo until the middle of its walk, and falls silent. It refuses to return until told."""
    frames = [frame[::2, ::2] for frame, _ in read_video(DEMO_CLIP, start_s=1, end_s=4.4, colour=True)]
    film = mjpeg([encode_image(frame.copy(), "jpg", qmax="4") for frame in frames], 0.04)
    may_answer, over = threading.Semaphore(1), threading.Event()

    def answer(request):
        if may_answer.acquire(blocking=False):
            film(request)
            over.wait()
        else:
            request.send_error(503)

    yield serve(answer).replace("://", "://admin:hunter2@"), may_answer.release
    over.set()


def test_a_camera_that_dies_ends_its_events_as_lost_and_tells_each_change(dying_camera):
    (url, revive), changes, events = dying_camera, [], []
    with open_source(url, timeout_s=1.5) as source:
        for update in watch(source, Recognizer()):
            events += update.events
            changes += filter(None, [update.change])
            if update.change and update.change.status == "lost":
                assert (update.events[-1].phase, update.events[-1].reason) == ("end", "lost")
                revive()
            if len(changes) == 4:
                source.stop()
    assert [change.status for change in changes] == ["connecting", "ok", "lost", "ok", "ended"]
    assert changes[2].cause == "timed out"
    assert changes[3].timestamp > changes[2].timestamp + 1
    assert [event.phase for event in events] == ["start", "end"] * (len(events) // 2)


def test_without_reconnection_the_events_end_before_the_error(dying_camera):
    events = []
    with pytest.raises(SourceError, match="timed out"):
        for update in watch(open_source(dying_camera[0], timeout_s=1.5, reconnect=False), Recognizer()):
            events += update.events
    assert events[-1].reason == "lost"


def test_the_command_says_that_the_camera_is_lost_and_runs_on(dying_camera):
    url, revive = dying_camera
    with running(*HAREC, "run", url, "--json", "--timeout", 1.5) as command:
        assert "hunter2" not in read_until(command.stderr, "timed out; reconnecting")
        read_until(command.stdout, '"reason": "lost"')
        revive()
        read_until(command.stderr, "is back")


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    program("openssl")
    folder, leaf = tmp_path_factory.mktemp("certificates"), "basicConstraints=CA:FALSE"
    issuer = make_certificate(folder / "issuer.pem")
    make_certificate(folder / "own.pem")
    make_certificate(folder / "own-leaf.pem", leaf, "subjectAltName=DNS:camera.invalid")
    make_certificate(folder / "issued.pem", leaf, "subjectAltName=IP:127.0.0.1", issuer=issuer)
    make_certificate(folder / "elsewhere.pem", leaf, "subjectAltName=DNS:camera.invalid", issuer=issuer)
    return folder


@pytest.mark.parametrize(
    ("served", "trusted"),
    [("own", "own"), ("own-leaf", "own-leaf"), ("issued", "issuer"), ("elsewhere", "elsewhere")],
)
def test_a_trusted_certificate_is_accepted(serve, certificates, served, trusted):
    url = serve(mjpeg(jpegs(50)), certificates / f"{served}.pem")
    with open_source(url, certificate=certificates / f"{trusted}.pem") as source:
        assert next(source)


def test_the_systems_authorities_are_trusted(serve, certificates, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates / "issuer.pem"))
    with open_source(serve(mjpeg(jpegs(50)), certificates / "issued.pem")) as source:
        assert next(source)


@pytest.mark.parametrize("scheme", ["https", "rtsps"])
@pytest.mark.parametrize(("served", "trusted"), [("own", None), ("own", "own-leaf"), ("elsewhere", "issuer")])
def test_any_other_certificate_is_refused_before_the_password_is_sent(
    serve, certificates, scheme, served, trusted
):
    requests = []
    url = serve(requests.append, certificates / f"{served}.pem").replace(
        "https://", f"{scheme}://admin:hunter2@"
    )
    with pytest.raises(SourceError, match=r"certificate is not trusted .*--certificate") as caught:
        open_source(url, certificate=trusted and certificates / f"{trusted}.pem")
    assert not requests and "hunter2" not in str(caught.value)


def test_a_redirect_does_not_escape_the_check(serve, certificates):
    requests = []
    target = serve(requests.append, certificates / "own.pem")
    with pytest.raises(SourceError):
        open_source(serve(paced(f"HTTP/1.0 302 Found\r\nLocation: {target}/\r\n\r\n".encode(), [], [])))
    assert not requests


@pytest.mark.parametrize(("segments", "frames"), [("issued", 20), ("own", 0)])
def test_a_playlists_segments_are_checked_too(serve, certificates, tmp_path, segments, frames):
    content = write_video(tmp_path / "part.ts", numbered_frames(20)).read_bytes()
    segment = serve(whole(content), certificates / f"{segments}.pem")
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:0.8,\n{segment}/part.ts\n#EXT-X-ENDLIST\n"
    url = serve(whole(playlist.encode()), certificates / "issued.pem") + "/index.m3u8"
    try:
        seen = len(list(open_source(url, certificate=certificates / "issuer.pem")))
    except SourceError:
        seen = 0
    assert seen == frames


def test_the_command_takes_a_certificate_and_names_a_bad_one(serve, certificates, tmp_path):
    content = write_video(tmp_path / "clip.ts", numbered_frames(5)).read_bytes()
    command = [*HAREC, "run", serve(whole(content), certificates / "own.pem"), "--certificate"]
    assert "5 frames" in run(*command, certificates / "own.pem").stderr
    assert "own.key: expected a certificate" in run(*command, certificates / "own.key", code=1).stderr
