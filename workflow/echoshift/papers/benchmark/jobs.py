"""One set's scores as the workflow stores them."""

from importlib import import_module
from pathlib import Path

import pandas as pd
import xarray as xr

from echoshift.files.labelled import labelled

_MEANINGS = {
    "set": "name of the set",
    "case": "which of the set's tests, or which kind of window",
    "trial": "number of the window or the series",
    "approach": "method",
    "error": "error on the test, by the set's own measure",
    "horizon": "mean prediction horizon",
    "coverage": "share of the true values within the 90% band",
    "interval": "mean interval score of that band",
    "seconds": "time on one core",
    "reported": "RMSE that the report gives, from cross-validation",
    "warned": "1 if the report says why another recording may have more error",
    "helps": "1 if the report says that transfer helps",
}


def as_dataset(scores: pd.DataFrame, **attributes: str) -> xr.Dataset:
    """Return a table of scores as a Dataset, whose one dimension is `row`."""
    columns = {name: ("row", scores[name].tolist(), _MEANINGS[name]) for name in scores}
    return labelled(**columns).assign_attrs(attributes)


def scored(part: str, name: str, folder: str, scored_by: str, **batch: int) -> xr.Dataset:
    """Return the scores of a set or of one batch of it, marked with the digest `scored_by`.

    Only the part's own module is imported, so that a job depends on no other part's code.
    """
    scores = import_module(f"echoshift.papers.benchmark.{part}").score(name, Path(folder), **batch)
    return as_dataset(scores, part=part, scored_by=scored_by)


def gathered(sets: list[xr.Dataset]) -> xr.Dataset:
    """Return the scores of a part's jobs together. Their digests are kept only if they agree."""
    return xr.concat(sets, "row", combine_attrs="drop_conflicts")
