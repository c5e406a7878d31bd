"""The figures and tables that a config calls for, and what each is drawn from."""

from dataclasses import dataclass, field
from typing import Any

from echoshift.plan.config import VALIDATION_RUNS
from echoshift.plan.files import Files


@dataclass(frozen=True)
class Display:
    function: str
    inputs: dict[str, Any]
    caption: str
    settings: dict[str, Any] = field(default_factory=dict)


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


def transfer_figures(config: dict[str, Any], files: Files) -> dict[str, Display]:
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
            {"sweeps": [files.transfer(name, "sweep") for name in experiments]},
            "The sweeps for every reservoir, with ridge regression on the target data alone. "
            "The best μ and the best ridge are both chosen on the test data.",
        )
        figures["transfer_convergence"] = Display(
            "robustness:convergence",
            {"results": [files.source(name, "convergence") for name in sources]},
            "Sampling error of the averages that training needs, against the length of the data.",
        )
    return figures


def validation_figures(config: dict[str, Any], files: Files) -> dict[str, Display]:
    inputs = {
        "decay": files.turbulence("taylor_green"),
        "runs": [files.series(name) for name in VALIDATION_RUNS],
    }
    if "reference" in config["validation"]:
        inputs["reference"] = files.turbulence("taylor_green_reference")
    caption = (
        "The Taylor-Green decay, and the forced flow in both precisions and both schemes, from a "
        "common start."
    )
    return {"dns_validation": Display("validation:dns_validation", inputs, caption)}
