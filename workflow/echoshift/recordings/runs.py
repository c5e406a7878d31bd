"""Several independent runs in one table or Dataset, told apart by a column or a dimension."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.recordings.forms import Data, is_many

_MEMBER = "member"


class Runs:
    """Splits data into the list, or the `member` dimension, that the estimators work on.

    Data without the column or dimension `name` are one run, and pass unchanged.
    """

    def __init__(self, data: Data, name: str | None, required: bool = False) -> None:
        self._name, self._rows = name, dict[Any, Any]()
        self._renamed = isinstance(data, xr.DataArray | xr.Dataset) and name in data.dims
        if isinstance(data, pd.Series | pd.DataFrame) and name in self._keys(data):
            labels = data.reset_index()[name] if name in data.index.names else data[name]
            if labels.isna().any():
                raise ValueError(f"row {labels.isna().argmax()} has no value of {name!r}")
            labels = pd.Series(np.asarray(labels))
            self._rows, self._index = labels.groupby(labels, sort=False).indices, data.index
        elif name and required and not self._renamed and not is_many(data):
            raise ValueError(f"there is no column or dimension {name!r}, which was named as runs")

    @staticmethod
    def _keys(data: pd.Series | pd.DataFrame) -> list[Any]:
        return list(filter(None, [*data.index.names, *getattr(data, "columns", ())]))

    def split(self, data: Data) -> Data:
        """Split the data, or others that have the same runs or the same rows."""
        if self._renamed and self._name != _MEMBER and hasattr(data, "dims"):
            return data.rename({self._name: _MEMBER})
        if not self._rows or data is None:
            return data
        if not isinstance(data, pd.Series | pd.DataFrame):
            return [np.asarray(self._same_rows(data))[rows] for rows in self._rows.values()]
        own = Runs(data, self._name)._rows or self._rows
        data = self._same_rows(data) if own is self._rows else data
        if missing := [label for label in self._rows if label not in own]:
            raise ValueError(f"the run {missing[0]!r} is missing from one of the tables")
        if self._name in getattr(data, "columns", ()):
            data = data.drop(columns=self._name)
        elif self._name in data.index.names:
            data = (
                data.droplevel(self._name)
                if data.index.nlevels > 1
                else data.reset_index(drop=True)
            )
        # Row numbers that the runs have shared are no time.
        numbered = data.index.name is None and data.index.dtype.kind == "i"
        parts = (data.iloc[own[label]] for label in self._rows)
        return [part.reset_index(drop=True) if numbered else part for part in parts]

    def _same_rows(self, data: Data) -> Data:
        if len(data) != len(self._index):
            raise ValueError(f"data without {self._name!r} must have {len(self._index)} rows too")
        return data

    def _named_again(self, found: Data) -> Data:
        renamed = self._renamed and self._name != _MEMBER
        return found.rename({_MEMBER: self._name}) if renamed else found

    def in_rows(self, found: Data) -> Data:
        """Return answers for each run's rows, in the order of the table's."""
        if not self._rows:
            return self._named_again(found)
        order = np.concatenate(list(self._rows.values())).argsort()
        return pd.concat(found).iloc[order].set_axis(self._index)

    def stacked(self, found: Data) -> Data:
        """Return each run's forecast, with the run's label as a level of the index."""
        if not self._rows:
            return self._named_again(found)
        stack = pd.concat(found, keys=list(self._rows), names=[self._name])
        return (
            stack.swaplevel(0, 1).sort_index(level=0, sort_remaining=False)
            if "sample" in stack.index.names
            else stack
        )
