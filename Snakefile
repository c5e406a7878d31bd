# Regenerates the figures of Inubushi & Goto and of Lesjak & Doan from the equations.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(str(workflow.current_basedir)).resolve()


configfile: ROOT / "config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/transfer.smk"
include: "workflow/rules/forecast.smk"
include: "workflow/rules/validation.smk"
include: "workflow/rules/figures.smk"


rule transfer:
    """Inubushi & Goto: Figures 1 to 7, Table I and our further figures."""
    input:
        figure_files(TRANSFER_FIGURES),
        [FILES.table("table1")] if FLOWS else [],
        [FILES.turbulence(LIVE_CHECK)] if LIVE_CHECK in PLAN.dns else [],


rule validation:
    """Checks of the DNS against a published decay, and of its settings against each other."""
    input:
        figure_files(VALIDATION_FIGURES),
        FILES.table("dns_validation"),


rule all:
    default_target: True
    input:
        rules.transfer.input,
