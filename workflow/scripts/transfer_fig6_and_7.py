from snakemake_job import run
from echoshift.papers.inubushi_goto.sweep_figures import inferences, logarithmic_sweep

run(snakemake, errors=lambda sweep, excerpt: logarithmic_sweep(sweep), series=inferences)
