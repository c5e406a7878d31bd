"""Where results go."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Files:
    root: str

    def log(self, name: str) -> str:
        return f"{self.root}/logs/{name}.log"

    def member(self, series: str, member: int | str) -> str:
        return f"{self.root}/members/{series}/{member}.nc"

    def checkpoint(self, series: str, name: str) -> str:
        return f"{self.root}/checkpoints/{series}/{name}"

    def series(self, name: str) -> str:
        return f"{self.root}/series/{name}.nc"

    def turbulence(self, name: str) -> str:
        return f"{self.root}/turbulence/{name}.nc"

    def source(self, name: str, stage: str) -> str:
        return f"{self.root}/transfer/sources/{name}/{stage}.nc"

    def transfer(self, experiment: str, stage: str) -> str:
        return f"{self.root}/transfer/{experiment}/{stage}.nc"

    def forecast(self, experiment: str, stage: str) -> str:
        return f"{self.root}/forecast/{experiment}/{stage}.nc"

    def comparison(self, name: str) -> str:
        return f"{self.root}/comparison/{name}.nc"

    def own(self, name: str, file: str) -> str:
        return f"{self.root}/own_data/{name}/{file}"

    def figure(self, name: str, extension: str) -> str:
        return f"{self.root}/figures/{name}.{extension}"

    def table(self, name: str) -> str:
        return f"{self.root}/tables/{name}.md"
