from snakemake_job import run
from echoshift.papers.inubushi_goto.robustness_figures import seeds

run(snakemake, seeds)
