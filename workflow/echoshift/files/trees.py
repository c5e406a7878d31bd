"""A model as a tree of plain values, whose arrays are stored by name.

An object becomes a JSON object with its `type` and its fields. All arrays that stand in the same
field, such as every network's readout, lie end to end in one variable that is named after it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from scipy import sparse


def _fields(value: Any) -> dict[str, Any] | None:
    if isinstance(value, sparse.csr_array):
        return {name: getattr(value, name) for name in ("data", "indices", "indptr", "shape")}
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return value._asdict() if hasattr(value, "_asdict") else None


def flattened(model: Any) -> tuple[Any, dict[str, np.ndarray]]:
    """Return the tree and the variables. Code, such as a user's one-step model, becomes a mark.

    >>> tree, variables = flattened({"gains": [np.ones(2), np.zeros((1, 1))]})
    >>> tree["gains"][1], variables["gains"].tolist()
    ({'array': 'gains', 'start': 2, 'shape': [1, 1], 'dtype': 'float64'}, [1.0, 1.0, 0.0])
    """
    parts: dict[str, list[np.ndarray]] = defaultdict(list)
    stored: dict[int, tuple[np.ndarray, Any]] = {}

    def entry(value: Any, name: str) -> Any:
        if callable(value):
            return {"type": "code"}
        if isinstance(value, np.ndarray):
            if id(value) not in stored:  # An array that stands in two places is stored once.
                start = sum(each.size for each in parts[name])
                place = {"array": name, "start": start, "shape": list(value.shape)}
                stored[id(value)] = value, place | {"dtype": value.dtype.name}
                parts[name].append(value.ravel())
            return stored[id(value)][1]
        if (own := _fields(value)) is not None:
            kind = type(value).__name__
            # A type that serves many fields, as a matrix does, takes its name from the field.
            prefix = name if len(own) <= 4 and "_" in name else kind.lower()
            return {"type": kind} | {key: entry(v, f"{prefix}_{key}") for key, v in own.items()}
        if isinstance(value, Mapping):
            return {key: entry(each, name or key) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [entry(each, name) for each in value]
        return value.item() if isinstance(value, np.generic) else value

    tree = entry(model, "")
    return tree, {name: np.concatenate(arrays) for name, arrays in parts.items()}


def restored(
    tree: Any, variables: Mapping[Any, Any], types: Sequence[type], code: Any = None
) -> Any:
    """Undo `flattened`. Only the given types are ever built, and `code` replaces each mark."""
    builders: dict[str, Any] = {kind.__name__: kind for kind in types} | {
        "code": lambda: code,
        "csr_array": lambda shape, **parts: sparse.csr_array(tuple(parts.values()), tuple(shape)),
    }

    def value(entry: Any) -> Any:
        if isinstance(entry, list):
            return list(map(value, entry))
        if not isinstance(entry, dict):
            return entry
        if "array" in entry:
            flat = variables[entry["array"]][entry["start"] :][: np.prod(entry["shape"], dtype=int)]
            return np.array(flat, entry["dtype"]).reshape(entry["shape"])
        own = {key: value(each) for key, each in entry.items()}
        return builders[own.pop("type")](**own) if "type" in own else own

    return value(tree)
