# The checked config, and the one way in which rules call the library.

import json
import os

from filelock import FileLock, Timeout
from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

sys.path.insert(0, str(ROOT / "workflow"))

from echoshift.cli.machine import usable_cores
from echoshift.plan import article, code
from echoshift.plan import resources as costs
from echoshift.plan.config import CHECKED_SERIES, LIVE_CHECK, make_plan
from echoshift.plan.displays import comparison_inputs, displays
from echoshift.plan.files import Files
from echoshift.plan.forecast import ForecastPlan

try:
    PLAN = make_plan(config, ROOT)
except ValueError as fault:
    raise WorkflowError(f"The config is not valid.\n{fault}") from None

CONFIG = PLAN.config
FILES = Files(CONFIG["results"].rstrip("/"))
TRANSFER = CONFIG["transfer"]
SOURCES, EXPERIMENTS = TRANSFER["sources"], TRANSFER["experiments"]
FORECAST = ForecastPlan(CONFIG["forecast"], FILES)
COMPARISON = CONFIG["comparison"]
OWN = PLAN.own_data
TARGETS = displays(CONFIG, FILES)
FIGURES = {name: each for target in TARGETS.values() for name, each in target.figures.items()}
TABLES = {name: each for target in TARGETS.values() for name, each in target.tables.items()}
PRINTED = article.printed(CONFIG, FILES, TARGETS)
CAPTION = str(ROOT / "workflow/report/caption.rst")
SCIENCE, PAPER = (str(ROOT / "envs" / name) for name in ("science.yaml", "paper.yaml"))
FOLDER_LOCK = FileLock(".snakemake/echoshift.lock", timeout=0, thread_local=False)

# On one machine, more jobs than cores only cost memory.
if workflow.is_main_process and workflow.nodes is None and workflow.resource_settings.cores:
    workflow.register_resource("_cores", min(workflow.cores, usable_cores()))

# Jobs run the library that lies beside this file, whatever is installed. With exec, they get signals.
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
os.environ.update(
    ECHOSHIFT_PYTHON="python" if IN_CONDA else sys.executable,
    ECHOSHIFT_LIBRARY=str(ROOT / "workflow"),
)


def command(*arguments):
    start = 'PYTHONPATH="$ECHOSHIFT_LIBRARY" exec "$ECHOSHIFT_PYTHON" -P -m echoshift'
    return " ".join([start, *arguments, "2> >(trap '' INT TERM USR1; tee -a {log:q} >&2)"])


STEP = command("step {params.call:q} --inputs {params.inputs:q} {output:q}")
DNS = command(
    "dns {params.flow:q} --threads {threads} --checkpoint {params.checkpoint:q} --out {output:q}"
)
FIT = command(
    "fit {params.options:q} --model {output.model:q} --sweep {output.sweep:q}",
    "--plot {output.pdf:q} --plot {output.png:q} > {output.summary:q}",
)
PREDICT = command("predict {params.options:q} --out {output:q} -- {input:q}")


wildcard_constraints:
    name="[A-Za-z0-9_]+",
    member=r"\d+",
    first=r"\d+",
    seed=r"\d+",
    model="esn|hybrid_a|hybrid_b",
    kind="paper|wide",


def call(function, **settings):
    """Arguments for `echoshift step`. With the code's digest in them, an edit reruns the rule."""
    digest = code.digest(function.split(":")[0], "cli.step")
    return [function, "--settings", json.dumps(settings, sort_keys=True), "--code", digest]


def asking(estimate=lambda wildcards: costs.needs()):
    """A rule's resources. Each retry asks for half as much again."""

    def one(key):
        return lambda wildcards, attempt: estimate(wildcards)[key] * (attempt + 1) // 2

    return {key: one(key) for key in ("mem_mb", "runtime")}


def hold_folder():
    try:
        FOLDER_LOCK.acquire()
    except Timeout:
        raise WorkflowError("Another run of the workflow is working in this folder.") from None


def category_of(wildcards):
    return next(
        key for key, each in TARGETS.items() if wildcards.name in each.figures | each.tables
    )


def named_inputs(wildcards, input):
    return json.dumps(dict(input.items()))


def any_of(names):
    return "|".join(names) or "(?!)"


def source_of(wildcards):
    return FILES.source(EXPERIMENTS[wildcards.name]["source"], "readout")


def target_of(wildcards):
    return FILES.series(EXPERIMENTS[wildcards.name]["target"])


def batches_of(wildcards):
    firsts = range(0, EXPERIMENTS[wildcards.name]["samples"], TRANSFER["batch_size"])
    return [FILES.transfer(wildcards.name, f"batches/{first}") for first in firsts]


def only(entry, *keys):
    return {key: entry[key] for key in keys}


def source_settings(wildcards):
    return only(SOURCES[wildcards.name], "input", "output", "washout", "length")


def target_settings(wildcards):
    experiment = EXPERIMENTS[wildcards.name]
    shared = only(SOURCES[experiment["source"]], "input", "output", "washout")
    return shared | only(experiment, "window", "samples", "test_length")


def simulation_call(wildcards):
    settings = dict(CONFIG["series"][wildcards.name])
    return call(f"systems.{settings.pop('system')}:simulate", **settings)


def dns_checkpoint(wildcards):
    name = PLAN.dns[wildcards.name].checkpoint_name(int(wildcards.member))
    return FILES.checkpoint(wildcards.name, name)


def dns_notice(wildcards, input):
    """Taking `input` keeps this out of the params whose change reruns a job."""
    own = Path(dns_checkpoint(wildcards))
    others = [str(file) for file in own.parent.glob(f"{wildcards.member}-*.npz") if file != own]
    unused = f" From other parameters or code, and left alone: {', '.join(others)}."
    return f"{PLAN.dns[wildcards.name].cost()}.{unused if others else ''}"


def dns_member_files(wildcards):
    files = PLAN.dns[wildcards.name].stored
    return [
        str(stored or FILES.member(wildcards.name, member)) for member, stored in enumerate(files)
    ]


def displayed(target):
    """The figures and tables of a target."""
    figures = [
        FILES.figure(name, kind) for name in TARGETS[target].figures for kind in ("pdf", "png")
    ]
    return figures + [FILES.table(name) for name in TARGETS[target].tables]


def obtainable(name, files):
    """Given an input that it cannot get, Snakemake would call earlier results up to date."""
    for file in files:
        if not (Path(file).is_file() or any(each.is_producer(file) for each in workflow.rules)):
            raise WorkflowError(f"own_data.{name}: there is no file {file}")
    return files


def own_data_files():
    return [
        FILES.own(name, file)
        for name, entry in OWN.items()
        for file in ("model.nc", *(f"predictions/{stem}.csv" for stem in entry.predictions()))
    ]
