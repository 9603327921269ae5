"""A folder of numbered images, read as a video."""

import logging
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from harec_edge.errors import SourceError
from harec_edge.features.clock import ASSUMED_FPS
from harec_edge.sources.picture import Picture
from harec_edge.sources.source import NO_TIMES, Feed
from harec_edge.sources.video import open_video

_log = logging.getLogger(__name__)

IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")


def natural_key(path: Path) -> list[int | str]:
    """Sorts frame2 before frame10."""
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


class ImageFolder(Feed):
    """Images in natural order, `1 / fps` apart. An unreadable one is skipped with a warning."""

    def __init__(self, folder: Path, fps: float | None) -> None:
        self.name = str(folder)
        self.fps = fps or ASSUMED_FPS
        visible = (path for path in folder.iterdir() if not path.name.startswith("."))
        self._paths = sorted(
            (path for path in visible if path.suffix.lower() in IMAGE_SUFFIXES), key=natural_key
        )
        if not self._paths:
            raise SourceError(f"expected images ({' '.join(IMAGE_SUFFIXES)}) in {folder}, found none")
        if fps is None:
            _log.warning(NO_TIMES, self.name, self.fps)

    def updates(self) -> Iterator[Picture]:
        unreadable = 0
        for index, path in enumerate(self._paths):
            try:
                with closing(open_video(path)) as image:
                    picture = next(image.pictures())
            except SourceError as error:
                unreadable += 1
                _log.warning("%s; skipping it", error)
            else:
                yield picture._replace(timestamp=index / self.fps)
        if unreadable == len(self._paths):
            raise SourceError(f"none of the {unreadable} images in {self.name} could be read")
