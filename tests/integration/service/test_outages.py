"""Against mediamtx, mosquitto and a webhook receiver, each of which is killed, as is the service."""

import itertools
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from harec_edge import Recognizer, open_source
from support.fakes.http_camera import MULTIPART, paced, part, serving
from support.processes import FAKES, free_port, wait_for
from support.serving import Broker, RtspCamera, Service, Webhook, first, only
from support.stories import FPS, quick_fall
from support.videos import encode_image


@pytest.fixture
def camera(stack, tmp_path, fall):
    return RtspCamera(stack, tmp_path, fall)


def stored(folder, sql):
    with closing(sqlite3.connect(folder / "harec-data/history.db")) as database:
        return database.execute(sql).fetchall()


def lies_in(scene, video):
    """Whether the saved scene has someone lying in the video's last frame."""
    recognizer, (*_, (frame, _)) = Recognizer(), open_source(video, colour=False)
    recognizer.load_state(scene.read_bytes())
    people = [recognizer.predict(frame, index / 10).people for index in range(20)][-1]
    return any(person.posture == "lying" for person in people)


def test_no_alert_is_lost_when_everything_is_killed_while_someone_is_down(stack, tmp_path, camera, fall):
    broker, hook = Broker(stack, tmp_path), Webhook(stack)
    service = Service(
        stack,
        tmp_path,
        env={"PASSWORD": "hunter#2"},
        cameras={"lounge": {"source": f"rtsp://admin:${{PASSWORD}}@127.0.0.1:{camera.port}/camera"}},
        rules={"down": {"for_s": 12}, "camera": {"enabled": False}},
        mqtt=broker.config,
        notify={"urls": [hook.url]},
    )
    first(service.lines, status="ok")
    camera.play()
    wait_for(lambda: b"fall" in broker.on("harec/lounge/action"))
    (draft,) = wait_for(lambda: [*(tmp_path / "harec-data/media").glob("[0-9a-f][0-9a-f]*.mp4")])
    scene = tmp_path / "harec-data/scenes/lounge.state"
    wait_for(lambda: lies_in(scene, fall))
    for victim in (service, camera, broker, hook):
        victim.kill()
    assert stored(tmp_path, "PRAGMA integrity_check") == [("ok",)]

    # With no camera, no broker and no receiver, the alert starts all the same.
    service.start()
    alert = first(service.lines, type="alert")
    assert (alert["rule"], alert["clip"]) == ("down", str(draft)) and Path(alert["snapshot"]).exists()
    service.kill()
    assert stored(tmp_path, "SELECT id, ended FROM entries WHERE kind = 'alert'") == [(alert["id"], None)]
    assert len(list(open_source(draft))) > 40

    for survivor in (service, camera, hook, broker):
        survivor.start()
    assert first(hook.posts, phase="start")["attachments"]
    wait_for(lambda: broker.on("harec/lounge/last_alert") and broker.on("harec/status"))
    assert broker.json_on("harec/lounge/last_alert")[0]["id"] == alert["id"]
    wait_for(lambda: {"ids": [alert["id"]]} in broker.json_on("harec/lounge/alerts/down"))
    wait_for(lambda: len(only(service.lines, status="ok")) == 2)
    wait_for(lambda: only(broker.json_on("harec/lounge/state"), posture="lying"))
    broker.client.publish("harec/lounge/acknowledge", "PRESS")
    assert first(hook.posts, phase="end")["reason"] == "acknowledged"
    service.stop()
    assert {each["id"] for each in hook.posts + only(service.lines, type="alert")} == {alert["id"]}
    sent = [
        event["time"] for event in only(broker.json_on("harec/lounge/event"), label="fall", phase="start")
    ]
    assert sent and len(set(sent)) == len(sent)
    everything = repr([service.lines, service.log, broker.messages, hook.posts]).encode()
    everything += (tmp_path / "harec-data/history.db").read_bytes()
    assert b"hunter" not in everything and b"s3cret" not in everything


def test_a_lost_camera_is_an_alert_that_ends_and_the_others_run_on(stack, tmp_path, camera):
    cameras = {
        "lounge": {"source": camera.url},
        "hall": {"source": "picamera", "fps": 25},
        "attic": {"source": f"rtsp://127.0.0.1:{free_port()}/camera"},
    }
    rules = {"camera": {"for_s": 2}, "up": {"posture": "standing", "cameras": ["hall"]}}
    service = Service(stack, tmp_path, env={"PYTHONPATH": FAKES}, cameras=cameras, rules=rules)
    first(service.lines, camera="lounge", status="ok")
    first(service.lines, camera="attic", rule="camera")
    camera.kill()
    lost = first(service.lines, camera="lounge", rule="camera")
    camera.start()
    assert first(service.lines, camera="lounge", rule="camera", phase="end")["id"] == lost["id"]
    standing = first(service.lines, camera="hall", rule="up")
    service.stop()
    assert not only(service.lines, camera="hall", rule="camera")
    assert list(open_source(lost["clip"])) and list(open_source(standing["clip"]))


def test_an_mjpeg_camera_gives_a_clip_too(stack, tmp_path):
    parts = [part(encode_image(frame, "jpg")) for frame in quick_fall()]
    answer = paced(
        MULTIPART, itertools.chain(parts, itertools.repeat(parts[-1])), itertools.count(0, 1 / FPS)
    )
    cameras = {"lounge": {"source": stack.enter_context(serving(answer))}}
    service = Service(stack, tmp_path, cameras=cameras, rules={"down": {"for_s": 2}})
    alert = first(service.lines, type="alert")
    service.stop()
    assert list(open_source(alert["clip"]))[-1][1] > 4


def test_a_gesture_made_while_the_broker_hangs_is_never_delivered(stack, tmp_path, camera):
    broker = Broker(stack, tmp_path)
    tables = {"cameras": {"lounge": {"source": camera.url}}, "rules": {"down": {"for_s": 4}}}
    service = Service(stack, tmp_path, mqtt=broker.config, **tables)
    wait_for(lambda: only(broker.json_on("harec/lounge/state"), status="ok") and broker.on("harec/status"))
    broker.process.send_signal(signal.SIGSTOP)
    camera.play()
    first(service.lines, label="fall")
    time.sleep(2.5)
    alert = first(service.lines, type="alert")
    broker.process.send_signal(signal.SIGCONT)
    assert wait_for(lambda: broker.json_on("harec/lounge/alert"))[0]["id"] == alert["id"]
    assert not broker.on("harec/lounge/action")
    service.kill()
    wait_for(lambda: broker.on("harec/status")[-1] == b"offline")
