"""The continuous evaluation's report in a real browser."""

import pytest

from harec_export import Clip, Workers, evaluate_events
from harec_export.evaluation.report.events import write_event_report
from support.crossings import RIGHT, film_crossings
from support.models import direction_model

LEFTWARDS = '<b>&"é走'
RIGHTWARDS = '"><img src=x onerror=alert(1)>{{7*7}}'
ROOM = "</table><script>document.title='ran'</script>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder, workers = tmp_path_factory.mktemp("report"), Workers(jobs=1)
    (folder / "model.onnx").write_bytes(direction_model(labels=[LEFTWARDS, RIGHTWARDS, "still", "unknown"]))
    video = film_crossings(folder / "<u>hall.mp4")
    clips = [
        Clip(video, RIGHTWARDS, *RIGHT, columns={"<i>room": ROOM}),
        Clip(video, RIGHTWARDS, 0.5, 1, columns={"<i>room": "hall"}),
        Clip(video, "<i>dance"),
    ]
    card = evaluate_events(
        clips,
        folder / "model.onnx",
        labels=[LEFTWARDS, RIGHTWARDS],
        thresholds={LEFTWARDS: 0.7},
        workers=workers,
    )
    write_event_report(card, folder / "report.html", workers)
    return folder / "report.html"


@pytest.fixture
def texts(browser, report):
    browser.get(report.as_uri())
    return lambda selector: [element.text for element in browser.find_elements("css selector", selector)]


def test_labels_and_names_stay_text(browser, texts):
    assert texts(".figures tbody th")[:4] == [LEFTWARDS, RIGHTWARDS, LEFTWARDS, ROOM]
    assert "By <i>room" in texts("h2")
    assert "<i>dance (1)" in texts(".note")[0]
    assert "<u>hall.mp4 from 0.5 s to 1 s: nobody had a label" in texts("#misses article p")[0]
    assert not texts("b, i, u, script, [onerror]")
    assert browser.title == "harec eval: 1 of 2 (50.0%) found, 2 false"


def test_each_label_has_a_curve_with_its_thresholds_marked(texts):
    assert texts(".curve h3") == [LEFTWARDS, RIGHTWARDS]
    assert texts("svg text.marked") == ["0.7, in use", "0.6, the model's", "0.6, the model's"]


def test_each_mistake_has_pictures_and_nothing_is_fetched(browser, texts):
    assert texts("article h3") == [f"Missed {RIGHTWARDS}", f"False {RIGHTWARDS}", f"False {LEFTWARDS}"]
    assert browser.execute_script("return [...document.images].map(each => each.naturalWidth)") == [160] * 18
    assert LEFTWARDS in texts("#false-events figcaption")[-2]
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
