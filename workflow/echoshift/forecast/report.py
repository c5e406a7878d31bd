"""What a tuned forecaster's validation found, in words."""

from collections.abc import Sequence

import numpy as np

from echoshift.forecast.tuned import Tuned
from echoshift.recordings.columns import Column

MOST_COLUMNS, MOST_LEADS = 6, 5  # What a terminal shows legibly.
_FAMILIES = {
    "linear": "a linear model",
    "analogues": "analogues, copied from the data",
    "kernel": "kernel ridge regression",
    "reservoir": "a reservoir",
    "linear state space": "a linear state-space model",
    "state space": "a state-space model",
    "cubic state space": "a state-space model with cubic nodes",
}
_ORIGINS = {
    "fit": "",
    "scratch": ", from the target alone",
    "reuse": ", the source's, unchanged",
    "transfer": ", the source's, corrected on the target",
}


def horizon_sentence(tuned: Tuned) -> str:
    def span(rival: str) -> str:
        steps = tuned.skill.horizon(rival)
        bound = "at least " if steps == tuned.skill.leads[-1] else ""
        return f"for {bound}{steps} step{'s' * (steps != 1)}"

    mean = "the trend line" if tuned.coordinates.slopes.any() else "the mean"
    return f"Held-out forecasts beat persistence {span('persistence')}, and {mean} {span('mean')}."


def summary(tuned: Tuned, columns: Sequence[Column]) -> str:
    skill, lines = tuned.skill, []
    shown = np.unique(np.linspace(0, len(skill.leads) - 1, MOST_LEADS).round().astype(int))
    for index, column in enumerate(columns[:MOST_COLUMNS]):
        lines += [f"{column}: RMSE of held-out forecasts"]
        lines += [f"  {'steps ahead':13}" + "".join(f"{lead:<10}" for lead in skill.leads[shown])]
        for method, errors in zip(skill.methods, skill.rmse[:, shown, index], strict=True):
            lines += [f"  {method:13}" + "".join(f"{error:<10.3g}" for error in errors)]
        if slope := tuned.coordinates.slopes[index]:
            lines += [f"  It has a trend of {slope:+.3g} a step, which the forecast follows."]
    if len(columns) > MOST_COLUMNS:
        lines += [f"{len(columns) - MOST_COLUMNS} more columns are not shown."]
    settings = ", ".join(
        f"{k.replace('_', ' ')} {float(f'{v:.4g}'):g}" for k, v in tuned.settings.items()
    )
    lines += [
        horizon_sentence(tuned),
        f"Model: {_FAMILIES[tuned.family]}{_ORIGINS[tuned.origin]} ({settings}).",
        f"Rows that a history needs: {tuned.washout}.",
    ]
    return "\n".join(line.rstrip() for line in lines)
