"""What the claims and the article are made from."""

from pathlib import Path

from echoshift.plan.checks import Config
from echoshift.plan.displays import Target
from echoshift.plan.files import Files


def judged_results(config: Config, files: Files) -> dict[str, str]:
    results = {}
    for name in config["transfer"]["experiments"]:
        results[f"sweep_{name}"] = files.transfer(name, "sweep")
        if name in ("lorenz32", "turbulence"):
            results[f"single_{name}"] = files.transfer(name, "single_sample")
    for name in config["transfer"]["sources"]:
        results[f"convergence_{name}"] = files.source(name, "convergence")
    for name, entry in config["series"].items():
        if entry["system"] == "navier_stokes":
            results[f"flow_{name}"] = files.turbulence(f"{name}/statistics")
    for name in config["forecast"]["experiments"]:
        results[f"horizons_{name}"] = files.forecast(name, "horizons")
    return dict(sorted(results.items()))


def quoted_results(config: Config, files: Files) -> dict[str, str]:
    adaptation = config["forecast"]["adaptation"]
    adapted = {
        f"adaptation_{name}_{model}": files.forecast(name, f"adaptation/{model}")
        for name in sorted(adaptation["targets"])
        for model in adaptation["models"]
    }
    compared = {
        "comparison": files.comparison("summary"),
        "similarity": files.comparison("similarity"),
    }
    return judged_results(config, files) | adapted | compared


def printed(config: Config, files: Files, targets: dict[str, Target]) -> dict[str, str]:
    """The caption of each figure and table in the article, by its file."""
    captions: dict[str, str] = {}
    for part in ("transfer", "forecast", "compare", *config["paper"]["also"]):
        target = targets[part]
        captions |= {
            files.figure(name, "pdf"): each.caption for name, each in target.figures.items()
        }
        captions |= {files.table(name): each.caption for name, each in target.tables.items()}
    return dict(sorted(captions.items()))


def by_file_name(captions: dict[str, str]) -> dict[str, str]:
    return {Path(file).name: caption for file, caption in captions.items()}
