"""What a fit found, in words and as a Dataset."""

from math import ceil
from typing import NamedTuple

import numpy as np
import xarray as xr
from scipy.special import stdtrit

from echoshift.esn.readout import Array
from echoshift.files.labelled import labelled
from echoshift.learning.adapt import CHANCE
from echoshift.models.state_space import SETTLING
from echoshift.sensor.model import Recordings, Sensor
from echoshift.sensor.prediction import at_labels
from echoshift.sensor.validation import Validation

NOTABLE_GAIN = 1.2  # In the mean square: a tenth in the error.
RELIABLE = 1.5  # The factor within which the report's RMSE should hold, or it says why not.
CORNER = 0.05  # Of the source's rows. If more are unvisited, the folds do not speak for them.
MOST_INPUTS = 8  # That are listed by name.
MEANINGS = {
    "model": "the model",
    "transfer": "the model",
    "scratch": "from the target alone",
    "reuse": "the source's model, unchanged",
    "linear": "the best linear model, on the same rows",
    "corrected": "the source's linear model, corrected",
}
_RIVALS = {
    "scratch": "a model of the target alone",
    "reuse": "the source's model",
    "linear": "a linear model",
}


class Tested(NamedTuple):
    """What `prediction.at_labels` gives for held-out recordings."""

    plain: Array
    started: Array | None  # With their first outputs shown, if the model depends on its start.

    @classmethod
    def of(cls, sensor: Sensor, X: Recordings, y: Recordings) -> Tested:
        depends = any(each.started_error is not None for each in sensor.validations)
        enough = any(np.isfinite(each.values).sum(axis=0).min() > 2 * SETTLING for each in y)
        started = at_labels(sensor, X, y, SETTLING) if depends and enough else None
        return cls(at_labels(sensor, X, y), started)


def _gain(validation: Validation, rival: str) -> tuple[float, float, float]:
    """The rival's mean square error over the model's, with its bounds from the folds."""
    model, folds = next(iter(validation.errors)), validation.method_folds
    gain = (validation.errors[rival] + 1e-300) / (validation.errors[model] + 1e-300)
    if not folds:
        return 0, gain, np.inf
    ratios = np.log((folds[rival] + 1e-300) / (folds[model] + 1e-300))
    ratios = ratios[np.isfinite(ratios)]
    if len(ratios) < 2:
        return 0, gain, np.inf
    factor = np.exp(stdtrit(len(ratios) - 1, 0.95) * ratios.std(ddof=1) / np.sqrt(len(ratios)))
    return gain / factor, gain, gain * factor


def verdict(validation: Validation) -> str:
    errors = validation.errors
    error, started = next(iter(errors.values())), validation.started_error
    if started is not None and RELIABLE**2 * started < error:
        return (
            "This output depends on where it starts, which the inputs do not tell. Give its first "
            "values, or a sample now and then, as `measured`."
        )
    if RELIABLE**2 * errors.get("scratch", np.inf) < min(error, CHANCE * validation.drift):
        return (
            "Undecided: the target differs from the source, but that may be temporary, since "
            "errors of this size come and go in the source too. Label a longer period."
        )
    if min(errors.values()) >= validation.measured.var():
        return "No method beats a constant: the inputs do not predict this output."
    adapted = "transfer" in errors
    rivals = [name for name in errors if name in _RIVALS]
    rival = min(rivals, key=errors.__getitem__)
    least, gain, most = _gain(validation, rival)
    if least > NOTABLE_GAIN * (1 + CHANCE * validation.drift / error):
        lead = "Transfer helps" if adapted else "The nonlinear model helps"
        return f"{lead}: its RMSE is {gain**0.5:.2g} times lower than that of {_RIVALS[rival]}."
    if most < NOTABLE_GAIN:
        alone = "Transfer does not help here: the target's rows alone do as well."
        return {
            "scratch": alone,
            "reuse": "Transfer does not help beyond reusing the source's model as it is.",
            "linear": alone if adapted else "A linear filter does as well.",
        }[rival]
    # The uncertainty of the gain's logarithm falls as one over the root of the rows.
    more = np.clip((np.log(most / gain) / (abs(np.log(gain / NOTABLE_GAIN)) + 1e-9)) ** 2 - 1, 1, 9)
    rows = float(f"{ceil(more * validation.rows):.1g}")
    return (
        f"Undecided: these rows cannot tell whether it beats {_RIVALS[rival]}. "
        f"About {rows:,.0f} more labelled rows should settle that."
    )


def caveats(found: Validation) -> list[str]:
    """Return the reasons why another recording may have much more error than the folds."""
    error, lines = next(iter(found.errors.values())), []
    if found.unvisited > CORNER:
        lines += [
            f"  The labels cover only a corner: {found.unvisited:.0%} of the source's rows have "
            "inputs far from them. The error there is unknown. Label more of the range."
        ]
    if CHANCE * found.drift > (RELIABLE**2 - 1) * error:
        lines += [
            f"  The source has errors of about {found.drift**0.5:.2g} that last as long as this "
            "target, and which its folds cannot show. Label a longer period."
        ]
    return lines


def _inputs(names: list[str], found: Validation) -> list[str]:
    """Return the lines on which inputs matter, and after what dead time."""
    lines = []
    if found.influences is not None and len(names) > 1:
        order = np.argsort(-found.influences, kind="stable")
        used = [
            f"{names[i]} {found.influences[i] ** 0.5:.2g}"
            for i in order
            if found.influences[i] != 1
        ]
        idle = [names[i] for i in order if found.influences[i] == 1]
        for lead, listed in (
            ("Inputs, by how many times the RMSE grows without each", used),
            ("Not used", idle),
        ):
            more = f" and {len(listed) - MOST_INPUTS} more" * (len(listed) > MOST_INPUTS)
            lines += [f"  {lead}: {', '.join(listed[:MOST_INPUTS])}{more}."] * bool(listed)
    if found.dead_times is not None and found.dead_times.any():
        delays = [f"{n} by {d:.0f} rows" for n, d in zip(names, found.dead_times, strict=True) if d]
        lines += [f"  The model delays {', '.join(delays)}, for a dead time."]
    return lines


def model_lines(choice: str, lead: str = "Model:") -> list[str]:
    """Return what a model consists of, with a line for each part of a committee."""
    if len(parts := choice.split("; ")) == 1:
        return [f"  {lead} {choice.removeprefix('100% ')}."]
    return [f"  {lead} a committee of", *(f"    {each}" for each in parts)]


def _test_lines(tested: Array, output: int, name: str, meaning: str) -> list[str]:
    truth, value, low, high = tested[:, ~np.isnan(tested[0, :, output]), output]
    errors = scores(np.mean((value - truth) ** 2), truth.var())
    covered, width = np.mean((low <= truth) & (truth <= high)), np.mean(high - low)
    return [
        f"  {name:10}{errors} {meaning}, on {len(truth)} held-out rows",
        f"  The 90% band covers {covered:.0%} of them; its mean width is {width:.3g}.",
    ]


def scores(mean_square: float, variance: float) -> str:
    return f"{mean_square**0.5:<10.3g}{1 - mean_square / variance if variance else np.nan:<10.6g}"


def summary(sensor: Sensor, tested: Tested | None = None) -> str:
    lines, adapted = [], sensor.target != []
    started = f"the model, after {SETTLING} measured rows"
    for index, (column, found) in enumerate(
        zip(sensor.outputs.columns, sensor.validations, strict=False)
    ):
        variance, domain = found.measured.var(), "target" if adapted else "source"
        lines += [
            f"{column}: cross-validated on {found.rows} {domain} rows",
            f"  {'':10}{'RMSE':10}R²",
        ]
        for method, error in found.errors.items():
            lines += [f"  {method:10}{scores(error, variance)} {MEANINGS[method]}"]
        if found.started_error is not None:
            lines += [f"  {'started':10}{scores(found.started_error, variance)} {started}"]
        if tested:
            lines += _test_lines(tested.plain, index, "test", "the model")
        if tested and tested.started is not None:
            lines += _test_lines(tested.started, index, "test", started)
        lines += [f"  {verdict(found)}"]
        lines += caveats(found)
        lines += [*model_lines(found.choice), *_inputs(sensor.inputs.names, found)]
    if adapted:
        lines += [
            f"Similarity of the target's inputs to the source's (0 to 1): {sensor.similarity:.2g}"
        ]
    lines += [f"Warm-up: the first {sensor.washout} steps, and as many after a gap, are empty."]
    return "\n".join(lines)


def _errors_of(name: str, found: Validation) -> xr.Dataset:
    dataset = labelled(
        output=("output", [name], "inferred column"),
        approach=("approach", list(found.errors), "how the model was found"),
        approach_mse=("output approach", [list(found.errors.values())], "cross-validated error"),
    )
    if not (sweep := found.sweep):
        return dataset
    candidates = "output view prior mu"
    return dataset.merge(
        labelled(
            view=("view", sweep.views, "offsets and gains in which the source sees the target"),
            prior=("prior", sweep.priors, "what the weights are pulled toward"),
            mu=("mu", sweep.rates, "transfer rate μ"),
            mse=(f"{candidates} fold", [sweep.fold_errors], "error on a held-out fold"),
            weight=(candidates, [sweep.weights], "share in the model"),
        )
    )


def sweep_dataset(sensor: Sensor) -> xr.Dataset:
    """Return every output's errors. One that was not tried at some rate or view is NaN there."""
    parts = list(map(_errors_of, sensor.outputs.names, sensor.validations))
    return xr.merge(parts, join="outer", compat="no_conflicts")
