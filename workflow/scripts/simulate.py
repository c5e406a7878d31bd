from importlib import import_module

from snakemake_job import run

system = import_module(f"echoshift.systems.{snakemake.params.settings.pop('system')}")
run(snakemake, system.simulate)
