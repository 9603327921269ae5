"""The web page, in Chromium at a phone's size and a desktop's, and the server's guards."""

import json
import socket
import tomllib
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.support.select import Select

from harec_edge import open_source
from harec_edge.view.access import Access
from harec_edge.view.server import make_app
from harec_export import Clip, read_dataset
from support.filmed import play
from support.processes import FAKES, HAREC, run, wait_for
from support.serving import Service, first, write_config

PASSWORD = "correct horse"
NAME = '<b>&"é走'
SIZES = {"phone": (375, 667, True), "desktop": (1280, 800, False)}


def start(stack, folder, video):
    """A file raises the alert at once, and a live camera keeps the service running."""
    cameras = {"hall": {"source": "picamera"}, NAME: {"source": video}}
    rules = {"down": {"cameras": [NAME]}, "camera": {"enabled": False}}
    web = {"port": 0, "password": PASSWORD}
    service = Service(stack, folder, env={"PYTHONPATH": FAKES}, cameras=cameras, rules=rules, web=web)
    first(service.lines, camera=NAME, status="ended")
    return service


def ask(service, path, method="GET", body=None, **headers):
    with closing(HTTPConnection(urlsplit(service.url).netloc)) as connection:
        connection.request(
            method, path, body and json.dumps(body), {"Content-Type": "application/json"} | headers
        )
        response = connection.getresponse()
        response.body = response.read()
        return response


@pytest.fixture(scope="module")
def served(tmp_path_factory, long_lie):
    with ExitStack() as stack:
        service = start(stack, tmp_path_factory.mktemp("served"), long_lie)
        login = ask(service, "/login", "POST", {"password": PASSWORD}, Origin=service.url[:-1])
        service.cookie = login.headers["Set-Cookie"].split(";")[0]
        service.alert = first(service.lines, type="alert")["id"]
        yield service


def test_it_listens_on_loopback_only(served):
    listening = [each for each in psutil.Process(served.process.pid).net_connections() if not each.raddr]
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", urlsplit(served.url).port)]


def test_nothing_but_the_empty_page_is_shown_without_the_password_or_under_another_name(served):
    paths = [
        "/view",
        "/api/site",
        "/api/now",
        "/api/alerts",
        "/api/day?camera=hall",
        "/api/areas?camera=hall",
    ]
    for path in [*paths, f"/media/{served.alert}.mp4"]:
        assert ask(served, path).status == 401
        assert ask(served, path, Cookie=served.cookie, Host="camera.example").status == 400
        assert ask(served, path, Cookie=served.cookie, Origin="http://camera.example").status == 403
        answer = ask(served, path, Cookie=served.cookie)
        assert answer.status == 200 and PASSWORD.encode() not in answer.body
    assert ask(served, "/media/..%2Fhistory.db", Cookie=served.cookie).status == 404


@pytest.mark.parametrize("origin", [{}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}])
def test_another_site_cannot_acknowledge(served, origin):
    path = f"/api/entries/{served.alert}/acknowledge"
    assert ask(served, path, "POST", Cookie=served.cookie, **origin).status == 403
    assert json.loads(ask(served, "/api/now", Cookie=served.cookie).body)["alerts"]


@pytest.mark.parametrize("body", [{"label": "../x"}, {"label": ["fall"]}, [1]])
def test_a_correction_takes_only_the_models_labels(served, body):
    path = f"/api/entries/{served.alert}/wrong"
    assert ask(served, path, "POST", body, Cookie=served.cookie, Origin=served.url[:-1]).status == 400


def test_a_fall_marked_wrong_trains_a_model_that_no_longer_raises_it(served, long_lie, tmp_path):
    path, model = f"/api/entries/{served.alert}/wrong", tmp_path / "corrected.onnx"
    answer = ask(served, path, "POST", {"label": "unknown"}, Cookie=served.cookie, Origin=served.url[:-1])
    assert answer.status == 200
    corrections = served.config.parent / "harec-data/corrections"
    run(*HAREC, "train", corrections, "--extend", "builtin", "-o", model, "--no-cache", "--jobs", 1)
    before, after = (
        {event.label for event in play(each, Clip(long_lie, ""))[1]} for each in ("builtin", model)
    )
    assert "fall" in before - after
    assert "wave" in after


def test_on_a_network_it_answers_to_addresses_and_listed_names_and_slows_guessing():
    client = make_app({}, Access(PASSWORD, b"key", ["Home.example"], private=False)).test_client()
    hosts = [
        "192.0.2.7:8000",
        "[2001:db8::7]",
        "home.example",
        f"{socket.gethostname()}.local",
        "other.example",
    ]
    assert [client.get("/api/site", headers={"Host": host}).status_code for host in hosts] == [401] * 4 + [
        400
    ]
    guesses = [*"abcdeé", PASSWORD]
    tries = [
        client.post("/login", json={"password": g}, headers={"Origin": "http://localhost"}) for g in guesses
    ]
    assert [each.status_code for each in tries] == [403] * 5 + [429] * 2


def test_a_second_service_cannot_take_the_folder_or_the_port(served, tmp_path):
    assert "another harec serve" in run(*HAREC, "serve", served.config, code=1).stderr
    config = write_config(
        tmp_path, cameras={"a": {"source": "a.mp4"}}, web={"port": urlsplit(served.url).port}
    )
    assert "web.port" in run(*HAREC, "serve", config, code=1).stderr


class Page:
    def __init__(self, browser, size, folder):
        self.browser, self._prefix = browser, folder / size
        width, height, mobile = SIZES[size]
        metrics = {"width": width, "height": height, "mobile": mobile, "deviceScaleFactor": 1}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self._width = width

    def find(self, selector):
        return wait_for(lambda: self.browser.find_elements("css selector", selector))[0]

    def shows(self, selector, text):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        wait_for(lambda: text in self.browser.execute_script(script, selector))

    def press(self, text):
        path = f"//*[self::button or self::a][text()='{text}']"
        wait_for(lambda: [b for b in self.browser.find_elements("xpath", path) if b.is_displayed()])[
            0
        ].click()

    def tap(self, *corners):
        board = self.find("#shapes")
        for x, y in corners:
            offset = round((x - 0.5) * board.size["width"]), round((y - 0.5) * board.size["height"])
            ActionChains(self.browser, duration=0).move_to_element_with_offset(
                board, *offset
            ).click().perform()

    def check(self, name):
        assert self.browser.execute_script("return document.documentElement.scrollWidth") <= self._width
        assert not self.browser.find_elements("tag name", "b")
        self.browser.save_screenshot(f"{self._prefix}-{name}.png")


@pytest.mark.parametrize("size", SIZES)
def test_from_the_login_to_a_correction_and_a_zone(browser, stack, tmp_path, long_lie, size):
    service = start(stack, tmp_path, long_lie)
    page = Page(browser, size, tmp_path)
    stack.callback(browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
    stack.callback(browser.get, "about:blank")
    browser.get(service.url)
    wait_for(page.find("#password").is_displayed)
    page.find("#password").send_keys("wrong\n")
    page.shows("#login-note", "wrong password")
    page.find("#password").clear()
    page.find("#password").send_keys(PASSWORD + "\n")
    wait_for(lambda: page.find("#frame").get_property("naturalWidth") == 640)
    page.shows("#banners", f"{NAME}: down")
    browser.get_log("browser")
    page.check("live")

    page.press("Alerts")
    page.shows("#entries", "still open")
    video = page.find("#entries video")
    browser.execute_script("arguments[0].currentTime = 10; arguments[0].play()", video)
    wait_for(lambda: video.get_property("currentTime") > 10.3)
    assert video.get_property("videoWidth") == 320 and video.get_property("duration") > 29
    page.press("That was wrong")
    page.check("alerts")
    page.press("Save for training")
    page.shows("#entries", "Saved as unknown")
    page.press("Acknowledge")
    page.shows("#entries", "acknowledged")
    assert first(service.lines, type="alert", phase="end")["reason"] == "acknowledged"

    page.press("Events")
    page.shows("#entries", "wave")
    page.press("That was wrong")
    Select(page.find("#entries select")).select_by_value("bend")
    page.press("Save for training")
    page.shows("#entries", "Saved as bend")
    page.check("events")
    clips = read_dataset(tmp_path / "harec-data/corrections")
    assert sorted(clip.label for clip in clips) == ["bend", "unknown"]
    assert all(5 < list(open_source(clip.path))[-1][1] < 6 for clip in clips)

    page.press("Zones")
    wait_for(lambda: page.find("#backdrop").get_property("naturalWidth"))
    corners = [(0.03, 0.4), (0.97, 0.4), (0.97, 0.97), (0.03, 0.97)]
    page.find("#zone-name").send_keys(NAME + "\n")
    page.tap(*corners)
    page.press("Add ignored area")
    page.tap((0.05, 0.05), (0.3, 0.05), (0.05, 0.3), (0.5, 0.2))
    page.press("Undo corner")
    page.check("zones")
    page.press("Save")
    page.shows("#zones-note", "Saved")
    saved = tomllib.loads(service.config.read_text())["cameras"]["hall"]
    assert sum(saved["zones"][NAME], []) == pytest.approx(sum(corners, ()), abs=0.01)  # noqa: RUF017
    assert [len(area) for area in saved["ignore"]] == [3]
    first(service.lines, camera="hall", type="event", zones=[NAME])

    page.press("Day")
    Select(page.find("#camera")).select_by_index(1)
    day = first(service.lines, type="alert")["time"][:10]
    browser.execute_script("date.value = arguments[0]; date.onchange()", day)
    page.shows("#totals", "alerts 1")
    assert page.find("#chart rect.lying")
    page.check("day")
    assert not browser.get_log("browser")
    loaded = browser.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
    assert all(url.startswith(service.url) for url in loaded)
    service.stop()
    page.shows("#banners", "cannot be reached")
