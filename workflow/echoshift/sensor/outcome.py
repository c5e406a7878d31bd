"""From mixtures to the ensemble that predicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.filtering.residuals import Gains
from echoshift.sensor.blending import CLEAR_LEAD, Blender, Mixture
from echoshift.sensor.ensemble import Blend, Ensemble, Fallback


@dataclass(frozen=True, eq=False)
class Outcome:
    """What `predict` will do, without any measured output and with some."""

    plain: Mixture
    measured: Mixture
    washout: int
    depends_on_start: bool

    @classmethod
    def of(cls, blender: Blender, mix: Callable[[bool], Mixture], longest: int) -> Outcome:
        """`mix` is told whether outputs are shown. `longest` is the most warm-up allowed."""
        measured = mix(True)
        plain, washout = blender.without_outputs(measured), measured.warm_up(longest)
        if washout > longest:
            other = blender.without_outputs(mix(False))
            if np.mean(np.log(plain.errors / other.errors)) > np.log(CLEAR_LEAD):
                plain, washout = other, other.warm_up(longest)
        depends = washout > longest or plain.candidates is not measured.candidates
        # Waiting does not help a model that never forgets its start. Its band shows the doubt.
        return cls(plain, measured, washout if washout <= longest else plain.task.washout, depends)

    @property
    def mixtures(self) -> list[Mixture]:
        """Those that have weights of their own. The last serves once an output is measured."""
        return [self.plain] * (self.plain.candidates is not self.measured.candidates) + [
            self.measured
        ]

    def ensemble(self, outputs: Sequence[int], scaling: Scaling) -> Ensemble:
        task, mixtures = self.measured.task, self.mixtures
        parts = [part for each in mixtures for part in (each, each.linear) if part]
        networks = [pair for part in parts for pair in part.networks]

        def gains(mixture: Mixture) -> Array:
            before = sum(len(part.networks) for part in parts[: parts.index(mixture)])
            after = len(networks) - before - len(mixture.networks)
            return np.pad(mixture.committee.gains, ((0, 0), (before, after), (0, 0)))

        def blend(mixture: Mixture) -> Blend:
            if not (linear := mixture.linear):
                return Blend(gains(mixture), mixture.band)
            fallback = Fallback(gains(linear).mean(axis=0), linear.risks, task.labelled)
            return Blend(gains(mixture), mixture.band, fallback)

        return Ensemble(
            outputs=np.array(outputs),
            networks=[network for network, _ in networks],
            views=[view for _, view in networks],
            blends=list(map(blend, mixtures)),
            offset=np.zeros(len(outputs)),
            trimmed=task.trimmed,
            corrections=Gains.learnt(
                self.measured.held_out[0], task.labels, task.validated, task.runs
            ),
            scaling=scaling,
            washout=self.washout,
        )
