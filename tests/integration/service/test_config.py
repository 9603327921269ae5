import re
import tomllib

import pytest

from harec_edge import HarecError
from harec_edge.service.config import ConfigFile
from harec_edge.service.service import Service
from support.processes import HAREC, run

CAMERA = '[cameras.lounge]\nsource = "a.mp4"\n'
TRIANGLE = [[0.1, 0.2], [0.5, 0.2], [0.5, 0.9]]


def load(folder, text):
    (folder / "harec.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return ConfigFile(folder / "harec.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cameras: expected this key"),
        ("[cameras]\nsource = 'rtsp://a:hunter2@h/'", "cameras.source: expected a table"),
        ("[cameras.lounge]\nfps = 5", "cameras.lounge.source: expected this key"),
        (CAMERA + "sorce = 'hunter2'", "cameras.lounge.sorce: unknown key; expected one of .*source"),
        (CAMERA + "rotate = 45", "cameras.lounge.rotate: expected 0, 90, 180 or 270"),
        (CAMERA + "model = 'no.onnx'", "cameras.lounge.model: .*no.onnx"),
        (CAMERA + "thresholds.flal = 0.5", "cameras.lounge.thresholds: expected one of .*fall.*'flal'"),
        (CAMERA + "zones.bed = [[9, 9], [90, 9], [9, 90]]", "cameras.lounge.zones.bed: expected .*fractions"),
        (
            CAMERA + "[rules.a]\nposture = 'flat'",
            "rules.a.posture: expected 'standing', 'sitting' or 'lying'",
        ),
        (CAMERA + "[rules.a]\nfor_s = 5", "rules.a: expected at least one of action, posture"),
        (CAMERA + "[rules.a]\naction = 'waving'", "rules.a.action: expected one of .*wave.*'waving'"),
        (CAMERA + "[rules.down]\nfor_s = '20s'", "rules.down.for_s: expected a valid number"),
        (CAMERA + "[rules.down]\nfor_s = nan", "rules.down.for_s: expected a finite number"),
        (
            CAMERA + "[rules.down]\noutside = ['sofa']",
            "rules.down.outside: expected the name of a zone.*'sofa'",
        ),
        (
            CAMERA + "[rules.down]\ncameras = ['hall']",
            r"rules.down.cameras: .* camera \(lounge\), got 'hall'",
        ),
        (CAMERA + "[web]\nhost = '0.0.0.0'", "web.password: expected a password"),
        (CAMERA + "[web]\nnames = ['proxy.example']", "web.password: expected a password"),
        (CAMERA + "[web]\npassword = 'hunter2'", "web.password: expected at least 8"),
        (CAMERA + "[web]\npassword = '${UNSET_HERE}'", "web.password: .* variable UNSET_HERE to be set"),
        (CAMERA + "[mqtt]\nhost = 'mqtt://a:hunter2@h'", "mqtt.host: expected a host's name or address"),
        (CAMERA + "[notify]\nurls = ['hunter2']", r"notify.urls\[0\]: expected an Apprise URL"),
        (CAMERA + "[web]\npassword = hunter2", r"expected TOML: .*line 4"),
        (CAMERA.encode("utf-16"), "expected a TOML file in UTF-8"),
    ],
)
def test_a_mistake_names_its_key_and_what_was_expected_but_no_secret(tmp_path, text, message):
    with pytest.raises(HarecError, match=message) as caught:
        Service(load(tmp_path, text), print)
    assert "hunter2" not in str(caught.value)


def test_the_starter_is_valid_with_and_without_its_examples_and_is_never_overwritten(tmp_path, monkeypatch):
    run(*HAREC, "serve", "--init", cwd=tmp_path)
    assert "exists already" in run(*HAREC, "serve", "--init", cwd=tmp_path, code=1).stderr
    assert ConfigFile(tmp_path / "harec.toml").rules("lounge").keys() == {"down", "camera"}
    for name in ("NOTIFY_URL", "MQTT_PASSWORD", "WEB_PASSWORD"):
        monkeypatch.setenv(name, "long enough")
    text = re.sub(r"(?m)^# (?=\[|\w+ = )", "", (tmp_path / "harec.toml").read_text())
    assert load(tmp_path, text).rules("lounge").keys() == {"down", "camera", "floor"}


def test_a_secret_from_the_environment_is_escaped_for_a_login_and_hidden(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "p@ss/w#rd")
    text = '[cameras.a]\nsource = "rtsp://admin:${SECRET}@host/$${x}"\n[web]\npassword = "${SECRET}"'
    file = load(tmp_path, text)
    assert file.config.cameras["a"].source == "rtsp://admin:p%40ss%2Fw%23rd@host/${x}"
    assert file.secrets.hide("p@ss/w#rd or p%40ss%2Fw%23rd") == "*** or ***"


@pytest.mark.parametrize(
    "text",
    [
        CAMERA + "# kept\n[rules.down]\nfor_s = 5\n",
        "\ufeff" + (CAMERA + "# kept\n").replace("\n", "\r\n"),
        CAMERA + f"[rules.down] # kept\n[cameras.lounge.zones]\nold = {TRIANGLE}\n",
        '[cameras]\nlounge = { source = "${UNSET_HERE:-a.mp4}" } # kept\n',
        'cameras.lounge.source = "a.mp4" # kept\nweb.port = 0\n',
    ],
)
def test_drawn_areas_are_written_back_and_nothing_else_changes(tmp_path, text):
    file = load(tmp_path, text)
    file.path.chmod(0o640)
    areas = {"zones": {'the "b.e.d"]': TRIANGLE, "sofa": TRIANGLE}, "ignore": [TRIANGLE]}
    file.save_areas("lounge", areas)
    expected = tomllib.loads(text.lstrip("\ufeff"))
    expected["cameras"]["lounge"] |= areas
    assert tomllib.loads(file.path.read_text()) == expected
    assert "# kept" in file.path.read_text() and file.path.stat().st_mode & 0o777 == 0o640


def test_a_zone_that_a_rule_needs_cannot_be_deleted(tmp_path):
    text = CAMERA + f"zones.sofa = {TRIANGLE}\n[rules.down]\noutside = ['sofa']\n"
    file = load(tmp_path, text)
    with pytest.raises(HarecError, match=r"rules\.down\.outside"):
        file.save_areas("lounge", {"zones": {}})
    assert file.path.read_text() == text
