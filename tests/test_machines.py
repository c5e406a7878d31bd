"""Caches, threads, quotas and signals."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numba
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import echoshift
from echoshift import TransferESN, machine
from echoshift.compiled.cache import kernel
from echoshift.files import run_token


def test_an_edit_to_an_imported_module_is_compiled_anew(tmp_path):
    package = tmp_path / "echoshift"
    shutil.copytree(Path(echoshift.__file__).with_name("compiled"), package / "compiled")
    (package / "__init__.py").touch()
    (package / "middle.py").write_text("from echoshift.inner import (\n    VALUE,\n)\n")
    (package / "outer.py").write_text(
        "from echoshift.compiled.cache import kernel\nfrom echoshift.middle import VALUE\n"
        "@kernel\ndef answer():\n    return VALUE\n"
    )
    script = "from echoshift.outer import answer; print(answer(), len(answer.stats.cache_hits))"
    for value, expected in ((1, "1 0"), (1, "1 1"), (22, "22 0")):
        (package / "inner.py").write_text(f"VALUE = {value}\n")
        found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
        assert found.strip() == expected


def test_without_a_writable_folder_a_kernel_is_compiled_all_the_same(monkeypatch):
    def twice(value):
        return 2 * value

    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    with pytest.raises(RuntimeError, match="no locator"):
        numba.njit(twice, cache=True)
    assert kernel(twice)(21) == 42


def test_overlapping_fits_leave_blas_with_its_threads():
    entered, left = Event(), Event()

    def second():
        with machine.working("second"):
            entered.set()
            left.wait()

    def threads():
        return {each["filepath"]: each["num_threads"] for each in threadpool_info()}

    with threadpool_limits(2), ThreadPoolExecutor(1) as pool:
        before = threads()
        with machine.working("first"):
            later = pool.submit(second)
            entered.wait()
            assert 1 in threads().values()
        left.set()
        later.result()
        assert threads() == before


def test_a_containers_quota_limits_the_cores(monkeypatch):
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 1)
    assert machine.usable_cores() == 1


def test_a_terminated_prediction_leaves_no_partial_file(tmp_path):
    u = np.random.default_rng(0).normal(size=300)
    TransferESN(members=1).fit(u, 2 * u).save(tmp_path / "m.nc")
    line = [sys.executable, "-m", "echoshift", "predict", "m.nc", "-", "--out", "out.csv"]
    with subprocess.Popen(line, cwd=tmp_path, stdin=subprocess.PIPE) as run:
        while run.poll() is None and not list(tmp_path.glob(".*partial*")):
            time.sleep(0.01)
        run.terminate()
        assert run.wait() == 128 + signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["m.nc"]


def test_a_job_knows_when_a_newer_run_has_claimed_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {})
    run_token.claim()
    earlier = dict(os.environ)
    assert not run_token.is_superseded()
    run_token.claim()
    monkeypatch.setattr(os, "environ", earlier)
    assert run_token.is_superseded()
