"""Reads a CSV file as spreadsheets and people write them."""

import csv
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path

from harec_edge.errors import DataError

_DELIMITERS = ",;\t|"
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def column_name(text: str) -> str:
    """`Start S`, `start-s` and `start_s` are one column."""
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def read_table(path: Path, required: tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yields the number and the non-empty cells, by column, of each row under the header.

    The header is the first row that has the `required` columns, whichever delimiter shows them.
    """
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(
            f'{path}, row {line}: expected a CSV file in UTF-8, got other bytes: save it as "CSV UTF-8"'
        ) from error
    for delimiter in _DELIMITERS:
        rows = _rows(path, text, delimiter)
        for number, cells in rows:
            header = [column_name(cell) for cell in cells]
            if set(required) <= set(header):
                for name in filter(None, header):
                    if header.count(name) > 1:
                        raise DataError(f"{path}, row {number}: the column {name!r} appears twice")
                return _records(path, header, rows)
    first = text.strip().partition("\n")[0][:80]
    raise DataError(f"{path}: expected a header with the columns {' and '.join(required)}, got {first!r}")


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise DataError(f"{path}, row {reader.line_num}: {error}") from error


def _records(
    path: Path, header: list[str], rows: Iterator[tuple[int, list[str]]]
) -> Iterator[tuple[int, dict[str, str]]]:
    for number, cells in rows:
        if any(cells[len(header) :]):
            raise DataError(
                f"{path}, row {number}: expected {len(header)} cells, got {len(cells)}: "
                "put quotes round a name or a number that holds the delimiter"
            )
        if any(cells) and [column_name(cell) for cell in cells] != header:  # joined files repeat the header
            yield number, {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}


def parse_seconds(text: str) -> float:
    """Reads `1.5`, `1,5` or `0:00:01.5`. Raises ValueError with the cause."""
    if _THOUSANDS.fullmatch(text):
        decimal, whole = text.replace(",", "."), text.replace(",", "")
        raise ValueError(f"{text!r} is ambiguous: write {decimal} or {whole}")
    number = text.replace(",", ".")
    clock = re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)", number)
    if clock:
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
    try:
        seconds = float(number)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise ValueError(f"expected seconds from 0, such as 1.5 or 0:00:01.5, got {text!r}")
    return seconds
