"""Which of a file's columns a command means, and whether any of them is a field."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import xarray as xr

from echoshift.fields.field import MEMBER
from echoshift.fields.opening import open_file, snapshot_files, time_dimension
from echoshift.files.netcdf import is_netcdf
from echoshift.recordings.columns import Column, Pattern, folded, named_alike
from echoshift.recordings.options import Reading
from echoshift.recordings.reading import sheets


def _dataset(path: Path) -> xr.Dataset | None:
    """Open a NetCDF file, or the first of a folder's, without decoding its times."""
    path = snapshot_files(path)[0] if path.is_dir() else path
    return open_file(path, decode_times=False) if path.is_file() and is_netcdf(path) else None


def expanded(path: Path, how: Reading, *groups: Sequence[str]) -> list[list[str]]:
    """Return each group of names, with any pattern such as `u*` replaced by what it matches.

    A pattern passes over the time, the runs, and any column that has been named already.
    """
    names = [name for group in groups for name in group]
    patterns = [name for name in names if "*" in name or "?" in name]
    if not patterns or not (path.is_file() or path.is_dir()):
        return list(map(list, groups))
    if (data := _dataset(path)) is not None:
        with data:
            timed = list(data.data_vars)
            with suppress(ValueError):  # One snapshot of a folder need have no time.
                along = time_dimension(data, how.time)
                timed = [name for name in timed if along in data[name].dims]
            columns = [Column.of(str(name)) for name in timed]
    else:
        wanted = [(Pattern if name in patterns else Column).of(name) for name in names]
        try:
            columns = next(sheets(path, wanted, how)).columns
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    spoken_for = [*set(names) - set(patterns), "time", *filter(None, (how.time, how.runs))]
    taken = {folded(Column.of(name).bare) for name in spoken_for}

    def matches(name: str) -> list[str]:
        if name not in patterns:
            return [name]
        found = [columns[index] for index in named_alike(Pattern.of(name), columns)]
        if not (found := [each for each in found if folded(each.bare) not in taken]):
            known = ", ".join(map(str, columns))
            raise ValueError(f"{path}: {name!r} matches no further column of {known}")
        taken.update(folded(each.bare) for each in found)
        return [each.name for each in found]

    return [[found for name in group for found in matches(name)] for group in groups]


def has_field(path: Path, names: Sequence[str], how: Reading) -> bool:
    """Whether a path is a folder of snapshots, or any of these variables lies in space."""
    if path.is_dir():
        return True
    if (data := _dataset(path)) is None:
        return False
    with data:
        arrays = list(data.values())
        columns = [Column.of(str(each.name)) for each in arrays]
        chosen = (arrays[k] for name in names for k in named_alike(Column.of(name), columns))
        return any(
            sum(size > 1 for name, size in each.sizes.items() if name != (how.runs or MEMBER)) > 1
            for each in chosen
        )


def has_output_field(path: Path, outputs: Sequence[str], runs: str | None) -> bool:
    """The same for names that may be patterns. A fault in the file is left to the job to report."""
    with suppress(ValueError, OSError):
        how = Reading(runs=runs)
        return has_field(path, expanded(path, how, outputs)[0], how)
    return False
