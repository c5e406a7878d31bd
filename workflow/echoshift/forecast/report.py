"""What a tuned forecaster's validation found, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.forecast.backtest import Backtest
from echoshift.forecast.climate import STEPS, Climate
from echoshift.forecast.skill import Skill
from echoshift.forecast.tuned import Tuned
from echoshift.recordings.columns import Column

MOST_COLUMNS, MOST_LEADS = 6, 5  # What a terminal shows legibly.
_FAMILIES = {
    "linear": "a linear model",
    "analogues": "analogues, copied from the data",
    "autoregression": "an average of linear autoregressions",
    "flow": "a differential equation, started from its filtered state",
    "kernel": "kernel ridge regression",
    "reservoir": "a reservoir",
    "linear state space": "a linear state-space model",
    "state space": "a state-space model",
    "cubic state space": "a state-space model with cubic nodes",
}
_BROKE_DOWN = "broke down. From there on, they are scored as the data's mean"
ORIGINS = {
    "fit": "",
    "scratch": ", from the target alone",
    "reuse": ", the source's, unchanged",
    "transfer": ", the source's, corrected on the target",
}


def horizon_sentence(skill: Skill, trended: bool | np.bool_ = False) -> str:
    def span(rival: str) -> str:
        first, last = skill.lead_over(rival)
        bound = "at least " if last == skill.leads[-1] else ""
        if first > 1:
            return f"from step {first} to {bound}{last}" if first < last else f"at step {last}"
        return f"for {bound}{last} step{'s' * (last != 1)}" if last else "at no step"

    mean = "the trend line" if trended else "the mean"
    return (
        f"Held-out forecasts clearly beat persistence {span('persistence')}, "
        f"and {mean} {span('mean')}."
    )


def _table(leads: NDArray[Any], errors: Mapping[str, Array], shown: NDArray[Any]) -> list[str]:
    rows = {"steps ahead": [f"{lead:<10}" for lead in leads[shown]]}
    rows |= {name: [f"{each:<10.3g}" for each in own[shown]] for name, own in errors.items()}
    return [f"  {name:13}{''.join(cells)}".rstrip() for name, cells in rows.items()]


def skill_table(skill: Skill, column: int) -> list[str]:
    shown = np.unique(np.linspace(0, len(skill.leads) - 1, MOST_LEADS).round().astype(int))
    errors = dict(zip(skill.methods, skill.rmse[..., column], strict=True))
    return _table(skill.leads, errors, shown)


def settings_text(settings: Mapping[str, float]) -> str:
    return ", ".join(f"{k.replace('_', ' ')} {float(f'{v:.4g}'):g}" for k, v in settings.items())


def model_phrase(tuned: Tuned) -> str:
    logarithm = ", for the logarithm" * (tuned.warp.knees is not None)
    family = _FAMILIES[tuned.family]
    return f"{family}{logarithm}{ORIGINS[tuned.origin]} ({settings_text(tuned.settings)})"


def history_sentence(count: int, unit: str) -> str:
    last = f"{count} {unit}s" if count > 1 else unit
    return f"A forecast needs the last {last} of its history."


def _climate_lines(climate: Climate) -> list[str]:
    runs = f"Long forecasts of {STEPS:,} steps"
    if climate.broken == 1:
        return [f"{runs} all break down, so use this model only for short forecasts."]
    lines = [
        f"{runs} overlap the data's histogram by {climate.histogram:.0%}, "
        f"and its spectrum by {climate.spectrum:.0%}."
    ]
    if climate.broken:
        lines += [f"That leaves out the {climate.broken:.0%} of them that break down."]
    if np.isfinite(climate.exponent):
        lines += [f"The model's largest Lyapunov exponent is {climate.exponent:.2g} a step."]
    return lines


def summary(tuned: Tuned, columns: Sequence[Column]) -> str:
    skill, lines = tuned.skill, []
    relative = "" if tuned.warp.knees is None else ", as a share of the value"
    for index, column in enumerate(columns[:MOST_COLUMNS]):
        lines += [f"{column}: RMSE of held-out forecasts{relative}"]
        lines += skill_table(skill, index)
        if slope := tuned.coordinates.slopes[index]:
            change = f"{slope:+.2%}" if relative else f"{slope:+.3g}"
            lines += [f"  It has a trend of {change} a step, which the forecast follows."]
        if tuned.warp.shifts and np.ptp(tuned.warp.shifts[index].levels):
            lines += ["  Its level shifted once. A forecast keeps the level of its history's end."]
    if len(columns) > MOST_COLUMNS:
        lines += [f"{len(columns) - MOST_COLUMNS} more columns are not shown."]
    lines += [horizon_sentence(skill, tuned.coordinates.slopes.any())]
    if skill.breakdowns:
        lines += [f"{skill.breakdowns:.0%} of them {_BROKE_DOWN}."]
    lines += [f"Model: {model_phrase(tuned)}."]
    lines += _climate_lines(tuned.climate) if tuned.climate else []
    return "\n".join([*lines, history_sentence(tuned.washout, "row")])


def backtest_summary(test: Backtest, columns: Sequence[Column]) -> str:
    leads, lines = np.arange(1, len(test.rmse) + 1), []
    shown = np.unique(np.geomspace(1, len(leads), MOST_LEADS).round().astype(int)) - 1
    for index, column in enumerate(columns[:MOST_COLUMNS]):
        errors = {"model": test.rmse[:, index], "persistence": test.persistence[:, index]}
        lines += [f"{column}: RMSE on the test, from {test.starts} starts"]
        lines += _table(leads, errors, shown)
        lines += [f"  The 90% band holds {test.coverage[index]:.0%} of the test's values."]
    if test.breakdowns:
        lines += [f"{test.breakdowns} of those forecasts {_BROKE_DOWN}."]
    return "\n".join(lines)
