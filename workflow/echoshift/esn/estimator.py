"""The part of scikit-learn's conventions that the forecaster follows."""

from dataclasses import dataclass, fields
from typing import Any, Self


@dataclass(eq=False)
class Estimator:
    """A dataclass's fields are its parameters. What it learns has a trailing underscore."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.init}

    def set_params(self, **parameters: Any) -> Self:
        if unknown := set(parameters) - set(self.get_params()):
            known = ", ".join(self.get_params())
            raise ValueError(f"unknown parameter {', '.join(sorted(unknown))}; there are {known}")
        vars(self).update(parameters)
        return self

    def _require_fitted(self) -> None:
        if not any(name.endswith("_") for name in vars(self)):
            raise ValueError(f"this {type(self).__name__} is not fitted yet: call fit first")
