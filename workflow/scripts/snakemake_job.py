"""What the scripts share. They import this first, so that they get the library beside them."""

import gc
import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from io import TextIOBase
from pathlib import Path
from threading import Thread
from traceback import print_exc
from typing import Any, TextIO, cast

gc.disable()  # Until the imports are done, which it would make half as slow again.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import xarray as xr
from echoshift.files import netcdf, run_token
from echoshift.files.atomic import replacing
from echoshift.messages import USER_ERRORS, one_line, show_log

_FOR_SNAKEMAKE = ("code", "origin", "results", "settings")  # Params that no function takes.


class _Tee(TextIOBase):
    def __init__(self, log: str) -> None:
        self._log = Path(log)

    def write(self, text: str) -> int:
        with self._log.open("a", encoding="utf-8") as file:
            file.write(text)
        with suppress(OSError):  # The terminal may be gone.
            os.write(2, text.encode())
        return len(text)


def _stop_with_controller(pid: int) -> None:
    """Otherwise a job would outlive `kill -9`, and overwrite the results of the next run.

    On a cluster, `pid` is only the job's own Snakemake. There it stops once a newer run begins.
    """
    with suppress(ProcessLookupError):
        while not run_token.is_superseded():
            os.kill(pid, 0)
            time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)


@contextmanager
def logged(snakemake: Any) -> Iterator[None]:
    """Messages and errors go to the rule's log as well as to the terminal."""
    gc.freeze()
    gc.enable()
    controller = int(os.environ["ECHOSHIFT_CONTROLLER"])
    Thread(target=_stop_with_controller, args=[controller], daemon=True).start()
    Path(snakemake.log[0]).touch()
    with redirect_stderr(cast(TextIO, _Tee(snakemake.log[0]))):
        show_log()
        try:
            yield
        except USER_ERRORS as error:
            print(f"Error: {one_line(error)}", file=sys.stderr)
            sys.exit(1)
        except Exception:
            print_exc()
            sys.exit(1)


def read(files: Any) -> Any:
    """NetCDF files as Datasets, and others as paths."""
    if not isinstance(files, str):
        return [read(file) for file in files]
    return netcdf.read(Path(files), lazily=True) if files.endswith(".nc") else Path(files)


def write(result: Any, files: Any) -> None:
    """A Dataset, a text, bytes or a figure, to each of the files."""
    for path in map(Path, [files] if isinstance(files, str) else files):
        if isinstance(result, xr.Dataset):
            netcdf.write(result, path)
            continue
        with replacing(path) as partial:
            if isinstance(result, str | bytes):
                partial.write_bytes(result.encode() if isinstance(result, str) else result)
            else:
                result.savefig(partial)


def arguments(params: Any) -> dict[str, Any]:
    """The entries of the param `settings`, and the other params."""
    others = {name: value for name, value in params.items() if name not in _FOR_SNAKEMAKE}
    return dict(params.get("settings", {})) | others


def run(snakemake: Any, *only: Callable[..., Any], **by_output: Callable[..., Any]) -> None:
    """Call a function with the rule's params and opened inputs, and write what it returns.

    With named outputs, give a function for each. An input replaces the setting that names it.
    """
    with logged(snakemake):
        settings = arguments(snakemake.params)
        given = settings | {name: read(files) for name, files in snakemake.input.items()}
        provenance = {"rule": snakemake.rule, "settings": json.dumps(settings, sort_keys=True)}
        jobs = [(function, snakemake.output) for function in only]
        for function, files in jobs + [(f, snakemake.output[n]) for n, f in by_output.items()]:
            if isinstance(result := function(**given), xr.Dataset):
                result = result.assign_attrs(provenance, code=snakemake.params.code)
            write(result, files)
