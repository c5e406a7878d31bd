from snakemake_job import run
from echoshift.papers.article import typeset

run(snakemake, typeset)
