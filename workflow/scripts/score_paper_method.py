from snakemake_job import run
from echoshift.papers.extensions.comparison import score_paper_method

run(snakemake, score_paper_method)
