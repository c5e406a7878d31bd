"""Tables that a library has read already: DataFrames, and workbooks, Parquet and MATLAB files."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from echoshift.recordings.columns import Column, locate, named_alike
from echoshift.recordings.options import Reading
from echoshift.recordings.recording import Sheet
from echoshift.recordings.table import read_table

WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods"


def sheet_of(frame: pd.DataFrame) -> Sheet:
    """Any index but the plain row numbers becomes the last column, and the likeliest time."""
    units = frame.attrs.get("units", {})
    columns = [Column.of(str(name), units.get(name, "")) for name in frame.columns]
    index = frame.index.to_timestamp() if isinstance(frame.index, pd.PeriodIndex) else frame.index
    if isinstance(index, pd.MultiIndex):
        raise ValueError("the index must hold dates or numbers; name a level of runs with runs=")
    if not len(frame):
        raise ValueError("too few rows: there is no data")
    table, axis = frame.set_axis(pd.RangeIndex(len(frame), name="row")), None
    table = table.set_axis(range(len(columns)), axis=1)
    if not (isinstance(index, pd.RangeIndex) and index.step == 1 and index.name is None):
        axis = len(columns)
        table[axis] = index.array
        columns.append(Column.of(str(index.name or "index"), units.get(index.name, "")))
    return Sheet(columns, [table], axis=axis)


def read_parquet(path: Path) -> Sheet:
    frame = pd.read_parquet(path)
    return sheet_of(frame.reset_index() if frame.index.nlevels > 1 else frame)


def read_workbook(path: Path, wanted: Sequence[Column], how: Reading) -> Sheet:
    """Return the one sheet that has the columns. Its cells are laid out as a text file's are."""
    from python_calamine import CalamineError

    try:
        frames = pd.read_excel(path, None, header=None, dtype=object, engine="calamine")
    except CalamineError as error:
        raise ValueError(f"it is no readable workbook ({error})") from None
    if how.sheet is not None and how.sheet not in frames:
        raise ValueError(f"there is no sheet {how.sheet!r}; the sheets are {', '.join(frames)}")
    found, errors = {}, []
    for name in frames if how.sheet is None else [how.sheet]:
        cells = frames[name].replace(r"\s*[\t\n]\s*", " ", regex=True)
        text = cells.to_csv(sep="\t", header=False, index=False).encode("utf-8-sig")
        try:
            found[name] = read_table(BytesIO(text), wanted, how)
        except ValueError as error:
            errors.append(f"sheet {name!r}: {error}")
    if len(found) > 1:
        raise ValueError(f"the sheets {', '.join(found)} all have the columns: give --sheet")
    if not found:
        raise ValueError(". ".join(errors))
    return found.popitem()[1]


def _vectors(name: str, value: Any) -> dict[str, Any]:
    """Name a struct's fields as `run.speed`, and a matrix's columns as `u[1]`, `u[2]` and so on."""
    if isinstance(value, dict):
        prefix = f"{name}." * bool(name)
        return {k: v for key, own in value.items() for k, v in _vectors(prefix + key, own).items()}
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "fiub" or value.ndim > 2:
        return {}
    if value.ndim < 2:
        return {name: value} if value.ndim else {}
    columns = value.T if len(value) >= value.shape[1] else value
    return {f"{name}[{number}]": each for number, each in enumerate(columns, start=1)}


def read_matlab(path: Path, wanted: Sequence[Column]) -> Sheet:
    """Return every real vector that is as long as the wanted ones."""
    from scipy.io.matlab import MatReadError, loadmat

    try:
        vectors = _vectors("", loadmat(path, simplify_cells=True))
    except NotImplementedError:
        raise ValueError("MATLAB's version 7.3 is not read: save it with the option -v7") from None
    except (MatReadError, OSError, IndexError) as error:
        raise ValueError(f"it is no readable MATLAB file ({error})") from None
    names = list(vectors)
    columns = list(map(Column.of, names))
    chosen = (i for each in wanted for i in named_alike(each, columns) or locate([each], columns))
    lengths = {len(vectors[names[i]]) for i in chosen}
    if len(lengths) > 1:
        raise ValueError(f"{', '.join(map(str, wanted))} differ in length: {sorted(lengths)}")
    return sheet_of(pd.DataFrame({k: v for k, v in vectors.items() if len(v) in lengths}))
