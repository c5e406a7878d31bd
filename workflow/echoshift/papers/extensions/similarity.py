"""How well the similarity of a Lorenz target to its source predicts the gain from transfer."""

import numpy as np
import xarray as xr
from scipy.stats import rankdata

from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment
from echoshift.files.labelled import labelled
from echoshift.papers.extensions.window_scores import recording, score
from echoshift.papers.inubushi_goto.spans import split
from echoshift.papers.uncertainty import bootstrap
from echoshift.sensor.similarity import similarity
from echoshift.sensor.source import fit_source
from echoshift.sensor.target import Target
from echoshift.systems import lorenz

SOURCE_RHO, INTERVAL = 28, 0.01  # Inubushi & Goto's source.
WINDOW_ROWS, TEST_ROWS = 500, 10_000  # Their window, and twenty times as much to test on.


def _series(rho: float, rows: int, seed: int) -> tuple[Array, Array]:
    series = lorenz.simulate(rows * INTERVAL, INTERVAL, rho, seed=seed)
    return series.x.values[..., None], series.z.values[..., None]


def _rank_correlation(pairs: Array) -> float:
    """Spearman's, of values shaped (..., 2)."""
    return float(np.corrcoef(rankdata(pairs.reshape(-1, 2).T, axis=1))[0, 1])


def over_rho(rho: list[float], windows: int, source_rows: int) -> xr.Dataset:
    """Each window's similarity comes from its own inputs, and its gain from the test data."""
    x, z = _series(SOURCE_RHO, source_rows, seed=0)
    source, _ = fit_source([Segment.on_grid(x[0], z[0])], longest_washout=WINDOW_ROWS)
    rows = (windows + 1) * WINDOW_ROWS + TEST_ROWS
    layout = split(1, rows, 1, WINDOW_ROWS, TEST_ROWS, WINDOW_ROWS, windows)
    alike, gains = [], []
    for value in sorted(rho):
        x, z = _series(value, rows, seed=1)
        samples, tests = (
            [recording(x, z, span, WINDOW_ROWS) for span in spans] for spans in layout
        )
        adaptations = (Target(source, [sample]) for sample in samples)
        pairs = [[each.ensemble(each.outcome(mu)) for mu in (0, None)] for each in adaptations]
        alike.append([similarity(source, [sample]) for sample in samples])
        gains.append([score(alone, tests)[0] / score(both, tests)[0] for alone, both in pairs])
    correlation, *interval = bootstrap(_rank_correlation, np.stack([alike, gains], axis=-1))
    return labelled(
        rho=("rho", sorted(rho), "ρ of the target"),
        similarity=("rho sample", alike, "similarity of a window's inputs to the source's"),
        gain=("rho sample", gains, "test error from scratch, over that of transfer"),
        rank_correlation=("", correlation, "Spearman's, over windows"),
        rank_interval=("end", interval, "its 95% interval, over the targets"),
    )
