"""Writes requirements.txt and envs/ from the dependencies in pyproject.toml.

conda-forge is solved first, and pip is held to its versions, so that both routes compute alike.
"""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
NOTICE = "# Written by `make pins` from pyproject.toml.\n"
CONDA_NAMES = {"matplotlib": "matplotlib-base", "typst": "typst-py"}
CONTROLLER_ONLY = {"snakemake", "jsonschema", "pyyaml"}  # Jobs never import these.
PAPER = {"typst", "xarray", "netcdf4", "click"}


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT).stdout


def solve(specifications):
    solver = shutil.which("micromamba") or shutil.which("conda") or sys.exit("conda is needed")
    options = ["--dry-run", "--json", "--override-channels", "--channel", "conda-forge"]
    plan = json.loads(run(solver, "create", "--name", "echoshift-pins", *options, *specifications))
    return {package["name"]: package["version"] for package in plan["actions"]["LINK"]}


def compiled(python, *options):
    uv = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--universal", "--no-header"]
    version = python.partition("=")[2]
    return run(*uv, "--no-annotate", "--python-version", version, *options, "pyproject.toml")


def pin_extra(python, extra):
    """From pip alone: conda-forge lacks these packages, and they need older versions of others."""
    pins = compiled(python, "--extra", extra)
    # A job takes Snakemake from its controller, so that the two versions match.
    lines = "".join(
        f"      - {line}\n" for line in pins.splitlines() if not line.startswith("snakemake")
    )
    start = f"{NOTICE}channels:\n  - conda-forge\ndependencies:\n  - {python}\n  - pip\n  - pip:\n"
    (ROOT / f"envs/{extra}.yaml").write_text(start + lines)
    return pins


def main():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    limits = dict(
        re.match(r"([\w-]+)(.*)", each.lower()).groups() for each in project["dependencies"]
    )
    in_jobs = {name: CONDA_NAMES.get(name, name) for name in limits if name not in CONTROLLER_ONLY}
    python = "python=" + project["requires-python"].removeprefix(">=")
    versions = solve([python, *(in_jobs[name] + limits[name] for name in in_jobs)])

    science = set(in_jobs) - {"typst"}
    for environment, names in {"science": science, "paper": PAPER}.items():
        wanted = ["python", *(in_jobs[name] for name in names)]
        closure = solve([f"{name}=={versions[name]}" for name in wanted])
        lines = "".join(f"  - {name} =={version}\n" for name, version in sorted(closure.items()))
        text = f"{NOTICE}channels:\n  - conda-forge\ndependencies:\n{lines}"
        (ROOT / "envs" / f"{environment}.yaml").write_text(text)

    with TemporaryDirectory() as folder:
        held = Path(folder, "held.txt")
        held.write_text("".join(f"{name}=={versions[in_jobs[name]]}\n" for name in science))
        pins = compiled(python, "-c", held, "--extra", "dev")
    (ROOT / "requirements.txt").write_text(NOTICE + pins)
    (ROOT / "envs/benchmark.txt").write_text(NOTICE + pin_extra(python, "benchmark"))
    pin_extra(python, "gpu")


if __name__ == "__main__":
    main()
