# Regenerates the figures of Inubushi & Goto and of Lesjak & Doan from the equations.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(str(workflow.current_basedir)).resolve()


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/transfer.smk"
include: "workflow/rules/forecast.smk"
include: "workflow/rules/own_data.smk"
include: "workflow/rules/validation.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/paper.smk"


onstart:
    hold_folder()


rule transfer:
    """Inubushi & Goto: Figures 1 to 7, Table I and our further figures."""
    input:
        displayed("transfer"),
        [FILES.turbulence(LIVE_CHECK)] if LIVE_CHECK in PLAN.dns else [],


rule forecast:
    """Lesjak & Doan: Figures 1 to 3, example forecasts, and transfer for forecasters."""
    input:
        displayed("forecast"),


rule compare:
    """The method for users' data, against the paper's."""
    input:
        displayed("compare"),


rule own_data:
    """The files named under own_data in the config."""
    input:
        own_data_files(),


rule search:
    """The hyperparameter searches. Not part of the default."""
    input:
        displayed("search"),


rule validation:
    """Checks of the DNS. Not part of the default."""
    input:
        displayed("validation"),


rule paper:
    """The article and the verdicts on the claims."""
    input:
        rules.typeset.output,
        rules.transfer.input,


rule all:
    default_target: True
    input:
        rules.paper.input,
        rules.forecast.input,
        rules.compare.input,
        rules.own_data.input,
