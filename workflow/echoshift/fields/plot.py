"""The one-page plot of a field: its prediction beside the truth and the error, and spectra."""

from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from scipy.fft import dctn

from echoshift.esn.readout import Array
from echoshift.fields.grid import Grid, Variable
from echoshift.forecast.plot import draw_errors
from echoshift.forecast.skill import Skill
from echoshift.plotting import BLUE, GREY, PAGE, RED, Sheet, as_text, plain_ticks, styled
from echoshift.sensor.plot import TITLE_WIDTH, draw_methods
from echoshift.sensor.validation import Validation


class Comparison(NamedTuple):
    """Consecutive rows of a grid, and what they are: a test, or data that were fitted."""

    grid: Grid
    truth: Array
    predicted: Array
    origin: str


def _shown(grid: Grid) -> int:
    """Return the variable with the most dimensions, of which only one fits on a page."""
    return int(np.argmax([len(each.dims) for each in grid.variables]))


def _values(grid: Grid, rows: Array) -> Array:
    """Return that variable in the user's units, shaped (row, ...)."""
    index = _shown(grid)
    found = np.full((len(rows), len(grid.valid)), np.nan)
    found[:, grid.valid] = rows * grid.scales[index]
    first = sum(int(np.prod(each.shape)) for each in grid.variables[:index])
    shape = grid.variables[index].shape or [1]
    return found[:, first : first + int(np.prod(shape))].reshape(-1, *shape)


def _axis(grid: Grid, variable: Variable, position: int) -> tuple[Any, str]:
    name, count = variable.dims[position], variable.shape[position]
    if (axis := grid.axes.get(name)) and isinstance(axis.values, np.ndarray):
        return axis.values, as_text(axis.column)
    return np.arange(count), as_text(name)


def _draw_maps(figure: SubFigure, grid: Grid, panels: dict[str, Array]) -> None:
    """Draw space against time, or else the last snapshot; of three dimensions, its middle plane."""
    variable, every = grid.variables[_shown(grid)], [_values(grid, v) for v in panels.values()]
    low, high = np.nanquantile(every[0] if every[0].ndim == 2 else every[0][-1], [0, 1])
    all_axes = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for axes, title, values in zip(all_axes, panels, every, strict=True):
        if values.ndim == 2:
            across, up = (np.arange(1, len(values) + 1), "step"), (np.arange(values.shape[1]), "")
            values, up = values.T, _axis(grid, variable, 0) if variable.dims else up
        else:
            values = values[-1] if values.ndim == 3 else values[-1, len(values[0]) // 2]
            up, across = (_axis(grid, variable, position) for position in (-2, -1))
        look: Any = {"cmap": "viridis", "vmin": low, "vmax": high}
        if title == "error":
            largest = np.nanmax(abs(values)) or 1
            look = {"cmap": "RdBu_r", "vmin": -largest, "vmax": largest}
        mesh = axes.pcolormesh(across[0], up[0], values, rasterized=True, **look)
        axes.set(title=title, xlabel=across[1], facecolor="0.85")
        axes.set_ylabel(up[1] if axes is all_axes[0] else "")
        figure.colorbar(
            mesh, ax=axes, pad=0.02, label=as_text(variable.column) * (axes is all_axes[-1])
        )


def spectrum(values: Array) -> tuple[Array, Array]:
    """Return wavenumbers, in waves across the grid, and the variance about each one.

    `values` is shaped (row, ...). A cosine transform needs no periodic ends.
    """
    space = tuple(range(1, values.ndim))
    anomalies = np.nan_to_num(values - np.nanmean(values, axis=space, keepdims=True))
    power = np.square(dctn(anomalies, axes=space, norm="ortho")).mean(axis=0)
    longest = max(power.shape)
    waves = np.meshgrid(*(np.arange(n) * longest / n / 2 for n in power.shape), indexing="ij")
    shells = np.ceil(np.linalg.norm(waves, axis=0)).astype(int).ravel()
    found = np.bincount(shells, power.ravel())[1 : longest // 2 + 1] / power.size
    return np.arange(1.0, len(found) + 1), found


def _draw_spectra(axes: Axes, found: Comparison) -> None:
    looks = {"truth": ("-", GREY, 2.0), "prediction": ("-", BLUE, 0.9), "error": ("--", RED, 0.9)}
    rows = found.truth, found.predicted, found.predicted - found.truth
    for (label, (style, colour, width)), own in zip(looks.items(), rows, strict=True):
        waves, power = spectrum(_values(found.grid, own))
        axes.loglog(waves, power + 1e-30, style, color=colour, lw=width, label=label)
    axes.set(xlabel="waves across the grid", ylabel="variance", title="spectrum in space")
    axes.legend()
    plain_ticks(axes.xaxis, axes.yaxis)


def _page(
    title: str, found: Comparison | None, first: bool
) -> tuple[Figure, list[SubFigure], Axes]:
    """Return the figure, its rows, and the panel that is left for the held-out errors."""
    figure = Sheet(PAGE, 0.4 + 2.4 * (1 + first + bool(found)))
    parts = list(figure.subfigures(1 + first + bool(found), squeeze=False)[:, 0])
    figure.suptitle(fill(title, TITLE_WIDTH))
    if not found:
        return figure, parts, parts[-1].subplots()
    panels = {"truth": found.truth, "prediction": found.predicted}
    _draw_maps(parts[-2], found.grid, panels | {"error": found.predicted - found.truth})
    parts[-2].suptitle(found.origin)
    errors, spectra = parts[-1].subplots(1, 2)
    _draw_spectra(spectra, found)
    return figure, parts, errors


@styled
def forecast_page(
    title: str, skill: Skill, grid: Grid, forecast: Array, found: Comparison | None
) -> Figure:
    figure, parts, errors = _page(title, found, first=True)
    one_dimension = len(grid.variables[_shown(grid)].dims) < 2
    leads = np.unique(np.linspace(1, len(forecast), 3).round().astype(int))
    panels = {f"forecast, step {lead}": forecast[lead - 1 : lead] for lead in leads}
    _draw_maps(parts[0], grid, {"forecast": forecast} if one_dimension else panels)
    draw_errors(errors, skill, 0)
    errors.lines[0].set_label("model")
    errors.legend(ncols=2)
    return figure


@styled
def sensor_page(title: str, validation: Validation, found: Comparison) -> Figure:
    figure, _, errors = _page(title, found, first=False)
    draw_methods(errors, validation)
    return figure
