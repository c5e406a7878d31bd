"""How well a sensor rebuilds a field: one error for all of its points."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.fields.sensing import FieldSensor
from echoshift.recordings.forms import Data
from echoshift.recordings.training import in_rows_of
from echoshift.sensor.prediction import whole_answer
from echoshift.sensor.report import MEANINGS, caveats, model_lines, scores, verdict
from echoshift.sensor.validation import Validation

_MEANINGS = MEANINGS | {"linear": "linear stochastic estimation, on the same rows"}


def whole_validation(fitted: FieldSensor) -> Validation:
    """Return the modes' validations as that of the field, with what they leave out."""
    assert fitted.outputs
    modal, squared_unit = fitted.sensor.validations, fitted.outputs.grid.unit**2
    first, values = modal[0], len(fitted.basis.mean)
    deviation = np.sqrt(squared_unit * fitted.whole([each.measured.var() for each in modal]))
    folds = {n: [each.method_folds[n] for each in modal] for n in first.method_folds}
    errors = {name: fitted.whole([each.errors[name] for each in modal]) for name in first.errors}
    return replace(
        first,
        errors={name: float(squared_unit * each) for name, each in errors.items()},
        method_folds={name: squared_unit * fitted.whole(each) for name, each in folds.items()},
        measured=np.array([-deviation, deviation]),  # It stands for the field's variance.
        predicted=np.full(2, np.nan),
        half_width=np.full(2, np.nan),
        drift=squared_unit * sum(each.drift for each in modal) / values,
        started_error=None,
        sweep=None,
        places=None,
        influences=None,
    )


def compared(fitted: FieldSensor, X: Data, y: Data) -> Iterator[Array]:
    """Yield blocks of the true snapshots, their predictions and their half-widths.

    Each is shaped (3, row, value). A snapshot between two rows of the inputs goes with the later.
    """
    assert fitted.outputs
    grid, variances = fitted.outputs.grid, fitted.error_variances()
    inputs, runs = fitted.read(X)[0], grid.runs(fitted.field(y))
    if len(inputs) != len(runs):
        raise ValueError(f"X has {len(inputs)} sequences, but y has {len(runs)}")
    for given, run in zip(inputs, runs, strict=True):
        answer = whole_answer(fitted.sensor, given)
        snapshots = in_rows_of(given, run.holding(np.arange(float(len(run)))[:, None]))[:, 0]
        rows = np.flatnonzero(np.isfinite(snapshots + answer.value[:, 0]))
        for own in (rows[k : k + grid.block_rows] for k in range(0, len(rows), grid.block_rows)):
            widths = fitted.half_widths(answer.low[own], answer.high[own], variances)
            truth = grid.read(run, snapshots[own].astype(int))
            yield np.array([truth, fitted.basis.rows(answer.value[own]), widths])


class Scores(NamedTuple):
    """On a test, in the user's units."""

    error: float  # The mean square.
    variance: float  # About each point's own mean.
    coverage: float
    snapshots: int

    @classmethod
    def of(cls, fitted: FieldSensor, X: Data, y: Data) -> Scores:
        assert fitted.outputs
        sums, snapshots = np.zeros((5, len(fitted.basis.mean))), 0
        for truth, value, half_width in compared(fitted, X, y):
            known, anomalies = np.isfinite(truth), truth - fitted.basis.mean
            covered = abs(value - truth) <= half_width
            sums += np.nansum([known, anomalies, anomalies**2, (value - truth) ** 2, covered], 1)
            snapshots += int(known.any(axis=1).sum())
        if not snapshots:
            raise ValueError(
                f"too few rows: no snapshot lies past the warm-up of {fitted.sensor.washout} rows"
            )
        counts, firsts, seconds, errors, covered = sums
        variance = np.sum(seconds - firsts**2 / np.maximum(counts, 1))
        share = fitted.outputs.grid.unit**2 / counts.sum()
        return cls(share * errors.sum(), share * variance, covered.sum() / counts.sum(), snapshots)


def report(fitted: FieldSensor, tested: Scores | None = None) -> str:
    assert fitted.outputs
    found, sensor, grid = whole_validation(fitted), fitted.sensor, fitted.outputs.grid
    variance, domain = found.measured.var(), "target" if fitted.source else "source"
    lines = [f"{grid.subject}: cross-validated on {found.rows} {domain} rows"]
    lines += [f"  {'':10}{'RMSE':10}R²"]
    for method, error in found.errors.items():
        lines += [f"  {method:10}{scores(error, variance)} {_MEANINGS[method]}"]
    if tested:
        lines += [
            f"  {'test':10}{scores(*tested[:2])} the model, on {tested.snapshots} held-out rows",
            f"  The 90% band covers {tested.coverage:.0%} of their values.",
        ]
    left = 100 * grid.unit**2 * fitted.basis.remainders.mean() / variance
    lines += [f"  {verdict(found)}", *caveats(found)]
    if fitted.source and not sensor.target:
        lines += ["  The source's modes do not suit the target, so it was learnt alone."]
    lines += model_lines(found.choice, f"Model: {fitted.basis.rank} modes of the field, by")
    lines += [f"  The modes leave out {left:.2g}% of the variance."]
    lines += [f"Warm-up: the first {sensor.washout} steps, and as many after a gap, are empty."]
    return "\n".join(lines)
