"""The comparison's errors and their ratios, with intervals over the windows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from echoshift.papers.tables import markdown, rounded, with_interval
from echoshift.papers.uncertainty import Estimate, bootstrap

METHODS = {
    "filter": "Linear filter",
    "filter_transfer": "Filter with transfer",
    "paper_scratch": "Original, μ = 0",
    "paper": "Original",
    "scratch": "Scratch",
    "reuse": "Reuse",
    "transfer": "Ours",
}


@dataclass(frozen=True)
class Case:
    """One source and target. A window's scores are medians over the seeds."""

    scores: xr.Dataset

    @classmethod
    def of(cls, seeds: list[xr.Dataset]) -> Case:
        return cls(xr.concat(seeds, "seed").median("seed", keep_attrs=True, skipna=False))

    @property
    def label(self) -> str:
        return str(self.scores.attrs["label"])

    @property
    def lengths(self) -> list[int]:
        return self.scores.rows.values.tolist()

    @property
    def usual(self) -> xr.Dataset:
        return self.scores.sel(rows=self.scores.attrs["window_rows"])

    @cached_property
    def _ratios(self) -> Estimate:
        """Of median errors: (numerator, denominator, length). A last denominator is 1."""

        def ratios(errors: Any) -> Any:
            medians = np.vstack([np.median(errors, axis=0), np.ones(errors.shape[2])])
            return medians[:, None] / medians

        return bootstrap(ratios, self.scores.mse.transpose("sample", "approach", "rows").values)

    def error(self, method: str, over: str | None = None, rows: int | None = None) -> Estimate:
        """A method's median error, or its ratio to another's on the same windows."""
        methods = [*self.scores.approach.values, None]
        length = self.lengths.index(rows or self.scores.attrs["window_rows"])
        return self._ratios.at((methods.index(method), methods.index(over), length))


def cases_of(seeds: dict[str, list[xr.Dataset]]) -> list[Case]:
    """Cases of the same source and target are told apart by what they infer from what."""
    cases = [Case.of(each) for each in seeds.values()]
    labels = [case.label for case in cases]
    return [
        Case(case.scores.assign_attrs(label=f"{case.label}, {case.scores.attrs['task']}"))
        if labels.count(case.label) > 1
        else case
        for case in cases
    ]


def table(**seeds: list[xr.Dataset]) -> str:
    """The errors at each case's usual window, and what our gain over the paper is owed to."""
    errors, gains = [], []
    pairs = ("paper", "transfer"), ("paper", "scratch"), ("scratch", "transfer")
    for case in cases_of(seeds):
        medians = (rounded(case.error(method).value) for method in METHODS)
        band = f"{float(case.usual.coverage.mean()):.0%}", rounded(float(case.usual.width.median()))
        errors.append([case.label, case.usual.sizes["sample"], *medians, *band])
        gains.append([case.label, *(with_interval(case.error(*pair)) for pair in pairs)])
    header = ["Case", "Windows", *METHODS.values(), "Band covers", "Width / σ"]
    causes = ["Case", "Original / ours", "From the model", "From transfer"]
    return markdown(header, errors) + "\n" + markdown(causes, gains)


def windows_table(**seeds: list[xr.Dataset]) -> str:
    pairs = {
        "Filter / original": ("filter", "paper"),
        "Filter with transfer / original": ("filter_transfer", "paper"),
        "Filter / ours": ("filter", "transfer"),
        "Scratch / ours": ("scratch", "transfer"),
    }
    rows = [
        [
            case.label,
            f"{rows * case.scores.attrs['interval']:g}",
            *(with_interval(case.error(*pair, rows)) for pair in pairs.values()),
        ]
        for case in cases_of(seeds)
        if len(case.lengths) > 1
        for rows in case.lengths
    ]
    return markdown(["Case", "Window", *pairs], rows)
