"""What each rule of the estimators is worth: the benchmark's errors with that one rule taken out.

FOLDER holds the data of docs/benchmark.md. No set that was set aside is run.
"""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from harness import header, row

# isort: split
import click
import joblib
import numpy as np
import pandas as pd
from scipy.stats import gmean

from echoshift import Forecaster, TransferESN
from echoshift.forecast.choice import in_order
from echoshift.learning.adapt import Adaptation, Correction
from echoshift.learning.search import search
from echoshift.models.coordinates import trends
from echoshift.papers.benchmark import catalogue, identification, series, transfer
from echoshift.papers.benchmark.measures import Answer, judged
from echoshift.papers.chaos_benchmark.scores import TASKS, cases, valid_periods
from echoshift.tasks.forecasts import NONLINEAR_HANDICAP

NOTICEABLE = 1.02  # A smaller ratio of errors counts as no change.
LARGE = "wiener_hammerstein", "silverbox"  # They take minutes, and one family wins outright.


class Rule(NamedTuple):
    """`patches` take the rule out. Their keys name objects within the package."""

    name: str
    patches: dict[str, object]
    measure: str = "error"


def best_alone(stacking, risks, members):
    return np.tile(np.arange(len(risks)) == risks.argmin(), (members, 1)).T


def nothing(*arguments):
    return None


def corrections_without_pooling(self, corrections=Adaptation.corrections, pooled=True):
    return corrections(self, pooled=False)


def without_bonus(candidates):
    plain = [replace(c, handicap=1) if c.family == "autoregression" else c for c in candidates]
    return in_order(plain)


def without_handicap(candidates):
    plain = [replace(c, caution=1 / NONLINEAR_HANDICAP) if c.nodes else c for c in candidates]
    return in_order(plain)


SENSOR = [
    Rule("Dead times", {"sensor.source.LONGEST_MEMORY": 0, "sensor.target.LONGEST_MEMORY": 0}),
    Rule("Idle inputs are dropped", {"sensor.searching._with_fewer_inputs": lambda found: found}),
    Rule("A Granger cause stays", {"sensor.searching.granger_causes": lambda *_: False}),
    Rule("Folds follow a repeating input", {"tasks.free_runs.period_of": lambda inputs: 0}),
    Rule("An integrator needs a clear lead", {"sensor.blending._may_drift": nothing}),
    Rule("The simpler of two alike models", {"sensor.blending.ALIKE": 0}),
    Rule("Several candidates answer", {"sensor.blending.combine": best_alone}),
    Rule(
        "Falling back on the linear model",
        {"sensor.blending.fall_back": nothing, "sensor.runner.fall_back": nothing},
    ),
    Rule("The band's regimes", {"sensor.band.CLEARER": 0}, "interval"),
]
ADAPTATION = [
    Rule("Forgetting counts", {"learning.adapt.FORGETTING": 0}),
    Rule("Gains by chance count", {"learning.adapt.CHANCE": 0}),
    Rule("Pooling", {"learning.adapt.Adaptation.corrections": corrections_without_pooling}),
    Rule("A source in other units", {"learning.adapt.OTHER_UNITS": np.inf}),
]
FORECASTER = [
    Rule("The logarithm", {"forecast.warp._log_error": lambda values: np.nan}),
    Rule("A shift in level", {"forecast.levels._step": lambda values, *_: np.zeros(len(values))}),
    Rule("The trend", {"forecast.fitting.trends": lambda data: 0 * trends(data)}),
    Rule("A nonlinear model's handicap", {"forecast.fitting.in_order": without_handicap}),
    Rule("The autoregressions' bonus", {"forecast.fitting.in_order": without_bonus}),
    Rule("Breakdowns count", {"forecast.choice.INSTABILITY": 1}),
]


def remembering(stack):
    """Do each search and each correction of the same data once, since few rules change those."""
    memory, correction = {}, Adaptation._correction

    def recalled(work, task, *details):
        key = joblib.hash((task.inputs, task.outputs, task.washout, task.folds, details))
        if key not in memory:
            memory[key] = task, [replace(each, refit=cache(each.refit)) for each in work()]
        first, found = memory[key]
        return [replace(each, task=task if each.task is first else each.task) for each in found]

    def searched(families, task, report=nothing, earlier=None):
        def work():
            return search(families, task, report, earlier).values()

        return {each.family: each for each in recalled(work, task, [f.name for f in families])}

    def corrected(self, family, view, pull):
        def work():
            return correction(self, family, view, pull).candidates

        found = recalled(work, view, family.name, pull.pooling, view.shown)
        return Correction(family, view, pull, found)

    for module in ("sensor.searching", "forecast.fitting"):
        stack.enter_context(patch(f"echoshift.{module}.search", searched))
    stack.enter_context(patch.object(Adaptation, "_correction", corrected))


def ablated(name: str, rules: list[Rule], score: Callable[[], dict]):
    """Return the ratio of each rule's measure, without the rule, to that with all rules."""
    logging.disable(logging.WARNING)
    with ExitStack() as stack:
        remembering(stack)
        whole, found = score(), []
        for rule in rules:
            with ExitStack() as patched:
                for target, value in rule.patches.items():
                    patched.enter_context(patch(f"echoshift.{target}", value))
                found.append((name, rule.name, score()[rule.measure] / whole[rule.measure]))
    return found


def identified(name, folder):
    system = identification.SETS[name](folder)

    def score():
        run = partial(transfer.answer, TransferESN().fit(*system.training))
        return identification.tested(run, system, system.tests[""])

    return ablated(name, SENSOR, score)


def transferred(name, folder):
    """Adapt to a pair's first two windows, which are among its shortest."""
    pair = transfer.pair_of(name, folder)
    source = transfer.fitted(pair.source)

    def score(window):
        model = source.adapt(*window.target)
        return transfer.tested(partial(transfer.answer, model), window, pair.lead)

    windows = (partial(score, window) for window in pair.windows[:2])
    return [found for each in windows for found in ablated(name, SENSOR + ADAPTATION, each)]


def forecast(name, folder):
    def score(task):
        model = Forecaster(basis=task.basis).fit(task.histories[0])
        found = Answer(np.vstack(model.predict(task.histories, task.steps)))
        return judged(found, task.truth, task.histories[0].mean(axis=0), task.measure, task.scale)

    tasks = list(series.SETS[name](folder))
    tasks = tasks[:: 1 + len(tasks) // 20]
    return [found for task in tasks for found in ablated(name, FORECASTER, partial(score, task))]


def chaotic(task, folder):
    """Forecast every seventh system. Its error is one over its valid time, plus a period."""

    def score(case):
        found = Forecaster().fit(case.given).predict(case.given, len(case.truth))
        return {"error": 1 / (1 + valid_periods(found, case.truth))}

    with np.load(folder / catalogue.CHAOS_FILE) as file:
        chosen = [next(cases(task, file[system].astype(float))) for system in file.files[::7]]
    name = f"dysts, {task}"
    return [found for case in chosen for found in ablated(name, FORECASTER, partial(score, case))]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1)
@click.option("--cores", default=1)
@click.option("--out", type=click.Path(), help="A CSV file for the ratio of every trial.")
def main(folder, parts, cores, out):
    def sets(part):
        return [n for n in catalogue.available(part, folder, "designed_on") if n not in LARGE]

    work = {
        "identification": (identified, sets("identification")),
        "transfer": (transferred, sets("transfer")),
        "forecasting": (forecast, sets("forecasting")),
        "chaos": (chaotic, TASKS),
    }
    jobs = [joblib.delayed(work[p][0])(name, folder) for p in parts or work for name in work[p][1]]
    rows = [each for found in joblib.Parallel(cores)(jobs) for each in found]
    trials = pd.DataFrame(rows, columns=["set", "rule", "ratio"])
    if out:
        trials.to_csv(out, index=False)
    header("Rule", "Sets", "Worse without it", "Better", "Mean ratio", "Worst set")
    for rule, own in trials.groupby("rule", sort=False):
        ratios = own.groupby("set").ratio.agg(gmean)
        counts = len(ratios), sum(ratios > NOTICEABLE), sum(ratios < 1 / NOTICEABLE)
        worst = f"{ratios.max():.2f}, {ratios.idxmax()}" if ratios.max() > NOTICEABLE else ""
        row(rule, *counts, f"{gmean(ratios):.2f}", worst)


if __name__ == "__main__":
    main()
