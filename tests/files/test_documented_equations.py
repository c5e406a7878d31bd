"""The program in docs/model-files.md runs a saved sensor without echoshift."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter

from echoshift import TransferESN

PAGE = (Path(__file__).parents[2] / "docs/model-files.md").read_text()


def test_the_manuals_program_gives_what_predict_gives(tmp_path):
    random = np.random.default_rng(0)
    X, later = random.normal(size=(2, 900, 2))
    y = np.tanh(lfilter([0.3], [1, -0.7], np.roll(X, 30, axis=0), axis=0)) @ [[1, 2], [0.5, -1]]
    model = TransferESN(members=4, size=20).fit(X, y + 0.05 * random.normal(size=y.shape))
    model.save(tmp_path / "model.nc")
    program = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], program)
    (ensemble,) = program["load"](tmp_path / "model.nc")["ensembles"]
    assert ensemble["blends"][0]["fallback"]
    found = program["predict"](ensemble, later)
    assert found[600:] == pytest.approx(model.predict(later)[600:], abs=1e-6)
