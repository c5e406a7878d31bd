"""A fitted soft sensor: a source model and an ensemble for each group of outputs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from echoshift.esn.scaling import is_constant
from echoshift.esn.segments import Segment
from echoshift.machine import working
from echoshift.recordings.cleaning import Missing
from echoshift.recordings.forms import Layout
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import SAME_RATE, Sampling
from echoshift.recordings.training import as_segments
from echoshift.sensor.ensemble import Ensemble
from echoshift.sensor.novelty import Envelope
from echoshift.sensor.similarity import similarity
from echoshift.sensor.source import MEMBERS, SIZE, Fitted, SourceModel, fit_source
from echoshift.sensor.target import Target
from echoshift.sensor.validation import Validation
from echoshift.sensor.views import input_scalings
from echoshift.tasks.free_runs import MOST_SHARING

# Limits on memory and time, well above what the method is of use for.
MOST_INPUTS, MOST_OUTPUTS, LARGEST_SIZE, MOST_MEMBERS = 500, 100, 2000, 100
SHORT_STRETCH = 50  # Rows between regular pauses. After fewer, a warm-up would leave no answers.
Recordings = Sequence[Recording]


class Settings(NamedTuple):
    """`TransferESN` describes them."""

    mu: float | None = None
    members: int = MEMBERS
    size: int = SIZE
    washout: int | None = None
    seed: int = 0
    missing: Missing = None
    predict_warm_up: bool = False
    time: str | None = None
    runs: str | None = None

    def check(self) -> None:
        if not (1 <= self.members <= MOST_MEMBERS and 1 <= self.size <= LARGEST_SIZE):
            raise ValueError(f"members must be 1 to {MOST_MEMBERS}, and size 1 to {LARGEST_SIZE}")
        if self.mu is not None and not self.mu >= 0:
            raise ValueError(f"mu must be zero or more, not {self.mu}")
        if self.washout is not None and self.washout < 1:
            raise ValueError(f"washout must be at least 1, not {self.washout}")


def _require_variation(segments: list[Segment], layouts: Sequence[Layout], domain: str) -> None:
    for part, layout in enumerate(layouts):
        for index, name in enumerate(layout.names):
            values = np.concatenate([segment[part][:, index] for segment in segments])
            if np.isnan(values).all():
                raise ValueError(f"too few rows: {name!r} has no values in the {domain}")
            if is_constant(values):
                raise ValueError(f"{name!r} is constant in the {domain}, so it tells nothing")


def _groups(segments: Sequence[Segment]) -> list[list[int]]:
    """Return the outputs that can share a model, since they were mostly measured together."""
    known, groups = np.isfinite(np.vstack([each.outputs for each in segments])).T, list[list[int]]()
    for output, own in enumerate(known):
        for group in groups:
            first = known[group[0]]
            if len(group) < MOST_SHARING and 2 * (own & first).sum() > (own | first).sum():
                group.append(output)
                break
        else:
            groups.append([output])
    return groups


@contextmanager
def _working(
    task: str, names: Sequence[str], groups: Sequence[Sequence[int]]
) -> Iterator[Callable[[int, float], None]]:
    """Yields a function that takes a group's number, and the share of it that is done."""
    subjects = [", ".join(names[output] for output in group) for group in groups]
    with working(task) as report:
        yield lambda index, share: report((index + share) / len(groups), subjects[index])


def _in_order(fits: Sequence[Fitted]) -> list[Validation]:
    pairs = (zip(each.ensemble.outputs, each.validations, strict=True) for each in fits)
    return [found for _, found in sorted(chain(*pairs), key=lambda pair: pair[0])]


def _label_count(segments: Sequence[Segment], washout: int) -> int:
    return sum(int(np.isfinite(each.outputs[washout:]).sum()) for each in segments)


@dataclass(frozen=True, eq=False)
class Sensor:
    settings: Settings
    inputs: Layout
    outputs: Layout
    flat: bool  # Whether results have no axis for the outputs.
    sampling: Sampling
    sources: list[SourceModel]
    source_envelope: Envelope
    ensembles: list[Ensemble]
    envelope: Envelope
    validations: list[Validation]
    similarity: float = 1.0
    target: list[Segment] | None = None  # All that it was adapted to; None if that was not kept.
    target_end: float = np.nan  # The time at which the last of those segments would go on.
    updated: bool = False  # Whether it replaces a model that may be in live use.

    @property
    def washout(self) -> int:
        return max(each.washout for each in self.ensembles)

    @property
    def reach(self) -> int:
        """The rows after an input for which the answer still rests on it."""
        tasks = (each.task for each in self.sources)
        return min(max(int(t.view.dead_times.max()) + t.timescale for t in tasks), self.washout)

    @classmethod
    def fit(
        cls,
        X: Recordings,
        y: Recordings,
        layouts: tuple[Layout, Layout],
        flat: bool,
        settings: Settings,
        modes: bool = False,
    ) -> Sensor:
        """If the outputs are the `modes` of a field, one model serves them all."""
        settings.check()
        if sum(map(len, X)) == 1:
            raise ValueError("too few rows: there is only one sample")
        segments = as_segments(X, y, sampling := Sampling.of(X, SHORT_STRETCH), settings.missing)
        _require_variation(segments, layouts, "source")
        groups = [list(range(len(layouts[1].columns)))] if modes else _groups(segments)
        options = settings.size, settings.members, settings.seed, settings.washout
        with _working("fitting", layouts[1].names, groups) as report:
            found = [
                fit_source(segments, group, *options, partial(report, index))
                for index, group in enumerate(groups)
            ]
        envelope = Envelope.of([each.inputs for each in segments])
        return cls(
            settings=settings,
            inputs=layouts[0],
            outputs=layouts[1],
            flat=flat,
            sampling=sampling,
            sources=[source for source, _ in found],
            source_envelope=envelope,
            ensembles=[fitted.ensemble for _, fitted in found],
            envelope=envelope,
            validations=_in_order([fitted for _, fitted in found]),
            target=[],
        )

    def adapt(self, X: Recordings, y: Recordings, keep: bool = False) -> Sensor:
        """From the source, to this target; and to the earlier one too, if we are to `keep` it."""
        if keep and self.target is None:
            raise ValueError(
                "a model of format 1 has not kept its labels: call adapt with them all"
            )
        # A source without times takes the target's rate as its own.
        sampling = self.sampling
        if sampling.counts and not (own := Sampling.of(X, SHORT_STRETCH)).counts:
            sampling = own
        segments = as_segments(X, y, sampling, self.settings.missing)
        if keep and self.target:
            segments = self._after_target(segments, X[0])
        _require_variation(segments, (self.inputs, self.outputs), "target")
        self.settings.check()
        fits = []
        with _working("adapting", self.outputs.names, [s.outputs for s in self.sources]) as report:
            for index, source in enumerate(self.sources):
                fits.append(Target(source, segments).fitted(self.settings.mu))
                report(index, 1)
            alike = similarity(self.sources[0], segments)
        known = self.sources[0].task.view.inputs
        inputs = np.vstack([each.inputs for each in segments])
        converted = input_scalings(known, inputs).get("converted", known)
        envelope = self.source_envelope.converted(known, converted) | Envelope.of(
            [each.inputs for each in segments]
        )
        goes_on = X[-1].clock and np.array_equal(segments[-1].inputs[-1], X[-1].values[-1])
        end = sampling.moment(X[-1][-1:]) + sampling.interval if goes_on else np.nan
        return replace(
            self,
            sampling=sampling,
            ensembles=[each.ensemble for each in fits],
            envelope=envelope,
            validations=_in_order(fits),
            similarity=alike,
            target=segments,
            target_end=end,
            updated=keep,
        )

    def _after_target(self, segments: list[Segment], first: Recording) -> list[Segment]:
        """Rows that follow the earlier target without a break need no new warm-up."""
        earlier = list(self.target or ())
        late = abs(self.sampling.moment(first) - self.target_end)
        on_time = late <= SAME_RATE * self.sampling.interval
        if first.clock and on_time and np.array_equal(segments[0].inputs[0], first.values[0]):
            joined = Segment(*map(np.vstack, zip(earlier.pop(), segments[0], strict=True)))
            segments = [joined, *segments[1:]]
        if _label_count(earlier + segments, self.washout) <= _label_count(
            self.target or (), self.washout
        ):
            raise ValueError(
                f"too few rows: no new label lies past the warm-up of {self.washout} rows. Include "
                "that many rows before them, or times that continue the earlier target's"
            )
        return earlier + segments
