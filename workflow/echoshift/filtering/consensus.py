"""From the answers of networks to one answer, through the members of a committee."""

import numpy as np

from echoshift.compiled.cache import kernel
from echoshift.esn.readout import Array

# In standard deviations of the middle half of the members. For normal scatter, that is 1.5
# standard deviations of all the members.
FARTHEST_PULL = 4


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
def fall_back(answer: Array, doubt: Array, linear: Array, variance: Array, labelled: Array) -> None:
    """Draw a committee's answer toward a linear model's where its members disagree, in place.

    Nonlinear models that agree on the training rows may all be lost far from them. So the two
    answers are weighed as independent estimates, by the members' variance and by the linear
    model's mean square error, `variance`. The linear model may be the one that is lost. It can
    therefore move the answer by only a few of the members' deviations, and never out of the
    `labelled` range, which is shaped (2, output). `answer` is what `consensus` gives.
    """
    for row, output in np.ndindex(doubt.shape):
        value, spread = answer[0, row, output], answer[1, row, output]
        low, high = min(labelled[0, output], value), max(labelled[1, output], value)
        change = min(max(linear[row, output], low), high) - value
        weight = spread / max(spread + variance[output], (change / FARTHEST_PULL) ** 2, 1e-300)
        answer[0, row, output] += weight * change
        doubt[row, output] = np.sqrt(doubt[row, output] ** 2 + weight**2 * variance[output])
