"""Checks a config against the schema, and names the key that is wrong."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import reduce
from math import inf, isfinite
from operator import getitem
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError


def _tidied(value: Any, key: str = "") -> Any:
    """A copy without null entries, which is how one config file removes another's entry."""
    if isinstance(value, dict):
        kept = {str(name): item for name, item in value.items() if item is not None}
        return {name: _tidied(item, f"{key}.{name}".lstrip(".")) for name, item in kept.items()}
    if isinstance(value, list):
        return [_tidied(item, key) for item in value]
    if value == inf and key.endswith(".mu"):
        return "inf"
    if isinstance(value, float) and not isfinite(value):
        raise ValueError(f"{key}: must be finite, not {value}")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _read_text_as_value(config: dict[str, Any], error: ValidationError) -> None:
    """YAML reads 1e-8 as text, and --config reads every nested value as text."""
    if error.validator == "type" and isinstance(text := error.instance, str):
        try:
            value: Any = float(text)
        except ValueError:
            value = {"true": True, "false": False, "null": None}.get(text.lower(), text)
        *parents, key = error.absolute_path
        reduce(getitem, parents, config)[key] = value


def unknown_key(path: list[str], key: str, known: Collection[str]) -> str:
    close = get_close_matches(key.lower(), known, n=1)
    hint = f"did you mean {close[0]}?" if close else f"the keys here are {', '.join(known)}"
    return f"{'.'.join([*path, key])}: unknown key; {hint}"


def _explain(error: ValidationError) -> str:
    path = [str(part) for part in error.absolute_path]
    if error.validator != "additionalProperties":
        return f"{'.'.join(path) or 'top level'}: {error.message}"
    known = error.schema["properties"]
    return "\n".join(unknown_key(path, key, known) for key in error.instance if key not in known)


def conform(config: dict[str, Any], schema: Path) -> dict[str, Any]:
    """The config with its values in their proper types, or a ValueError that lists every fault."""
    validator = Draft202012Validator(yaml.safe_load(schema.read_bytes()))
    config = _tidied(config)
    for error in list(validator.iter_errors(config)):
        _read_text_as_value(config, error)
    config = _tidied(config)
    if faults := sorted(set(map(_explain, validator.iter_errors(config)))):
        raise ValueError("\n".join(faults))
    return config
