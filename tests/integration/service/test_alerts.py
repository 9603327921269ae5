"""Files in, and alerts with their evidence out."""

import base64
import json
import os
import resource
import sqlite3
import subprocess
import time
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from harec_edge import open_source
from support.processes import HAREC, PATIENCE_S, program, run, running, wait_for
from support.serving import NO_PROXY, Broker, Webhook, first, gather, only, serve_files, write_config
from support.stories import FALL_S, FPS, black, demo, film, held, quick_fall

EVERYWHERE = [[0, 0], [1, 0], [1, 1], [0, 1]]
SOON = {"down": {"for_s": 3}}


def one_camera(source, **options):
    return {"lounge": {"source": str(source), **options}}


def outline(lines):
    return [(line["camera"], line["rule"], line["phase"]) for line in only(lines, type="alert")]


def difference(first, second):
    return np.abs(np.asarray(Image.fromarray(first).resize(second.shape[1::-1]), int) - second).mean()


def packets(path):
    with av.open(str(path)) as container:
        return [bytes(packet) for packet in container.demux() if packet.size]


def test_one_camera_and_nothing_else_gives_one_down_alert_with_its_evidence(long_lie, tmp_path):
    lines = serve_files(tmp_path, cameras=one_camera(long_lie))
    (alert,) = only(lines, type="alert")
    assert (alert["camera"], alert["rule"], alert["phase"]) == ("lounge", "down", "start")
    assert [line["status"] for line in only(lines, type="status")] == ["ok", "ended"]
    assert only(lines, type="event", label="fall")[0]["start"] == pytest.approx(alert["start"])
    assert alert["start"] == pytest.approx(FALL_S, abs=1)
    assert Image.open(alert["snapshot"]).size == (320, 240)

    own, original = packets(alert["clip"]), packets(long_lie)
    begins = original.index(own[0])
    assert own == original[begins : begins + len(own)]
    assert 10 <= alert["start"] - begins / FPS <= 12.1
    times = [time for _, time in open_source(alert["clip"])]
    assert len(times) == len(own) and begins / FPS + times[-1] > alert["start"] + 19.5
    assert np.diff(times[:-3]) == pytest.approx(1 / FPS, abs=1e-3)


@pytest.mark.parametrize(
    ("frames", "zones"),
    [
        (lambda: held(demo(0, 15), 30), {}),
        (lambda: held(held(demo(), 5) + demo(17)[::-1], 30), {}),
        (lambda: held(demo(), 30), {"sofa": EVERYWHERE}),
    ],
    ids=["sits down", "gets up again", "lies where the rules do not apply"],
)
def test_these_give_no_alert_and_leave_no_evidence_of_one(tmp_path, frames, zones):
    rules = {
        "down": {"outside": list(zones)},
        "floor": {"posture": "lying", "for_s": 15, "outside": list(zones)},
    }
    lines = serve_files(
        tmp_path, cameras=one_camera(film(tmp_path / "a.mp4", frames()), zones=zones), rules=rules
    )
    assert only(lines, type="event") and not outline(lines)
    assert all(path.name.startswith("event-") for path in tmp_path.glob("harec-data/media/*"))


def test_rules_of_ones_own_start_and_end_and_down_can_be_disabled(long_lie, tmp_path):
    rules = {
        "down": {"enabled": False},
        "hello": {"action": "wave", "inside": "room"},
        "floor": {"posture": "lying", "for_s": 15},
        "idle": {"action": "lying", "for_s": 20},
    }
    lines = serve_files(tmp_path, cameras=one_camera(long_lie, zones={"room": EVERYWHERE}), rules=rules)
    for rule in ("hello", "floor", "idle"):
        start, end = only(lines, rule=rule)
        assert (start["phase"], end["phase"], start["id"], start["zones"]) == (
            "start",
            "end",
            end["id"],
            ["room"],
        )
        assert packets(start["clip"])
    assert not only(lines, rule="down")


@pytest.mark.parametrize(
    ("name", "options", "kept"),
    [
        ("a.ts", {}, True),
        ("a.mkv", {"g": "20", "x264-params": "open-gop=1"}, True),
        ("a.h264", {}, False),
        ("a.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}, False),
        ("a.mp4", {"codec": "libx265", "preset": "ultrafast"}, False),
        ("a.mp4", {"pixels": "yuv444p"}, False),
        ("a.mkv", {"codec": "ffv1"}, False),
    ],
)
def test_any_source_gives_h264_that_shows_the_fall(tmp_path, name, options, kept):
    frames = held(demo(0, 0.5), 12) + held(quick_fall(), 5)
    source = film(tmp_path / name, frames, **options)
    timing = {"fps": FPS} if name == "a.h264" else {}
    (alert,) = only(serve_files(tmp_path, cameras=one_camera(source, **timing), rules=SOON), type="alert")
    with av.open(alert["clip"]) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    shown = list(open_source(alert["clip"]))
    empty, fallen = frames[0], frames[-1]
    assert difference(shown[0][0], empty) < difference(shown[0][0], fallen)
    assert difference(shown[-1][0], fallen) < difference(shown[-1][0], empty) and 14.5 < shown[-1][1] < 23
    if kept:  # The container changes only how a packet begins.
        assert {each[-8:] for each in packets(alert["clip"])} <= {each[-8:] for each in packets(source)}


@pytest.mark.parametrize("options", [{}, {"codec": "mpeg4", "b": "1M"}], ids=["kept", "encoded"])
def test_a_turned_and_squeezed_camera_gives_upright_evidence(tmp_path, options):
    upright = held(quick_fall(), 3)
    source = film(tmp_path / "a.mp4", [np.rot90(frame)[:, ::2].copy() for frame in upright], **options)
    cameras = one_camera(source, rotate=90, pixel_ratio=2)
    (alert,) = only(serve_files(tmp_path, cameras=cameras, rules=SOON), type="alert")
    shown = list(open_source(alert["clip"]))[-1][0]
    assert shown.shape == upright[-1].shape and difference(shown, upright[-1]) < 8
    assert Image.open(alert["snapshot"]).size == (320, 240)


def test_a_covered_camera_is_an_alert_and_a_missing_one_stops_no_other(fall, tmp_path):
    covered = film(tmp_path / "covered.mp4", demo(0, 4) + black(14) + held(demo(0, 0.1), 5))
    cameras = {"hall": {"source": str(covered)}, "attic": {"source": "missing.mp4"}, **one_camera(fall)}
    lines = serve_files(tmp_path, cameras=cameras, rules=SOON)
    assert sorted(outline(lines)) == [
        ("attic", "camera", "start"),
        ("hall", "camera", "end"),
        ("hall", "camera", "start"),
        ("lounge", "down", "start"),
    ]
    assert np.mean(Image.open(only(lines, camera="hall", type="alert")[0]["snapshot"])) > 100
    assert only(lines, camera="attic", type="alert")[0]["clip"] is None
    serve_files(tmp_path, cameras=one_camera("missing.mp4"), code=1)


def test_one_setting_stores_and_sends_no_picture(fall, tmp_path, stack):
    hook = Webhook(stack)
    tables = {"storage": {"pictures": False}, "notify": {"urls": [hook.url]}}
    (alert,) = only(serve_files(tmp_path, cameras=one_camera(fall), rules=SOON, **tables), type="alert")
    assert (alert["snapshot"], alert["clip"], hook.posts[0]["attachments"]) == (None, None, [])
    assert [path.name for path in (tmp_path / "harec-data").rglob("*")] == ["history.db"]


@pytest.mark.parametrize("pictures", [True, False])
def test_someone_who_lies_still_through_a_restart_still_raises_the_alert(fall, tmp_path, pictures):
    tables = {"rules": {"floor": {"posture": "lying", "for_s": 30}}, "storage": {"pictures": pictures}}
    assert not outline(serve_files(tmp_path, cameras=one_camera(fall), **tables))
    later = film(tmp_path / "later.mp4", held(quick_fall()[-1:], 35) + demo(11, 24)[::-1])
    lines = serve_files(tmp_path, cameras=one_camera(later), **tables)
    (start,) = only(lines, rule="down", phase="start")
    assert start["start"] < 0
    if pictures:  # Only the saved scene shows someone who does not move.
        (end,) = only(lines, rule="down", phase="end")
        assert (end["id"], end["reason"]) == (start["id"], "rose") and end["end"] > 35
        assert only(lines, rule="floor")


def test_an_alert_at_the_very_end_reaches_every_output_with_one_id(fall, tmp_path, stack):
    broker, hook, fussy = Broker(stack, tmp_path), Webhook(stack), Webhook(stack, refuses_pictures=True)
    name = 'Küche/#+ "1" & <b>'
    tables = {"mqtt": broker.config, "notify": {"urls": [hook.url, fussy.url]}}
    (alert,) = only(
        serve_files(tmp_path, cameras={name: {"source": fall}}, rules=SOON, **tables), type="alert"
    )
    (post,), (plain,) = hook.posts, fussy.posts
    assert (post["id"], post["camera"], post["rule"], plain["id"]) == (alert["id"], name, "down", alert["id"])
    assert name in post["title"] and alert["id"] in post["message"]
    assert base64.b64decode(post["attachments"][0]["base64"]) == Path(alert["snapshot"]).read_bytes()

    entities = wait_for(lambda: broker.on("harec/status")[-1] == b"offline") and {
        topic.split("/")[3]: json.loads(payload)
        for topic, payload in broker.messages
        if topic.endswith("/config")
    }
    assert entities.keys() >= {"presence", "posture", "health", "alert_down", "alert_camera", "action_fall"}
    assert entities["presence"]["device"]["name"] == name
    assert broker.json_on(entities["alert_down"]["state_topic"])[-1] == {"ids": [alert["id"]]}
    assert broker.json_on(entities["last_alert"]["state_topic"])[-1]["id"] == alert["id"]
    assert broker.on(entities["snapshot"]["image_topic"])[-1] == Path(alert["snapshot"]).read_bytes()


def test_an_undelivered_alert_goes_out_after_the_next_start_but_no_old_gesture(long_lie, tmp_path, stack):
    broker, hook = Broker(stack, tmp_path), Webhook(stack)
    broker.kill()
    hook.kill()
    tables = {"mqtt": broker.config, "notify": {"urls": [hook.url]}}
    lines = serve_files(tmp_path, cameras=one_camera(long_lie), **tables)
    assert only(lines, label="wave")
    broker.start()
    hook.start()
    for _ in ("delivers", "has nothing left"):
        serve_files(tmp_path, cameras=one_camera(film(tmp_path / "empty.mp4", demo(0, 1))), **tables)
    expected = [alert["id"] for alert in only(lines, type="alert")]
    assert [post["id"] for post in hook.posts] == expected and hook.posts[0]["attachments"]
    assert [message["id"] for message in broker.json_on("harec/lounge/alert")] == expected
    assert not broker.on("harec/lounge/event") and not broker.on("harec/lounge/action")


def test_a_disk_that_takes_nothing_stops_recording_and_not_alerting(fall, tmp_path, stack):
    hook = Webhook(stack)
    config = write_config(tmp_path, cameras=one_camera(fall), rules=SOON, notify={"urls": [hook.url]})

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    result = run(
        *HAREC, "serve", config, preexec_fn=fill_the_disk, env=NO_PROXY | {"PYTHONDONTWRITEBYTECODE": 1}
    )
    assert "ALERT down starts" in result.stdout and "cannot record" in result.stderr
    assert "Traceback" not in result.stderr and hook.posts[0]["attachments"]
    assert not list(tmp_path.glob("harec-data/media/*"))
    assert outline(serve_files(tmp_path, cameras=one_camera(fall), rules=SOON))


def test_recording_comes_back_when_a_full_disk_has_room_again(fall, tmp_path, stack):
    """On a real file system, which the service has in a mount namespace of its own."""
    namespace = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*namespace, "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    (tmp_path / "disk").mkdir()
    os.mkfifo(tmp_path / "camera")
    cameras = one_camera(tmp_path / "camera") | {"hall": {"source": fall}}
    config = write_config(tmp_path, cameras=cameras, rules=SOON, storage={"folder": "disk/data"})
    script = 'mount -t tmpfs -o size=8m none disk; cat /dev/zero >disk/filler; exec "$@"'
    command = *namespace, "sh", "-c", script, "sh", *HAREC, "serve", config, "--json"
    service, lines = stack.enter_context(running(*command, cwd=tmp_path)), []
    gather(service.stdout, lines, json.loads)
    early = first(lines, camera="hall", rule="down")
    first(lines, camera="hall", status="ended")
    disk = Path(f"/proc/{service.pid}/root{tmp_path}/disk")
    inside = os.open(disk, os.O_RDONLY)
    stack.callback(os.close, inside)
    (disk / "filler").unlink()
    (tmp_path / "camera").write_bytes(film(tmp_path / "a.ts", held(quick_fall(), 3)).read_bytes())
    late = first(lines, camera="lounge", rule="down")
    service.terminate()
    assert service.wait(PATIENCE_S) == 0
    assert early["snapshot"] is None and packets(f"/proc/self/fd/{inside}/data/media/{late['id']}.mp4")
    stored = Path(f"/proc/self/fd/{inside}/data/history.db").read_bytes()
    assert early["id"].encode() in stored and late["id"].encode() in stored


def test_a_damaged_history_is_set_aside(fall, tmp_path):
    (tmp_path / "harec-data").mkdir()
    (tmp_path / "harec-data/history.db").write_bytes(b"not a database" * 500)
    (alert,) = only(serve_files(tmp_path, cameras=one_camera(fall), rules=SOON), type="alert")
    stored = sqlite3.connect(tmp_path / "harec-data/history.db").execute("SELECT id FROM entries").fetchall()
    assert (alert["id"],) in stored and (tmp_path / "harec-data/history.db.damaged").exists()


def test_the_folder_keeps_to_its_budget_and_age_by_dropping_the_oldest(fall, tmp_path):
    media = tmp_path / "harec-data/media"
    media.mkdir(parents=True)
    for days in (1, 2, 3, 40):
        (media / f"{days}.mp4").write_bytes(bytes(1 if days == 40 else 600_000))
        os.utime(media / f"{days}.mp4", (time.time() - days * 86400,) * 2)
    lines = serve_files(tmp_path, cameras=one_camera(fall), rules=SOON, storage={"max_mb": 2})
    assert Path(only(lines, type="alert")[0]["clip"]).exists()
    assert sorted(path.name for path in media.iterdir() if len(path.stem) < 3) == ["1.mp4", "2.mp4"]
    assert sum(path.stat().st_size for path in media.parent.rglob("*")) < 2e6
