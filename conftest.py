"""Settings for the examples in docstrings. tests/conftest.py has those for the tests."""

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def examples_have_numpy_and_an_empty_folder(request, doctest_namespace):
    doctest_namespace["np"] = np
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
