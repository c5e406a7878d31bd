"""What the benchmark runs, and which code its scores depend on."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from echoshift.papers.chaos_benchmark.trajectories import trajectories
from echoshift.planning import benchmark, code

DEFAULTS = yaml.safe_load((Path(__file__).parents[2] / "config/config.yaml").read_text())


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.setattr(benchmark, "find_spec", lambda package: None)
    settings = {key: value for key, value in DEFAULTS["benchmark"].items() if value is not None}
    return lambda in_conda=False, **changes: benchmark.plan_benchmark(
        settings | {"data": str(tmp_path)} | changes, in_conda
    )


def test_a_set_is_left_out_unless_all_its_files_are_there(tmp_path, plan):
    for file in ("cascaded-tanks.csv", "battery/0C_cycle1.csv"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
    sets = plan().sets
    assert sets["identification"] == ["tanks"] and "forecasting" not in sets
    assert "duffing" in sets["transfer"] and "battery" not in sets["transfer"]


def test_the_pairs_that_are_set_aside_can_be_chosen_or_left_out(plan):
    for pairs, expected in (("designed_on", ["wiener"]), ("set_aside", ["valve"])):
        assert plan(sets=["wiener", "valve"], pairs=pairs).sets == {"transfer": expected}


def test_the_folders_trajectories_serve_without_dysts(tmp_path, plan):
    assert plan().methods == []
    assert "reservoirpy" in plan(in_conda=True).methods
    np.savez(tmp_path / "chaos-a-to-l.npz", A=[[0.0], [2.0]], B=[[1.0], [7.0]])
    found = plan()
    assert found.methods == ["echoshift", "parroting", "polynomial"]
    second = trajectories([], batch=1, batches=2, stored=[found.trajectories])
    assert {name: each.values.tolist() for name, each in second.items()} == {"B": [[-1], [1]]}


@pytest.mark.parametrize(
    ("changes", "said"), [({"data": "nowhere"}, "no folder"), ({"sets": ["tank"]}, "mean tanks")]
)
def test_a_mistyped_folder_or_set_is_refused(plan, changes, said):
    with pytest.raises(ValueError, match=said):
        plan(**changes)


@pytest.mark.parametrize(("part", "module"), benchmark.SCORING.items())
def test_scores_depend_on_their_own_estimator_and_on_no_table(part, module):
    own, other = ("sensor", "forecast")[:: 1 if part in ("identification", "transfer") else -1]
    reached = {name.removeprefix("echoshift.") for name in code.closure(module)}
    assert f"{own}.estimator" in reached
    assert (f"{other}.estimator" in reached) == (part == "fields")
    assert not reached & {"papers.tables", "papers.benchmark.catalogue"}
