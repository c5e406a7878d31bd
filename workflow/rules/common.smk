"""The checked config, and the one way in which rules call the library."""

import json
import os
import shlex

from snakemake.exceptions import WorkflowError

sys.path.insert(0, str(ROOT / "workflow"))

from echoshift.plan import code
from echoshift.plan.config import make_plan

try:
    PLAN = make_plan(config, ROOT)
except ValueError as fault:
    raise WorkflowError(f"The config is not valid.\n{fault}") from None

CONFIG = PLAN.config
RESULTS = CONFIG["results"].rstrip("/")

# Jobs run the library that lies beside this file, whatever is installed.
ECHOSHIFT = (
    f"PYTHONPATH={shlex.quote(str(ROOT / 'workflow'))} exec {shlex.quote(sys.executable)} -m echoshift"
)
STEP = "{ECHOSHIFT} step {params.call:q} --inputs {params.inputs:q} {output:q} 2> >(tee {log:q} >&2)"


wildcard_constraints:
    name="[A-Za-z0-9_]+",
    member=r"\d+",


def call(function, **settings):
    """Arguments for `echoshift step`. With the code's digest in them, an edit reruns the rule."""
    digest = code.digest(function.split(":")[0], "cli.step")
    return [function, "--settings", json.dumps(settings, sort_keys=True), "--code", digest]


def named_inputs(wildcards, input):
    return json.dumps(dict(input.items()))


def any_of(names):
    return "|".join(names) or "(?!)"


def series_file(name):
    return f"{RESULTS}/series/{name}.nc"


def simulation_call(wildcards):
    settings = dict(CONFIG["series"][wildcards.name])
    return call(f"systems.{settings.pop('system')}:simulate", **settings)


def dns_member_files(wildcards):
    files = PLAN.dns[wildcards.name].stored
    return [
        str(stored or f"{RESULTS}/members/{wildcards.name}/{member}.nc")
        for member, stored in enumerate(files)
    ]
