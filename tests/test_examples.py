"""The worked examples of the manual show what their text says."""

from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest

TOOL = run_path(Path(__file__).parents[1] / "tools/examples.py")


@pytest.fixture
def example(tmp_path):
    def run(name):
        variables = TOOL["run"](TOOL["FOLDER"] / f"{name}.md", tmp_path)
        assert (tmp_path / f"{name}.png").stat().st_size > 5000
        return SimpleNamespace(**variables)

    return run


def rmse(errors):
    return np.sqrt(np.nanmean(np.square(errors)))


def test_the_adapted_sensor_has_under_half_the_error_of_the_simulations(example):
    page = example("sensor")
    adapted, reused = (each.predict(page.force) for each in (page.model, page.source))
    assert rmse(adapted - page.position) < rmse(reused - page.position) / 2


def test_the_chance_of_a_wing_is_first_certain_and_then_about_a_half(example):
    page = example("forecast")
    assert rmse((page.chance - (page.future.x > 0)).iloc[:30]) < 0.15
    assert page.chance.iloc[-30:].mean() == pytest.approx(0.5, abs=0.15)


def test_the_rebuilt_field_is_closer_to_the_truth_than_the_film(example):
    page = example("field")
    assert rmse(page.rebuilt - page.truth) < rmse(page.later - page.truth)
