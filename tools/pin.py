"""Writes requirements.txt and envs/ from the dependencies in pyproject.toml.

conda gives an environment its Python, and pip the same wheels as `make`. So both routes compute
alike, and one file serves every platform.
"""

import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import NamedTemporaryFile

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT, DYSTS = SETTINGS["project"], SETTINGS["dependency-groups"]["dysts"]
PYTHON = PROJECT["requires-python"].removeprefix(">=")
NOTICE = "# Written by `make pins` from pyproject.toml.\n"
NOT_IN_JOBS = "snakemake", "jsonschema", "pyyaml", "typst"  # Snakemake comes from the controller.
PAPER = ["typst", "xarray", "netCDF4"]


def compiled(wanted, *options):
    uv = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--universal", "--no-header"]
    command = [*uv, "--no-annotate", "--python-version", PYTHON, *options, "-"]
    return subprocess.check_output(command, input="\n".join(wanted), text=True, cwd=ROOT)


def write_environment(name, pins):
    lines = "".join(f"      - {line}\n" for line in pins.splitlines())
    conda = f"channels:\n  - conda-forge\ndependencies:\n  - python={PYTHON}\n  - pip\n  - pip:\n"
    (ROOT / f"envs/{name}.yaml").write_text(NOTICE + conda + lines)


def main():
    needed, extras = PROJECT["dependencies"], PROJECT["optional-dependencies"]
    (ROOT / "requirements.txt").write_text(
        NOTICE + compiled(needed + extras["dev"] + extras["docs"])
    )
    in_jobs = [each for each in needed if not each.startswith(NOT_IN_JOBS)]
    write_environment("science", compiled(in_jobs, "--constraint", "requirements.txt"))
    write_environment("paper", compiled(PAPER, "--constraint", "requirements.txt"))
    write_environment("benchmark", compiled(in_jobs + extras["benchmark"]))
    # These two need older versions of some packages.
    write_environment("gpu", compiled(in_jobs + extras["gpu"]))
    write_environment("dysts", compiled([*DYSTS, "numba", "xarray", "netCDF4"]))
    # `make benchmark` installs exactly this list, and so can overrule gluonts' bound on pandas.
    with NamedTemporaryFile("w") as ours:
        print(*(each for each in needed if each.startswith("pandas")), file=ours, flush=True)
        pins = compiled(needed + extras["benchmark"] + DYSTS, "--overrides", ours.name)
    (ROOT / "envs/benchmark.txt").write_text(NOTICE + pins)


if __name__ == "__main__":
    main()
