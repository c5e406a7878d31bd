from snakemake_job import run
from echoshift.papers.inubushi_goto.transfer import infer_excerpt

run(snakemake, infer_excerpt)
