"""`echoshift step`: how a rule calls a function of the library."""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

import click


@click.command(hidden=True)
@click.argument("function")
@click.argument("outputs", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--inputs", default="{}", help="JSON: argument names to a file, or a list of files.")
@click.option("--settings", default="{}", help="JSON: the function's other arguments.")
@click.option("--code", default="", help="The digest of the function's code, to record.")
def step(function: str, outputs: tuple[Path, ...], inputs: str, settings: str, code: str) -> None:
    """Call FUNCTION, such as experiments.sweep:aggregate, and write its result to OUTPUTS.

    NetCDF inputs arrive as Datasets, and other files as paths.
    """
    import xarray as xr

    from echoshift.io import netcdf
    from echoshift.io.atomic import replacing

    def opened(files: Any) -> Any:
        if isinstance(files, list):
            return [opened(file) for file in files]
        if isinstance(files, dict):
            return {name: opened(file) for name, file in files.items()}
        return netcdf.read(Path(files)) if files.endswith(".nc") else Path(files)

    module, name = function.split(":")
    call = getattr(import_module(f"echoshift.{module}"), name)
    result = call(**opened(json.loads(inputs)), **json.loads(settings))
    for path in outputs:
        if isinstance(result, xr.Dataset):
            netcdf.write(result.assign_attrs(step=function, settings=settings, code=code), path)
            continue
        with replacing(path) as partial:
            if isinstance(result, str):
                partial.write_text(result, encoding="utf-8")
            elif isinstance(result, bytes):
                partial.write_bytes(result)
            else:
                result.savefig(partial)
