from snakemake_job import run
from echoshift.papers.extensions.comparison import score_unseen

run(snakemake, score_unseen)
