"""How alike a target is to the source, judged from its inputs alone."""

from collections.abc import Sequence

import numpy as np

from echoshift.esn.readout import Array, Regression
from echoshift.esn.segments import Segment, excerpts
from echoshift.models.network import View
from echoshift.sensor.source import KEPT_ROWS, SourceModel, reservoirs_of
from echoshift.sensor.views import input_scalings


def similarity(source: SourceModel, segments: Sequence[Segment]) -> float:
    """From 1, for a target that drives a reservoir only where the source did, down to 0.

    Whitened by the source's covariance, the source's features have a root mean square of 1. The
    target's have more, by the factor that the source readout's uncertainty grows there. This is
    one over that factor, in whichever scaling of the inputs is kinder.
    """
    features, home = reservoirs_of(source)[0].features, source.task

    def driven(recorded: Sequence[Segment], view: View) -> Array:
        washout = min(home.washout, max(len(each.inputs) for each in recorded) // 2)
        labelled = [Segment.on_grid(u, np.zeros((len(u), len(home.units)))) for u, *_ in recorded]
        pieces = map(view.apply, excerpts(labelled, washout, 2 * KEPT_ROWS))
        return np.vstack([x for u, y, _ in pieces for _, x in features.driven(u, y, washout)])

    known = driven(home.recorded, home.view)
    whitening = Regression.of([(known, known[:, :0])]).whitening()
    scalings = input_scalings(home.view.inputs, np.vstack([each.inputs for each in segments]))
    powers = (
        np.mean((driven(segments, home.view._replace(inputs=each)) @ whitening) ** 2, axis=0).sum()
        for each in scalings.values()
    )
    return min(1.0, float(min(powers) / whitening.any(axis=0).sum()) ** -0.5)
