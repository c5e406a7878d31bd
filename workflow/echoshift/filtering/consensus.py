"""From the answers of networks to one answer, through the members of a committee."""

import numpy as np

from echoshift.compiled.cache import kernel
from echoshift.esn.readout import Array

RELUCTANCE = 3  # Far from its training rows, a linear model too has more error than it had there.


@kernel
def members_of(gains: Array, found: Array) -> tuple[Array, Array]:
    """Return the members' answers, (member, row, output), and the deviation due to the start.

    `gains` is shaped (member, network, output), and `found` is what `Bank.advance` gives. The
    networks share one unknown past, so their deviations are added, and not their variances.
    """
    (count, networks, outputs), rows = gains.shape, found.shape[2]
    members, doubt = np.zeros((count, rows, outputs)), np.zeros((rows, outputs))
    for network, output in np.ndindex(networks, outputs):
        share = 0.0
        for member in range(count):
            gain = gains[member, network, output]
            if gain != 0:
                share += abs(gain) / count
                for row in range(rows):
                    members[member, row, output] += gain * found[0, network, row, output]
        if share > 0:
            for row in range(rows):
                doubt[row, output] += share * np.sqrt(found[1, network, row, output])
    return members, doubt


@kernel
def consensus(members: Array, trimmed: int) -> Array:
    """Return the members' mean and variance, without the `trimmed` lowest and highest.

    A model with feedback now and then loses its way where its fellows do not.
    """
    count, rows, outputs = members.shape
    found, ordered = np.zeros((2, rows, outputs)), np.empty(count)
    for row, output in np.ndindex(rows, outputs):
        for member in range(count):  # An insertion sort, since there are few.
            value, place = members[member, row, output], member
            while place and ordered[place - 1] > value:
                ordered[place], place = ordered[place - 1], place - 1
            ordered[place] = value
        kept, mean, variance = count - 2 * trimmed, 0.0, 0.0
        for place in range(trimmed, count - trimmed):
            mean += ordered[place] / kept
        for place in range(trimmed, count - trimmed):
            variance += (ordered[place] - mean) ** 2 / kept
        found[0, row, output], found[1, row, output] = mean, variance
    return found


@kernel
def fall_back(
    answers: Array, shares: Array, safe: Array, variance: Array, value: Array, doubt: Array
) -> None:
    """Draw `value` toward a linear model's answer, `safe`, where the models behind it disagree.

    Models that agree on the training rows may part far from them. With d their median squared
    distance from `value`, and `variance` the linear model's mean square error, the weight of `safe`
    is d / (d + RELUCTANCE variance), as for two independent estimates. But the linear model may be
    the one that is lost, so `value` moves by 2 √d at most. `doubt` grows to match.
    `answers` is shaped (model, row, output), and the models' `shares` (model, output).
    """
    distances, weights = np.empty(len(answers)), np.empty(len(answers))
    for row, output in np.ndindex(value.shape):
        count, total = 0, 0.0
        for model in range(len(answers)):
            if shares[model, output] > 0:
                distance, place = (answers[model, row, output] - value[row, output]) ** 2, count
                while place and distances[place - 1] > distance:
                    distances[place], weights[place] = distances[place - 1], weights[place - 1]
                    place -= 1
                distances[place], weights[place] = distance, shares[model, output]
                count, total = count + 1, total + shares[model, output]
        middle, below = 0, weights[0]
        while 2 * below < total:
            middle += 1
            below += weights[middle]
        apart, change = distances[middle], safe[row, output] - value[row, output]
        weight = apart / max(apart + RELUCTANCE * variance[output], change**2 / 4)
        value[row, output] += weight * change
        doubt[row, output] = np.sqrt(doubt[row, output] ** 2 + weight**2 * variance[output])
