"""What the workflow needs and Snakemake lacks. Quick to import."""
