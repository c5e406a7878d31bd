"""What a source-and-target pair consists of, and how windows are cut from a recording."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from echoshift.papers.benchmark.linear import Recording


class Window(NamedTuple):
    """Labelled target data, and the recordings to test on. `case` names windows of one kind."""

    case: str
    target: Recording
    tests: list[Recording]


class Pair(NamedTuple):
    """A source and its target's windows. The first `lead` rows of each test are not scored."""

    source: list[Recording]
    windows: list[Window]
    lead: int


def cut(recording: Recording, start: int, end: int | None = None, lead: int = 0) -> Recording:
    """Return these rows, without the outputs of the first `lead` of them."""
    outputs = recording.outputs[start:end].copy()
    outputs[:lead] = np.nan
    return Recording(recording.inputs[start:end], outputs)


def case_of(rows: int) -> str:
    """Return the name of the windows that have so many labelled rows."""
    return f"{rows:,} rows"


def consecutive(
    target: Recording, counts: dict[int, int], tests: list[Recording], lead: int = 0
) -> Iterator[Window]:
    """Yield `counts[rows]` windows of each length, of which no two share a label.

    Each has the inputs of `lead` earlier rows as well.
    """
    start = 0
    for rows, count in counts.items():
        for _ in range(count):
            yield Window(case_of(rows), cut(target, start, start + lead + rows, lead), tests)
            start += rows
