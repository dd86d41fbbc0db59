"""One look for every figure: colour-blind safe, with line styles that also work in grey."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from stentor.errors import StentorError
from stentor.support.files import PathLike, write_atomically

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
RED = "#D55E00"
GREY = "#666666"
COLOURS = (BLUE, RED, GREEN, PINK, ORANGE, SKY, "black")
"""Okabe and Ito's palette."""
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
WIDTH = 7.0

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "figure.constrained_layout.use": True,
}


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure that is drawn when it is saved. `data` is what it shows, and is saved beside it."""

    name: str
    caption: str
    data: pd.DataFrame
    draw: Callable[[Figure], object]
    height: float = 2.8

    def render(self, suffix: str = "svg") -> bytes:
        with matplotlib.rc_context(_STYLE | {"svg.hashsalt": self.name}):
            figure = Figure(figsize=(WIDTH, self.height))
            buffer = BytesIO()
            self.draw(figure)
            figure.savefig(
                buffer, format=suffix, dpi=200, metadata={"Date": None} if suffix == "svg" else None
            )
        return buffer.getvalue()

    def save(self, path: PathLike) -> None:
        """As SVG, PDF or PNG, by the path's suffix."""
        write_atomically(path, self.render(require_figure_format(Path(path).suffix[1:].lower())))

    def _repr_svg_(self) -> str:
        svg = self.render().decode()
        return svg[svg.index("<svg") :]


def require_figure_format(suffix: str) -> str:
    if suffix not in ("svg", "pdf", "png"):
        raise StentorError(f"figures are saved as svg, pdf or png; got '{suffix}'")
    return suffix


def short(text: object, most: int = 24) -> str:
    """Users' names as labels. Matplotlib hides a legend entry that starts with an underscore."""
    shown = "".join(letter if letter.isprintable() else " " for letter in str(text))
    return ("\u200b" if shown.startswith("_") else "") + (
        shown if len(shown) <= most else shown[: most - 1] + "…"
    )


def panels(figure: Figure, rows: int, columns: int = 1, **shared: Any) -> list[Axes]:
    return list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())


def log_axis(axes: Axes, which: str = "x", ticks: Sequence[float] = ()) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    if len(ticks):
        axis.set_ticks(ticks)
    axis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value:,.0f}" if 1000 <= value < 1e6 else f"{value:g}")
    )
    axis.set_minor_formatter(NullFormatter())


def lines(axes: Axes, data: pd.DataFrame, x: str, y: str, by: str | None = None, **style: Any) -> None:
    """One line for each value of `by`, with a band where the data has the columns `low` and `high`."""
    groups = data.groupby(by, sort=False) if by else [(None, data)]
    for (label, group), colour, dashes in zip(groups, cycle(COLOURS), cycle(DASHES)):
        look: dict[str, Any] = {
            "color": colour,
            "linestyle": dashes,
            "label": by and short(label, 34),
        } | style
        axes.plot(group[x], group[y], **look)
        if "low" in group:
            axes.fill_between(group[x], group.low, group.high, color=look["color"], alpha=0.17, linewidth=0)
    if pd.api.types.is_integer_dtype(data[x]):
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel=x.replace("_", " "), ylabel=y.replace("_", " "))


def dots_by_group(axes: Axes, data: pd.DataFrame, by: str, value: str) -> None:
    """A horizontal box plot for each group, with every point on it."""
    groups = {
        short(label, 40): group[value].dropna().to_numpy() for label, group in data.groupby(by, sort=False)
    }
    for row, values in enumerate(groups.values()):
        if len(values) > 3:
            low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
            axes.barh(row, high - low, 0.6, low, color=SKY, alpha=0.35)
            axes.vlines(median, row - 0.3, row + 0.3, color="black")
        axes.plot(values, row + np.linspace(-0.2, 0.2, len(values) + 2)[1:-1], "o", color=BLUE, markersize=3)
    axes.use_sticky_edges = False
    axes.set_yticks(range(len(groups)), list(groups))
    axes.set(xlabel=value.replace("_", " "), ylim=(len(groups) - 0.5, -0.5))


def legend_below(figure: Figure, columns: int = 4) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)
