"""Linear filters and delay networks on a target: the source's refitted, and the target's own."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import NamedTuple

import numpy as np

from echoshift.esn import search
from echoshift.esn.cross_validation import Rows
from echoshift.esn.features import FeatureMap
from echoshift.esn.fitting import Fit, fit, refine, reliable, unchanged
from echoshift.esn.labels import Labels
from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment, excerpts, scalings
from echoshift.machine import in_parallel
from echoshift.sensor.ensemble import Network
from echoshift.sensor.source import CLEAR_GAIN, SEARCH_ROWS, Draws, SourceModel, by_member


class Refit(NamedTuple):
    """One candidate. Its outputs are in the source's scaled units."""

    name: str
    transfers: bool
    networks: list[Network]
    offset: float
    held_out: Array  # (member, row)
    probe_answers: Array  # (fold, row)


def _refit(
    name: str,
    transfers: bool,
    fits: Sequence[Fit],
    scales: tuple[Scaling, Scaling],
    bound: float,
    source: SourceModel,
    probes: Array,
    rows: Rows,
) -> Refit:
    fits = reliable(fits)
    gain = (scales[1].scale / source.output_scaling.scale).item()
    offset = source.output_scaling.apply(scales[1].mean).item()
    draws = Draws(name, [each.features for each in fits], [each.readout for each in fits], gain)
    answers = [
        np.concatenate(
            [
                each.features.run(each.readouts[fold], piece, bound)[rows, 0]
                for piece in scales[0].apply(probes)
            ]
        )
        for fold, each in zip(range(len(fits[0].readouts) - 1), cycle(fits))
    ]
    held_out = by_member(fits, source.members)
    networks = draws.networks(scales[0], bound, source.members)
    name = (
        f"the source's {draws.describe()}, refitted"
        if transfers
        else f"the target's own {draws.describe()}"
    )
    return Refit(
        name,
        transfers,
        networks,
        offset,
        offset + gain * held_out,
        offset + gain * np.array(answers),
    )


def of_source(
    source: SourceModel, labels: Labels, probes: Array, rows: Rows, rates: Array
) -> list[Refit]:
    """Eq. 3 for each of the source's families but the reservoirs. Feedback lets resonances move."""

    def transferred(features: FeatureMap, prior: Array) -> Fit:
        dense = labels.can_feed_back(features.output_lags)
        start = fit(features, labels, rates, prior) if dense else unchanged(features, labels, prior)
        return refine(start, labels, rates, prior)

    scales, found = (source.input_scaling, source.output_scaling), []
    for family in source.families[1:]:
        if family.weight:
            fits = in_parallel(
                [
                    partial(transferred, *each)
                    for each in zip(family.features, family.readouts, strict=True)
                ]
            )
            found.append(
                _refit(family.family, True, fits, scales, labels.bound, source, probes, rows)
            )
    return found


def of_target(
    source: SourceModel, segments: Sequence[Segment], like: Labels, probes: Array, rows: Rows
) -> list[Refit]:
    """A linear filter from the target alone, and a delay network too if that is clearly better."""
    scales = scalings(segments)
    scaled = [segment.scaled(*scales) for segment in segments]
    labels = Labels(scaled, like.washout, like.folds)
    sample = Labels(excerpts(scaled, like.washout, SEARCH_ROWS), like.washout, like.folds)
    longest, size = (
        max((each.inputs for each in scaled), key=len),
        source.families[0].features[0].reservoir.size,
    )
    families = (
        search.linear_filters(sample, longest.shape[1]),
        search.delay_networks(sample, size, longest.shape[1], source.seed),
    )
    tuned = in_parallel([partial(search.tune, family, sample, longest) for family in families])
    counts = 1, (source.members + 1) // 2 * (CLEAR_GAIN * tuned[1][1].error < tuned[0][1].error)

    def fitted(features: FeatureMap) -> Fit:
        return refine(fit(features, labels), labels)

    found = []
    for family, (point, _), count in zip(families, tuned, counts, strict=True):
        if fits := in_parallel(
            [partial(fitted, family.draw(point, draw)) for draw in range(count)]
        ):
            found.append(
                _refit(family.name, False, fits, scales, labels.bound, source, probes, rows)
            )
    return found
