"""The rivals and the tables of the experiments on fields."""

import numpy as np
import pandas as pd
import pytest

from echoshift.papers.fields import kuramoto, plane, tables
from echoshift.papers.fields.scores import _stored
from echoshift.papers.lesjak_doan.inferred import quadratic_step


def test_a_quadratic_map_is_inferred_exactly():
    def henon(states):
        return np.column_stack([1 - 1.4 * states[:, 0] ** 2 + states[:, 1], 0.3 * states[:, 0]])

    rows = [np.zeros((1, 2))]
    for _ in range(300):
        rows.append(henon(rows[-1]))
    new = np.array([[0.3, -0.1]])
    assert quadratic_step(np.vstack(rows))(new) == pytest.approx(henon(new), abs=1e-8)


def test_the_linear_rival_finds_a_delayed_response():
    probes = np.random.default_rng(0).normal(size=(900, 2))
    field = 3 + np.roll(probes, 2, axis=0) @ np.arange(10.0).reshape(2, 5)
    assert plane.linear_estimate(probes, field, 800)[800:] == pytest.approx(field[800:], abs=0.05)


def test_a_forecast_is_valid_until_its_first_large_error():
    test = kuramoto.field_of(700, points=32)

    def forecast(history, steps):
        truth = test.sel(time=slice(history.time[-1], None)).values[1:][:steps]
        return truth + 99 * (np.arange(steps) == 113)[:, None]

    assert kuramoto.valid_times(forecast, test, 2) == pytest.approx([2.5, 2.5])
    assert kuramoto.spectrum_error(2 * test.values, test.values[70:]) == pytest.approx(3)


def test_ratios_are_paired_by_block():
    rows = [
        {"set": "plane", "case": "", "trial": k, "approach": name, "rows": 9, "error": own * 2**k}
        for name, own in {"linear": 1.0, "transfer": 0.5}.items()
        for k in range(6)
    ]
    scores = _stored(pd.DataFrame(rows), "digest").assign_attrs(commit="0123456789")
    found = tables.quoted_fields(scores)["plane.9.transfer_over_linear"]
    assert found == pytest.approx((0.5, 0.5, 0.5))
    assert "| 9 | linear estimation | 10 (" in tables.plane_table(scores)
