"""What the Snakefile decides before any job: the config, stored series and code digests."""

import json
import re
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from snakemake.exceptions import WorkflowError
from snakemake.utils import validate

from echoshift.files import netcdf
from echoshift.planning import code
from echoshift.planning.checks import check_across_keys
from echoshift.planning.config import explain, normalised
from echoshift.planning.flows import Flow, plan_flows
from echoshift.systems.navier_stokes import library

ROOT = Path(__file__).parents[2]
RECORDS = sorted((ROOT / "resources/series").glob("*/*.json"))


def plan(text=""):
    """As workflow/rules/common.smk does."""
    schema = ROOT / "workflow/schemas/config.schema.yaml"
    config = normalised(yaml.safe_load(text) or {}, ROOT / "config/config.yaml", schema)
    try:
        validate(config, str(schema), set_default=False)
    except WorkflowError as fault:
        raise ValueError(explain(fault)) from None
    check_across_keys(config)
    return SimpleNamespace(config=config, dns=plan_flows(config, ROOT / "resources/series"))


@pytest.mark.parametrize(
    "file", sorted((ROOT / "config").glob("*.yaml")), ids=lambda file: file.name
)
def test_the_shipped_configs_are_valid(file):
    assert "turbulence_target" in plan(file.read_text()).dns


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recomput: true", "recomput: unknown key; did you mean recompute?"),
        (
            "transfer: {reservoir: {Size: 3}}",
            "transfer.reservoir.Size: unknown key; did you mean size?",
        ),
        ("series: {lorenz32: {roh: 3}}", "series.lorenz32.roh: unknown key; did you mean rho?"),
        (
            "series: {turbulence_source: {viscocity: 1}}",
            "series.turbulence_source.viscocity: unknown key",
        ),
        ("series: {ks: {system: kuramoto}}", "series.ks.system: there is no module"),
        (
            "series: {turbulence_source: {viscosity: -1}}",
            "series.turbulence_source.viscosity: -1 is less",
        ),
        (
            "series: {turbulence_source: {viscosity: .nan}}",
            "series.turbulence_source.viscosity: must be finite",
        ),
        (
            "series: {turbulence_source: {viscosity: 0.01}}",
            "series.turbulence_source: a 32³ grid cannot resolve",
        ),
        (
            "series: {lorenz32: {duration: 100}}",
            "transfer.experiments.lorenz32: the series is too short",
        ),
        (
            "series: {lorenz32: {interval: 0.02}}",
            "transfer.experiments.lorenz32: source and target are sampled",
        ),
        ("transfer: {mu: {lowest: 1e5}}", "transfer.mu.lowest: must be below"),
        ("transfer: {batch_size: many}", "transfer.batch_size: 'many' is not of type"),
        (
            "transfer: {experiments: {lorenz32: {target: nope}}}",
            "transfer.experiments.lorenz32.target: 'nope'",
        ),
        (
            "transfer: {sources: {lorenz: {input: X}}}",
            "transfer.sources.lorenz.input: 'X' is not one of x, y, z",
        ),
        ("forecast: {experiments: {cdv: {modes: 7}}}", "forecast.experiments.cdv.modes: "),
        (
            "forecast: {experiments: {cdv: {models: {esn: {leak: 2}}}}}",
            "forecast.experiments.cdv.models.esn.leak: 2",
        ),
        (
            "own_data: {rig: {source: a, target: b, input: x}}",
            "own_data.rig: 'output' is a required",
        ),
    ],
)
def test_a_fault_names_its_key(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        plan(text)


def test_values_typed_as_text_are_read_as_values():
    typed = plan("{recompute: 'True', transfer: {batch_size: '1e1', mu: {lowest: 1e-9}}}").config
    assert (
        typed["recompute"],
        typed["transfer"]["batch_size"],
        typed["transfer"]["mu"]["lowest"],
    ) == (True, 10, 1e-9)


def test_a_tilde_is_the_home_folder():
    assert plan("results: ~/out").config["results"] == str(Path.home() / "out")


def test_the_default_simulates_no_turbulence_but_a_live_check():
    dns = plan().dns
    assert all(dns["turbulence_source"].stored + dns["turbulence_target"].stored)
    assert dns["live_check"].stored == [None]


@pytest.mark.parametrize(
    "change",
    [
        "courant: 3",
        "seed: 9",
        "precision: double",
        "forcing: 1.99",
        "duration: 3040",
        "spin_up: 40",
    ],
)
def test_any_other_parameter_means_simulating(change):
    source = plan(f"series: {{turbulence_source: {{{change}}}}}").dns["turbulence_source"]
    assert source.stored == [None]
    assert "core-minutes" in source.cost()


def test_recompute_uses_nothing_stored():
    assert not any(any(each.stored) for each in plan("recompute: true").dns.values())


@pytest.mark.parametrize("path", RECORDS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_member_is_whole_resolved_and_closes_its_budget(path):
    record, series = json.loads(path.read_text()), netcdf.read(path.with_suffix(".nc"))
    assert library.checksum(path.with_suffix(".nc")) == record["sha256"]
    assert all(series.attrs.get(key) == value for key, value in record["parameters"].items())
    assert re.fullmatch("[0-9a-f]{40}", record["solver_commit"])
    assert series.kmax_eta.mean() >= 1
    assert abs(series.energy_error[-1] / series.dissipation.integrate("time")) < 2e-3


def test_a_member_is_stored_found_and_checked(command):
    entry = {"grid": 8, "viscosity": 1, "interval": 0.2, "duration": 1}
    assert command("dns --out run.nc --grid 8 --viscosity 1 --duration 1").exit_code == 0
    assert command("store run.nc --library kept").exit_code == 0
    (found,) = Flow.from_config(entry, Path("kept")).stored
    assert found.read_bytes() == Path("run.nc").read_bytes()
    found.write_bytes(found.read_bytes() + b"!")
    with pytest.raises(ValueError, match="does not match its checksum"):
        Flow.from_config(entry, Path("kept"))


@pytest.fixture
def digest_of(tmp_path, monkeypatch):
    """The digest of a module that imports a given text, relatively, from another folder."""
    for folder in ("a", "b"):
        (tmp_path / "echoshift" / folder).mkdir(parents=True)
    (tmp_path / "echoshift/a/user.py").write_text("def f():\n    from ..b import part\n")
    monkeypatch.setattr(code, "_ROOT", tmp_path)

    def forget():
        for cached in (code.digest, code._code, code._parse):
            cached.cache_clear()

    def digest(text):
        (tmp_path / "echoshift/b/part.py").write_text(text)
        forget()
        return code.digest("a.user")

    yield digest
    forget()


PART = """def half(x):
    "Docstring."
    if x < 0:
        log.warning("log line %s", x)
        raise ValueError(f"error {x}")
    return x / 2  # Comment.
"""


@pytest.mark.parametrize("words", ["Docstring", "log line", "error", "Comment"])
def test_rewording_changes_no_digest(digest_of, words):
    assert digest_of(PART.replace(words, "other words")) == digest_of(PART)


@pytest.mark.parametrize("edit", [("/ 2", "/ 3"), ("< 0", "< 1"), ("ValueError", "KeyError")])
def test_an_edit_behind_a_relative_import_changes_the_digest(digest_of, edit):
    assert digest_of(PART.replace(*edit)) != digest_of(PART)


def test_an_f_string_has_the_same_digest_on_every_version_of_python(digest_of):
    text = """x = f"{y['a']!r:>{width}} b"\n"""
    assert digest_of(text) == digest_of("x = [[y['a'], 114, ['>', [width, -1]]], ' b']\n")
    assert digest_of(text) != digest_of(text.replace("width", "other"))


@pytest.mark.parametrize("name", ["science", "paper"])
def test_the_environments_have_the_pins_of_make(name):
    *_, pip = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"]
    assert set(pip["pip"]) <= set((ROOT / "requirements.txt").read_text().splitlines())
    assert any(pin.startswith("xarray==") for pin in pip["pip"])


def test_each_lower_bound_is_a_version_that_is_pinned():
    pins = "\n".join(file.read_text() for file in (ROOT / "requirements.txt", *ROOT.glob("envs/*")))
    for needed in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        name, bound = re.match(r"([\w-]+)>=([\d.]+)", needed).groups()
        assert re.search(rf"(?im)^[ -]*{name}=={re.escape(bound)}\b", pins), needed
