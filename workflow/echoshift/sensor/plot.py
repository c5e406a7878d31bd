"""The one-page plot of `echoshift fit`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from echoshift.plotting import BLUE, GREEN, PAGE, RED, SKY, Sheet, as_text, styled
from echoshift.sensor.adaptation import METHODS, Validation
from echoshift.sensor.report import verdict

MOST_OUTPUTS, MOST_ROWS = 3, 1000  # What one page shows legibly.
_PRIORS = (
    ("source readout", "o-", RED),
    ("rescaled source", "s-", BLUE),
    ("zero (ridge)", "^-", GREEN),
)


def _draw_sweep(axes: Axes, validation: Validation) -> None:
    view = validation.weights.sum(axis=(1, 2)).argmax()
    rates, errors = validation.rates[1:-1], validation.fold_errors[view].mean(axis=-1)
    for curve, (label, marks, colour) in zip(errors, _PRIORS, strict=True):
        axes.loglog(rates, curve[1:-1], marks, color=colour, label=f"toward {label}", markersize=2)
    axes.axhline(validation.errors["transfer"], color="black", ls="--", lw=0.8, label="the model")
    axes.set(xlabel=r"transfer rate $\mu$", ylabel="cross-validated MSE")


def _draw_methods(axes: Axes, validation: Validation) -> None:
    errors = [validation.errors[method] for method in METHODS]
    axes.semilogy(METHODS, errors, "o", color=BLUE, markersize=5)
    for method, error in zip(METHODS, errors, strict=True):
        axes.annotate(
            f"{error:.2g}",
            (method, error),
            (0, 5),
            textcoords="offset points",
            ha="center",
            fontsize=7,
        )
    axes.margins(0.25)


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
    axes.set(xlabel="labelled target row", ylabel=as_text(name), xmargin=0)


@styled
def one_page(validations: dict[str, Validation], similarity: float) -> Figure:
    shown = list(validations.items())[:MOST_OUTPUTS]
    figure = Sheet(PAGE, 0.6 + min(4.2 * len(shown), 9.6))
    parts = figure.subfigures(len(shown), squeeze=False)[:, 0]
    for part, (name, validation) in zip(parts, shown, strict=True):
        panels = part.subplot_mosaic("aab;ccc")
        _draw_sweep(panels["a"], validation)
        _draw_methods(panels["b"], validation)
        _draw_held_out(panels["c"], name, validation)
        part.suptitle(f"{as_text(name)}. {verdict(validation)}")
    handles = [handle for key in "ac" for handle in panels[key].get_legend_handles_labels()[0]]
    figure.legend(handles=handles, loc="outside lower center", ncols=4)
    more = f" The first {len(shown)} of {len(validations)} outputs." * (
        len(validations) > len(shown)
    )
    figure.suptitle(f"Similarity of the target's inputs to the source's: {similarity:.2g}.{more}")
    return figure
