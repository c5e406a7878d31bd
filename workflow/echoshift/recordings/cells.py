"""Cells of text as numbers, however people spell them."""

import re

import numpy as np
import pandas as pd

from echoshift.esn.readout import Array

MISSING = ["", "na", "n/a", "nan", "-nan", "null", "none", "#n/a", "-", "--", "?", "."]
_MISSING_SPELT = [case(word) for word in MISSING for case in (str, str.upper, str.title)]
_MISSING_SPELT += ["NaN", "-NaN"]
TRUTHS = {
    case(w): n for w, n in (("true", "1"), ("false", "0")) for case in (str, str.upper, str.title)
}
NUMBER = re.compile(r"[+\-−]?[.,]?\d[\d.,'’ \u00a0\u202f]*([eEdD][+\-−]?\d+)?")
NOT_A_DATE = r"(?!\d\d?\.\d\d?\.)" + NUMBER.pattern
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(\{0}\d{{3}})+(\{1}\d*)?"  # Thousands mark, decimal mark.


def refuse(cells: pd.Series, wrong: pd.Series, problem: str) -> None:
    """The index of `cells` holds the numbers of their lines, and its name says so."""
    if wrong.any():
        place = f"{cells.index.name} {(number := wrong.idxmax())}"
        raise ValueError(f"{place}: {cells[number]!r} in column {cells.name!r} {problem}")


def present(cells: pd.Series) -> pd.Series:
    text = cells.dropna().astype("string").str.strip()
    return text[~text.isin(_MISSING_SPELT)]


def decimal_mark(numbers: pd.Series) -> str:
    """The mark that somewhere stands where a thousands mark cannot, if there is one."""
    for mark, other in (",.", ".,"):
        marked = numbers[numbers.str.contains(mark, regex=False)]
        if not marked.str.fullmatch(_GROUPED.format(mark, other)).all():
            return mark
    return ""


def numbers(cells: pd.Series, mark: str = "") -> Array:
    """Floats, with NaN where a value is missing. `mark` is the rest of the table's decimal mark."""
    if cells.dtype.kind in "fiub":
        return cells.to_numpy(np.float64, na_value=np.nan)
    original = present(cells)
    text = (
        original.replace(TRUTHS)
        .str.replace("−", "-")
        .str.replace(r"[\s'’](?=\d{3})", "", regex=True)
    )
    if not (mark := decimal_mark(text) or mark):
        problem = "could have a decimal comma or a thousands comma: give --decimal"
        refuse(original, text.str.contains(","), problem)
    thousands = "." if mark == "," else ","
    grouped = text[text.str.contains(thousands, regex=False)]
    refuse(
        original, ~grouped.str.fullmatch(_GROUPED.format(thousands, mark or ".")), "mixes . and ,"
    )
    text = text.str.replace(thousands, "").str.replace(",", ".").str.replace("D", "e", case=False)
    refuse(original, pd.to_numeric(text, errors="coerce").isna(), "is not a number")
    return np.asarray(text.astype(np.float64).reindex(cells.index), np.float64)
