"""The figures and tables that a config calls for, and what each is drawn from."""

from dataclasses import dataclass, field
from typing import Any

from echoshift.plan.config import VALIDATION_RUNS
from echoshift.plan.files import Files
from echoshift.plan.forecast import ForecastPlan


@dataclass(frozen=True)
class Display:
    function: str
    inputs: dict[str, Any]
    caption: str
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Target:
    figures: dict[str, Display]
    tables: dict[str, Display]


_SWEEP = (
    "(a) Test error against the transfer rate μ: median and quartiles over the training windows, "
    "with the same data on a logarithmic scale in the inset. (b) What each window infers, without "
    "transfer and at the best μ."
)
_PAPERS_OWN = {"lorenz32": "transfer_fig2", "turbulence": "transfer_fig4"}


def _lorenz_far(config: dict[str, Any], files: Files) -> dict[str, Display]:
    experiment = config["transfer"]["experiments"]["lorenz40"]
    source = config["transfer"]["sources"][experiment["source"]]
    sweep = {"sweep": files.transfer("lorenz40", "sweep")}
    return {
        "transfer_fig1": Display(
            "lorenz:domains",
            {
                "source": files.series(source["series"]),
                "target": files.series(experiment["target"]),
            },
            "The Lorenz chaos in the source and target domains: attractor, successive maxima of z, "
            "and training data.",
            {"washout": source["washout"], "window": experiment["window"]},
        ),
        "transfer_fig6": Display(
            "sweep:logarithmic_sweep", sweep, "Test error against μ, for a distant target."
        ),
        "transfer_fig7": Display(
            "sweep:inferences",
            sweep | {"excerpt": files.transfer("lorenz40", "excerpt")},
            "What each window infers for the distant target, at μ = 0, the best μ and μ = ∞.",
        ),
    }


def _turbulence(config: dict[str, Any], files: Files) -> dict[str, Display]:
    experiment = config["transfer"]["experiments"]["turbulence"]
    source = config["transfer"]["sources"][experiment["source"]]["series"]
    flows = {"source": files.series(source), "target": files.series(experiment["target"])}
    return {
        "transfer_fig3": Display(
            "turbulence:time_series", flows, "Energy and dissipation rate of the two flows."
        ),
        "turbulence_spectra": Display(
            "turbulence:spectra", flows, "Mean energy spectra of the two flows in Kolmogorov units."
        ),
        "turbulence_vorticity": Display(
            "turbulence:vorticity", flows, "Vorticity magnitude on a plane through each flow."
        ),
    }


def _transfer_figures(config: dict[str, Any], files: Files) -> dict[str, Display]:
    experiments, sources = config["transfer"]["experiments"], config["transfer"]["sources"]
    figures = {
        _PAPERS_OWN.get(name, f"transfer_{name}"): Display(
            "sweep:sweep_with_inferences",
            {stage: files.transfer(name, stage) for stage in ("sweep", "excerpt")},
            _SWEEP,
        )
        for name in experiments
        if name != "lorenz40"
    }
    if "lorenz40" in experiments:
        figures |= _lorenz_far(config, files)
    if "turbulence" in experiments:
        figures |= _turbulence(config, files)
    if near := [name for name in _PAPERS_OWN if name in experiments]:
        figures["transfer_fig5"] = Display(
            "sweep:single_sample",
            {"results": [files.transfer(name, "single_sample") for name in near]},
            "Error against μ from one sample, cut in three: to synchronise, to train and to test.",
        )
    if experiments:
        figures["transfer_seeds"] = Display(
            "robustness:seeds",
            {"sweeps": [files.transfer(name, "sweep") for name in sorted(experiments)]},
            "The sweeps for every reservoir, with ridge regression on the target data alone. "
            "The best μ and the best ridge are both chosen on the test data.",
        )
        figures["transfer_convergence"] = Display(
            "robustness:convergence",
            {"results": [files.source(name, "convergence") for name in sorted(sources)]},
            "Sampling error of the averages that training needs, against the length of the data.",
        )
    return figures


def _transfer(config: dict[str, Any], files: Files) -> Target:
    flows = {
        name: files.turbulence(f"{name}/statistics")
        for name, entry in sorted(config["series"].items())
        if entry["system"] == "navier_stokes"
    }
    caption = "The flows as we measured them, with standard errors, and the checks of each member."
    tables = {"table1": Display("tables:table_one", flows, caption)} if flows else {}
    return Target(_transfer_figures(config, files), tables)


def _forecast(config: dict[str, Any], files: Files) -> Target:
    plan = ForecastPlan(config["forecast"], files)
    horizons = {
        name: files.forecast(name, "horizons") for name in sorted(plan.config["experiments"])
    }
    caption = "Prediction horizon against reservoir size: mean and standard deviation"
    figures = {}
    for name, file in horizons.items():
        example = {"example": files.forecast(name, "example")}
        figures[f"hybrid_example_{name}"] = Display(
            "forecast:example", example, f"One forecast by each model ({name})."
        )
        if name not in ("ks19", "ks29"):
            figures["hybrid_fig1" if name == "cdv" else f"hybrid_{name}"] = Display(
                "forecast:alone_and_hybrid", {"horizons": file}, f"{caption} ({name})."
            )
    if fields := [horizons[name] for name in ("ks19", "ks29") if name in horizons]:
        figures["hybrid_fig2"] = Display(
            "forecast:data_only", {"horizons": fields[0]}, f"{caption}, for the plain ESN on KS."
        )
        figures["hybrid_fig3"] = Display(
            "forecast:hybrids", {"experiments": fields}, f"{caption}, for the hybrids on KS."
        )
    if adapted := plan.adaptation_files():
        figures["hybrid_transfer"] = Display(
            "forecast:adaptation",
            {"results": [file for row in adapted for file in row]},
            "Horizon on a neighbouring system against the length of its data: mean, and the range "
            "of the realizations' means. μ is chosen on that data alone.",
        )
    caption = "Horizons in Lyapunov times: mean ± standard deviation."
    table = Display("forecast_tables:horizons", horizons, caption)
    return Target(figures, {"horizons": table} if horizons else {})


def comparison_inputs(config: dict[str, Any], files: Files) -> dict[str, list[str]]:
    comparison = config["comparison"]
    stages = dict.fromkeys(comparison["experiments"], "ours")
    stages |= dict.fromkeys(sorted(comparison["unseen"]), "unseen")
    return {
        name: [files.comparison(f"{name}/{stage}-{seed}") for seed in range(comparison["seeds"])]
        for name, stage in stages.items()
    }


def _compare(files: Files) -> Target:
    summary = {"summary": files.comparison("summary")}
    caption = (
        "The method for users' data. Errors are in units of the target's variance, as medians over "
        "windows and then seeds. The paper's method has its μ chosen on the test data."
    )
    deciles = " The bars in (b) span the first to the last decile of the windows."
    foretold = Display(
        "comparison:similarity",
        {"result": files.comparison("similarity")},
        "Similarity of Lorenz targets to the source at ρ = 28, and the gain over scratch.",
    )
    return Target(
        {
            "own_comparison": Display("comparison:errors", summary, caption + deciles),
            "own_similarity": foretold,
        },
        {"comparison": Display("comparison:table", summary, caption)},
    )


def _search(config: dict[str, Any], files: Files) -> Target:
    inputs = {"searches": ForecastPlan(config["forecast"], files).search_files()}
    caption = "Hyperparameters from the supplement and from our searches, with their test horizons."
    traces = Display("forecast:search_traces", inputs, "The course of each search.")
    return Target(
        {"hybrid_search": traces}, {"search": Display("forecast_tables:search", inputs, caption)}
    )


def _validation(config: dict[str, Any], files: Files) -> Target:
    inputs = {
        "decay": files.turbulence("taylor_green"),
        "runs": [files.series(name) for name in VALIDATION_RUNS],
    }
    if "reference" in config["validation"]:
        inputs["reference"] = files.turbulence("taylor_green_reference")
    caption = "The Taylor-Green decay, and the forced flow in both precisions and both schemes."
    return Target(
        {"dns_validation": Display("validation:dns_validation", inputs, caption)},
        {"dns_validation": Display("validation:validation_table", inputs, caption)},
    )


def displays(config: dict[str, Any], files: Files) -> dict[str, Target]:
    return {
        "transfer": _transfer(config, files),
        "forecast": _forecast(config, files),
        "compare": _compare(files),
        "search": _search(config, files),
        "validation": _validation(config, files),
    }
