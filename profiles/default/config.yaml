# Snakemake reads this by itself. With it, the same command finishes an interrupted run.
rerun-incomplete: true
nolock: true # The Snakefile takes a lock that, unlike Snakemake's, ends with its process.
