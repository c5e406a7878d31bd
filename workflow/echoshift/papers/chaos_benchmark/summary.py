"""The benchmark's table and figure. The forecaster was designed on the systems from A to L."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from echoshift.papers.tables import markdown
from echoshift.plotting import BLUE, GREEN, GREY, ORANGE, PURPLE, Sheet, styled

LOOKS = {
    "echoshift": ("Ours", "-", BLUE),
    "baseline": ("Baseline", (0, (1, 3)), BLUE),
    "parroting": ("Parroting", "--", GREY),
    "polynomial": ("Polynomial autoregression", "-.", GREEN),
    "reservoirpy": ("reservoirpy", ":", ORANGE),
    "chronos": ("Chronos-2", (0, (4, 1, 1, 1, 1, 1)), PURPLE),
}


def joined(parts: Sequence[xr.Dataset], attributes: Any = "override") -> xr.Dataset:
    """Return the scores of several methods or systems together, with the methods in their order."""
    found = xr.merge(parts, join="outer", compat="no_conflicts", combine_attrs=attributes)
    return found.sel(approach=[name for name in LOOKS if name in found.approach])


def gathered(batches: Sequence[xr.Dataset]) -> xr.Dataset:
    """Return all jobs' scores, marked with their code's digest if they all have the same."""
    found = joined([each for each in batches if each.sizes["system"]], "drop_conflicts")
    return found.assign_attrs(scored_by=found.attrs.get("code", ""))


def with_baseline(scores: xr.Dataset, baseline: xr.Dataset) -> xr.Dataset:
    """Return the scores with the released forecaster's on the same systems, as one more method."""
    released = baseline.assign_coords(approach=["baseline"]).reindex(system=scores.system)
    return joined([scores, released])


def halves(scores: xr.Dataset) -> dict[str, xr.Dataset]:
    first = scores.system.values < "M"
    parts = {"A to L": scores.isel(system=first), "M to Z": scores.isel(system=~first)}
    return {f"{k} ({v.sizes['system']} systems)": v for k, v in parts.items() if v.sizes["system"]}


def table(scores: xr.Dataset) -> str:
    def row(own: xr.Dataset) -> list[str]:
        by_task = [own.sel(task=task) for task in own.task]
        periods = [
            f"{float(t.periods.median()):.2f} ({float(t.periods.mean()):.1f})" for t in by_task
        ]
        runaway = ", ".join(f"{float(t.runaway.mean()):.0%}" for t in by_task)
        covers = ", ".join(f"{float(t.coverage.mean()):.0%}" for t in by_task if t.coverage.count())
        intervals = (float(t.interval.median()) for t in by_task if t.interval.count())
        return [
            *periods,
            runaway,
            covers,
            ", ".join(f"{each:.2g}" for each in intervals),
            ", ".join(f"{float(t.seconds.median()):.2g}" for t in by_task),
        ]

    rows = [
        [half, LOOKS[method][0], *row(own.sel(approach=method))]
        for half, own in halves(scores).items()
        for method in own.approach.values
    ]
    tasks = [task.capitalize() for task in scores.task.values]
    others = "Run away", "Band covers", "Interval score", "Seconds"
    return markdown(["Systems", "Method", *tasks, *others], rows)


@styled
def figure(scores: xr.Dataset) -> Figure:
    parts, tasks = halves(scores), scores.task.values
    sheet, panels = Sheet.of_panels(len(parts) * len(tasks), len(tasks), 1.9)
    cells = ((half, task) for half in parts for task in tasks)
    for axes, (half, task) in zip(panels, cells, strict=True):
        for method in scores.approach.values:
            label, dashes, colour = LOOKS[method]
            periods = np.sort(parts[half].periods.sel(approach=method, task=task))
            shares = np.linspace(1, 0, len(periods) + 1)
            axes.step([0, *periods], shares, where="post", ls=dashes, color=colour, label=label)
        axes.set(
            title=f"{task.capitalize()}, {half}", xlabel="valid time (periods)", ylim=(0, 1.02)
        )
    for axes in panels[:: len(tasks)]:
        axes.set_ylabel("share of systems still valid")
    sheet.legend_below(panels[0], len(LOOKS))
    return sheet
