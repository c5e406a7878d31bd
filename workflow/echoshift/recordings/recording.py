"""Recordings: their sampling rate, and their unbroken segments."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from echoshift.esn.segments import Flags, Segment, irregular, runs, sampling_interval
from echoshift.recordings import columns
from echoshift.recordings.cells import Array

log = logging.getLogger(__name__)

SAME_RATE = 0.01  # Relative difference between sampling intervals that count as equal.


@dataclass(frozen=True)
class Recording:
    """One sequence, shaped (row, column)."""

    values: Array
    names: tuple[str, ...] | None = None
    time: Array | None = None
    numbered: bool = False  # The times are row numbers, which show gaps but not a sampling rate.
    label: str = "the data"

    def interval(self) -> float | None:
        try:
            return None if self.time is None else sampling_interval([self.time])
        except ValueError as error:
            raise ValueError(f"{self.label}: {error}") from None

    def restarts(self, interval: float | None = None, previous: float = np.nan) -> Flags:
        interval = interval or self.interval()
        if self.time is None or interval is None:
            return np.zeros(len(self.values), bool)
        return irregular(self.time, interval, previous)

    def reported_restarts(self) -> Flags:
        """`restarts`, with a warning if the recording is broken anywhere."""
        restarts, missing = self.restarts(), np.isnan(self.values).any(axis=1)
        report_breaks(self.label, int(restarts[1:].sum()), int(missing.sum()))
        return restarts

    def select(self, names: Sequence[str], named: bool) -> "Recording":
        """The columns that a model knows: by name if both sides have names, or else by position."""
        if named and self.names and (len(names), len(self.names)) != (1, 1):
            chosen = columns.locate_all(names, self.names)
            return replace(self, values=self.values[:, chosen], names=tuple(names))
        if self.values.shape[1] != len(names):
            raise ValueError(f"{self.label} has {self.values.shape[1]} columns, not {len(names)}")
        return self


def common_interval(recordings: Sequence[Recording], known: float | None = None) -> float | None:
    """The sampling interval, where the recordings tell it. It must be one and the same."""
    against = "the model's source"
    for recording in recordings:
        if not recording.numbered and (interval := recording.interval()):
            if known is None:
                known, against = interval, recording.label
            elif abs(interval / known - 1) > SAME_RATE:
                raise ValueError(
                    f"{recording.label} is sampled every {interval:.6g}, but {against} every "
                    f"{known:.6g}: resample one of them"
                )
    return known


def aligned(outputs: Recording, inputs: Recording) -> Array:
    """Outputs on the inputs' rows. With times on both, they may be given for only some."""
    ours, theirs = outputs.time, inputs.time
    if ours is None or theirs is None or np.array_equal(ours, theirs, equal_nan=True):
        if len(outputs.values) != len(inputs.values):
            raise ValueError(f"X has {len(inputs.values)} rows, but y has {len(outputs.values)}")
        return outputs.values
    if (
        len(np.unique(theirs)) < len(theirs)
        or len(np.unique(ours)) < len(ours)
        or not np.isin(ours, theirs).all()
    ):
        raise ValueError("y must have the same index as X, or a part of it without repeats")
    return pd.DataFrame(outputs.values, ours).reindex(theirs).to_numpy()


def as_segments(inputs: Sequence[Recording], outputs: Sequence[Recording]) -> list[Segment]:
    """Split at gaps, repeated times and missing inputs, and say so."""
    if len(inputs) != len(outputs):
        raise ValueError(f"X has {len(inputs)} sequences, but y has {len(outputs)}")
    segments = []
    for recording, labels in zip(inputs, outputs, strict=True):
        values = aligned(labels, recording)
        found = runs(recording.values, recording.reported_restarts())
        segments += [Segment(recording.values[run], values[run]) for run in found]
    if not segments:
        raise ValueError("too few rows: none has all of its inputs")
    return segments


def report_breaks(label: str, jumps: int, missing: int) -> None:
    causes = [f"gaps or repeats in time: {jumps}"] * bool(jumps)
    causes += [f"rows that are empty or lack an input: {missing}"] * bool(missing)
    if causes:
        log.warning("%s: %s. It is split there, and warms up again.", label, "; ".join(causes))
