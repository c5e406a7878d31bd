from snakemake_job import run
from echoshift.papers.fields.scores import of_plane

run(snakemake, of_plane)
