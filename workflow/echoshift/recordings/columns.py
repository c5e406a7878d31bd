"""Finding a column by name, whatever its letter case or unit."""

import re
import unicodedata
from collections.abc import Sequence

_UNIT = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
_TIME_NAMES = ("time", "timestamp", "datetime", "date_time", "time_stamp", "date", "t")
_SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0, "sec": 1.0}
_SECONDS_IN |= {"min": 60.0, "h": 3600.0, "hr": 3600.0, "d": 86400.0}
_SECONDS_IN |= {"millisecond": 1e-3, "second": 1.0, "minute": 60.0, "hour": 3600.0, "day": 86400.0}


def _folded(name: str) -> str:
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def _bare(name: str) -> str:
    return _folded(_UNIT.sub("", name.strip()))


def matches(wanted: str, names: Sequence[str]) -> list[int]:
    """Exact matches, or else those in another case, or else those with a unit after the name."""
    for simplify in (str.strip, _folded, _bare):
        if found := [i for i, name in enumerate(names) if simplify(name) == simplify(wanted)]:
            return found
    return []


def locate(wanted: str, names: Sequence[str]) -> int:
    found = matches(wanted, names)
    if not found:
        known = ", ".join(filter(None, names)) or "unnamed"
        raise ValueError(f"there is no column {wanted!r}; the columns are {known}")
    if len(found) > 1:
        raise ValueError(f"{wanted!r} could be any of {', '.join(repr(names[i]) for i in found)}")
    return found[0]


def locate_all(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    if list(wanted) == list(names) and len(set(names)) == len(names):
        return list(range(len(names)))
    found = [locate(name, names) for name in wanted]
    for place, index in enumerate(found):
        if index in found[:place]:
            raise ValueError(f"the column {names[index]!r} is named twice as an input or output")
    return found


def time_columns(names: Sequence[str], taken: Sequence[int]) -> list[int]:
    """The time column, or a date and a time column, or none. `taken` columns hold data."""
    free = {_bare(name): index for index, name in enumerate(names) if index not in taken}
    if "date" in free and "time" in free:
        return [free["date"], free["time"]]
    exact = [free[name] for name in _TIME_NAMES if name in free]
    partial = [index for name, index in free.items() if re.match(r"(time|date|elapsed)(_|$)", name)]
    return (exact or partial)[:1]


def seconds_in(unit: str) -> float | None:
    unit = _folded(unit)
    return _SECONDS_IN.get(unit) or _SECONDS_IN.get(unit.removesuffix("s"))


def unit_of(name: str) -> str:
    """What follows a name in brackets, or after its last underscore."""
    found = _UNIT.search(name.strip())
    return found[1] if found else name.partition("_")[2].rpartition("_")[2]
