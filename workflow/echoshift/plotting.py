"""The look of every figure: print sizes, and Okabe and Ito's colours, never as the only cue."""

import logging
from collections.abc import Callable
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, NullLocator

from echoshift.figure_data import as_csv

logging.getLogger("fontTools").setLevel(logging.ERROR)  # It frets over the dates in the fonts.

COLUMN, PAGE = 3.4, 7.0  # Inches.
BLUE, SKY, GREEN = "#0072B2", "#56B4E9", "#009E73"
RED, ORANGE, PURPLE, GREY = "#D55E00", "#E69F00", "#CC79A7", "#666666"

_SETTINGS: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "figure.titlesize": 8,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.0,
    "lines.markersize": 3,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 250,
    "pdf.fonttype": 42,
}


class Sheet(Figure):
    """A figure that keeps the style when it is saved, and leaves matplotlib's settings alone."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height))

    @classmethod
    def of_panels(cls, count: int, columns: int, height: float) -> tuple[Sheet, list[Axes]]:
        rows = -(-count // columns)
        figure = cls(PAGE, 0.5 + height * rows)
        return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]

    def legend_below(self, axes: Axes, columns: int) -> None:
        self.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)

    def savefig(self, fname: Any, **options: Any) -> None:
        """Drawn in memory, since matplotlib hides a full disk behind another error."""
        kind, drawn = Path(fname).suffix[1:].lower(), BytesIO()
        if kind == "csv":
            Path(fname).write_bytes(as_csv(self).encode())
            return
        if kind == "pdf":
            options["metadata"] = {"CreationDate": None} | options.get("metadata", {})
        with mpl.rc_context(_SETTINGS):
            super().savefig(drawn, format=kind, **options)
        Path(fname).write_bytes(drawn.getvalue())


def styled[**Arguments](draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    @wraps(draw)
    def in_style(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Figure:
        with mpl.rc_context(_SETTINGS):
            return draw(*arguments, **keywords)

    return in_style


def as_text(name: object) -> str:
    """A name that matplotlib will not read as maths."""
    return str(name).replace("$", r"\$")


def logarithmic(axes: Axes) -> None:
    """A logarithmic y axis that has enough labels however narrow its range. Call it last."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_minor_formatter(NullFormatter())
    if high / low < 200:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 30 else (1, 3)))
        axes.yaxis.set_major_formatter("{x:g}")


def plain_ticks(*logarithmic: Axis) -> None:
    """Typeset powers and minor ticks would take longer to draw than a small model does to fit."""
    for axis in logarithmic:
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(numticks=6) if high > 20 * low else MaxNLocator(5))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(NullLocator())
