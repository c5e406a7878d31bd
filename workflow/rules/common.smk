# The checked config, the files of each target, and the rules' input functions.

import hashlib
import os
import re

from filelock import FileLock, Timeout
from snakemake.exceptions import WorkflowError
from snakemake.utils import validate

from echoshift.files import run_token
from echoshift.machine import usable_cores
from echoshift.papers.benchmark import catalogue
from echoshift.planning import resources as cost
from echoshift.planning.benchmark import plan_benchmark, scoring_digests
from echoshift.planning.checks import READING, check_across_keys, recorded_entries
from echoshift.planning.code import digest
from echoshift.planning.comparisons import cases, middle_flow
from echoshift.planning.config import blame, explain, normalised
from echoshift.planning.flows import VALIDATION_RUNS, plan_flows
from echoshift.systems.navier_stokes.parameters import SOLVER_VERSION

SCHEMA = ROOT / "workflow/schemas/config.schema.yaml"
try:
    config = normalised(config, ROOT / "config/config.yaml", SCHEMA)
    validate(config, str(SCHEMA), set_default=False)
    RECORDED = recorded_entries(config)
    for name, entry in RECORDED.items():
        from echoshift.papers.recorded_series import measured

        with blame(f"series.{name}"):
            config["series"][name] = measured(name, entry)
    check_across_keys(config)
    config["series"] = middle_flow(config) | config["series"]
    FLOWS = plan_flows(config, ROOT / "resources/series")
    PLAN = plan_benchmark(config["benchmark"], bool(workflow.deployment_settings.deployment_method))
except (ValueError, WorkflowError) as fault:
    raise WorkflowError(f"The config is not valid.\n{explain(fault)}") from None

SOURCES, EXPERIMENTS = config["transfer"]["sources"], config["transfer"]["experiments"]
FORECAST, COMPARISON, OWN_DATA = config["forecast"], config["comparison"], config["own_data"]
BENCHMARK, CASES = config["benchmark"], cases(config)
NAMED_FLOWS = [name for name in FLOWS if name in config["series"]]
FOLDER_LOCK = FileLock(".snakemake/echoshift.lock", timeout=0, thread_local=False)

# A job stops when this process is gone (scripts/snakemake_job.py).
os.environ.update(ECHOSHIFT_CONTROLLER=str(os.getpid()))

# A job that waited in a cluster's queue must not touch the results of a run that came after its own.
if not workflow.is_main_process and run_token.is_superseded():
    raise WorkflowError("A newer run of the workflow has started in this folder.")

# On one machine, more jobs than cores only cost memory. No public setting can lower --cores.
if workflow.is_main_process and workflow.nodes is None and workflow.resource_settings.cores:
    workflow.register_resource("_cores", min(workflow.cores, usable_cores()))


wildcard_constraints:
    name="[A-Za-z0-9_]+",
    member=r"\d+",
    first=r"\d+",
    batch=r"\d+",
    seed=r"\d+",
    model="esn|hybrid_a|hybrid_b",
    kind="paper|wide",
    part="|".join(catalogue.PARTS),


def lock_folder():
    try:
        FOLDER_LOCK.acquire()
    except Timeout:
        raise WorkflowError("Another run of the workflow is working in this folder.") from None
    run_token.claim()


def memory_and_time(estimate=lambda wildcards: cost.needs()):
    """Each retry asks for half as much again."""

    def resource(key):
        return lambda wildcards, attempt: estimate(wildcards)[key] * (attempt + 1) // 2

    return {key: resource(key) for key in ("mem_mb", "runtime")}


def any_of(names, but=()):
    return "|".join(name for name in names if name not in but) or "(?!)"


def named(key, path, **values):
    """`expand`, with a name for each file."""
    return dict(zip(expand(key, **values), expand(path, **values)))


def initial_file(name):
    return [FLOWS[name].initial] if isinstance(FLOWS[name].initial, str) else []


def initial_field(wildcards):
    """The user's file, or the member of another flow whose snapshot starts this one."""
    if not isinstance(start := FLOWS[wildcards.name].initial, dict):
        return initial_file(wildcards.name)
    member = int(wildcards.member) % len(FLOWS[start["series"]].members)
    return f"<results>/members/{start['series']}/{member}.nc"


def source_series(experiment):
    return f"<results>/series/{SOURCES[EXPERIMENTS[experiment]['source']]['series']}.nc"


def target_series(experiment):
    return f"<results>/series/{EXPERIMENTS[experiment]['target']}.nc"


def source_readout(wildcards):
    return f"<results>/transfer/sources/{EXPERIMENTS[wildcards.name]['source']}/readout.nc"


def transfer_batches(wildcards):
    firsts = range(0, EXPERIMENTS[wildcards.name]["samples"], config["transfer"]["batch_size"])
    return [f"<results>/transfer/{wildcards.name}/batches/{first}.nc" for first in firsts]


def target_settings(experiment):
    """An experiment's lengths, with the variables and the washout of its source."""
    both = SOURCES[EXPERIMENTS[experiment]["source"]] | EXPERIMENTS[experiment]
    keys = "input", "output", "washout", "window", "samples", "test_length"
    return {key: both[key] for key in keys}


def forecast_series(wildcards):
    return f"<results>/series/{FORECAST['experiments'][wildcards.name]['series']}.nc"


def forecaster(name, model):
    """What defines a forecaster, but for its size. The plain ESN uses no POD modes."""
    experiment = FORECAST["experiments"][name]
    own = {
        "model": model,
        "modes": experiment["modes"] * (model != "esn"),
        "seed": FORECAST["seed"],
    }
    return own | {"series": experiment["series"], "hyperparameters": experiment["models"][model]}


def first_with(name, model):
    """The first experiment with this very forecaster, which computes it for all of them."""
    wanted = forecaster(name, model)
    return next(each for each in FORECAST["experiments"] if forecaster(each, model) == wanted)


def horizon_batches(wildcards):
    firsts = range(0, FORECAST["realizations"], FORECAST["batch_size"])
    path = "<results>/forecast/{}/batches/{}-{}.nc"
    return {
        model: [path.format(first_with(wildcards.name, model), model, first) for first in firsts]
        for model in FORECAST["experiments"][wildcards.name]["models"]
    }


def fig1_horizons(wildcards):
    """The paper's Figure 1 shows the Charney-DeVore experiment; any other name is an added one."""
    experiment = "cdv" if wildcards.name == "fig1" else wildcards.name
    return f"<results>/forecast/{experiment}/horizons.nc"


def searches():
    widen = FORECAST["search"]["widen"]
    for name, experiment in FORECAST["experiments"].items():
        for model in experiment["models"]:
            if first_with(name, model) == name:
                yield f"<results>/forecast/{name}/search/{model}-paper.nc"
            if name in widen["experiments"] and model in widen["models"]:
                yield f"<results>/forecast/{name}/search/{model}-wide.nc"


def own_files(name, *keys):
    return flatten([OWN_DATA[name].get(key, []) for key in keys])


def own_settings(name, but):
    """With the names of columns as lists."""
    entry = {key: value for key, value in OWN_DATA[name].items() if key != but}
    return entry | {key: flatten([entry[key]]) for key in ("input", "output") if key in entry}


def answers_with_a_field(name):
    """A field is written as NetCDF. A file that is yet to be made is taken to hold series."""
    entry, (first, *_) = OWN_DATA[name], map(Path, own_files(name, "forecast", "target", "source"))
    if first.suffix.lower() != ".nc" and not first.is_dir():
        return False
    from echoshift.fields.names import has_output_field

    return has_output_field(first, flatten([entry["output"]]), entry.get("runs"))


def files_to_predict(name):
    """By the name of their result. By default, the targets."""
    files = own_files(name, "predict") or own_files(name, "target")
    stems = {re.sub(r"[^\w.-]", "_", Path(file).stem): file for file in files}
    if len(stems) < len(files):
        raise WorkflowError(f"own_data.{name}: the files to predict for must have different names")
    return stems


def checksums(files):
    """Snakemake overlooks a file that is replaced by an older one, unless a param changes too."""
    for path in cost.files_in(flatten([files])):
        with path.open("rb") as file:
            yield hashlib.file_digest(file, "sha256").hexdigest()


def figure_files(path, category, caption=None):
    """A figure as PDF and PNG, and its data. The PNG goes into Snakemake's report."""
    caption = f"../report/{caption or Path(path).name}.rst"
    return [f"{path}.pdf", report(f"{path}.png", caption, category), f"{path}.csv"]


def displays(figures, tables=()):
    files = expand("<results>/figures/{name}.{kind}", name=figures, kind=["pdf", "png", "csv"])
    return list(dict.fromkeys(files)) + expand("<results>/tables/{name}.md", name=tables)


def comparisons(prefix=""):
    """The results of each case's seeds, by its name."""
    path, seeds = "<results>/comparison/{}/seed{}.nc", range(COMPARISON["seeds"])
    return {prefix + name: [path.format(name, seed) for seed in seeds] for name in CASES}


def transfer_results():
    of_the_paper = {
        "lorenz32": ["transfer_fig2", "transfer_fig5"],
        "lorenz40": ["transfer_fig1", "transfer_fig6", "transfer_fig7"],
        "turbulence": ["transfer_fig3", "transfer_fig4", "transfer_fig5"]
        + ["turbulence_spectra", "turbulence_vorticity"],
    }
    figures = flatten([of_the_paper.get(name, f"transfer_{name}") for name in EXPERIMENTS])
    figures += ["transfer_seeds", "transfer_convergence"] if EXPERIMENTS else []
    live_check = ["<results>/turbulence/live_check.nc"] if "live_check" in FLOWS else []
    return displays(figures, ["table1", "members"] if NAMED_FLOWS else []) + live_check


def forecast_results():
    ks, names = ["hybrid_fig2", "hybrid_fig3"], FORECAST["experiments"]
    of_the_paper = {"cdv": "hybrid_fig1", "ks19": ks, "ks29": ks}
    figures = flatten([of_the_paper.get(name, f"hybrid_{name}") for name in names])
    figures += [f"hybrid_example_{name}" for name in names]
    figures += ["hybrid_transfer"] if FORECAST["adaptation"]["targets"] else []
    return displays(figures, ["horizons"] if names else [])


def own_data_results():
    """With the user's files: were one missing, Snakemake would call old results up to date."""
    for name in OWN_DATA:
        kind = "nc" if name in OWN_FIELDS else "csv"
        result = f"forecast.{kind}" if "forecast" in OWN_DATA[name] else "model.nc"
        yield f"<results>/own_data/{name}/{result}"
        yield from own_files(name, "source", "target", "test", "predict", "forecast")
        yield from (
            f"<results>/own_data/{name}/predictions/{s}.{kind}" for s in files_to_predict(name)
        )


def record_of(part):
    return catalogue.record_file(ROOT / "resources/benchmarks", part)


def baseline_of(part):
    return catalogue.record_file(ROOT / "resources/benchmarks/baseline", part)


def batch_of(wildcards):
    """Only a set that runs as several jobs is told which one it is."""
    batches = catalogue.SETS[wildcards.name].batches
    return {"batch": int(wildcards.batch), "batches": batches} if batches > 1 else {}


def benchmark_results():
    tables = displays([], [f"benchmark_{part}" for part in PLAN.sets])
    tables += ["<results>/benchmark/fields.nc"] if "fields" in BENCHMARK["parts"] else []
    return tables + (displays(["chaos_benchmark"], ["chaos_benchmark"]) if PLAN.methods else [])


def recorded_results():
    tables = expand("recorded_{part}{kind}", part=catalogue.PARTS, kind=["", "_summary"])
    return displays(
        ["recorded_valid_times"], [*tables, "recorded_chaos", "fields_line", "fields_plane"]
    )


def in_the_article(*suffixes):
    targets = "transfer", "forecast", "compare", "recorded", *config["paper"]["also"]
    return [file for target in targets for file in TARGETS[target] if file.endswith(suffixes)]


def reportable(files):
    """Under --report, return what has been made of all targets, since a missing file is an error."""
    if not any(word.partition("=")[0] == "--report" for word in sys.argv):
        return files
    every = dict.fromkeys([*files, *flatten(list(TARGETS.values()))])
    return [each for each in every if Path(each.replace("<results>", config["results"])).exists()]


OWN_FIELDS = list(filter(answers_with_a_field, OWN_DATA))
TARGETS = {
    "recorded": recorded_results(),
    "transfer": transfer_results(),
    "forecast": forecast_results(),
    "compare": displays(
        ["own_comparison", "own_windows", "own_similarity"], ["comparison", "windows"]
    ),
    "own_data": list(own_data_results()),
    "benchmark": benchmark_results(),
    "search": displays(["hybrid_search"], ["search"]),
    "validation": displays(["dns_validation"], ["dns_validation"])
    + flatten([config["validation"].get("reference", [])]),
}
