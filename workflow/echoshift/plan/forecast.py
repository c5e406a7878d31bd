"""The forecast jobs that a config calls for, and the settings of each."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from echoshift.plan import code
from echoshift.plan.files import Files

Settings = dict[str, Any]


@dataclass(frozen=True)
class ForecastPlan:
    config: Settings
    files: Files

    def series(self, name: str) -> str:
        return self.files.series(self.config["experiments"][name]["series"])

    def shared(self, name: str) -> Settings:
        modes = self.config["experiments"][name]["modes"]
        return {"protocol": self.config["protocol"], "modes": modes}

    def _model(self, name: str, model: str) -> Settings:
        settings = self.config["experiments"][name]["models"][model]
        unused = {"modes": 0} if model == "esn" else {}
        own = {"model": model, "settings": settings, "seed": self.config["seed"]}
        return self.shared(name) | own | unused

    def owner(self, name: str, model: str) -> str:
        """The first experiment with this very forecaster, which computes it for all of them."""
        wanted = self.series(name), self._model(name, model)
        names = sorted(self.config["experiments"])
        return next(
            each for each in names if (self.series(each), self._model(each, model)) == wanted
        )

    def batch_files(self, name: str) -> dict[str, list[str]]:
        firsts = range(0, self.config["realizations"], self.config["batch_size"])
        return {
            model: [
                self.files.forecast(self.owner(name, model), f"batches/{model}-{i}") for i in firsts
            ]
            for model in self.config["experiments"][name]["models"]
        }

    def batch(self, name: str, model: str, first: int) -> Settings:
        realizations = range(self.config["realizations"])[first : first + self.config["batch_size"]]
        work = {"sizes": sorted(self.config["sizes"]), "realizations": list(realizations)}
        return self._model(name, model) | work

    def example(self, name: str) -> Settings:
        models = self.config["experiments"][name]["models"]
        own = {"models": models, "size": self.config["tuning_size"], "seed": self.config["seed"]}
        return self.shared(name) | own

    def adaptation(self, name: str, model: str) -> Settings:
        job, adaptation = self._model(name, model), self.config["adaptation"]
        return job | {
            "settings": job["settings"] | {"size": self.config["tuning_size"]},
            "lengths": sorted(adaptation["lengths"]),
            "realizations": adaptation["realizations"],
        }

    @property
    def adaptation_fits(self) -> int:
        """The cost of one adaptation job, counted in fits of a forecaster."""
        adaptation = self.config["adaptation"]
        return int(adaptation["realizations"] * (1 + 3 * len(adaptation["lengths"])))

    def adaptation_files(self) -> list[list[str]]:
        adaptation = self.config["adaptation"]
        return [
            [self.files.forecast(name, f"adaptation/{model}") for model in adaptation["models"]]
            for name in sorted(adaptation["targets"])
        ]

    def search(self, name: str, model: str, kind: str) -> Settings:
        job = self._model(name, model) | {"kind": kind, "size": self.config["tuning_size"]}
        job |= {"published": job.pop("settings"), "realizations": self.config["realizations"]}
        key = json.dumps([job, code.digest("experiments.forecast_search")], sort_keys=True)
        journal = f"{model}-{kind}-{hashlib.sha256(key.encode()).hexdigest()[:12]}.json"
        steps = self.config["search"]["steps"]
        return job | {"steps": steps, "journal": self.files.checkpoint(f"search/{name}", journal)}

    def search_files(self) -> list[str]:
        widen, files = self.config["search"]["widen"], []
        for name, experiment in sorted(self.config["experiments"].items()):
            for model in sorted(experiment["models"]):
                kinds = ["paper"] * (self.owner(name, model) == name)
                kinds += ["wide"] * (name in widen["experiments"] and model in widen["models"])
                files += [self.files.forecast(name, f"search/{model}-{kind}") for kind in kinds]
        return files
