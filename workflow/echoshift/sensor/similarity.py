"""How alike a target is to the source, judged from its inputs alone."""

from collections.abc import Sequence

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment, excerpts
from echoshift.sensor.labels import features
from echoshift.sensor.source import SourceModel, input_views

MOST_ROWS = 5000  # The mean square has settled by then.


def _excess(source: SourceModel, inputs: list[Array]) -> float:
    powers = []
    for reservoir, whitening in zip(source.reservoirs, source.whitening, strict=True):
        seen = np.vstack(
            [features(reservoir.drive(each), each)[source.washout :] for each in inputs]
        )
        powers.append(np.mean((seen @ whitening) ** 2, axis=0).sum() / whitening.any(axis=0).sum())
    return float(np.exp(np.mean(np.log(powers)) / 2))


def similarity(source: SourceModel, segments: Sequence[Segment]) -> float:
    """From 1, for a target that drives the reservoirs only where the source did, down to 0.

    Whitened by the source's covariance, the source's features have a root mean square of 1. The
    target's have more, by the factor that the source readout's uncertainty grows there. This is
    one over that factor, in whichever view of the inputs is kinder.
    """
    unlabelled = [Segment.on_grid(inputs, np.zeros((len(inputs), 1))) for inputs, *_ in segments]
    pieces = excerpts(unlabelled, source.washout, MOST_ROWS)
    excesses = [
        _excess(source, [view.apply(piece.inputs) for piece in pieces])
        for view in input_views(source, segments)
    ]
    return min(1.0, 1 / min(excesses))
