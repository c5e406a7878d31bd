"""Figures of the soft sensor against its rivals, and of transfer for forecasters."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from echoshift.papers.lesjak_doan.figures import HORIZON
from echoshift.papers.naming import MODELS, SYSTEMS, system_name
from echoshift.papers.tables import markdown
from echoshift.plotting import BLUE, GREEN, GREY, PAGE, PURPLE, RED, SKY, Sheet, styled

_METHODS = {
    "paper": (r"paper, $\mu$ from the test data", "s", GREY),
    "linear": ("linear filter", "D", BLUE),
    "scratch": ("scratch", "^", GREEN),
    "reuse": ("reuse", "v", PURPLE),
    "transfer": ("ours", "o", RED),
}
_FORECAST_LOOKS = {"scratch": ("^-", GREEN), "reuse": ("--", PURPLE), "transfer": ("o-", RED)}


@styled
def errors(summary: xr.Dataset) -> Figure:
    figure = Sheet(PAGE, 3.2)
    scores, bands = figure.subplots(1, 2, sharey=True, width_ratios=(2.2, 1))
    rows = np.arange(summary.sizes["case"])
    for offset, (method, (label, marker, colour)) in zip(
        np.linspace(-0.24, 0.24, 5), _METHODS.items(), strict=True
    ):
        values = summary.mse.sel(approach=method).values
        middle = np.median(values, axis=1)
        spread = middle - values.min(axis=1), values.max(axis=1) - middle
        scores.errorbar(
            middle, rows + offset, xerr=spread, fmt=marker, color=colour, label=label, ms=4
        )
    scores.set(
        xscale="log",
        xlabel="median test MSE / variance",
        title="(a) error, and its range over seeds",
    )
    scores.set_yticks(rows, [SYSTEMS.get(label, label) for label in summary.label.values])
    scores.set_ylim(len(rows) - 0.5, -0.5)
    bands.hlines(rows, *summary.coverage_range.values.T * 100, color=SKY, lw=4)
    bands.plot(summary.coverage * 100, rows, "o", color=RED, markersize=4)
    bands.axvline(90, color="black", ls="--", lw=0.8)
    bands.set(xlabel="coverage in %", title="(b) the 90% band")
    for axes in (scores, bands):
        for edge in rows[1:] - 0.5:
            axes.axhline(edge, color="0.85", lw=0.5)
    figure.legend_below(scores, 5)
    return figure


def table(summary: xr.Dataset) -> str:
    def cell(value: float, spelling: str) -> str:
        return "" if np.isnan(value) else format(value, spelling)

    rows = []
    for case in summary.case.values:
        found = summary.sel(case=case)
        median = dict(zip(found.approach.values, np.median(found.mse.values, axis=1), strict=True))
        rows.append(
            [
                case,
                *(cell(median[method], ".2g") for method in _METHODS),
                cell(median["paper"] / median["transfer"], ".3g"),
                cell(float(found.worst_ratio), ".2f"),
                f"{float(found.coverage):.0%}",
                cell(float(found.width), ".2g"),
            ]
        )
    header = ["Case", "Paper", "Linear", "Scratch", "Reuse", "Ours", "Paper / ours"]
    return markdown([*header, "Ours / better of scratch and reuse", "Coverage", "Width / σ"], rows)


@styled
def similarity(result: xr.Dataset) -> Figure:
    figure = Sheet(PAGE, 2.6)
    alike, gain, both = figure.subplots(1, 3)
    medians = result.median("sample")
    for axes, name in ((alike, "similarity"), (gain, "gain")):
        axes.plot(result.rho, result[name], ".", color=SKY, markersize=2.5)
        axes.plot(result.rho, medians[name], "o-", color=RED)
        axes.set_xlabel(r"target $\rho$")
    both.plot(
        result.similarity.values.ravel(),
        result.gain.values.ravel(),
        ".",
        color=SKY,
        ms=2.5,
        label="one window",
    )
    both.plot(medians.similarity, medians.gain, "o", color=RED, label=r"median for one $\rho$")
    for axes in (gain, both):
        axes.axhline(1, color="black", ls="--", lw=0.8)
        axes.set(ylabel="gain over scratch", yscale="log")
    alike.set(ylabel="similarity", title="(a) from the inputs alone")
    gain.set_title("(b) on test data")
    both.set(
        xlabel="similarity", title=f"(c) rank correlation {float(result.rank_correlation):.2f}"
    )
    figure.legend_below(both, 2)
    return figure


@styled
def forecast_transfer(results: list[xr.Dataset]) -> Figure:
    figure, panels = Sheet.of_panels(len(results), 2, 2.0)
    for axes, result in zip(panels, results, strict=True):
        for method, (marks, colour) in _FORECAST_LOOKS.items():
            means = result.horizon.sel(approach=method).mean("start")
            axes.semilogx(
                result.length, means.mean("realization"), marks, color=colour, label=method
            )
            band = means.min("realization"), means.max("realization")
            axes.fill_between(result.length, *band, color=colour, alpha=0.15, lw=0)
        axes.set_title(
            f"{MODELS[result.attrs['model']]}, {system_name(result)}, {result.attrs['change']}"
        )
        axes.set_xticks(result.length.values, [f"{length:g}" for length in result.length.values])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set(ylim=(0, None), xlabel="target data (Lyapunov times)", ylabel=HORIZON)
    figure.legend_below(panels[0], 3)
    return figure
