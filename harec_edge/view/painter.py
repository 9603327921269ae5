"""Chooses between the overlay and the debug view, for the video and the preview alike."""

from harec_edge.recognizer import Recognizer
from harec_edge.results import Prediction
from harec_edge.sources.picture import Picture, Pixels
from harec_edge.view.debug import debug_view
from harec_edge.view.overlay import annotate


def paint(
    picture: Picture, previous: Picture, prediction: Prediction, recognizer: Recognizer, debug: bool
) -> Pixels:
    """A BGR picture of the frame that `recognizer` has just seen."""
    frame = picture.pixels(colour=True)
    if not debug:
        return annotate(frame, prediction)
    before, grey = previous.pixels(colour=False), picture.pixels(colour=False)
    return debug_view(frame, before, grey, recognizer.foreground(), prediction)
