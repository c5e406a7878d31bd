"""What a fit on a user's data found, in words and as a Dataset."""

import numpy as np
import xarray as xr

from echoshift.files.labelled import labelled
from echoshift.sensor.adaptation import METHODS, Validation
from echoshift.sensor.candidates import PRIORS, VIEWS

CLEAR_GAIN = 1.1  # Smaller differences between cross-validated errors are within their noise.
_TOWARD = {
    "source": "the source readout",
    "calibrated": "the source readout with a new scale and offset",
    "none": "zero, which is plain ridge regression",
}


def verdict(validation: Validation) -> str:
    transfer, scratch, reuse = (validation.errors[method] for method in METHODS)
    offset = validation.passing_offset
    if offset**2 > transfer / 2 and CLEAR_GAIN * scratch < transfer:
        return f"Undecided: an offset of {offset:.2g} may pass, and is not learnt. Label more rows."
    if transfer >= validation.measured.var():
        return "No method beats a constant: the inputs do not predict this output."
    if scratch <= CLEAR_GAIN * transfer:
        return "Transfer does not help here: the target's rows alone do as well."
    if reuse <= CLEAR_GAIN * transfer:
        return "Transfer does not help beyond reusing the source's model as it is."
    gain = min(scratch, reuse) / transfer
    return f"Transfer helps: the error is {gain:.3g} times lower than the better alternative's."


def choice(validation: Validation) -> str:
    view, prior, rate = np.unravel_index(validation.weights.argmax(), validation.weights.shape)
    toward, scaled = _TOWARD[PRIORS[prior]], f"inputs scaled by the {VIEWS[view]}'s statistics"
    return f"μ = {validation.rates[rate]:g}, toward {toward}; {scaled}"


def summary(validations: dict[str, Validation], similarity: float, washout: int) -> str:
    lines = []
    for name, validation in validations.items():
        lines.append(f"{name}: cross-validated mean square error on {validation.rows} target rows")
        lines += [f"  {method:9}{validation.errors[method]:.3g}" for method in METHODS]
        lines += [f"  {verdict(validation)}", f"  Most weight: {choice(validation)}."]
    lines.append(
        f"Similarity of the target's inputs to the source's, from 0 to 1: {similarity:.2g}"
    )
    lines.append(
        f"Warm-up: the first {washout} rows, and as many after each gap, get no prediction."
    )
    return "\n".join(lines)


def sweep_dataset(validations: dict[str, Validation]) -> xr.Dataset:
    found = list(validations.values())
    candidates = "output view prior mu"
    return labelled(
        output=("output", list(validations), "inferred column"),
        view=("view", list(VIEWS), "whose statistics scale the inputs"),
        prior=("prior", list(PRIORS), "what the readout is pulled toward"),
        mu=("mu", found[0].rates, "transfer rate μ"),
        approach=("approach", list(METHODS), "how the readout was found"),
        mse=(
            f"{candidates} fold",
            [each.fold_errors for each in found],
            "error on a held-out fold",
        ),
        weight=(candidates, [each.weights for each in found], "share in the model"),
        approach_mse=(
            "output approach",
            [[each.errors[m] for m in METHODS] for each in found],
            "cross-validated error",
        ),
    )
