"""The benchmark's tables. Given a baseline, they add its figures in brackets."""

from functools import partial

import pandas as pd
import xarray as xr

from echoshift.papers.benchmark.catalogue import PARTS, SETS
from echoshift.papers.benchmark.comparison import Comparison
from echoshift.papers.tables import markdown, rounded

APPROACHES = {
    "scratch": "Scratch",
    "reuse": "Reuse",
    "linear": "Linear",
    "constant": "Constant",
    "seasonal": "Seasonal naive",
    "persistence": "Persistence",
}
STATISTICS = {
    "over_rival": "{measure} over {rival}: geometric mean",
    "over_rival_tail": "The same: 95th percentile",
    "over_rival_worst": "The same: worst {unit}",
    "over_baseline": "{measure} over the baseline's: geometric mean",
    "over_baseline_worst": "The same: worst {unit}",
    "interval_over_baseline": "Interval score over the baseline's: geometric mean",
    "coverage": "Mean coverage of the 90% band, %",
    "covered": "Share of the {unit}s with at least 80% covered, %",
    "seconds": "Seconds: geometric mean",
}
REPORTS = {
    "accurate": "Windows whose reported RMSE is within a factor of 1.5 of the test's",
    "too_high": "Those where it is higher",
    "too_low_warned": "Those where it is lower, and the report warns of that",
    "too_low": "Those where it is lower, with no warning",
    "helps": "Windows whose report says that transfer helps",
    "helps_wrongly": "Those where scratch, reuse or the linear rival has as little error",
}
_WORDS = {
    "identification": ("RMSE", "the better rival's", "test"),
    "transfer": ("MSE", "the better of scratch and reuse", "window"),
    "forecasting": ("Error", "the best rival's", "set"),
    "forecast_transfer": ("Horizon", "the better of scratch and reuse", "case"),
}


def _beside(present: float, *baseline: float, digits: int = 2) -> str:
    return rounded(present, digits) + "".join(f" ({rounded(each, digits)})" for each in baseline)


def summary(scores: xr.Dataset, baseline: xr.Dataset | None = None) -> str:
    """Return the statistics of a part, with a column of their own for any set-aside pairs."""
    whole = Comparison.of(scores, baseline)
    groups = {"Designed on": whole.only(set_aside=False), "Set aside": whole.only(set_aside=True)}
    groups = {name: each for name, each in groups.items() if len(each.present)}
    groups = groups | {"All": whole} if len(groups) > 1 else {"Ours": whole}
    columns = [list(map(each.statistics, each.versions)) for each in groups.values()]
    measure, rival, unit = _WORDS[scores.part]
    rows = [
        [
            STATISTICS[key].format(measure=measure, rival=rival, unit=unit),
            *(_beside(*(each[key] for each in versions)) for versions in columns),
        ]
        for key in columns[0][0]
    ]
    if whole.rules.by_trial:
        rows.insert(0, ["Windows", *(str(len(each.present)) for each in groups.values())])
    if "reported" in scores:
        counts = [each.reports() for each in groups.values()]
        rows += [[words, *(str(each[key]) for each in counts)] for key, words in REPORTS.items()]
    return markdown(["Statistic", *groups], rows)


def cases(scores: xr.Dataset, baseline: xr.Dataset | None = None) -> str:
    """Return a row for each case of each set."""
    both = Comparison.of(scores, baseline)
    versions = list(map(both.cases, both.versions))
    measure, present = both.rules.measure, versions[0]
    rivals = [name for name in APPROACHES if name in present[measure]]

    def ours(column: str, digits: int = 2, factor: int = 1) -> list[str]:
        values = (factor * each[column, "ours"] for each in versions)
        return list(map(partial(_beside, digits=digits), *values))

    def worst_windows(trials: pd.DataFrame) -> pd.Series:
        return both.over_rivals(trials).groupby(["set", "case"], sort=False).max()

    titles = [
        SETS[name].title + "*" * SETS[name].set_aside + f": {case}" * bool(case)
        for name, case in present.index
    ]
    columns = {"Set": titles, "Ours": ours(measure, 3)}
    columns |= {APPROACHES[n]: [rounded(each, 3) for each in present[measure, n]] for n in rivals}
    if both.rules.by_trial:
        ratios = map(worst_windows, both.versions)
        columns["Worst ratio"] = list(map(_beside, *ratios))
    else:
        columns["Ratio"] = list(map(_beside, *map(both.over_rivals, versions)))
    columns |= {"Covers, %": ours("coverage", factor=100), "Interval score": ours("interval")}
    columns["Seconds"] = ours("seconds")
    return markdown(list(columns), zip(*columns.values(), strict=True))


def report(scores: xr.Dataset, baseline: xr.Dataset) -> str:
    """Return both tables of a part, and name the sets that were left out."""
    missing = [name for name in PARTS[scores.part] if name not in scores["set"].values]
    note = [f"Left out: {', '.join(missing)}.\n"] if missing else []
    return "\n".join([cases(scores, baseline), summary(scores, baseline), *note])
