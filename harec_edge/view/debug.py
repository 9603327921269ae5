"""One picture of each stage: the result, the foreground, the radial bins and the flow."""

import numpy as np
from PIL import Image, ImageDraw

from harec_edge import _core
from harec_edge.results import Box, Prediction
from harec_edge.sources.picture import Pixels
from harec_edge.view.overlay import CAPTION_COLOUR, annotate, write

_PANEL_SIDE = 480
_BIN_COUNT = 12
_ARROWS_ACROSS = 12
_ARROW_GAIN = 2.5
_SLOWEST_ARROW = 0.1  # In patch pixels.
_ARROW_COLOUR = (66, 228, 240)


def debug_view(
    frame: Pixels, previous: Pixels, grey: Pixels, foreground: Pixels, prediction: Prediction
) -> Pixels:
    """Four BGR panels. The lower two are close-ups of the most prominent person."""
    scale = _PANEL_SIDE / max(grey.shape)
    size = max(round(grey.shape[1] * scale), 2), max(round(grey.shape[0] * scale), 2)
    people = tuple(
        person._replace(box=tuple(round(value * scale) for value in person.box))
        for person in prediction.people
    )
    result = annotate(np.array(_resized(frame, size)), prediction._replace(people=people))
    size = result.shape[1], result.shape[0]
    panels = {
        "foreground": _resized(np.where(foreground, np.uint8(255), np.uint8(0)), size),
        "radial bins": Image.new("RGB", size),
        "flow": Image.new("RGB", size),
    }
    if prediction.people:
        box = prediction.people[0].box
        _centre(_radial_bins(_close_up(foreground, box, size)), panels["radial bins"])
        if previous.shape == grey.shape:
            _centre(_flow(previous, grey, box, size), panels["flow"])
    arrays = [result]
    for title, panel in panels.items():
        arrays.append(np.array(panel))
        write(arrays[-1], [title], CAPTION_COLOUR, 0, 0)
    return np.vstack([np.hstack(arrays[:2]), np.hstack(arrays[2:])])


def _resized(pixels: Pixels, size: tuple[int, int]) -> Image.Image:
    return Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR).convert("RGB")


def _close_up(grey: Pixels, box: tuple[float, float, float, float], panel: tuple[int, int]) -> Image.Image:
    x, y, width, height = box
    scale = 0.9 * min(panel[0] / max(width, 1), panel[1] / max(height, 1))
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return Image.fromarray(grey).transform(size, Image.Transform.EXTENT, (x, y, x + width, y + height))


def _centre(picture: Image.Image, panel: Image.Image) -> None:
    panel.paste(picture, ((panel.width - picture.width) // 2, (panel.height - picture.height) // 2))


def _radial_bins(silhouette: Image.Image) -> Image.Image:
    """The silhouette in one hue for each bin about its centroid."""
    rows, columns = np.nonzero(np.asarray(silhouette))
    hsv = np.zeros((silhouette.height, silhouette.width, 3), np.uint8)
    if rows.size:
        turns = np.arctan2(rows.mean() - rows, columns - columns.mean()) / (2 * np.pi) % 1
        bins = (turns * _BIN_COUNT).astype(int)
        # Five steps round the colour wheel, so that neighbouring bins differ.
        hsv[rows, columns, 0] = bins * 5 % _BIN_COUNT * 255 // _BIN_COUNT
        hsv[rows, columns, 1:] = 170, 255
    return Image.frombytes("HSV", silhouette.size, hsv.tobytes()).convert("RGB")


def _flow(previous: Pixels, grey: Pixels, box: Box, panel: tuple[int, int]) -> Image.Image:
    """The motion grid's own flow, as lines from dots on the dimmed person."""
    u, v, region = _core.patch_flow(previous, grey, box)
    picture = _close_up(grey, region, panel).point(lambda level: level // 2).convert("RGB")
    draw = ImageDraw.Draw(picture)
    x_scale, y_scale = picture.width / u.shape[1], picture.height / u.shape[0]
    step = max(u.shape[1] // _ARROWS_ACROSS, 1)
    for row in range(0, u.shape[0], step):
        for column in range(0, u.shape[1], step):
            cell = np.s_[row : row + step, column : column + step]
            du, dv = float(u[cell].mean()), float(v[cell].mean())
            if np.hypot(du, dv) > _SLOWEST_ARROW:
                x, y = (column + step / 2) * x_scale, (row + step / 2) * y_scale
                draw.line(
                    (x, y, x + _ARROW_GAIN * du * x_scale, y + _ARROW_GAIN * dv * y_scale), _ARROW_COLOUR
                )
                draw.ellipse((x - 1, y - 1, x + 1, y + 1), _ARROW_COLOUR)
    return picture
