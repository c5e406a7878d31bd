"""A field's leading modes, by proper orthogonal decomposition (POD) of a sample of snapshots."""

from typing import NamedTuple

import numpy as np

from echoshift.esn.readout import Array
from echoshift.fields.field import Run
from echoshift.fields.grid import Grid
from echoshift.recordings.recording import Recording

FOLDS = 3
ROUND_OFF = 1e-14  # Of the leading mode's energy.


def _principal_axes(rows: Array, most: int) -> tuple[Array, Array]:
    """Return the rows' coordinates along all their principal axes, and the first `most` axes.

    This is Sirovich's method of snapshots where there are fewer rows than columns.
    """
    few_rows = len(rows) < rows.shape[1]
    energies, vectors = np.linalg.eigh(rows @ rows.T if few_rows else rows.T @ rows)
    count = max(int((energies > ROUND_OFF * energies[-1]).sum()), 1)
    energies, vectors = energies[::-1][:count].clip(min=1e-300), vectors[:, ::-1][:, :count]
    if not few_rows:
        return rows @ vectors, vectors[:, :most].copy()
    axes = np.linalg.qr(rows.T @ vectors[:, :most])[0]
    return vectors * np.sqrt(energies), axes


def _held_out_remainders(rows: Array, most: int) -> Array:
    """Return the mean energy that 0 to `most` modes leave of snapshots which they have not seen."""
    folds, found = np.arange(len(rows)) * FOLDS // len(rows), np.zeros(most + 1)
    for fold in np.unique(folds):
        seen, held = rows[folds != fold], rows[folds == fold]
        axes = _principal_axes(seen - seen.mean(axis=0), most)[1]
        held = held - seen.mean(axis=0)
        found += np.square(held).sum()
        found[1:] -= np.pad(np.square(held @ axes).sum(axis=0), (0, most - axes.shape[1])).cumsum()
    return np.maximum(found, ROUND_OFF * found[0]) / len(rows)


class Basis(NamedTuple):
    mean: Array  # (value,)
    modes: Array  # (value, mode): orthonormal columns.
    remainders: Array  # (value,): the variance of what the modes leave out of a new snapshot.

    @property
    def rank(self) -> int:
        return int(self.modes.shape[1])

    def coefficients(self, rows: Array) -> Array:
        """Project rows. One with gaps is fitted to its known values, if it has most of them."""
        known, anomalies = ~np.isnan(rows), np.nan_to_num(rows - self.mean)
        found = anomalies @ self.modes
        for row in np.flatnonzero(~known.all(axis=1)):
            if 2 * known[row].sum() < len(self.mean):
                found[row] = np.nan
                continue
            lost = self.modes[~known[row]]
            # A mode that lies mostly in the gap is left out, since the other points hardly tell it.
            overlap = np.eye(self.rank) - lost.T @ lost
            found[row] = np.linalg.lstsq(overlap, found[row], rcond=0.01)[0]
        return found

    def rows(self, coefficients: Array) -> Array:
        return self.mean + coefficients @ self.modes.T

    def filled(self, rows: Array) -> Array:
        """Return rows with their gaps filled from the modes, as far as that is possible."""
        return np.where(np.isnan(rows), self.rows(self.coefficients(rows)), rows)

    def recording(self, grid: Grid, run: Run, first: int = 0) -> Recording:
        """Return the coefficients of a run's snapshots, from the `first` on."""
        blocks = grid.blocks(run, np.arange(first, len(run)))
        return run.holding(np.vstack(list(map(self.coefficients, blocks))), slice(first, None))

    def for_target(self, sample: Array) -> Basis:
        """Return the same modes with a target's remainders, and with its mean if that holds."""
        left = np.nan_to_num(sample - self.rows(self.coefficients(sample)))
        seen, held = np.split(left, [len(left) * (FOLDS - 1) // FOLDS or 1])
        moved = np.square(held - seen.mean(axis=0)).mean(axis=0) if len(held) else np.inf
        if np.mean(moved) < np.square(left[-max(len(held), 1) :]).mean():
            return Basis(self.mean + left.mean(axis=0), self.modes, np.asarray(moved))
        return self._replace(remainders=np.square(left).mean(axis=0))


class Decomposition(NamedTuple):
    """The modes of a sample, from which a basis of any rank is taken."""

    mean: Array
    modes: Array
    energies: Array  # (mode,): the variance of each coefficient.
    variances: Array  # (value,)
    left: Array  # (mode + 1,): the held-out mean square per value that so many modes leave out.

    @classmethod
    def of(cls, sample: Array, most: int) -> Decomposition:
        """A gap counts as the mean. The sample is overwritten, to save a copy of it."""
        if len(sample) < FOLDS:
            raise ValueError(f"too few rows: the field has {len(sample)} snapshots")
        mean = np.nanmean(sample, axis=0)
        sample -= mean
        np.nan_to_num(sample, copy=False)
        coordinates, modes = _principal_axes(sample, most)
        rank, variances = modes.shape[1], np.einsum("ij,ij->j", sample, sample) / len(sample)
        left = _held_out_remainders(coordinates, rank) / len(mean)
        return cls(mean, modes, np.square(coordinates[:, :rank]).mean(axis=0), variances, left)

    def rank_for(self, share: float) -> int:
        """Return the least rank that leaves at most this `share` more than all the modes do."""
        return max(int(np.argmax(self.left <= self.left[-1] + share * self.left[0])), 1)

    def basis(self, rank: int) -> Basis:
        modes = self.modes[:, :rank].copy()
        pattern = self.variances - np.square(modes) @ self.energies[:rank]
        pattern = np.maximum(pattern, ROUND_OFF * self.variances)
        return Basis(self.mean, modes, pattern * self.left[rank] / pattern.mean())
