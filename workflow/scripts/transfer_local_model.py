from snakemake_job import run
from echoshift.papers.fields.scores import of_kuramoto

run(snakemake, of_kuramoto)
