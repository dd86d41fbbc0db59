"""CSV as people save it: any usual separator, decimal commas, a title above the header, empty rows."""

import csv
import io
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stentor.errors import StentorError
from stentor.support.arrays import Floats

_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def split_unit(heading: str) -> tuple[str, str]:
    """'Time (min)' as ('Time', 'min')."""
    match = re.fullmatch(r"(.+?)\s*[(\[](.*)[)\]]", heading)
    return (match[1], match[2].strip()) if match else (heading, "")


@dataclass(frozen=True)
class Sheet:
    """`lines` gives each row's line in the file. Columns are found whatever their letter case or unit."""

    headings: list[str]
    rows: list[list[str]]
    lines: list[int]
    separator: str

    def find(self, name: str) -> int | None:
        """An exact match wins, since X and x may be two species."""
        bare = [split_unit(each)[0] for each in self.headings]
        for key in (str, str.lower):
            places = [
                place
                for place, pair in enumerate(zip(self.headings, bare, strict=True))
                if key(name) in map(key, pair)
            ]
            if len(places) > 1:
                raise StentorError(f"two columns are called '{name}'; rename one")
            if places:
                return places[0]
        return None

    def texts(self, name: str) -> list[str]:
        if (place := self.find(name)) is None:
            raise StentorError(f"there is no column '{name}'; the header has {', '.join(self.headings)}")
        return [row[place] for row in self.rows]

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that some cell uses where they cannot be grouping thousands."""
        plain = (
            cell
            for row in self.rows
            for cell in row
            if _NUMBER.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell)
        )
        return {mark for cell in plain for mark in ".," if mark in cell} or (
            {"."} if self.separator != ";" else set()
        )

    def numbers(self, name: str) -> Floats:
        """Not a number where the cell is blank."""
        values = []
        for line, text in zip(self.lines, self.texts(name), strict=True):
            cell = text.replace("−", "-")
            if cell.lower() in _BLANKS:
                values.append(np.nan)
                continue
            if not _NUMBER.fullmatch(cell) or np.isinf(value := float(cell.replace(",", "."))):
                raise StentorError(
                    f"line {line}, column '{name}': '{text[:30]}' is not a number; give a plain one, or leave it blank"
                )
            if _MAYBE_THOUSANDS.fullmatch(cell) and self._decimal_marks != {cell[-4]}:
                raise StentorError(
                    f"line {line}, column '{name}': '{text}' may be a decimal or thousands; "
                    "write it with no separator or another digit"
                )
            values.append(value)
        return np.array(values)


def parse_sheet(text: str, key: str) -> Sheet:
    """The header is the first row that has the column `key` and another."""
    try:
        sheets = [sheet for separator in ",;\t|" if (sheet := _split(text, separator, key))]
    except csv.Error as error:
        raise StentorError(f"not readable as CSV ({error}); look for a stray quotation mark") from None
    if not sheets:
        raise StentorError(
            f"no row has a column '{key}' and another beside it; add a header, with commas, semicolons or tabs"
        )
    sheet = max(sheets, key=lambda each: len(each.headings))
    if not sheet.rows:
        raise StentorError("there are no rows below the header")
    return sheet


def _split(text: str, separator: str, key: str) -> Sheet | None:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    filled = ((reader.line_num, cells) for row in reader if any(cells := [cell.strip() for cell in row]))
    header = next(
        (
            cells
            for _, cells in filled
            if sum(map(bool, cells)) > 1 and key in (split_unit(each)[0].lower() for each in cells)
        ),
        None,
    )
    if header is None:
        return None
    named = [place for place, heading in enumerate(header) if heading]
    rows, lines = [], []
    for line, cells in filled:
        if cells == header or (cells[0].startswith("#") and sum(map(bool, cells)) == 1):
            continue
        if any(cell and (place >= len(header) or not header[place]) for place, cell in enumerate(cells)):
            raise StentorError(
                f"line {line} has a value in a column with no heading; name it, or use semicolons with decimal commas"
            )
        rows.append([cells[place] if place < len(cells) else "" for place in named])
        lines.append(line)
    return Sheet([header[place] for place in named], rows, lines, separator)
