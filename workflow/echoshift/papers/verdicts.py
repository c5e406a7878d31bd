"""A paper's checkable claims, each with a criterion that the results can fail.

A criterion restates the paper's words as a range, and does not depend on what we measured.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf, isclose, isfinite
from typing import Any

import xarray as xr

Evidence = dict[str, xr.Dataset | str]
"""Results by name. One that was run off the paper's settings is replaced by how it differs."""


@dataclass(frozen=True)
class Claim:
    statement: str
    theirs: str
    measure: str
    bounds: tuple[float, float]
    result: str
    value: Callable[[xr.Dataset], float | None]

    def judge(self, evidence: Evidence) -> dict[str, Any]:
        found, (low, high) = evidence.get(self.result, ""), self.bounds
        ours, verdict = None if isinstance(found, str) else self.value(found), "not tested"
        if ours is not None:
            within = low * (1 - 1e-9) <= ours <= high * (1 + 1e-9)  # A bound may be a grid's μ.
            verdict = "reproduced" if within else "not reproduced"
        criterion = f"≥ {low:.4g}" if high == inf else f"from {low:.3g} to {high:.3g}"
        return {
            "claim": self.statement,
            "theirs": self.theirs,
            "ours": ours if ours is None or isfinite(ours) else str(ours),
            "ours_text": "–" if ours is None else f"{ours:.3g}",
            "criterion": f"{self.measure} {criterion}",
            "verdict": verdict,
            "note": found if isinstance(found, str) else "",
        }


def departures(part: str, run: dict[str, Any], paper: dict[str, Any]) -> Iterator[str]:
    """The settings that differ. A paper's setting is a value, or the range that will do."""
    for key, wanted in paper.items():
        given = run.get(key)
        if isinstance(wanted, tuple):
            agrees = wanted[0] <= run[key] <= wanted[1]
            wanted = f"at least {wanted[0]:g}" if wanted[1] == inf else f"at most {wanted[1]:g}"
        elif isinstance(given, float) and isinstance(wanted, float):
            agrees = isclose(given, wanted, rel_tol=1e-3)  # 8/3 has to be typed as a decimal.
        else:
            agrees = given == wanted
        if not agrees:
            yield f"{part} {key} {given}, not {wanted}"


def admitted(result: xr.Dataset, differences: list[str]) -> xr.Dataset | str:
    more = f"; and {len(differences) - 2} more" * (len(differences) > 2)
    return f"Run with {'; '.join(differences[:2])}{more}." if differences else result
