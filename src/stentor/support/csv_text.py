"""CSV in which users' text stays text: a spreadsheet would run a cell that begins like a formula."""

import re
from typing import Any

import pandas as pd

from stentor.support.files import PathLike, write_atomically


def inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and re.match(r"[=+\-@\t\r]", value) else value


def csv_text(table: pd.DataFrame, header: bool = True) -> str:
    safe = table.copy(deep=False)
    for place, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(place, table.iloc[:, place].map(inert))
    return str(safe.rename(columns=inert).to_csv(index=False, header=header, lineterminator="\n"))


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    write_atomically(path, csv_text(table))
