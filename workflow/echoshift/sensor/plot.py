"""The one-page plot of `echoshift fit`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from echoshift.plotting import BLUE, GREEN, PAGE, RED, SKY, Sheet, as_text, plain_ticks, styled
from echoshift.sensor.model import Sensor
from echoshift.sensor.report import verdict
from echoshift.sensor.validation import Sweep, Validation

MOST_OUTPUTS, MOST_ROWS = 3, 1000  # What one page shows legibly.
_PRIORS = {
    "source": ("the source", "o-", RED),
    "calibrated": ("rescaled source", "s-", BLUE),
    "none": ("zero (ridge)", "^-", GREEN),
}


def _draw_sweep(axes: Axes, sweep: Sweep, error: float) -> None:
    errors = np.sqrt(sweep.fold_errors.mean(axis=-1)[..., :-1])
    best = errors[errors.min(axis=(1, 2)).argmin()]
    for prior, (label, marks, colour) in _PRIORS.items():
        look = {"color": colour, "label": f"reservoirs, toward {label}", "markersize": 2}
        axes.loglog(sweep.rates[:-1], best[sweep.priors.index(prior)], marks, **look)
    axes.axhline(error**0.5, color="black", ls="--", lw=0.8, label="the model")
    axes.set(xlabel="transfer rate μ", ylabel="cross-validated RMSE")
    plain_ticks(axes.xaxis, axes.yaxis)


def _draw_methods(axes: Axes, validation: Validation) -> None:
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


def _draw_held_out(axes: Axes, name: str, validation: Validation) -> None:
    measured, predicted, half_width = (
        values[:MOST_ROWS]
        for values in (validation.measured, validation.predicted, validation.half_width)
    )
    rows = np.arange(len(measured)) * validation.rows / len(validation.measured)
    axes.fill_between(
        rows, predicted - half_width, predicted + half_width, color=SKY, lw=0, label="90% band"
    )
    axes.plot(rows, predicted, color=BLUE, lw=0.7, label="held-out prediction")
    axes.plot(rows, measured, "--", color=RED, lw=0.7, label="measured")
    axes.set(xlabel="labelled row", ylabel=as_text(name), xmargin=0)


@styled
def one_page(sensor: Sensor) -> Figure:
    shown = list(zip(sensor.outputs.names, sensor.validations, strict=True))[:MOST_OUTPUTS]
    figure = Sheet(PAGE, 0.6 + min(4.2 * len(shown), 9.6))
    parts = figure.subfigures(len(shown), squeeze=False)[:, 0]
    for part, (name, validation) in zip(parts, shown, strict=True):
        panels = part.subplot_mosaic("aaabb;ccccc" if validation.sweep else "b;c")
        if validation.sweep:
            _draw_sweep(panels["a"], validation.sweep, validation.errors["transfer"])
        _draw_methods(panels["b"], validation)
        _draw_held_out(panels["c"], name, validation)
        part.suptitle(f"{as_text(name)}. {verdict(validation)}")
    handles = [handle for axes in panels.values() for handle in axes.get_legend_handles_labels()[0]]
    figure.legend(handles=handles, loc="outside lower center", ncols=4)
    more = len(sensor.validations) - len(shown)
    title = f"Similarity of the target's inputs to the source's: {sensor.similarity:.2g}. " * bool(
        sensor.target
    )
    figure.suptitle(title + f"{more} more outputs are not shown." * bool(more))
    return figure
