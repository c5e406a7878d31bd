from snakemake_job import run
from echoshift.papers.inubushi_goto.sweep_figures import sweep_with_inferences

run(snakemake, sweep_with_inferences)
