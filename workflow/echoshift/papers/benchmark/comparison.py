"""A part's scores beside its rivals' and any baseline's: case by case, and in a few statistics."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import gmean

from echoshift.papers.benchmark.catalogue import SETS

RELIABLE = 1.5  # The factor within which a report's RMSE counts as right.
TRIAL = ["set", "case", "trial"]


class Rules(NamedTuple):
    """How a part is summed up.

    The best of the `rivals` is what our `measure` is divided by, and that ratio is raised to
    `power`. `average` joins the trials of a case. The statistics are taken over all trials if
    `by_trial`, and otherwise over the cases.
    """

    rivals: list[str]
    measure: str = "error"
    power: int = 1
    average: str = "mean"
    by_trial: bool = False


RULES = {
    "identification": Rules(["linear", "constant"]),
    "transfer": Rules(["scratch", "reuse"], power=2, average="median", by_trial=True),
    "forecasting": Rules(["linear", "seasonal", "persistence"]),
    "forecast_transfer": Rules(["scratch", "reuse"], "horizon"),
}


def _by_trial(scores: xr.Dataset) -> pd.DataFrame:
    """Return a row for each trial, in their order, and a column for each measure and approach."""
    rows = scores.to_dataframe()
    trials = pd.MultiIndex.from_frame(rows[TRIAL].drop_duplicates())
    return rows.pivot(index=TRIAL, columns="approach").reindex(trials)


class Comparison(NamedTuple):
    """The present scores, and any baseline's on the same trials and with the same rivals."""

    rules: Rules
    present: pd.DataFrame
    baseline: pd.DataFrame | None = None

    @classmethod
    def of(cls, scores: xr.Dataset, baseline: xr.Dataset | None = None) -> Comparison:
        """Take the scores of one part, and those of the last release to set beside them."""
        if baseline is None:
            return cls(RULES[scores.part], _by_trial(scores))
        present, old = _by_trial(scores), _by_trial(baseline)
        rivals = present.drop(columns=old.columns, errors="ignore")
        return cls(RULES[scores.part], present, rivals.join(old))

    @property
    def versions(self) -> list[pd.DataFrame]:
        """The present scores, and then any baseline's."""
        return [self.present] if self.baseline is None else [self.present, self.baseline]

    def only(self, set_aside: bool) -> Comparison:
        """Return the comparison on the sets that are set aside, or on the others."""
        chosen = [SETS[name].set_aside == set_aside for name, _, _ in self.present.index]
        baseline = None if self.baseline is None else self.baseline[chosen]
        return self._replace(present=self.present[chosen], baseline=baseline)

    def cases(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Return the average over the trials of each case."""
        return trials.groupby(["set", "case"], sort=False).agg(self.rules.average)

    def over_rivals(self, scores: pd.DataFrame) -> pd.Series:
        """Return our measure over the best rival's, for each row of trials or of cases."""
        rivals = scores[self.rules.measure].reindex(columns=self.rules.rivals)
        best = rivals.max(axis=1) if self.rules.measure == "horizon" else rivals.min(axis=1)
        return (scores[self.rules.measure, "ours"] / best) ** self.rules.power

    def reports(self) -> dict[str, int]:
        """Count the windows by how the sensor's report compares with the test."""
        ours, errors = self.present.xs("ours", axis=1, level=1), self.present["error"]
        ratio, helps = ours.error / ours.reported, ours.helps == 1
        counted = {
            "accurate": ratio.between(1 / RELIABLE, RELIABLE),
            "too_high": ratio < 1 / RELIABLE,
            "too_low_warned": (ratio > RELIABLE) & (ours.warned == 1),
            "too_low": (ratio > RELIABLE) & (ours.warned == 0),
            "helps": helps,
            "helps_wrongly": helps & (errors.drop(columns="ours").min(axis=1) <= ours.error),
        }
        return {name: int(windows.sum()) for name, windows in counted.items()}

    def statistics(self, trials: pd.DataFrame) -> dict[str, float]:
        """Sum up `present` or `baseline`. Ratios are joined by their geometric mean."""
        rules = self.rules
        own = trials if rules.by_trial else self.cases(trials)
        worst, tail = (np.min, 0.05) if rules.measure == "horizon" else (np.max, 0.95)
        ours, rivals = own.xs("ours", axis=1, level=1), self.over_rivals(own)
        found = {
            "over_rival": gmean(rivals),
            "over_rival_tail": np.quantile(rivals, tail),
            "over_rival_worst": worst(rivals),
            "coverage": 100 * ours.coverage.mean(),
            "covered": 100 * (ours.coverage >= 0.8).mean(),
            "seconds": gmean(ours.seconds),
        }
        if self.baseline is not None:
            old = self.baseline if rules.by_trial else self.cases(self.baseline)
            change = ours / old.xs("ours", axis=1, level=1)
            gain = change[rules.measure] ** rules.power
            found["over_baseline"] = gmean(gain)
            found["over_baseline_worst"] = worst(gain)
            found["interval_over_baseline"] = gmean(change.interval)
        if not rules.by_trial:
            del found["over_rival_tail"]  # There are too few cases for a percentile.
        return {name: float(value) for name, value in found.items()}
