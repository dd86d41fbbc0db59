"""A self-contained HTML page, with each figure and its data saved beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, Template
from markupsafe import Markup

from stentor.support.csv_text import write_csv
from stentor.support.estimate import Estimate
from stentor.support.files import write_atomically
from stentor.support.plots import Plot
from stentor.version import __version__


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    data: pd.DataFrame
    caption: str = ""


type Block = str | Plot | Table | None


class Section(NamedTuple):
    heading: str
    blocks: Sequence[Block]
    is_open: bool = False


@dataclass(frozen=True)
class Page:
    """`finding` is the result in plain words. `sections` holds each heading's paragraphs, figures and tables.

    Sections in `folded` open with a click. If the page `tells_of_failure`, its first paragraph does.
    """

    title: str
    finding: list[str]
    sections: dict[str, Sequence[Block]] = field(default_factory=dict)
    folded: Sequence[str] = ()
    tells_of_failure: bool = False

    @property
    def blocks(self) -> list[Block]:
        return [block for blocks in self.sections.values() for block in blocks]

    def html(self, drawn: dict[str, bytes] | None = None) -> str:
        def svg(plot: Plot) -> Markup:
            text = (drawn[plot.name] if drawn else plot.render()).decode()
            return Markup(text[text.index("<svg") :])

        return _template().render(page=self, svg=svg, cell=cell, version=__version__)

    def _repr_html_(self) -> str:
        return Markup('<iframe srcdoc="{}" style="width:100%;height:40em;border:0"></iframe>').format(
            self.html()
        )

    def save(self, folder: Path, figures: str = "svg") -> None:
        """Writes report.html, and figures/ with every figure and table."""
        (folder / "figures").mkdir(exist_ok=True)
        drawn = {}
        for block in self.blocks:
            if isinstance(block, Plot):
                drawn[block.name] = block.render()
                content = drawn[block.name] if figures == "svg" else block.render(figures)
                write_atomically(folder / "figures" / f"{block.name}.{figures}", content)
            if isinstance(block, Plot | Table):
                write_csv(block.data, folder / "figures" / f"{block.name}.csv")
        write_atomically(folder / "report.html", self.html(drawn))


def cell(value: Any) -> str:
    if value is None or value != value:
        return "–"
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}".replace("inf", "∞")
    return str(value)


def settings_table(settings: Mapping[str, object]) -> Table:
    flat = pd.json_normalize(dict(settings)).to_dict("records")[0]
    rows = [(name, str(value)) for name, value in flat.items() if value not in (None, [], (), {})]
    return Table("settings", pd.DataFrame(rows, columns=["setting", "value"]))


@cache
def _template() -> Template:
    return Environment(
        loader=PackageLoader("stentor.support", "."), autoescape=True, trim_blocks=True
    ).get_template("page.html")


def with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    shown = table.assign(value=[str(Estimate(*row)) for row in table[["value", "low", "high"]].to_numpy()])
    return shown.drop(columns=["low", "high"]).rename(columns={"value": "value (95% interval)"})
