from snakemake_job import run
from echoshift.papers.extensions.comparison import score_ours

run(snakemake, score_ours)
