"""Benchmarks that need outside data or packages, from the scores kept in resources/benchmarks."""

import re
from typing import Any

import numpy as np
import xarray as xr

from echoshift.papers.benchmark.comparison import Comparison
from echoshift.papers.chaos_benchmark.summary import LOOKS, halves
from echoshift.papers.tables import markdown, rounded, with_interval
from echoshift.papers.uncertainty import Estimate, bootstrap

SHORT_KEYS = {
    "silverbox_multisine": "silverbox",
    "battery_first_cycle": "battery",
    "battery_2000_rows": "battery_corner",
}


def _quoted_part(scores: xr.Dataset) -> dict[str, Any]:
    whole, found = Comparison.of(scores), dict[str, Any]()
    for (name, case), row in whole.cases(whole.present)[whole.rules.measure].iterrows():
        key = "_".join([name, *re.sub(r"[,']", "", case).split()])
        found |= {f"{SHORT_KEYS.get(key, key)}.{k}": rounded(v, 3) for k, v in row.items()}
    for group, each in {"": whole, "_set_aside": whole.only(set_aside=True)}.items():
        if len(each.present):
            key = scores.part + group
            found[f"{key}.trials"] = len(each.present)
            found[f"{key}.sets"] = len(each.present.index.unique("set"))
            found |= {f"{key}.{k}": v for k, v in each.statistics(each.present).items()}
    return found


def quoted_parts(files: list[xr.Dataset]) -> dict[str, Any]:
    """Return the figures of one estimator, from the record of each of its parts.

    The keys are CASE.APPROACH, such as mirror_500_rows.ours or tanks.linear, and PART.STATISTIC,
    such as transfer.over_rival or transfer_set_aside.over_rival.
    """
    found = {key: value for part in map(_quoted_part, files) for key, value in part.items()}
    return found | {"commit": files[0].attrs["commit"][:7]}


def _valid_times(scores: xr.Dataset) -> Estimate:
    """Medians shaped (method, task), with intervals over the systems."""
    periods = scores.periods.transpose("system", "approach", "task")
    return bootstrap(lambda each: np.median(each, axis=0), periods)


def chaos_table(chaos: xr.Dataset) -> str:
    rows = []
    for half, scores in halves(chaos).items():
        times = _valid_times(scores)
        for index, method in enumerate(scores.approach.values):
            own = scores.sel(approach=method).mean("system")
            cells = [with_interval(times.at((index, task))) for task in range(own.sizes["task"])]
            shares = (
                ", ".join(f"{100 * each:.0f}" for each in values.dropna("task").values) or "–"
                for values in (own.runaway, own.coverage)
            )
            rows.append([half * (index == 0), LOOKS[method][0], *cells, *shares])
    tasks = [task.capitalize() for task in chaos.task.values]
    return markdown(["Systems", "Method", *tasks, "Run away, %", "Band covers, %"], rows)


def quoted_chaos(chaos: xr.Dataset) -> dict[str, Any]:
    """Return the valid times on the systems that had no part in the design."""
    *_, scores = halves(chaos).values()
    times = _valid_times(scores)
    return {
        f"{task}.{method}": times.at((row, column))
        for row, method in enumerate(scores.approach.values)
        for column, task in enumerate(scores.task.values)
    } | {"systems": scores.sizes["system"], "commit": chaos.attrs["commit"][:7]}
