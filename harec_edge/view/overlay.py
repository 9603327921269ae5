"""Boxes, ids and labels on a frame.

Drawn straight into the array from cached pieces of text, so the cost does not grow with the frame.
"""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from harec_edge.results import Person, Prediction
from harec_edge.sources.picture import Pixels
from harec_edge.view.fonts import choose_font, load_font

Colour = tuple[int, int, int]

# Okabe and Ito's colours, which colour-blind people can tell apart; in BGR order, like the frames.
_PERSON_COLOURS = (
    (0, 159, 230),
    (233, 180, 86),
    (115, 190, 0),
    (66, 228, 240),
    (167, 121, 204),
    (40, 120, 235),
)
CAPTION_COLOUR = (235, 235, 235)
_SMALLEST_WIDTH = 160


def _colour_of(person: Person) -> Colour:
    return _PERSON_COLOURS[person.id % len(_PERSON_COLOURS)]


def annotate(frame: Pixels, prediction: Prediction) -> Pixels:
    """A copy of a BGR frame with its people marked, enlarged if no text would fit."""
    scale = -(-_SMALLEST_WIDTH // frame.shape[1])
    canvas = frame.repeat(scale, 0).repeat(scale, 1) if scale > 1 else frame.copy()
    thickness = -(-canvas.shape[0] // 320)
    for person in prediction.people:
        x, y, width, height = (value * scale for value in person.box)
        inside = canvas[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
        for edge in (inside[:thickness], inside[-thickness:], inside[:, :thickness], inside[:, -thickness:]):
            edge[:] = _colour_of(person)
    # After every box, so that no line crosses a label; the most prominent person's lies on top.
    for person in reversed(prediction.people):
        words = [f"#{person.id}"] + ([person.label, f"{person.confidence:.0%}"] if person.label else [])
        words += [person.posture] if person.posture not in (None, person.label) else []
        write(canvas, words, _colour_of(person), person.box[0] * scale, person.box[1] * scale)
    if prediction.status != "ok":
        write(canvas, [prediction.status], CAPTION_COLOUR, 0, canvas.shape[0])
    return canvas


def write(canvas: Pixels, words: list[str], colour: Colour, left: int, bottom: int) -> None:
    """Puts a tag's lower left corner at a point, or as near as keeps the tag on the canvas."""
    size = max(14, canvas.shape[0] // 26)
    tag = np.hstack([_render(word, size, colour) for word in words])[: canvas.shape[0], : canvas.shape[1]]
    height, width = tag.shape[:2]
    x = min(max(left, 0), canvas.shape[1] - width)
    y = min(max(bottom - height, 0), canvas.shape[0] - height)
    canvas[y : y + height, x : x + width] = tag


@lru_cache(maxsize=512)
def _render(word: str, size: int, colour: Colour) -> Pixels:
    path, text = choose_font(" ".join(word.split()))
    font = load_font(path, size)
    margin = size // 5
    image = Image.new("RGB", (round(font.getlength(text)) + 2 * margin, round(1.4 * size)), colour)
    ImageDraw.Draw(image).text((margin, round(1.05 * size)), text, "black", font, anchor="ls")
    return np.asarray(image)
