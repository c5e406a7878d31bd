"""Checks that a config makes sense as a whole, which a schema cannot tell."""

from typing import Any

from echoshift.papers.inubushi_goto.spans import split
from echoshift.planning import code
from echoshift.planning.config import Config, blame, unknown_key
from echoshift.planning.flows import KEYS
from echoshift.systems.navier_stokes.instruments import probe_variables
from echoshift.systems.sampling import count_intervals

READING = "time", "runs", "header", "sheet", "decimal", "time_format"
_OF_A_RECORDING = "file", "state", "lyapunov_exponent", "missing", *READING


def _check_series(name: str, entry: Config) -> None:
    """A system's keys are the arguments of its `simulate` and `dynamics`: it needs no schema."""
    system = entry["system"]
    if "file" in entry:
        return  # `recorded_entries` has checked it.
    if system == "navier_stokes":
        known = KEYS
    else:
        with blame(f"series.{name}.system"):
            functions = code.arguments(f"systems.{system}")
            if "simulate" not in functions:
                raise ValueError(f"echoshift.systems.{system} has no function simulate")
        known = ["system", *functions["simulate"], *functions.get("dynamics", [])]
    if unknown := sorted(set(entry) - set(known)):
        raise ValueError("\n".join(unknown_key(["series", name], key, known) for key in unknown))
    with blame(f"series.{name}"):
        count_intervals(entry["duration"], entry["interval"])


def recorded_entries(config: Config) -> Config:
    """Return each series that is a user's file, with the `variables` that the μ-sweeps read."""
    sources, found = config["transfer"]["sources"], {}
    uses = [(each["series"], each) for each in sources.values()]
    uses += [
        (e["target"], sources.get(e["source"], {}))
        for e in config["transfer"]["experiments"].values()
    ]
    for name, entry in config["series"].items():
        if "file" not in entry:
            continue
        known = [*_OF_A_RECORDING, "interval"]
        if system := entry.get("system"):
            with blame(f"series.{name}.system"):
                if not (constants := code.arguments(f"systems.{system}").get("dynamics")):
                    raise ValueError(f"{system} has no `dynamics`: leave the system out")
            known += ["system", *constants]
        if unknown := sorted(set(entry) - set(known)):
            raise ValueError(unknown_key(["series", name], unknown[0], known))
        named = (
            use.get(role, []) for own, use in uses if own == name for role in ("input", "output")
        )
        variables = {n for each in named for n in ([each] if isinstance(each, str) else each)}
        found[name] = entry | {"variables": sorted(variables)}
    return found


def _look_up(key: str, name: str, entries: Config) -> Config:
    if name not in entries:
        raise ValueError(f"{key}: {name!r} is not one of {', '.join(entries)}")
    return dict(entries[name])


def _split(series: Config, **lengths: Any) -> None:
    rows = count_intervals(series["duration"], series["interval"]) + 1
    split(series.get("members", 1), rows, series["interval"], **lengths)


def _variables(series: Config) -> list[str]:
    """A system's time series, if its module declares them."""
    if "file" in series:
        return list(series["variables"])
    if (system := series["system"]) == "navier_stokes":
        probes = probe_variables(len(series.get("probes", [])))
        return [*code.constant("systems.navier_stokes.series", "LONG_NAMES"), *probes]
    return list(code.constant(f"systems.{system}", "VARIABLES") or [])


def _check_variables(key: str, source: Config, series: Config) -> None:
    known = dict.fromkeys(_variables(series), series)
    for role in ("input", "output") if known else ():
        for name in [source[role]] if isinstance(source[role], str) else source[role]:
            _look_up(f"{key}.{role}", name, known)


def _check_transfer(transfer: Config, series: Config) -> None:
    if transfer["mu"]["lowest"] >= transfer["mu"]["highest"]:
        raise ValueError("transfer.mu.lowest: must be below transfer.mu.highest")
    for name, source in transfer["sources"].items():
        key = f"transfer.sources.{name}"
        data = _look_up(f"{key}.series", source["series"], series)
        _check_variables(key, source, data)
        with blame(key):
            _split(data, washout=source["washout"], length=source["length"])
    for name, experiment in transfer["experiments"].items():
        key = f"transfer.experiments.{name}"
        source = _look_up(f"{key}.source", experiment["source"], transfer["sources"])
        target = _look_up(f"{key}.target", experiment["target"], series)
        _check_variables(f"{key}.target", source, target)
        window, samples = experiment["window"], experiment["samples"]
        with blame(key):
            intervals = series[source["series"]]["interval"], target["interval"]
            if intervals[0] != intervals[1]:
                raise ValueError("source and target are sampled every {} and {}".format(*intervals))
            lengths = {"washout": source["washout"], "length": experiment["test_length"]}
            _split(target, **lengths, window=window, samples=samples)
            if target["duration"] < 3 * window:
                raise ValueError(
                    "Inubushi & Goto's section V needs a target whose members last three windows"
                )


def _check_forecast(forecast: Config, series: Config) -> None:
    experiments = forecast["experiments"]
    for name, experiment in experiments.items():
        key = f"forecast.experiments.{name}.series"
        data = _look_up(key, experiment["series"], series)
        system, modes = data["system"], experiment["modes"]
        most = data.get("points") or code.constant(f"systems.{system}", "COMPONENTS") or modes
        if modes > most:
            raise ValueError(f"forecast.experiments.{name}.modes: the state has only {most}")
        if "file" in data:
            if missing := sorted({"state", "lyapunov_exponent"} - set(data)):
                raise ValueError(f"{key}: a recording needs `{missing[0]}` to be forecast")
        elif "dynamics" not in code.arguments(f"systems.{system}"):
            raise ValueError(f"{key}: {system} has no `dynamics` to build a reduced model from")
    for name, target in forecast["adaptation"]["targets"].items():
        key = f"forecast.adaptation.targets.{name}"
        pair = series[_look_up(key, name, experiments)["series"]], _look_up(key, target, series)
        for shared in ("system", "interval", "points"):
            if pair[0].get(shared) != pair[1].get(shared):
                raise ValueError(f"{key}: source and target must have the same {shared}")
    for name in forecast["search"]["widen"]["experiments"]:
        _look_up("forecast.search.widen.experiments", name, experiments)


def _check_comparison(config: Config) -> None:
    comparison = config["comparison"]
    for name in comparison["experiments"]:
        _look_up("comparison.experiments", name, config["transfer"]["experiments"])
    # The defaults name the paper's experiments, which a config may have removed.
    known = dict.fromkeys(["lorenz32", "lorenz40", "turbulence"], comparison)
    for key in ("windows", "lengths"):
        for name in comparison[key]:
            _look_up(f"comparison.{key}", name, known | config["transfer"]["experiments"])
    for name, case in comparison["unseen"].items():
        if name in comparison["experiments"]:
            raise ValueError(f"comparison.unseen.{name}: an experiment has this name too")
        for role in ("source", "target"):
            _look_up(f"comparison.unseen.{name}.{role}", case[role], config["series"])


def _check_own_data(name: str, entry: Config) -> None:
    forecasts = "forecast" in entry
    of_the_sensor = {"target", "predict", "mu", "members", "size"}
    if wrong := sorted(set(entry) & (of_the_sensor if forecasts else {"steps", "samples"})):
        kind = "with" if forecasts else "without"
        raise ValueError(f"own_data.{name}.{wrong[0]}: it has no meaning {kind} `forecast`")


def check_across_keys(config: Config) -> None:
    for name, entry in config["series"].items():
        _check_series(name, entry)
    _check_transfer(config["transfer"], config["series"])
    _check_forecast(config["forecast"], config["series"])
    _check_comparison(config)
    for name, entry in config["own_data"].items():
        _check_own_data(name, entry)
