import numpy as np
import pytest
import xarray as xr

from echoshift.papers.chaos_benchmark import rivals, scores, summary

K = np.arange(4000)
CIRCLE = np.column_stack([np.sin(2 * np.pi * K / 30 + 0.1), np.cos(2 * np.pi * K / 30 + 0.1)])


def test_the_tasks_have_the_published_lengths_and_never_give_the_truth():
    rows = np.column_stack([K, -K]).astype(float)
    short, (long,), (noisy,) = (list(scores.cases(task, rows)) for task in scores.TASKS)
    assert [(c.given[0, 0], c.given[-1, 0], c.truth[0, 0], len(c.truth)) for c in short] == [
        (0, 511, 512, 300),
        (-1000, -1511, -1512, 300),
        (2000, 2511, 2512, 300),
    ]
    assert np.array_equal(np.vstack([long.given, noisy.truth]), rows[:3900])
    assert np.std(noisy.given - long.given) == pytest.approx(0.05, rel=0.05)


def test_a_polynomial_autoregression_learns_the_logistic_map():
    x = [0.3]
    for _ in range(519):
        x.append(3.9 * x[-1] * (1 - x[-1]))
    x = np.array(x)[:, None]
    assert rivals.polynomial(x[:512], 8) == pytest.approx(x[512:], abs=1e-6)


def test_the_table_scores_the_halves_apart_and_counts_runaways(monkeypatch):
    monkeypatch.setitem(
        rivals.METHODS, "polynomial", lambda x, steps: np.full((steps, x.shape[1]), 99)
    )
    batches = [xr.Dataset({name: (("time", "column"), CIRCLE)}) for name in ("Circle", "Ring")]
    found = [
        scores.scores(b, m) for b in [*batches, xr.Dataset()] for m in ("polynomial", "parroting")
    ]
    lines = summary.table(summary.gathered(found)).splitlines()[2:]
    assert [line.split(" | ")[:2] for line in lines[::2]] == [
        ["| A to L (1 systems)", "Parroting"],
        ["| M to Z (1 systems)", "Parroting"],
    ]
    short, long, _, runaway = lines[0].split(" | ")[2:6]
    assert (short, long, runaway) == ("10.00 (10.0)", "30.00 (30.0)", "0%, 0%, 0%")
    assert lines[1].split(" | ")[2:6] == ["0.00 (0.0)"] * 3 + ["100%, 100%, 100%"]
