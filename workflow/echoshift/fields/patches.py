"""What a local model learns from: the surroundings of some points, and how those then changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from echoshift.esn.readout import Array, Block
from echoshift.esn.tuning import Point
from echoshift.fields.field import Run
from echoshift.fields.grid import Grid
from echoshift.fields.lattice import Indices, Lattice, nearest
from echoshift.fields.local import Local, states_of

MOST_DELAYS, WIDEST_STENCIL, REACH = 2, 9, 19
MOST_VALUES, MOST_READ = 2**24, 2**27  # That the patches hold, and that are read to find them.
BLOCK = 1024  # Patches at a time.


def surroundings(dimensions: int) -> Indices:
    """Return every offset that the widest model reads, with the point itself first."""
    sums = nearest(dimensions, REACH)[:, None] + nearest(dimensions, WIDEST_STENCIL)
    found = np.unique(sums.reshape(-1, dimensions), axis=0)
    return found[abs(found).sum(axis=1).argsort(kind="stable")]


@dataclass(frozen=True, eq=False)
class Patches:
    """They are in random order, so that the first few are a fair sample of all."""

    states: Array  # (patch, offset, channel)
    following: Array  # (patch, variable): the middle point, one step later.
    offsets: Indices

    @classmethod
    def of(
        cls,
        grid: Grid,
        lattice: Lattice,
        rows: Sequence[tuple[Run, Indices]],
        wanted: int,
        seed: int,
    ) -> Patches:
        """Draw patches from the rows of some runs. Each row must follow MOST_DELAYS others."""
        random, variables = np.random.default_rng([seed, 6]), len(grid.variables)
        offsets, available = surroundings(lattice.inside.ndim), sum(len(own) for _, own in rows)
        wanted = min(wanted, MOST_VALUES // (len(offsets) * (MOST_DELAYS * variables + 1)))
        share = min(
            MOST_READ / (MOST_DELAYS + 1) / len(grid.valid) / available, wanted / available, 1
        )
        each = min(-(-wanted // max(round(share * available), 1)), lattice.size)
        states, following = [], []
        for run, own in rows:
            own = np.sort(random.choice(own, int(np.ceil(share * len(own))), replace=False))
            size = max(grid.block_rows // (MOST_DELAYS + 1), 1)
            for part in (own[start : start + size] for start in range(0, len(own), size)):
                read = grid.read(run, (part[:, None] - np.arange(MOST_DELAYS + 1)).ravel())
                read = read.reshape(len(part), MOST_DELAYS + 1, variables, -1)
                drawn = [random.choice(lattice.size, each, replace=False) for _ in part]
                points, owners = np.ravel(drawn), np.repeat(np.arange(len(part)), each)
                around = lattice.neighbours(offsets, points)
                states.append(states_of(read[:, 1:])[owners[:, None], around])
                following.append(read[owners, 0, :, points])
        found = np.concatenate(states), np.concatenate(following)
        whole = np.flatnonzero(np.isfinite(found[0].sum(axis=(1, 2)) + found[1].sum(axis=1)))
        order = random.permutation(whole)
        return cls(found[0][order], found[1][order], offsets)

    def __len__(self) -> int:
        return len(self.states)

    def _channels(self, delays: int) -> list[int]:
        return [*range(delays * self.following.shape[1]), -1]

    def _places(self, offsets: Indices) -> Indices:
        return (offsets[..., None, :] == self.offsets).all(axis=-1).argmax(axis=-1)

    def untrained(self, point: Point, seed: int) -> Local:
        """Draw a model's nodes. Each one's sum has the deviation `input_scale` on these patches."""
        dimensions, random = self.offsets.shape[1], np.random.default_rng([seed, 7])
        stencil, reach = nearest(dimensions, int(point["stencil"])), nearest(dimensions, REACH)
        channels, nodes = self._channels(int(point["delays"])), int(point["nodes"])
        seen = self.states[:BLOCK, self._places(stencil)][..., channels]
        seen = seen.reshape(len(seen), -1)
        weights = random.standard_normal((seen.shape[1], nodes))
        weights *= point["input_scale"] / ((seen @ weights).std(axis=0) + 1e-150)
        biases = random.uniform(-1, 1, nodes) - seen.mean(axis=0) @ weights
        readout = np.zeros((len(reach) * (nodes + len(channels)), self.following.shape[1]))
        return Local(stencil, reach, int(point["delays"]), weights, biases, readout)

    def examples(self, model: Local, count: int, noise: float, seed: int) -> Iterator[Block]:
        """Yield the features of the first patches, seen through noise, and the changes to learn."""
        random, channels = np.random.default_rng([seed, 8]), self._channels(model.delays)
        places, count = self._places(model.reach[:, None] + model.stencil), min(count, len(self))
        for start, stop in pairwise([*range(0, count, BLOCK), count]):
            seen, following = self.states[start:stop][..., channels], self.following[start:stop]
            seen[..., :-1] += noise * random.standard_normal(seen[..., :-1].shape) * seen[..., -1:]
            features = model.features(
                seen.take(places, 1).reshape(-1, places.shape[1], len(channels))
            )
            features *= features[:, -1:].copy()  # A neighbour beyond a wall has no nodes.
            yield features.reshape(len(seen), -1), following - seen[:, 0, : following.shape[1]]
