"""Errors against the transfer rate, and the inferences behind them: Figures 2 and 4 to 7."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from echoshift.plotting import BLUE, COLUMN, PAGE, RED, SKY, Sheet, as_text, logarithmic, styled

_SYMBOLS = {"x": "$x$", "y": "$y$", "z": "$z$", "energy": "$K$", "dissipation": r"$\epsilon$"}
RATE = r"transfer rate $\mu$"


def _rate_label(rate: float) -> str:
    if rate == 0:
        return r"$\mu = 0$ (conventional)"
    if np.isinf(rate):
        return r"$\mu = \infty$ (simple transfer)"
    mantissa, exponent = f"{rate:.0e}".split("e")
    factor = "" if mantissa == "1" else rf"{mantissa}\times"
    return rf"$\mu = {factor}10^{{{int(exponent)}}}$ (best transfer)"


def pair_label(result: xr.Dataset, narrow: bool = False) -> str:
    source, target = result.attrs["source"], result.attrs["target"]
    return source + (" →\n" if narrow and len(source) > 20 else " → ") + target


def _task(sweep: xr.Dataset) -> str:
    """Return what is inferred from what."""
    names = (np.atleast_1d(sweep.attrs[role]).tolist() for role in ("output", "input"))
    return " from ".join(", ".join(_SYMBOLS.get(n, as_text(n)) for n in own) for own in names)


def _protocol(sweep: xr.Dataset) -> str:
    attributes = sweep.attrs
    return (
        f"$T_L$ = {attributes['source_length']:g}, $M$ = {sweep.sizes['sample']}, "
        f"$T'_L$ = {attributes['window']:g}, $T_\\mathrm{{test}}$ = {attributes['test_length']:g}"
    )


def draw_errors(axes: Axes, errors: xr.DataArray, label: str, size: float = 3) -> None:
    """Circles for the finite rates, a broken line for μ = 0 and a solid one for μ = ∞."""
    inside = errors.isel(mu=slice(1, -1))
    axes.plot(inside.mu, inside, "o", color=RED, markersize=size, label=label, zorder=3)
    axes.axhline(float(errors[0]), color="black", ls="--", lw=0.8, label=r"$\mu = 0$")
    axes.axhline(float(errors[-1]), color="black", lw=0.8, label=r"$\mu = \infty$")
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(base=1e4))
    axes.xaxis.set_major_formatter(lambda rate, _: f"$10^{{{np.log10(rate):.0f}}}$")
    axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)


def _draw_sweep(axes: Axes, sweep: xr.Dataset, size: float = 3) -> None:
    draw_errors(axes, sweep["median"], "median", size)
    inside = sweep.isel(mu=slice(1, -1))
    quartiles = inside.lower_quartile, inside.upper_quartile
    axes.fill_between(inside.mu, *quartiles, color=SKY, alpha=0.5, lw=0, label="quartiles")


def _draw_inferences(panels: list[Axes], excerpt: xr.Dataset, letters: list[str]) -> None:
    low, high = float(excerpt.truth.min()), float(excerpt.truth.max())
    margin, name = 0.35 * (high - low), excerpt.attrs["output"]
    opacity = float(np.clip(15 / excerpt.sizes["sample"], 0.15, 0.7))
    for index, (axes, letter) in enumerate(zip(panels, letters, strict=True)):
        inferred = excerpt.inferred.isel(mu=index).transpose("time", "sample")
        axes.plot(excerpt.time, inferred, color=BLUE, lw=0.4, alpha=opacity, label="_inferred")
        axes.plot([], [], color=BLUE, lw=0.6, label="inferred from each window")
        axes.plot(excerpt.time, excerpt.truth, "--", color=RED, lw=0.9, label="truth")
        axes.set_title(f"{letter}{_rate_label(float(inferred.mu))}")
        axes.set(ylim=(low - margin, high + margin), xmargin=0)
        axes.set_ylabel(f"normalised {_SYMBOLS.get(name, as_text(name))}")
        axes.tick_params(labelbottom=axes is panels[-1])
    panels[-1].set_xlabel("time $t$")


@styled
def sweep_with_inferences(sweep: xr.Dataset, excerpt: xr.Dataset) -> Figure:
    """Figures 2 and 4."""
    figure = Sheet(PAGE, 3.3)
    panels = figure.subplot_mosaic("ab;ac")
    main = panels["a"]
    _draw_sweep(main, sweep)
    # The data keep to the lower half, which leaves the upper one to the inset.
    top = 2.3 * float(sweep["median"].max())
    main.set(ylim=(0, top), xlabel=RATE, ylabel="test MSE", title="(a)")
    inset = main.inset_axes((0.45, 0.58, 0.52, 0.39))
    _draw_sweep(inset, sweep, size=1.5)
    logarithmic(inset)
    inset.tick_params(labelsize=6, pad=1.5)
    _draw_inferences([panels["b"], panels["c"]], excerpt, ["(b) ", ""])
    entries = zip(*(panels[key].get_legend_handles_labels() for key in "ab"), strict=True)
    handles, labels = (left + right for left, right in entries)
    figure.legend(handles, labels, loc="outside lower center", ncols=6)
    figure.suptitle(f"{_task(sweep)};  {pair_label(sweep)};  {_protocol(sweep)}")
    return figure


@styled
def single_sample(results: list[xr.Dataset]) -> Figure:
    """Figure 5."""
    figure = Sheet(COLUMN * len(results), 2.6)
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    for axes, result, letter in zip(panels, results, "abcdefgh", strict=False):
        draw_errors(axes, result.mse.isel(realization=0), "one sample")
        length = f"$T'_L = T_\\mathrm{{test}}$ = {result.attrs['window']:g}"
        axes.set(xlabel=RATE, ylabel="test MSE")
        logarithmic(axes)
        axes.set_title(f"({letter}) {pair_label(result, narrow=True)};  {length}", fontsize=7.5)
    figure.legend_below(panels[0], 3)
    return figure


@styled
def logarithmic_sweep(sweep: xr.Dataset) -> Figure:
    """Figure 6."""
    figure = Sheet(COLUMN, 2.8)
    axes = figure.subplots()
    _draw_sweep(axes, sweep)
    axes.set(xlabel=RATE, ylabel="test MSE")
    logarithmic(axes)
    axes.set_title(f"{_task(sweep)};  {pair_label(sweep)}\n{_protocol(sweep)}")
    figure.legend_below(axes, 4)
    return figure


@styled
def inferences(sweep: xr.Dataset, excerpt: xr.Dataset) -> Figure:
    """Figure 7."""
    figure = Sheet(COLUMN, 4.2)
    panels = list(figure.subplots(3))
    _draw_inferences(panels, excerpt, ["(a) ", "(b) ", "(c) "])
    figure.suptitle(f"{pair_label(sweep)}, $M$ = {sweep.sizes['sample']}")
    figure.legend_below(panels[0], 2)
    return figure
