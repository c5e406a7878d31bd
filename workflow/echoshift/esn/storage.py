"""Reservoirs as named arrays, which is their form in results and in models of formats 1 and 2."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from echoshift.esn.features import FeatureMap
from echoshift.esn.reservoir import Reservoir

Entry = dict[str, Any]


def pack(reservoirs: Sequence[Reservoir]) -> dict[str, tuple[str, Any, str]]:
    """Each entry is (dimensions, values, long name). The dimension `member` counts reservoirs."""
    recurrent = sparse.vstack([sparse.coo_array(each.recurrent) for each in reservoirs], "coo")
    weights = [each.input_weights for each in reservoirs]
    return {
        "link_row": ("link", recurrent.row, "receiving node, counted through all reservoirs"),
        "link_column": ("link", recurrent.col, "sending node"),
        "link_weight": ("link", recurrent.data, "recurrent weight"),
        "input_weights": ("member node input", weights, "input weights"),
        "bias": ("member node", [each.bias for each in reservoirs], "node bias"),
        "leak": ("member", [float(each.leak) for each in reservoirs], "leaking rate"),
    }


def unpack(arrays: Mapping[Any, Any]) -> list[Reservoir]:
    """Fully connected reservoirs come back as dense matrices, and all others as sparse ones."""
    names = "link_row", "link_column", "link_weight", "input_weights", "bias", "leak"
    rows, columns, values, input_weights, bias, leak = (np.asarray(arrays[name]) for name in names)
    count, size = bias.shape
    stacked = sparse.csr_array((values, (rows, columns)), (count * size, size))
    stacked = stacked.toarray() if len(values) == count * size**2 else stacked
    parts = enumerate(zip(input_weights, bias, leak.tolist(), strict=True))
    return [Reservoir(stacked[i * size : (i + 1) * size], *rest) for i, rest in parts]


def maps_from(entry: Entry) -> list[FeatureMap]:
    return [FeatureMap(reservoir, *entry["lags"]) for reservoir in unpack(entry["reservoirs"])]
