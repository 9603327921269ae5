import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harec_edge import Person, Prediction, Recognizer
from harec_edge.view.debug import debug_view
from harec_edge.view.fonts import choose_font
from harec_edge.view.overlay import annotate
from support.processes import program
from support.scenes import film, walker

BLACK = np.zeros((240, 320, 3), np.uint8)


def seen(label, box=(100, 80, 60, 120)):
    return Prediction(label, 0.9, (Person(1, box, label, 0.9, {}),), (), "ok")


def test_the_box_is_outlined_under_its_label_on_a_copy():
    drawn = annotate(BLACK, seen("wave")).any(axis=2)
    assert not BLACK.any()
    assert drawn[80:200, [100, 159]].all() and drawn[[80, 199], 100:160].all()
    assert not drawn[85:195, 105:155].any() and not drawn[200:].any()
    assert drawn[65:80, 100:160].mean() > 0.5


def test_each_character_has_a_glyph_of_its_own(caplog):
    characters = '<b>&"ée走跑пλ한'
    assert len({annotate(BLACK, seen(character)).tobytes() for character in characters}) == len(characters)
    assert choose_font(characters)[1] == characters
    assert not caplog.records


def test_other_scripts_use_the_systems_fonts():
    program("fc-list")
    path, text = choose_font("مرحبا")
    assert text == "مرحبا"
    assert path != choose_font("wave")[0]


def test_a_character_that_no_font_has_is_spelt_out(caplog):
    assert choose_font("hi\U0010fffd")[1] == "hi[U+10FFFD]"
    assert "no font can draw" in caplog.text


@given(
    size=st.tuples(st.integers(16, 400), st.integers(16, 400)),
    box=st.tuples(st.integers(-50, 450), st.integers(-50, 450), st.integers(0, 500), st.integers(0, 500)),
    label=st.none() | st.text(st.characters(max_codepoint=255) | st.just("走"), min_size=1, max_size=200),
)
def test_any_label_and_box_can_be_drawn_on_any_frame(size, box, label):
    assert annotate(np.zeros((*size, 3), np.uint8), seen(label, box)).any()


@pytest.mark.parametrize("someone", [True, False])
def test_the_debug_view_shows_foreground_bins_and_flow(someone):
    frames = film(*[walker] * someone, seconds=1.5, empty_s=1)
    recognizer = Recognizer()
    prediction = [recognizer.predict(*pair) for pair in frames][-1]
    (previous, _), (grey, _) = frames[-2:]
    view = debug_view(np.dstack([grey] * 3), previous, grey, recognizer.foreground(), prediction)
    _, foreground, bins, flow = (panel[30:] for row in np.vsplit(view, 2) for panel in np.hsplit(row, 2))
    assert (foreground == 255).any() == someone
    assert len(np.unique(bins.reshape(-1, 3), axis=0)) == (13 if someone else 1)
    assert (flow[..., 0] != flow[..., 2]).any() == someone
