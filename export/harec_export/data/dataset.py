"""A data set is a list of labelled clips, read from a folder or a CSV file."""

import logging
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harec_edge.errors import DataError
from harec_edge.results import UNKNOWN
from harec_export.data.table import parse_seconds, read_table

_log = logging.getLogger(__name__)

_VIDEO_SUFFIX = re.compile(
    r"\.(3gp|asf|avi|dv|flv|gif|h26[45]|hevc|m2ts|m4v|mjpe?g|mkv|mov|mp4|mpe?g|mts"
    r"|mxf|ogv|ts|vob|webm|wmv|y4m)",
    re.IGNORECASE,
)
_HIDDEN = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")
_CLIP_COLUMNS = ("path", "label", "start_s", "end_s", "mask")


@dataclass(frozen=True)
class Clip:
    """A video, or a stretch of one, that shows one action. `columns` holds `subject`, `camera` and so on."""

    path: Path
    label: str
    start_s: float | None = None
    end_s: float | None = None
    mask: Path | None = None
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def name(self) -> str:
        """Enough to find it by: folder, file and stretch."""
        stretch = f" from {self.start_s:g} s" if self.start_s else ""
        return f"{self.path.parent.name}/{self.path.name}{stretch}"


Source = str | os.PathLike[str]
Data = Source | Sequence[Clip | Source]


def read_dataset(data: Data, *, continuous: bool = False) -> list[Clip]:
    """Reads a folder with a sub-folder of videos for each label, or a CSV file with `path` and `label`.

    A list may hold several of those, and clips. The rows of a `continuous` list only mark actions, so one may
    be an instant, and two may share a stretch.
    """
    if not isinstance(data, str | os.PathLike):
        if not data:
            raise DataError("expected at least one clip, got none")
        clips = [
            clip
            for each in data
            for clip in ([each] if isinstance(each, Clip) else read_dataset(each, continuous=continuous))
        ]
        return clips if all(isinstance(each, Clip) for each in data) else _with_one_spelling(clips)
    source = Path(data)
    if not source.exists():
        raise DataError(f"expected a folder of clips or a CSV file, but {source} does not exist")
    clips = _read_folder(source) if source.is_dir() else _read_csv(source, continuous)
    if not clips:
        expected = "a sub-folder of videos for each label" if source.is_dir() else "a row for each clip"
        raise DataError(f"{source} holds no clips: expected {expected}")
    return _with_one_spelling(clips)


def speller(labels: Iterable[str]) -> Callable[[str], str]:
    """A function that spells a label as `labels` do, if they have it in any letter case."""
    spellings = {_folded(label): label for label in labels}
    return lambda label: spellings.get(_folded(label), label)


def respelled(clips: Sequence[Clip], labels: Iterable[str]) -> list[Clip]:
    """The clips, with each label that a model has in another letter case spelt the model's way."""
    spell = speller(labels)
    return [replace(clip, label=spell(clip.label)) for clip in clips]


def name_some(names: Iterable[str], limit: int = 5) -> str:
    """A list short enough for a one-line message."""
    listed = list(names)
    return "; ".join(listed[:limit]) + (f"; and {len(listed) - limit} more" if len(listed) > limit else "")


def _read_folder(folder: Path) -> list[Clip]:
    clips, left_out = [], []
    for entry in _visible(folder):
        if entry.is_dir():
            videos = _videos_under(entry)
            clips += [Clip(path.absolute(), entry.name) for path in videos]
            if not videos:
                left_out.append(f"{entry.name}, which holds no video")
        elif _VIDEO_SUFFIX.fullmatch(entry.suffix):
            left_out.append(f"{entry.name}, which is in no label's folder")
        elif entry.suffix.lower() == ".csv":
            left_out.append(f"{entry.name}, which is read only if it is given in place of the folder")
    if clips and left_out:
        _log.warning("in %s, left out %s", folder, name_some(left_out))
    return clips


def _visible(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith(_HIDDEN))


def _videos_under(folder: Path) -> list[Path]:
    videos = []
    for entry in _visible(folder):
        if entry.is_dir():
            videos += _videos_under(entry)
        elif _VIDEO_SUFFIX.fullmatch(entry.suffix):
            videos.append(entry)
    return videos


def _read_csv(table: Path, continuous: bool) -> list[Clip]:
    clips = []
    first_seen: dict[tuple[Path, float | None, float | None], tuple[int, str]] = {}
    for number, cells in read_table(table, required=("path", "label")):
        try:
            clip = _clip_of_row(cells, table.parent, continuous)
        except (ValueError, OSError) as error:
            raise DataError(f"{table}, row {number}: {error}") from error
        row, label = first_seen.setdefault((clip.path, clip.start_s, clip.end_s), (number, clip.label))
        if not continuous and _folded(label) != _folded(clip.label):
            raise DataError(
                f"{table}, row {number}: {clip.name} is {clip.label!r} here, {label!r} in row {row}"
            )
        clips.append(clip)
    return clips


def _clip_of_row(cells: Mapping[str, str], folder: Path, continuous: bool) -> Clip:
    for required in ("path", "label"):
        if required not in cells:
            raise ValueError(
                f"expected a {required}, got an empty cell beside {next(iter(cells.values()), '')!r}"
            )
    times = {}
    for column in cells.keys() & {"start_s", "end_s"}:
        try:
            times[column] = parse_seconds(cells[column])
        except ValueError as error:
            raise ValueError(f"{column}: {error}") from error
    start_s, end_s = times.get("start_s"), times.get("end_s")
    instant = continuous and end_s == start_s
    if end_s is not None and end_s <= (start_s or 0) and not instant:
        raise ValueError(f"expected end_s after start_s, got {start_s or 0:g} to {end_s:g}")
    path = _locate(cells["path"], folder)
    if not path.is_file():
        raise ValueError(f"there is no video file {path}")
    mask = _locate(cells["mask"], folder) if "mask" in cells else None
    columns = {name: cell for name, cell in cells.items() if name not in _CLIP_COLUMNS}
    return Clip(path, cells["label"], start_s or None, end_s, mask, columns)


def _locate(text: str, folder: Path) -> Path:
    """Windows writes backslashes, and macOS may spell an accent in a file name otherwise than in a cell."""
    forward = text.replace("\\", "/")
    spellings = (text, forward, unicodedata.normalize("NFC", forward), unicodedata.normalize("NFD", forward))
    paths = [(folder / spelling).absolute() for spelling in spellings]
    return next((path for path in paths if path.exists()), paths[0])


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _folded(text: str) -> str:
    whole_number = re.sub(r"^(\d+)[.,]0+$", r"\1", _tidy(text))  # spreadsheets turn 1 into 1.0
    return unicodedata.normalize("NFKC", whole_number).casefold()


def _commonest_spellings(texts: Iterable[str]) -> dict[str, str]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        counts[_folded(text)][_tidy(text)] += 1
    # On a tie, lower case wins, as it sorts last.
    return {key: max(seen, key=lambda text: (seen[text], text)) for key, seen in counts.items()}


def _with_one_spelling(clips: list[Clip]) -> list[Clip]:
    """`Wave` and `wave` are one action; `P1` and `p1` are one person, who must not straddle a split."""
    labels = _commonest_spellings(clip.label for clip in clips) | {UNKNOWN: UNKNOWN}
    values = {
        name: _commonest_spellings(clip.columns[name] for clip in clips if name in clip.columns)
        for name in {name for clip in clips for name in clip.columns}
    }
    return [
        replace(
            clip,
            label=labels[_folded(clip.label)],
            columns={name: values[name][_folded(cell)] for name, cell in clip.columns.items()},
        )
        for clip in clips
    ]
