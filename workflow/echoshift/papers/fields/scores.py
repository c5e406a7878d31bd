"""The scores of the experiments on fields, as the workflow stores them."""

import pandas as pd
import xarray as xr

from echoshift.files.labelled import labelled
from echoshift.papers.fields import kuramoto, plane

_MEANINGS = {
    "set": "name of the experiment",
    "case": "which of its targets",
    "trial": "number of the target's draw, or of the test's block",
    "approach": "method",
    "rows": "snapshots of the target that it has learnt from",
    "valid": "mean valid time in Lyapunov times",
    "spectrum": "summed error of a free run's spectrum, over the variance",
    "broken": "1 if that run broke down",
    "error": "mean square error over the variance",
}


def _stored(scores: pd.DataFrame, scored_by: str) -> xr.Dataset:
    scores = scores.reindex(columns=list(_MEANINGS))
    columns = {name: ("row", scores[name].tolist(), text) for name, text in _MEANINGS.items()}
    return labelled(**columns).assign_attrs(scored_by=scored_by)


def of_kuramoto(scored_by: str) -> xr.Dataset:
    return _stored(kuramoto.score(), scored_by)


def of_plane(source: xr.Dataset, target: xr.Dataset, scored_by: str) -> xr.Dataset:
    return _stored(plane.score(source, target), scored_by)
