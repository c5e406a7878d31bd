"""The tables of the experiments on fields, and the numbers that the article quotes of them."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.papers.tables import markdown, with_interval
from echoshift.papers.uncertainty import Estimate, student

_CASES = {"longer": "Same equation", "dispersive": "With dispersion"}
_APPROACHES = {
    "persistence": "persistence",
    "reuse": "the source's model",
    "linear": "linear estimation",
    "scratch": "the target alone",
    "transfer": "transfer",
}


def _mean(values: Any) -> Estimate:
    return student(np.mean(values), np.std(values, ddof=1) / np.sqrt(len(values)), len(values))


def _geometric(values: Any) -> Estimate:
    return Estimate(*np.exp(_mean(np.log(values))))


def _groups(scores: xr.Dataset, name: str) -> dict[Any, pd.DataFrame]:
    """Return an experiment's trials by case, rows and approach, in the order of the tables."""
    table = scores.to_dataframe()
    groups = dict(list(table[table["set"] == name].groupby(["case", "rows", "approach"])))
    order = sorted(groups, key=lambda k: (k[0] != "longer", k[1], list(_APPROACHES).index(k[2])))
    return {key: groups[key].set_index("trial") for key in order}


def kuramoto_table(scores: xr.Dataset) -> str:
    rows = [
        [
            *(_CASES[case], count, _APPROACHES[approach], with_interval(_mean(own.valid))),
            *(with_interval(_geometric(100 * own.spectrum)), int(own.broken.sum())),
        ]
        for (case, count, approach), own in _groups(scores, "kuramoto").items()
    ]
    names = "Valid time (Lyapunov times)", "Error of the spectrum (%)", "Breakdowns"
    return markdown(["Target", "Snapshots", "Model", *names], rows)


def plane_table(scores: xr.Dataset) -> str:
    rows = [
        [count, _APPROACHES[approach], with_interval(_mean(own.error))]
        for (_, count, approach), own in _groups(scores, "plane").items()
    ]
    return markdown(["Snapshots at 64³", "Model", "MSE over variance"], rows)


def quoted_fields(scores: xr.Dataset) -> dict[str, Any]:
    """Keys are such as longer.0.reuse.valid, and plane.100.transfer_over_linear."""
    found: dict[str, Any] = {"commit": scores.attrs["commit"][:7]}
    for (case, rows, approach), own in _groups(scores, "kuramoto").items():
        found[f"{case}.{rows}.{approach}.valid"] = _mean(own.valid)
        found[f"{case}.{rows}.{approach}.spectrum"] = _geometric(100 * own.spectrum)
    errors = {key[1:]: own.error for key, own in _groups(scores, "plane").items()}
    for (rows, approach), own in errors.items():
        found[f"plane.{rows}.{approach}"] = _mean(own)
        if rows and approach != "linear":
            ratio = _geometric(own / errors[rows, "linear"])
            found[f"plane.{rows}.{approach}_over_linear"] = ratio
    return found
