from snakemake_job import run
from echoshift.papers.fields.flows import plane_of

run(snakemake, plane_of)
