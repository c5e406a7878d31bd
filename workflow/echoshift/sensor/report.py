"""What a fit found, in words and as a Dataset."""

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.files.labelled import labelled
from echoshift.sensor.model import Sensor
from echoshift.sensor.validation import Validation

STUDENT = 2.13  # One-sided 95%, for five folds.
NOTABLE_GAIN = 1.2  # In the mean square: a tenth in the error.
CORNER = 0.05  # Of the source's range. If more is unvisited, the folds do not speak for it.
_MEANINGS = {
    "model": "the model",
    "transfer": "the model",
    "scratch": "from the target alone",
    "reuse": "the source's model, unchanged",
    "linear": "the best linear filter, on the same rows",
}


def _gain(validation: Validation, rival: str) -> tuple[float, float, float]:
    """The rival's mean square error over the model's, with its bounds from the folds."""
    model, folds = next(iter(validation.errors)), validation.method_folds
    gain = (validation.errors[rival] + 1e-300) / (validation.errors[model] + 1e-300)
    if not folds:
        return 0, gain, np.inf
    ratios = np.log((folds[rival] + 1e-300) / (folds[model] + 1e-300))
    factor = np.exp(STUDENT * ratios.std(ddof=1) / np.sqrt(len(ratios)))
    return gain / factor, gain, gain * factor


def verdict(validation: Validation) -> str:
    errors, offset = validation.errors, validation.passing_offset
    error = next(iter(errors.values()))
    if validation.unvisited > CORNER:
        return "Undecided: the labels cover only a corner of the source's range. Label more of it."
    if offset**2 > error / 2:
        return f"Undecided: an offset of {offset:.2g} may pass, and is not learnt. Label more rows."
    if error >= validation.measured.var():
        return "No method beats a constant: the inputs do not predict this output."
    adapted = "transfer" in errors
    rival = min(("scratch", "reuse"), key=errors.__getitem__) if adapted else "linear"
    least, gain, most = _gain(validation, rival)
    if least > NOTABLE_GAIN:
        lead = "Transfer helps" if adapted else "The nonlinear model helps"
        return f"{lead}: its RMSE is {gain**0.5:.2g} times lower than that of {rival}."
    if most < NOTABLE_GAIN:
        return {
            "scratch": "Transfer does not help here: the target's rows alone do as well.",
            "reuse": "Transfer does not help beyond reusing the source's model as it is.",
            "linear": "A linear filter does as well.",
        }[rival]
    return f"Undecided: the folds cannot tell the model from {rival}."


def _scores(mean_square: float, variance: float) -> str:
    return f"{mean_square**0.5:<10.3g}{1 - mean_square / variance if variance else np.nan:<10.6g}"


def summary(sensor: Sensor, tested: Array | None = None) -> str:
    """`tested` is what `prediction.at_labels` gives for held-out recordings."""
    lines, adapted = [], sensor.target != []
    for index, (column, found) in enumerate(
        zip(sensor.outputs.columns, sensor.validations, strict=False)
    ):
        lines += [
            f"{column}: cross-validated on {found.rows} {'target' if adapted else 'source'} rows"
        ]
        lines += [f"  {'':10}{'RMSE':10}R²"]
        for method, error in found.errors.items():
            lines += [f"  {method:10}{_scores(error, found.measured.var())} {_MEANINGS[method]}"]
        if tested is not None:
            truth, value, low, high = tested[:, ~np.isnan(tested[0, :, index]), index]
            scores = _scores(np.mean((value - truth) ** 2), truth.var())
            lines += [f"  {'test':10}{scores} the model, on {len(truth)} held-out rows"]
            covered = np.mean((low <= truth) & (truth <= high))
            width = np.mean(high - low)
            lines += [
                f"  The 90% band covers {covered:.0%} of them; its mean width is {width:.3g}."
            ]
        lines += [
            f"  {verdict(found)}",
            f"  {'Most weight' if adapted else 'Model'}: {found.choice}.",
        ]
    if adapted:
        lines += [
            f"Similarity of the target's inputs to the source's (0 to 1): {sensor.similarity:.2g}"
        ]
    lines += [f"Warm-up: the first {sensor.washout} steps, and as many after a gap, are empty."]
    return "\n".join(lines)


def sweep_dataset(sensor: Sensor) -> xr.Dataset:
    found, candidates = sensor.validations, "output view prior mu"
    errors = [list(each.errors.values()) for each in found]
    dataset = labelled(
        output=("output", sensor.outputs.names, "inferred column"),
        approach=("approach", list(found[0].errors), "how the model was found"),
        approach_mse=("output approach", errors, "cross-validated error"),
    )
    if not (sweeps := [each.sweep for each in found if each.sweep]):
        return dataset
    views = min(len(each.views) for each in sweeps)  # Those that all outputs have.
    return dataset.merge(
        labelled(
            view=("view", sweeps[0].views[:views], "scaling of the inputs"),
            prior=("prior", sweeps[0].priors, "what the readout is pulled toward"),
            mu=("mu", sweeps[0].rates, "transfer rate μ"),
            mse=(
                f"{candidates} fold",
                [s.fold_errors[:views] for s in sweeps],
                "error on a held-out fold",
            ),
            weight=(candidates, [s.weights[:views] for s in sweeps], "share in the model"),
        )
    )
