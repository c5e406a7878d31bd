"""How alike a target is to the source, judged from its inputs alone."""

from collections.abc import Sequence

import numpy as np

from echoshift.esn.segments import Segment, excerpts
from echoshift.sensor.candidates import views
from echoshift.sensor.source import SourceModel

MOST_ROWS = 5000  # The mean square has settled by then.


def similarity(source: SourceModel, segments: Sequence[Segment]) -> float:
    """From 1, for a target that drives a reservoir only where the source did, down to 0.

    Whitened by the source's covariance, the source's features have a root mean square of 1. The
    target's have more, by the factor that the source readout's uncertainty grows there. This is
    one over that factor, in whichever scaling of the inputs is kinder.
    """
    features, whitening = source.families[0].features[0], source.whitening
    washout = min(source.washout, max(len(each.inputs) for each in segments) // 2)
    unlabelled = [Segment.on_grid(inputs, np.zeros((len(inputs), 1))) for inputs, *_ in segments]
    pieces, powers = excerpts(unlabelled, washout, MOST_ROWS), []
    for view in views(source, segments).values():
        blocks = (
            features.driven(view.apply(piece.inputs), piece.outputs, washout) for piece in pieces
        )
        seen = np.vstack([block for each in blocks for _, block in each])
        powers.append(np.mean((seen @ whitening) ** 2, axis=0).sum() / whitening.any(axis=0).sum())
    return min(1.0, float(min(powers)) ** -0.5)
