"""`echoshift store`."""

import json
import shutil
from dataclasses import fields
from pathlib import Path

import click

from echoshift.plan import stored
from echoshift.systems.navier_stokes.parameters import Parameters

_RECORDED = ("solver_commit", "device", "processor", "core_seconds", "libraries", "created")


@click.command()
@click.argument("members", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--library", type=click.Path(path_type=Path), default="resources/series")
def store(members: tuple[Path, ...], library: Path) -> None:
    """Keep finished DNS MEMBERS, so that the workflow need not simulate them again."""
    import numpy as np

    from echoshift.io import netcdf
    from echoshift.io.atomic import replacing

    for source in members:
        facts = {
            name: np.asarray(fact).tolist() for name, fact in netcdf.read(source).attrs.items()
        }
        if facts.get("initial") != "random":
            raise ValueError(f"{source} is not one DNS member that began from a random field")
        flow = Parameters(**{f.name: facts[f.name] for f in fields(Parameters) if f.name in facts})
        identity = stored.identity(flow, facts["duration"])
        if existing := stored.find(library, [identity])[0]:
            click.echo(f"{source} is already stored as {existing}")
            continue
        folder = library / f"grid{flow.grid}_viscosity{flow.viscosity:g}_forcing{flow.forcing:g}"
        digest = stored.checksum(source)
        target = folder / f"member{flow.member:02d}_{digest[:8]}.nc"
        record = {"format_version": stored.FORMAT_VERSION, "parameters": identity, "sha256": digest}
        record |= {name: facts[name] for name in _RECORDED}
        with replacing(target) as partial:
            shutil.copyfile(source, partial)
        with replacing(target.with_suffix(".json")) as partial:
            partial.write_text(json.dumps(record, indent=2) + "\n")
        click.echo(f"stored {source} as {target}")
