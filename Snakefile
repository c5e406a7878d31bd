# Regenerates the figures of Inubushi & Goto and of Lesjak & Doan from the equations.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(str(workflow.current_basedir)).resolve()
sys.path.insert(0, str(ROOT / "workflow"))


configfile: ROOT / "config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"


pathvars:
    results=config["results"].rstrip("/"),
    logs="<results>/logs",
    benchmarks="<results>/benchmarks",


include: "workflow/rules/simulate.smk"
include: "workflow/rules/transfer.smk"
include: "workflow/rules/transfer_figures.smk"
include: "workflow/rules/forecast.smk"
include: "workflow/rules/forecast_figures.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/own_data.smk"
include: "workflow/rules/validation.smk"
include: "workflow/rules/benchmark.smk"
include: "workflow/rules/fields.smk"
include: "workflow/rules/paper.smk"


onstart:
    lock_folder()


rule all:
    input:
        reportable(
            ["<results>/paper.pdf"]
            + flatten([TARGETS[each] for each in ("transfer", "forecast", "compare", "own_data")])
        ),


rule transfer:
    """Inubushi & Goto: Figures 1 to 7, Table I and our further figures."""
    input:
        TARGETS["transfer"],


rule forecast:
    """Lesjak & Doan: Figures 1 to 3, example forecasts, and transfer for forecasters."""
    input:
        TARGETS["forecast"],


rule compare:
    """The soft sensor against the paper's method."""
    input:
        TARGETS["compare"],


rule own_data:
    """The files named under own_data in the config."""
    input:
        TARGETS["own_data"],


rule paper:
    """The article and the verdicts on the claims."""
    input:
        "<results>/paper.pdf",
        TARGETS["transfer"],


rule manual:
    """The checks of the recorded scores and of the figures in the README and docs/."""
    input:
        "<results>/records.txt",
        "<results>/manual.txt",


rule search:
    """The hyperparameter searches. Not part of the default."""
    input:
        TARGETS["search"],


rule validation:
    """Checks of the DNS. Not part of the default."""
    input:
        TARGETS["validation"],


rule benchmark:
    """Both estimators on every set at hand. Not part of the default."""
    input:
        TARGETS["benchmark"],
