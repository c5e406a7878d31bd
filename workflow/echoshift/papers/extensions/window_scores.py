"""Scoring the method for users' data on many short windows of one target."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment
from echoshift.papers.inubushi_goto.spans import Span
from echoshift.sensor.ensemble import Band, Ensemble
from echoshift.sensor.source import SourceModel

_CHUNK = 8192  # Rows at a time, to bound the memory that a hundred models take.


def recording(inputs: Array, outputs: Array, span: Span, lead: int) -> Segment:
    """A span as a user would have it: up to `lead` rows without labels, then the span itself."""
    member, start, stop = span
    first = max(start - lead, 0)
    labels = outputs[member, first:stop].copy()
    labels[: start - first] = np.nan
    return Segment.on_grid(inputs[member, first:stop], labels)


def first_reservoir(source: SourceModel) -> SourceModel:
    return replace(
        source,
        reservoirs=source.reservoirs[:1],
        readouts=source.readouts[:1],
        whitening=source.whitening[:1],
    )


def _together(models: Sequence[Ensemble]) -> Ensemble:
    """One model whose outputs are those of several one-output models with the same views."""
    readouts = np.concatenate([model.readouts for model in models], axis=-1)
    return replace(models[0], readouts=readouts, band=Band.joined([model.band for model in models]))


def score(models: Sequence[Ensemble], tests: Sequence[Segment]) -> tuple[Array, Array]:
    """Each model's mean square error and its band's coverage, on the labelled rows of `tests`."""
    # Models that scale inputs alike share the reservoirs' runs.
    groups: dict[bytes, list[int]] = {}
    for index, model in enumerate(models):
        groups.setdefault(np.array(model.views).tobytes(), []).append(index)
    errors, covered = np.zeros((2, len(models)))
    for indices in groups.values():
        joint = _together([models[index] for index in indices])
        for inputs, outputs, _ in tests:
            carry = None
            for start in range(0, len(inputs), _CHUNK):
                truth = outputs[start : start + _CHUNK]
                found, carry = joint.predict(inputs[start : start + _CHUNK], carry)
                known = ~np.isnan(truth[:, 0])
                errors[indices] += ((found.mean - truth)[known] ** 2).sum(axis=0)
                covered[indices] += ((found.low <= truth) & (truth <= found.high)).sum(axis=0)
    rows = sum(np.isfinite(test.outputs).sum() for test in tests)
    return errors / rows, covered / rows
