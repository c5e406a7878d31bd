"""The recorded scores: how results become the record, and whether the record is up to date."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xarray as xr

from echoshift.files import netcdf
from echoshift.files.atomic import replacing
from echoshift.papers.benchmark.catalogue import PARTS, record_file
from echoshift.papers.chaos_benchmark.summary import joined

OF_THE_ESTIMATORS = ["ours", "reuse", "scratch", "echoshift"]  # The other approaches are rivals.
SAME_TRAJECTORIES = 0.99  # The least share of the systems.
RERUN = "make benchmark ARGS=\"--config 'benchmark={{data: FOLDER, parts: [{}]}}'\" && make record"


def check(records: list[xr.Dataset], digests: dict[str, str]) -> str:
    """Return what was checked. Raise if other code than the present one made a part's record.

    `digests` has the present digest of each part, in the order of `records`.
    """
    made_by = (record.attrs.get("scored_by") for record in records)
    stale = [part for part, old in zip(digests, made_by, strict=True) if old != digests[part]]
    if stale:
        parts = ", ".join(stale)
        raise ValueError(
            f"the code has changed since the scores of {parts} were recorded. With the data of "
            f"docs/benchmark.md in FOLDER, run: {RERUN.format(parts)}"
        )
    return "".join(f"{part}: recorded by the present code, {digests[part]}\n" for part in digests)


def _require_all(wanted: set[str], found: xr.DataArray) -> None:
    if missing := sorted(wanted - set(found.values.tolist())):
        raise ValueError(f"it lacks {', '.join(missing[:5])}{' and more' * (len(missing) > 5)}")


def with_recorded_rivals(scores: xr.Dataset, recorded: xr.Dataset) -> xr.Dataset:
    """Return new scores on the dysts systems, with the recorded ones of rivals that were not run.

    Those hold only for the same trajectories. Parroting does no more than copy rows, so its scores
    tell whether the trajectories are the same. On another processor, a rare one may differ.
    """
    _require_all(set(recorded.system.values), scores.system)
    _require_all({"echoshift"}, scores.approach)
    kept = recorded.drop_sel(approach=scores.approach.values, errors="ignore")
    if not kept.sizes["approach"]:
        return scores
    _require_all({"parroting"}, scores.approach)
    new, old = xr.align(
        *(each.periods.sel(approach="parroting") for each in (scores, recorded)), join="outer"
    )
    if np.isclose(new, old).all(axis=-1).mean() < SAME_TRAJECTORIES:
        raise ValueError(
            "its trajectories differ from the recorded ones, so it needs every method, "
            f"{' and '.join(kept.approach.values)} too"
        )
    return joined([scores, kept])


def _store(scores: xr.Dataset, path: Path) -> None:
    """Unlike `netcdf.write`, this keeps the commit and the libraries that made the scores."""
    with replacing(path) as partial:
        scores.drop_encoding().to_netcdf(partial)


def _complete(part: str, scores: xr.Dataset, folder: Path, digest: str) -> xr.Dataset:
    if scores.attrs.get("scored_by") != digest:
        raise ValueError("the code has changed since it ran")
    if part == "chaos":
        return with_recorded_rivals(scores, netcdf.read(record_file(folder, part)))
    _require_all(set(PARTS.get(part, ())), scores["set"])
    return scores


def record(results: Path, folder: Path, digests: dict[str, str]) -> Iterator[str]:
    """Copy each part's results to `folder` if they are whole and up to date, and say so."""
    for part, digest in digests.items():
        try:
            if not (file := results / f"benchmark/{part}.nc").exists():
                raise ValueError(f"there is no {file}")
            _store(_complete(part, netcdf.read(file), folder, digest), record_file(folder, part))
        except ValueError as reason:
            yield f"{part} is not recorded: {reason}."
        else:
            yield f"{part} is recorded."


def make_baseline(folder: Path, part: str) -> None:
    """Make the estimators' rows of a part's record the baseline that later code is set beside."""
    scores = netcdf.read(record_file(folder, part))
    own = {scores.approach.dims[0]: scores.approach.isin(OF_THE_ESTIMATORS).values}
    _store(scores.isel(own), record_file(folder / "baseline", part))
