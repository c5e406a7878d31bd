"""Codes that stand for a missing value. All other numbers are taken as measured."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.messages import notes
from echoshift.recordings.recording import Places, Recording

Missing = Sequence[float | str] | float | str | None
"""Further codes for a missing value, or "none" to take every number as measured."""

_NINES = [10.0**n - last for n in range(3, 10) for last in (1, 0.1, 0.01)]
_FILLS = [-99, -99.9, -99.99, -999.25, -32767, -32768, 32767, 65535, 1e20, 1e30, -1e30, 9.96921e36]
CODES = np.array([*_NINES, *np.negative(_NINES), *_FILLS])


def as_codes(missing: Missing) -> list[float | str]:
    return [missing] if isinstance(missing, str | float | int) else list(missing or ())


def split_codes(missing: Missing) -> tuple[list[float], list[str]]:
    """The numbers, and the words."""
    numbers, words = [], []
    for code in as_codes(missing):
        try:
            numbers.append(float(code))
        except ValueError:
            words.append(str(code))
    return numbers, words


def _among(values: Array, codes: Array | Sequence[float]) -> NDArray[np.bool_]:
    if not (abs(values) >= 0.99 * abs(np.asarray(codes)).min(initial=np.inf)).any():
        return np.zeros(values.shape, bool)
    with np.errstate(over="ignore"):  # A code may have been stored in single precision.
        return np.isin(values.astype(np.float32), np.asarray(codes, np.float32))


def without_codes(values: Array, missing: Missing) -> Array:
    """Return values with NaN for any that is a declared code, or one of the usual ones."""
    numbers, words = split_codes(missing)
    codes = numbers if "none" in words else [*numbers, *CODES]
    return np.where(_among(values, codes), np.nan, values)


def limits_of(recordings: Sequence[Recording], missing: Missing = ()) -> Array:
    """Return the least, median and greatest value of each column, codes aside: (3, column)."""
    values = np.vstack([recording.values for recording in recordings])
    values = np.where(_among(values, split_codes(missing)[0]), np.nan, values)
    found = np.full((3, values.shape[1]), np.nan)
    for own, column in zip(found.T, values.T, strict=True):
        column = column[~np.isnan(column)]
        if len(column := plain if len(plain := column[~_among(column, CODES)]) else column):
            own[:] = column.min(), np.median(column), column.max()
    return found


class Codes:
    """Blanks the declared codes, and any usual one that lies far beyond the `limits`."""

    def __init__(self, limits: Array, missing: Missing = ()) -> None:
        self._declared, words = split_codes(missing)
        self._limits = np.full_like(limits, np.nan) if "none" in words else limits
        self._found: dict[str, Places] = defaultdict(Places)

    def blanked(self, block: Recording) -> Recording:
        values = np.where(_among(block.values, self._declared), np.nan, block.values)
        # A code lies farther beyond the range than that end of the range lies from the median.
        low, middle, high = self._limits
        codes = ((values < 2 * low - middle) | (values > 2 * high - middle)) & (low < high)
        codes[codes] = _among(values[codes], CODES)
        values[codes] = np.nan
        for column in np.flatnonzero(codes.any(axis=0)).tolist():
            self._found[f"{block.label}: {block.name(column)}"].add(block, codes[:, column])
        return replace(block, values=values)

    def report(self) -> None:
        for subject, places in self._found.items():
            notes.warning(
                "%s has a code for a missing value, which counts as missing: %s.", subject, places
            )


def cleaned(
    recordings: Sequence[Recording], missing: Missing = (), limits: Array | None = None
) -> list[Recording]:
    """Return whole recordings without their codes, judged by `limits` or by the values of all."""
    codes = Codes(limits_of(recordings, missing) if limits is None else limits, missing)
    found = list(map(codes.blanked, recordings))
    codes.report()
    return found
