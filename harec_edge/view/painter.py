"""Chooses between the overlay and the debug view, for the video and the preview alike."""

from harec_edge.recognizer import Recognizer
from harec_edge.results import Prediction
from harec_edge.sources.picture import Picture, Pixels
from harec_edge.view.debug import debug_view
from harec_edge.view.overlay import annotate


class Painter:
    """Paints a frame once, however many outputs ask for it."""

    def __init__(self, recognizer: Recognizer, debug: bool) -> None:
        self._recognizer = recognizer
        self._debug = debug
        self._last: tuple[Picture, Pixels] | None = None

    def paint(self, picture: Picture, previous: Picture, prediction: Prediction) -> Pixels:
        """A BGR picture of the frame that the recognizer has just seen."""
        if self._last is None or self._last[0] is not picture:
            self._last = picture, self._draw(picture, previous, prediction)
        return self._last[1]

    def _draw(self, picture: Picture, previous: Picture, prediction: Prediction) -> Pixels:
        frame = picture.pixels(colour=True)
        if not self._debug:
            return annotate(frame, prediction)
        before, grey = previous.pixels(colour=False), picture.pixels(colour=False)
        return debug_view(frame, before, grey, self._recognizer.foreground(), prediction)
