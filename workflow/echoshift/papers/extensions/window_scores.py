"""Scoring the soft sensor on many short windows of one target."""

from collections.abc import Sequence

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment
from echoshift.papers.inubushi_goto.spans import Span
from echoshift.sensor.ensemble import Ensemble
from echoshift.sensor.runner import Runner


def recording(inputs: Array, outputs: Array, span: Span, lead: int) -> Segment:
    """A span as a user would have it: up to `lead` rows without labels, then the span itself."""
    member, start, stop = span
    first = max(start - lead, 0)
    labels = outputs[member, first:stop].copy()
    labels[: start - first] = np.nan
    return Segment.on_grid(inputs[member, first:stop], labels)


def score(model: Ensemble, tests: Sequence[Segment]) -> tuple[float, float, float]:
    """The mean square error, and the band's coverage and mean width, past each warm-up."""
    found = [np.hstack([*Runner([model], model.washout).run(u), y]) for u, y, _ in tests]
    value, half_width, truth = (both := np.vstack(found))[~np.isnan(both).any(axis=1)].T
    residuals = value - truth
    return (
        float(np.mean(residuals**2)),
        float(np.mean(abs(residuals) <= half_width)),
        2 * half_width.mean(),
    )
