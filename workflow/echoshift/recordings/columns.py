"""Finding a column by name, whatever its letter case, with or without its unit."""

import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

_WITH_UNIT = re.compile(r"(.*\S)\s*[(\[](?![\d\s,]+[)\]])([^()\[\]]*)[)\]]")  # u[0] is a name.


class Column(NamedTuple):
    name: str
    unit: str = ""

    @classmethod
    def of(cls, title: str, unit: str = "") -> Column:
        """`unit` is one that stands elsewhere: in a row of units, or an attribute."""
        bracketed = _WITH_UNIT.fullmatch(title := title.strip())
        return cls(title, bracketed[2].strip() if bracketed else unit.strip(" ()[]"))

    @property
    def bare(self) -> str:
        bracketed = _WITH_UNIT.fullmatch(self.name)
        return bracketed[1] if bracketed else self.name

    def __str__(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit and self.bare == self.name else self.name


class Pattern(Column):
    """A name in which * and ? act as in a shell, unless a column has this very name."""


def folded(text: str) -> str:
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", text).casefold())


def _same_unit(ours: str, theirs: str) -> bool:
    milli_and_mega = {ours[:1], theirs[:1]} == {"m", "M"} and ours[1:] == theirs[1:] != ""
    return not (ours and theirs) or (folded(ours) == folded(theirs) and not milli_and_mega)


def named_alike(wanted: Column, columns: Sequence[Column]) -> list[int]:
    """Those with this very name, or else those that have it in another case or with any unit."""
    for key in (lambda c: c.name, lambda c: c.bare, lambda c: folded(c.bare)):
        if found := [index for index, column in enumerate(columns) if key(column) == key(wanted)]:
            return found
    if not isinstance(wanted, Pattern):
        return []
    pattern = folded(wanted.bare).replace("[", "[[]")
    return [index for index, each in enumerate(columns) if fnmatchcase(folded(each.bare), pattern)]


def locate(wanted: Sequence[Column], columns: Sequence[Column]) -> list[int]:
    if list(wanted) == list(columns) and len(set(columns)) == len(columns):
        return list(range(len(columns)))
    chosen: list[int] = []
    for each in wanted:
        found = [i for i in named_alike(each, columns) if _same_unit(each.unit, columns[i].unit)]
        if not found:
            known = ", ".join(filter(None, map(str, columns))) or "unnamed"
            raise ValueError(f"there is no column {str(each)!r}; the columns are {known}")
        if len(found) > 1:
            raise ValueError(f"{str(each)!r} could be any of {[str(columns[i]) for i in found]}")
        if found[0] in chosen:
            raise ValueError(f"the column {each.name!r} is named twice as an input or output")
        chosen += found
    return chosen
