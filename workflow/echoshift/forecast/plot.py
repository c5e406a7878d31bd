"""The one-page plot of `echoshift forecast`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from echoshift.esn.readout import Array
from echoshift.forecast.report import horizon_sentence
from echoshift.forecast.skill import Skill
from echoshift.forecast.tuned import Tuned
from echoshift.plotting import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PAGE,
    PURPLE,
    SKY,
    Sheet,
    as_text,
    plain_ticks,
    styled,
)
from echoshift.recordings.columns import Column
from echoshift.recordings.continuation import as_dates
from echoshift.recordings.recording import Recording

MOST_OUTPUTS = 4  # What one page shows legibly.
_LOOKS = {
    "model": ("-", BLUE),
    "linear": ("--", GREEN),
    "analogues": ("-.", PURPLE),
    "persistence": (":", ORANGE),
    "mean": ("-", GREY),
}


def _draw_forecast(
    axes: Axes, past: Recording, future: Recording, index: int, found: Array
) -> None:
    before, after = (each.time if (d := as_dates(each)) is None else d for each in (past, future))
    axes.plot(before, past.values[:, index], color="black", lw=0.7, label="measured")
    axes.fill_between(after, *found[1:, :, index], color=SKY, alpha=0.6, lw=0, label="90% band")
    axes.plot(after, found[0, :, index], ".-"[len(future) > 1], color=BLUE, label="model")
    axes.set(xlabel=as_text(past.clock.name) if past.clock else "row", xmargin=0.01)
    if after.dtype.kind == "M":
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def _draw_errors(axes: Axes, skill: Skill, index: int) -> None:
    for method, errors in zip(skill.methods, skill.rmse[..., index], strict=True):
        style, colour = _LOOKS[method]
        label, width = (None, 1.6) if method == "model" else (method, 0.9)
        axes.loglog(
            skill.leads, np.maximum(errors, 1e-300), style, color=colour, lw=width, label=label
        )
    axes.set(xlabel="steps ahead", ylabel="held-out RMSE")
    plain_ticks(axes.xaxis, axes.yaxis)


@styled
def one_page(
    tuned: Tuned, columns: Sequence[Column], history: Recording, future: Recording, found: Array
) -> Figure:
    shown, past = columns[:MOST_OUTPUTS], history[-max(3 * len(future), 100) :]
    figure = Sheet(PAGE, 0.8 + 2.1 * len(shown))
    panels = figure.subplots(len(shown), 2, squeeze=False, width_ratios=(2, 1))
    for index, (column, (left, right)) in enumerate(zip(shown, panels, strict=True)):
        _draw_forecast(left, past, future, index, found)
        left.set_ylabel(as_text(column))
        _draw_errors(right, tuned.skill, index)
    handles = [handle for axes in panels[0] for handle in axes.get_legend_handles_labels()[0]]
    figure.legend(handles=handles, loc="outside lower center", ncols=7)
    more = len(columns) - len(shown)
    figure.suptitle(horizon_sentence(tuned) + f" {more} more outputs are not shown." * bool(more))
    return figure
