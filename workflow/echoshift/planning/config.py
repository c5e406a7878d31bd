"""The config as users type it, made fit for Snakemake's `validate`, and its faults explained."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import reduce
from math import inf, isfinite
from operator import getitem
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from snakemake.utils import update_config

Config = dict[str, Any]


def _tidied(value: Any, key: str = "") -> Any:
    """Sorted, and without null entries, which is how one config file removes another's entry."""
    if isinstance(value, dict):
        kept = {str(name): item for name, item in value.items() if item is not None}
        return {name: _tidied(kept[name], f"{key}.{name}".lstrip(".")) for name in sorted(kept)}
    if isinstance(value, list):
        return [_tidied(item, key) for item in value]
    if isinstance(value, str) and value.startswith("~/"):
        return str(Path(value).expanduser())
    if value == inf and key.endswith(".mu"):
        return "inf"
    if isinstance(value, float) and not isfinite(value):
        raise ValueError(f"{key}: must be finite, not {value}")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _read_text_as_value(config: Config, error: ValidationError) -> None:
    """YAML reads 1e-8 as text, and --config reads every nested value as text."""
    if error.validator == "type" and isinstance(text := error.instance, str):
        try:
            value: Any = float(text)
        except ValueError:
            value = {"true": True, "false": False, "null": None}.get(text.lower(), text)
        *parents, key = error.absolute_path
        reduce(getitem, parents, config)[key] = value


def normalised(given: Config, defaults: Path, schema: Path) -> Config:
    """Laid over the defaults again, because a module that is given a config skips `configfile:`."""
    config = yaml.safe_load(defaults.read_bytes())
    update_config(config, given)
    config = _tidied(config)
    for error in list(
        Draft202012Validator(yaml.safe_load(schema.read_bytes())).iter_errors(config)
    ):
        _read_text_as_value(config, error)
    return dict(_tidied(config))


@contextmanager
def blame(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def unknown_key(path: list[str], key: str, known: Collection[str]) -> str:
    close = get_close_matches(key.lower(), known, n=1)
    hint = f"did you mean {close[0]}?" if close else f"the keys here are {', '.join(known)}"
    return f"{'.'.join([*path, key])}: unknown key; {hint}"


def explain(fault: Exception) -> str:
    """The key and what is wrong with it, where `validate` would print the whole schema."""
    if not isinstance(error := fault.__context__, ValidationError):
        return str(fault)
    path = [str(part) for part in error.absolute_path]
    if error.validator != "additionalProperties":
        return f"{'.'.join(path) or 'top level'}: {error.message}"
    known = error.schema["properties"]
    return "\n".join(unknown_key(path, key, known) for key in error.instance if key not in known)
