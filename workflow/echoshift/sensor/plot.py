"""The one-page plot of `echoshift fit`."""

from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from echoshift.esn.readout import Array
from echoshift.plotting import BLUE, GREEN, PAGE, RED, SKY, Sheet, as_text, plain_ticks, styled
from echoshift.sensor.model import Sensor
from echoshift.sensor.report import Tested, verdict
from echoshift.sensor.validation import Sweep, Validation

MOST_OUTPUTS, MOST_ROWS = 3, 1000  # What one page shows legibly.
TITLE_WIDTH = 110  # Characters.


def _draw_sweep(axes: Axes, sweep: Sweep, error: float) -> None:
    finite = np.isfinite(sweep.rates)
    errors = np.sqrt(np.nanmean(sweep.fold_errors[:, 0], axis=-1))[:, finite]
    best = errors[np.nanmin(errors, axis=1).argmin()]
    axes.loglog(sweep.rates[finite], best, "o-", color=GREEN, label="Eq. 3 alone", markersize=2)
    axes.axhline(error**0.5, color="black", ls="--", lw=0.8, label="the model")
    axes.set(xlabel="transfer rate μ", ylabel="cross-validated RMSE")
    plain_ticks(axes.xaxis, axes.yaxis)


def draw_methods(axes: Axes, validation: Validation) -> None:
    methods, errors = list(validation.errors), np.sqrt(list(validation.errors.values()))
    axes.set_ylabel("cross-validated RMSE")
    axes.semilogy(methods, errors, "o", color=BLUE, markersize=5)
    for method, error in zip(methods, errors, strict=True):
        axes.annotate(
            f"{error:.2g}",
            (method, error),
            (0, 5),
            textcoords="offset points",
            ha="center",
            fontsize=7,
        )
    axes.margins(0.25)
    plain_ticks(axes.yaxis)


def _draw_series(
    series: Axes, below: Axes, name: str, times: Array, found: Array, unit: str
) -> None:
    """Draw the first rows of the measured and predicted values and the band's edges."""
    times, (measured, predicted, low, high) = times[:MOST_ROWS], found[:, :MOST_ROWS]
    series.fill_between(times, low, high, color=SKY, lw=0, label="90% band")
    series.plot(times, predicted, color=BLUE, lw=0.7, label="held-out prediction")
    series.plot(times, measured, "--", color=RED, lw=0.7, label="measured")
    series.set(ylabel=as_text(name), xmargin=0)
    series.tick_params(labelbottom=False)
    below.fill_between(times, low - predicted, high - predicted, color=SKY, lw=0)
    below.plot(times, measured - predicted, color=RED, lw=0.5)
    below.set(xlabel=unit, ylabel="residual", xmargin=0)


@styled
def one_page(sensor: Sensor, tested: Tested | None = None) -> Figure:
    shown = list(zip(sensor.outputs.columns, sensor.validations, strict=True))[:MOST_OUTPUTS]
    figure = Sheet(PAGE, 0.6 + min(4.6 * len(shown), 9.6))
    parts = figure.subfigures(len(shown), squeeze=False)[:, 0]
    interval = sensor.sampling.interval
    unit = "row" if sensor.sampling.counts else "time"
    for index, (part, (column, found)) in enumerate(zip(parts, shown, strict=True)):
        rows = ["ab" if found.sweep else "bb", *(["ce", "df"] if tested else ["cc", "dd"])]
        panels = part.subplot_mosaic(";".join(rows), height_ratios=(3, 3, 1.5))
        if found.sweep:
            _draw_sweep(panels["a"], found.sweep, found.errors["transfer"])
        draw_methods(panels["b"], found)
        edges = found.predicted - found.half_width, found.predicted + found.half_width
        places = found.places
        if places is None:
            places = np.linspace(0, found.rows, len(found.measured))
        held_out = np.array([found.measured, found.predicted, *edges])
        label = f"{unit} within the fitted data"
        _draw_series(
            panels["c"],
            panels["d"],
            str(column),
            np.asarray(interval * places, float),
            held_out,
            label,
        )
        if tested:
            own = (tested.plain if tested.started is None else tested.started)[..., index]
            known = np.flatnonzero(~np.isnan(own[0]))
            _draw_series(
                panels["e"], panels["f"], "", known.astype(float), own[:, known], "row of the test"
            )
        part.suptitle(fill(f"{as_text(column.name)}. {verdict(found)}", TITLE_WIDTH))
    handles = [
        handle
        for key in "ac"
        if key in panels
        for handle in panels[key].get_legend_handles_labels()[0]
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=5)
    more = len(sensor.validations) - len(shown)
    title = f"Similarity of the target's inputs to the source's: {sensor.similarity:.2g}. " * bool(
        sensor.target
    )
    figure.suptitle(title + f"{more} more outputs are not shown." * bool(more))
    return figure
