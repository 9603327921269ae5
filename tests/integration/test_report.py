"""The evaluation report in a real browser."""

import pytest

from harec_export import Clip, Workers, evaluate_model, train
from harec_export.evaluation.report import write_report
from support.filmed import empty_room, film, write

WAVE = '<b>&"é走'
WALK = '"><img src=x onerror=alert(1)>{{7*7}}'
PERSON = "</table><script>document.title='ran'</script>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder, workers = tmp_path_factory.mktemp("report"), Workers(jobs=1, cache=None)
    columns = {"subject": PERSON, "camera": "<i>door"}
    clips = [
        Clip(film(folder / f"<u>{action}{seed}.mp4", action, seed), label, columns=columns)
        for action, label in (("wave", WAVE), ("walk", WALK))
        for seed in range(2)
    ]
    train(clips, workers=workers).checkpoint.export(folder / "model.onnx")
    mislabelled = Clip(clips[2].path, WAVE, columns=columns)
    nobody = Clip(write(folder / "empty.mp4", empty_room()), WALK, columns=columns)
    card = evaluate_model([*clips, mislabelled, nobody], folder / "model.onnx", workers=workers)
    write_report(card, folder / "report.html")
    return folder / "report.html"


@pytest.fixture
def select(browser, report):
    browser.get(report.as_uri())
    return lambda selector: browser.find_elements("css selector", selector)


def test_labels_and_names_stay_text(browser, select):
    assert [cell.text for cell in select("#confusion tbody th")] == [WALK, WAVE]
    assert [cell.text for cell in select("#by-person tbody th, #by-camera tbody th")] == [PERSON, "<i>door"]
    assert select("article h3")[0].text == f"{WAVE} taken for {WALK}"
    assert "<u>walk0.mp4" in select("article p")[0].text
    assert select(f"article .timeline span[title^='{WALK}']")
    assert not select("b, i, u, script, [onerror]")
    assert browser.title.startswith("harec eval")


def test_the_matrix_counts_the_clips(select):
    assert [cell.text for cell in select("#confusion td")] == ["2", "", "1", "1", "2", ""]


def test_mistakes_have_thumbnails_and_a_timeline_and_nothing_is_fetched(browser, select):
    assert len(select("article")) == 2
    assert [image.get_property("naturalWidth") for image in select("article img")] == [160] * 12
    assert all(bar.size["height"] > 10 for bar in select("article .timeline"))
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
