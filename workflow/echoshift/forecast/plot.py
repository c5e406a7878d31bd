"""The one-page plot of `echoshift forecast`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from echoshift.forecast.outlook import Outlook
from echoshift.forecast.report import horizon_sentence
from echoshift.forecast.skill import Skill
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
from echoshift.recordings.dates import dates_of, is_dated, local
from echoshift.recordings.recording import Recording

MOST_OUTPUTS = 4  # What one page shows legibly.
_LOOKS = {
    "model": ("-", BLUE),
    "linear": ("--", GREEN),
    "analogues": ("-.", PURPLE),
    "persistence": (":", ORANGE),
    "mean": ("-", GREY),
}


def _along(rows: Recording) -> Any:
    """Return local dates, if they are of the ordinary calendar, and otherwise the numbers."""
    dated = is_dated(rows.clock) and not np.isnan(rows.time).any()
    return local(dates) if dated and (dates := dates_of(rows)).dtype.kind == "M" else rows.time


def _draw_forecast(
    axes: Axes, past: Recording, future: Recording, index: int, outlook: Outlook
) -> None:
    before, after = _along(past), _along(future)
    values, style = outlook.values[:, index], ".-"[len(future) > 1]
    axes.plot(before, past.values[:, index], color="black", lw=0.7, label="measured")
    axes.fill_between(
        after, *outlook.band[..., index], color=SKY, alpha=0.6, lw=0, label="90% band"
    )
    # Past its horizon the line is only one plausible course, and so it fades.
    own, horizon = int(outlook.sound.sum()), outlook.fitted.horizon
    horizon = own if horizon == outlook.fitted.skill.leads[-1] else min(horizon, own)
    axes.plot(after[:own], values[:own], style, color=BLUE, alpha=0.3)
    axes.plot(after[:horizon], values[:horizon], style, color=BLUE, label="model")
    if (flagged := outlook.extrapolated).any():
        first = after[flagged.argmax()]
        axes.axvspan(first, after[-1], color=ORANGE, alpha=0.12, lw=0, label="extrapolated")
    axes.set(xlabel=as_text(past.clock.name) if past.clock else "row", xmargin=0.01)
    if after.dtype.kind == "M":
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def draw_errors(axes: Axes, skill: Skill, index: int, relative: bool = False) -> None:
    for method, errors in zip(skill.methods, skill.rmse[..., index], strict=True):
        style, colour = _LOOKS[method]
        label, width = (None, 1.6) if method == "model" else (method, 0.9)
        axes.loglog(
            skill.leads, np.maximum(errors, 1e-300), style, color=colour, lw=width, label=label
        )
    axes.set(xlabel="steps ahead", ylabel=f"held-out {'relative ' * relative}RMSE")
    plain_ticks(axes.xaxis, axes.yaxis)


@styled
def one_page(
    outlook: Outlook, columns: Sequence[Column], history: Recording, future: Recording
) -> Figure:
    shown, past = (
        columns[:MOST_OUTPUTS],
        history[np.flatnonzero(~np.isnan(history.time))[-max(3 * len(future), 100) :]],
    )
    tuned = outlook.fitted
    figure = Sheet(PAGE, 0.8 + 2.1 * len(shown))
    panels = figure.subplots(len(shown), 2, squeeze=False, width_ratios=(2, 1))
    for index, (column, (left, right)) in enumerate(zip(shown, panels, strict=True)):
        _draw_forecast(left, past, future, index, outlook)
        left.set_ylabel(as_text(column))
        draw_errors(right, tuned.skill, index, tuned.warp.knees is not None)
    handles = [handle for axes in panels[0] for handle in axes.get_legend_handles_labels()[0]]
    figure.legend(handles=handles, loc="outside lower center", ncols=4)
    more = len(columns) - len(shown)
    title = horizon_sentence(tuned.skill, tuned.coordinates.slopes.any())
    figure.suptitle(title + f" {more} more outputs are not shown." * bool(more))
    return figure
