from snakemake_job import run
from echoshift.papers.extensions.figures import similarity

run(snakemake, similarity)
