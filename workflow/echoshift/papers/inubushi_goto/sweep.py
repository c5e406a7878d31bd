"""The μ-sweep: errors of all training windows, summarised."""

import xarray as xr

from echoshift.files.labelled import labelled

_OF_SOURCE = ("input", "output", "source", "source_length")
_OF_TEST = ("target", "window", "test_length")


def aggregate(batches: list[xr.Dataset], source: xr.Dataset, test: xr.Dataset) -> xr.Dataset:
    """`mse` and its quartiles are those of reservoir 0.

    As in the paper, the best μ is chosen on the test data. Ridge gets the same favour.
    """
    errors = xr.concat([batch.drop_vars("weights") for batch in batches], "sample")
    shown = errors.realization_mse.isel(realization=0, drop=True)
    lower, median, upper = shown.quantile([0.25, 0.5, 0.75], "sample").values
    medians, ridge = errors.realization_mse.median("sample"), errors.ridge_mse.median("sample")
    summary = labelled(
        mse=("sample mu", shown.values, "test mean square error"),
        median=("mu", median, "median of mse over the samples"),
        lower_quartile=("mu", lower, "first quartile of mse"),
        upper_quartile=("mu", upper, "third quartile of mse"),
        best_mu=("realization", medians.idxmin("mu").values, "μ of the lowest median test error"),
        best_mse=("realization", medians.min("mu").values, "median error at the best μ"),
        scratch_mse=("realization", medians.values[:, 0], "median error at μ = 0"),
        reuse_mse=("realization", medians.values[:, -1], "median error at μ = ∞"),
        best_ridge_mse=("realization", ridge.min("mu").values, "median error of the best ridge"),
    )
    sweep = errors.assign(summary).assign(memory_of_start=test.memory_of_start)
    sweep.attrs = {key: source.attrs[key] for key in _OF_SOURCE}
    return sweep.assign_attrs({key: test.attrs[key] for key in _OF_TEST})
