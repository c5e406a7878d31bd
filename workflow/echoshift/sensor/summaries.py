"""What is kept of a fit's validation, for its report and its plot."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from echoshift.esn.readout import Array
from echoshift.learning.adapt import Correction
from echoshift.learning.family import Candidate
from echoshift.models.feedback import Feedback
from echoshift.models.state_space import StateSpace
from echoshift.sensor.blending import Mixture, task_of
from echoshift.sensor.inputs import influences
from echoshift.sensor.outcome import Outcome
from echoshift.sensor.validation import Sweep, Validation
from echoshift.tasks.forecasts import with_margin
from echoshift.tasks.free_runs import FreeRuns

KEPT_ROWS = 4000  # Of the held-out predictions, which is plenty for a plot.
_ORIGINS = {
    "reuse": "the source's {}",
    "transfer": "the source's {}, corrected on the target",
    "pooling": "the source's {}, fitted to source and target",
}


def _described(found: Candidate, adapted: bool) -> str:
    model, name = found.held_out[0].models[0], found.family.replace("space", "space model")
    if found.origin == "reuse":
        return _ORIGINS["reuse"].format(name) + ", rescaled" * (found.caution != 1)
    if isinstance(model, StateSpace):
        name += f" of order {model.order}" + f" with {model.nodes} nodes" * bool(model.nodes)
    elif isinstance(model, Feedback) and name in ("linear", "delay network"):
        inputs, fed_back = model.features.input_lags, model.features.output_lags
        name += " filter" * (name == "linear") + f" on {inputs} row{'s' * (inputs > 1)} of inputs"
        name += f" and {fed_back} of its own answers" * bool(fed_back)
    return _ORIGINS.get(found.origin, "{}, from the target alone" if adapted else "{}").format(name)


def _composition(model: Mixture, output: int, adapted: bool) -> str:
    """Return what an output's model consists of, with the largest share first."""
    shares = defaultdict[str, float](float)
    for each, weights in model.used:
        shares[_described(each, adapted)] += weights[output]
    parts = sorted(shares.items(), key=lambda part: -part[1])
    return "; ".join(f"{share:.0%} {name}" for name, share in parts if share)


def _unvisited(labelled: Array, source: FreeRuns) -> float:
    """Return the share of the source's rows with an input far from the labelled range."""
    known = np.vstack([each.inputs for each in source.recorded])[:, source.view.columns]
    low, high = with_margin(labelled.min(axis=0), labelled.max(axis=0))[:, source.view.columns]
    return float(((known < low) | (known > high)).any(axis=1).mean())


def validations(
    outcome: Outcome,
    methods: Mapping[str, Mixture],
    sweeps: Sequence[Sweep] = (),
    source: FreeRuns | None = None,
) -> list[Validation]:
    """Summarise each output. The first of `methods` is the model."""
    model, found = outcome.plain, []
    task, adapted = model.task, "transfer" in methods
    inputs = np.vstack([each.inputs for each in task.recorded])
    band, (value, spread, doubt) = outcome.mixtures[0].band, model.held_out
    half_widths = band.half_widths(value, spread, doubt, inputs[task.validated])
    unvisited = _unvisited(inputs[task.scored], source) if source else 0.0
    heaviest, _ = max(model.used, key=lambda pair: pair[1].sum())
    view, influence = task_of(heaviest).view, np.ones((inputs.shape[1], len(task.units)))
    dead_times = np.zeros(inputs.shape[1])
    dead_times[view.columns] = view.dead_times
    if inputs.shape[1] > 1:
        influence[view.columns] = influences(task_of(heaviest), heaviest.held_out)
    folds = {
        name: task.fold_errors(task.view.outputs.apply(each.held_out[0])) * task.units**2
        for name, each in methods.items()
    }
    for output, labels in enumerate(task.labels.T):
        rows = np.flatnonzero(~np.isnan(labels))
        rows = rows[np.argsort(task.validated[rows])]
        kept = rows[np.linspace(0, len(rows) - 1, min(KEPT_ROWS, len(rows))).astype(int)]
        started = float(outcome.measured.errors[output])
        found.append(
            Validation(
                errors={name: float(each.errors[output]) for name, each in methods.items()},
                rows=int(np.isfinite(task.outputs[task.scored, output]).sum()),
                measured=labels[kept],
                predicted=model.held_out[0, kept, output],
                half_width=half_widths[kept, output],
                choice=_composition(model, output, adapted),
                method_folds={name: errors[:, output] for name, errors in folds.items()},
                sweep=sweeps[output] if sweeps else None,
                places=task.validated[kept].astype(float),
                started_error=started if outcome.depends_on_start else None,
                influences=influence[:, output],
                dead_times=dead_times,
                drift=float(band.drifts[output]),
                unvisited=unvisited,
            )
        )
    return found


def sweeps(
    corrections: Sequence[Correction], views: Mapping[str, FreeRuns], model: Mixture
) -> list[Sweep]:
    """Return each output's errors against μ, for the family that is best under Eq. 3 alone."""
    plain = [each for each in corrections if not each.pull.pooling]
    if not plain:
        return []
    family = min(plain, key=lambda each: min(c.error for c in each.candidates)).family
    paths = [each for each in plain if each.family is family]
    names = [
        name
        for each in paths
        for name, view in views.items()
        if view.view is task_of(each.candidates[0]).view
    ]
    rates = np.array([each.settings["ridge"] for each in paths[0].candidates])
    errors = (
        np.array([[[c.errors for c in each.candidates]] for each in paths]) * model.task.units**2
    )
    errors[np.isinf(errors)] = np.nan  # A hopeless rate is given up after its first fold.
    weights = np.zeros((*errors.shape[:3], errors.shape[-1]))
    for found, share in model.used:
        if (found.family, found.origin) == (family.name, "transfer"):
            view = [each.view for each in paths].index(found.task)
            weights[view, 0, rates == found.settings["ridge"]] = share
    return [
        Sweep(names, ["source"], rates, errors[..., output], weights[..., output])
        for output in range(errors.shape[-1])
    ]
