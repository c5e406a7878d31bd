import hashlib
from functools import partial

from snakemake_job import arguments, run
from echoshift.papers.lesjak_doan.search import search

# Trials stay valid for any number of steps, and for nothing else that changes.
params, wildcards = snakemake.params, snakemake.wildcards
key = hashlib.sha256(repr([arguments(params) | {"steps": 0}, params.code]).encode()).hexdigest()
name = f"{wildcards.name}/{wildcards.model}-{wildcards.kind}-{key[:12]}.json"
run(snakemake, partial(search, journal=f"{params.results}/checkpoints/search/{name}"))
