"""Closed-loop forecasts of users' own series."""

from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from echoshift.esn.estimator import Estimator
from echoshift.esn.readout import Array
from echoshift.forecast import fitting, histories, model_file
from echoshift.forecast.adaptation import TargetData
from echoshift.forecast.coordinates import Series
from echoshift.forecast.network import ForecastSettings, Network, train
from echoshift.forecast.pod import OneStepModel
from echoshift.forecast.report import summary
from echoshift.forecast.tuned import Tuned
from echoshift.recordings.cleaning import Missing, ordinary_limits
from echoshift.recordings.continuation import continued
from echoshift.recordings.forms import Data, Layout, is_several
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.training import as_sequences

MOST_COMPONENTS = 10_000  # Larger fields should be reduced by POD first.
MOST_VALUES = 50_000_000  # Of one call's forecasts. With the band, they take a few GB.
PAPER_WASHOUT = 100


@dataclass(eq=False)
class Forecaster(Estimator):
    """Forecasts a series from its own past, and from any known inputs, such as a pump's schedule.

    Series are shaped (time, component), as NumPy, pandas or xarray data or a list of them.

    settings: without them, it chooses its model by closed-loop validation. With them it is the
        fixed reservoir of Lesjak & Doan, which takes no inputs, has no band and answers in arrays.
    model: any function that advances states shaped (run, component) by one sampling interval,
        however roughly. With it the forecaster is Lesjak & Doan's hybrid B.
    basis: orthonormal columns. The forecaster then works on the coefficients of these, and so must
        `model`: this is their hybrid A.
    washout: the most rows that a history must have. With `settings`, the rows that only warm the
        reservoir up, 100 by default.
    missing: further codes for a missing value, or "none" to take every number as measured.

    >>> tone = np.sin(np.arange(600) / 5)
    >>> forecast = Forecaster().fit(tone[:500]).predict(tone[:500], steps=100)
    >>> bool(abs(forecast - tone[500:]).max() < 1e-6)
    True
    """

    settings: ForecastSettings | None = None
    model: OneStepModel | None = None
    basis: Array | None = None
    washout: int | None = None
    seed: int = 0
    missing: Missing = None

    layout_: Layout = field(init=False, repr=False)
    inputs_: Layout | None = field(init=False, repr=False)
    sampling_: Sampling = field(init=False, repr=False)
    mu_: float = field(init=False, repr=False)
    tuned_: Tuned | None = field(init=False, repr=False)
    reader_: histories.Reader = field(init=False, repr=False)
    network_: Network = field(init=False, repr=False)  # This and the next only with `settings`.
    source_readout_: Array | None = field(init=False, repr=False)

    @property
    def _warm_up(self) -> int:
        return PAPER_WASHOUT if self.washout is None else self.washout

    def _checked_basis(self, rows: int) -> Array | None:
        if self.basis is None:
            return None
        basis = np.ascontiguousarray(self.basis, np.float64)
        if (
            basis.ndim != 2
            or len(basis) != rows
            or not np.allclose(basis.T @ basis, np.eye(basis.shape[1]), atol=1e-6)
        ):
            raise ValueError(f"basis must have orthonormal columns of length {rows}")
        return basis

    def _read_inputs(self, inputs: Data, count: int) -> Sequence[Recording | None]:
        if (inputs is None) != (self.inputs_ is None):
            raise ValueError(f"it was fitted {'with' if self.inputs_ else 'without'} `inputs`")
        found = self.inputs_.read(inputs) if self.inputs_ else [None] * count
        if len(found) != count:
            raise ValueError(f"there are {count} sequences, but inputs for {len(found)}")
        return found

    def _recordings(self, series: Data, inputs: Data) -> list[Recording]:
        found = self.layout_.read(series)
        pairs = zip(found, self._read_inputs(inputs, len(found)), strict=True)
        return [histories.beside(own, known)[: len(own)] if known else own for own, known in pairs]

    def _to_learn(self, recordings: Sequence[Recording]) -> list[Series]:
        names = self.layout_.names + (self.inputs_.names if self.inputs_ else [])
        for name, column in zip(names, np.vstack([r.values for r in recordings]).T, strict=True):
            if np.isnan(column).all():
                raise ValueError(f"too few rows: {name!r} has no values")
        return histories.to_learn(recordings, len(self.layout_.names), self.sampling_, self.missing)

    def _take(self, tuned: Tuned, recordings: Sequence[Recording], data: Sequence[Series]) -> Self:
        limits = ordinary_limits(recordings, self.missing)
        if tuned.origin != "fit":
            limits = histories.widest(limits, self.reader_.limits)
        tail = data[-1].rows(slice(-2 * tuned.guarded.memory, None))
        self.tuned_, self.reader_ = (
            tuned,
            histories.Reader(self.sampling_, limits, self.missing, tail),
        )
        rates = {"transfer": tuned.settings.get("ridge", 0), "scratch": 0}
        self.mu_ = rates.get(tuned.origin, np.inf)
        return self

    def fit(self, series: Data, inputs: Data = None) -> Self:
        """Learn the series, and forget any earlier target. `inputs` have the same rows."""
        if self._warm_up < 0:
            raise ValueError(f"washout must not be negative, not {self.washout}")
        if self.settings and inputs is not None:
            raise ValueError("the paper's fixed model takes no inputs: leave out the settings")
        new = replace(self)  # A failure leaves this one as it was.
        new.layout_ = Layout.of(series, "u", MOST_COMPONENTS)
        new.inputs_ = None if inputs is None else Layout.of(inputs, "inputs", MOST_COMPONENTS)
        recordings, basis = (
            new._recordings(series, inputs),
            new._checked_basis(len(new.layout_.names)),
        )
        new.sampling_ = Sampling.of(recordings)
        if self.settings:
            sequences = as_sequences(recordings, new.sampling_, self.missing)
            new.network_ = train(
                sequences, self.settings, (self.seed, 0), self._warm_up, self.model, basis
            )
            new.source_readout_, new.mu_, new.tuned_ = new.network_.readout, np.inf, None
        else:
            data = new._to_learn(recordings)
            new._take(
                fitting.fit(data, basis, self.model, self.washout, self.seed), recordings, data
            )
        self.__dict__ = vars(new)
        return self

    def adapt(self, series: Data, mu: float | None = None, inputs: Data = None) -> Self:
        """A new forecaster for a short series of a neighbouring system.

        By default the transfer rate is chosen on forecasts within that series, and is left in
        `mu_`. 0 is the target alone and inf the source alone. A forecaster with `settings` is
        also adapted in place.
        """
        self._require_fitted()
        if mu is not None and not mu >= 0:
            raise ValueError(f"μ must be zero or more, not {mu}")
        recordings = self._recordings(series, inputs)
        if self.tuned_:
            data = self._to_learn(recordings)
            adapted = fitting.adapt(self.tuned_.source, data, mu, self.washout, self.seed)
            return copy(self)._take(adapted, recordings, data)
        sequences = as_sequences(recordings, self.sampling_, self.missing)
        target = TargetData(self.network_, sequences, self._warm_up)
        self.network_, self.mu_ = target.adapt(self.source_readout_, mu)
        return copy(self)

    def _histories(self, history: Data, steps: int) -> list[Recording]:
        self._require_fitted()
        recordings = self.layout_.read(history)
        if not (isinstance(steps, int | np.integer) and steps >= 1):
            raise ValueError(f"steps must be a whole number, at least 1, not {steps}")
        if steps * len(recordings) * len(self.layout_.names) > MOST_VALUES:
            raise ValueError(f"that is over {MOST_VALUES:,} values: forecast fewer steps at a time")
        return recordings

    def _tuned(self) -> Tuned:
        self._require_fitted()
        if not self.tuned_:
            raise ValueError(
                "the paper's fixed model has no band or report: leave out the settings"
            )
        return self.tuned_

    def forecasts(self, history: Data, steps: int, inputs: Data = None) -> list[Array]:
        """For each history, the forecast and its band's edges: (3, step, component)."""
        recordings = self._histories(history, steps)
        pairs = zip(recordings, self._read_inputs(inputs, len(recordings)), strict=True)
        return self._tuned().forecasts(
            [self.reader_.read(own, known, steps) for own, known in pairs]
        )

    def _shaped(self, history: Data, values: Sequence[Array]) -> Data:
        recordings = self.layout_.read(history)
        intervals = [histories.interval_of(each, self.sampling_) for each in recordings]
        results = list(zip(recordings, intervals, values, strict=True))
        return continued(history, results, self.layout_.names)

    def predict(self, history: Data, steps: int, inputs: Data = None) -> Data:
        """The `steps` rows that follow `history`, in its form and with their times.

        `inputs` has a row for each row of the history and for each step. The steps' rows alone will
        do if the history ends where the fitted series did.

        With `settings`, the last `washout` + 1 rows are read. The result is an array shaped
        (step, component), or (run, step, component), and is NaN from where it blows up.
        """
        self._require_fitted()
        if self.tuned_:
            return self._shaped(
                history, [each[0] for each in self.forecasts(history, steps, inputs)]
            )
        recordings = self._histories(history, steps)
        self._read_inputs(inputs, len(recordings))
        recent = [
            histories.last_rows(r, self.sampling_, self._warm_up + 1, self.missing)
            for r in recordings
        ]
        found = self.network_.forecast(np.array(recent, order="C"), steps)
        return found if is_several(history) else found[0]

    def predict_band(self, history: Data, steps: int, inputs: Data = None) -> tuple[Data, Data]:
        """The low and high edges of a band that should hold 90% of the true values."""
        self._tuned()
        found = self.forecasts(history, steps, inputs)
        low, high = (self._shaped(history, [each[edge] for each in found]) for edge in (1, 2))
        return low, high

    @property
    def horizon_(self) -> int:
        """The steps over which held-out forecasts beat both persistence and the mean."""
        if not getattr(self, "tuned_", None):
            raise AttributeError("only a forecaster that has tuned itself has a horizon_")
        return min(map(self._tuned().skill.horizon, ("persistence", "mean")))

    def report(self) -> str:
        """What `echoshift forecast` prints."""
        return summary(self._tuned(), self.layout_.columns)

    def save(self, path: str | PathLike[str]) -> None:
        """A hybrid's `model` is code, which is not saved: `load` needs it again."""
        self._require_fitted()
        metadata = {name: getattr(self, name) for name in ("washout", "seed", "missing", "mu_")}
        metadata |= {"layout": asdict(self.layout_), "sampling": self.sampling_}
        if self.tuned_:
            metadata |= {"inputs": self.inputs_ and asdict(self.inputs_)}
            metadata |= {"limits": self.reader_.limits, "tail": self.reader_.tail}
        else:
            metadata |= {"settings": self.settings and asdict(self.settings)}
            metadata |= {"source_readout_": self.source_readout_}
        model_file.write(Path(path), self.tuned_ or self.network_, metadata)

    @classmethod
    def load(cls, path: str | PathLike[str], model: OneStepModel | None = None) -> Self:
        fitted, stored = model_file.read(Path(path), model)
        new = cls(None, model, None, stored["washout"], stored["seed"], stored.get("missing"))
        new.layout_, new.sampling_ = (
            Layout.restored(**stored["layout"]),
            Sampling(*stored["sampling"]),
        )
        new.inputs_ = Layout.restored(**stored["inputs"]) if stored.get("inputs") else None
        new.mu_ = stored["mu_"]
        if isinstance(fitted, Tuned):
            new.tuned_, new.basis = fitted, fitted.coordinates.basis
            tail = Series(*stored["tail"])
            new.reader_ = histories.Reader(new.sampling_, stored["limits"], new.missing, tail)
        else:
            new.settings, new.basis = ForecastSettings(**stored["settings"]), fitted.basis
            new.tuned_, new.network_, new.source_readout_ = None, fitted, stored["source_readout_"]
        return new
