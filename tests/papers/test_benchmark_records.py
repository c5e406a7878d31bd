"""The benchmark's tables and its record, on made-up scores."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from echoshift.files import netcdf
from echoshift.papers.benchmark import catalogue, records, tables
from echoshift.papers.benchmark.comparison import Comparison
from echoshift.papers.benchmark.jobs import as_dataset, gathered
from echoshift.papers.extensions.recorded import quoted_parts


def scores(part, errors, scored_by="new", **others):
    """`errors` has, for each set, the errors of each approach in its trials."""
    others = {"coverage": 0.9, "interval": 1.0, "seconds": 1.0} | others
    return gathered(
        [
            as_dataset(
                pd.DataFrame(
                    {"set": name, "case": "", "trial": trial, "approach": approach, "error": error}
                    | others
                    for approach, trials in by_approach.items()
                    for trial, error in enumerate(trials)
                ),
                part=part,
                scored_by=scored_by,
            )
            for name, by_approach in errors.items()
        ]
    )


RIVALS = {"scratch": [2.0, 9.0], "reuse": [4.0, 4.0]}
PRESENT = scores(
    "transfer", {"wiener": {"ours": [1.0, 8.0]} | RIVALS, "valve": {"ours": [1.0, 2.0]} | RIVALS}
)
OLD = {"ours": [4.0, 8.0], "scratch": [4.0, 8.0], "reuse": [9.0, 9.0]}
BASELINE = scores("transfer", dict.fromkeys(["f16", "valve", "wiener"], OLD), interval=4.0)


def test_transfer_is_judged_by_each_windows_mse_over_the_better_of_scratch_and_reuse():
    both = Comparison.of(PRESENT, BASELINE).only(set_aside=False)
    found = both.statistics(both.present)
    expected = {"over_rival": 1, "over_rival_worst": 4, "over_baseline": 1 / 4}
    expected |= {"interval_over_baseline": 1 / 4, "coverage": 90, "seconds": 1}
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert both.statistics(both.baseline)["over_rival_worst"] == 1


def test_the_tables_show_the_set_aside_pairs_apart_and_name_what_was_left_out():
    text = tables.report(PRESENT, BASELINE)
    assert "| Wiener, both | 4.50 (6.00) | 5.50 | 4.00 | 4.0 (1.0) | 90 (90) | 1.0 (4.0) |" in text
    assert "| The same: worst window | 4.0 (1.0) | 0.25 (1.0) | 4.0 (1.0) |" in text
    assert "| Wiener, both | 4.50 | 5.50 | 4.00 | 4.0 | 90 | 1.0 |" in tables.cases(PRESENT)
    assert "baseline" not in tables.summary(PRESENT)
    assert "Left out: mirror, f16, battery," in text


def test_the_quoted_figures_are_keyed_by_set_and_by_part():
    found = quoted_parts([PRESENT.assign_attrs(commit="0123456789")])
    assert (found["wiener.ours"], found["wiener.reuse"]) == ("4.50", "4.00")
    assert found["transfer_set_aside.over_rival"] == pytest.approx(0.25)


def test_a_stale_record_fails_and_names_the_command():
    assert "transfer: recorded by the present code" in records.check([PRESENT], {"transfer": "new"})
    with pytest.raises(ValueError, match=r"make benchmark .*parts: \[transfer\].* make record"):
        records.check([PRESENT, PRESENT], {"chaos": "new", "transfer": "newer"})


@pytest.mark.parametrize(
    ("first", "digest", "said"),
    [(0, "new", "is recorded"), (1, "new", "lacks m4_hourly"), (0, "newer", "code has changed")],
)
def test_only_whole_results_of_the_present_code_are_recorded(tmp_path, first, digest, said):
    names = list(catalogue.PARTS["forecasting"])[first:]
    results = scores("forecasting", {name: {"ours": [1.0], "linear": [2.0]} for name in names})
    netcdf.write(results, tmp_path / "benchmark/forecasting.nc")
    lines = list(records.record(tmp_path, tmp_path, {"forecasting": digest, "chaos": digest}))
    assert said in lines[0] and "chaos is not recorded: there is no" in lines[1]
    assert (tmp_path / "forecasting_scores.nc").exists() == (said == "is recorded")
    if said == "is recorded":
        records.make_baseline(tmp_path, "forecasting")
        baseline = netcdf.read(tmp_path / "baseline/forecasting_scores.nc")
        assert baseline.approach.values.tolist() == ["ours"] * len(names)


def chaos(systems="AB", **periods):
    values = np.outer(list(periods.values()), np.ones(len(systems)))
    coordinates = {"approach": list(periods), "system": list(systems)}
    return xr.Dataset({"periods": (list(coordinates), values)}, coordinates)


def test_recorded_rivals_are_kept_only_for_the_same_trajectories():
    old = chaos(echoshift=1, parroting=2, chronos=3)
    found = records.with_recorded_rivals(chaos(parroting=2, echoshift=5), old)
    xr.testing.assert_equal(found, chaos(echoshift=5, parroting=2, chronos=3))
    for new, reason in (
        (chaos(echoshift=5, parroting=2.1), "trajectories differ"),
        (chaos(echoshift=5), "lacks parroting"),
        (chaos("A", echoshift=5, parroting=2), "lacks B"),
    ):
        with pytest.raises(ValueError, match=reason):
            records.with_recorded_rivals(new, old)
