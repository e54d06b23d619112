"""The one description of a job, shared by the command line and the flows."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from noisefilter.errors import InputError


class Settings(BaseModel):
    """What to read, how to filter it and what to train. docs/commands.md describes each field."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    source: str
    target: str
    name: str | None = Field(None, pattern=r"^\w[\w.-]{0,99}$")

    id: str | None = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    trusted: str | None = None
    exclude: list[str] = []

    task: Literal["auto", "regression", "ordinal", "classification"] = "auto"
    order: list[str] | None = None
    method: str = "auto"
    negative_weights: Literal["drop", "flip"] = "drop"
    protect: list[str] = []
    drop: int | float | None = Field(None, ge=0)
    relabel: bool = False
    vc_dimension: float = Field(100, gt=0)
    eta: float = Field(0.05, gt=0, lt=1)
    seed: int = Field(0, ge=0, lt=2**31)

    holdout: float = Field(0.2, gt=0, le=0.5)
    test: str | None = None
    trusted_at_random: bool = False
    estimator: str | None = None
    estimator_params: dict[str, Any] = {}

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.target in (self.id, self.group, self.time, self.weight, self.trusted, *self.exclude):
            raise ValueError(f"{self.target!r} is the target, so it cannot play another part too")
        if isinstance(self.drop, float) and self.drop >= 1:
            raise ValueError(f"drop must be a whole number of rows or a share below 1, not {self.drop}")
        if self.trusted_at_random and self.trusted is None:
            raise ValueError("trusted_at_random needs a trusted column")
        if self.estimator_params and self.estimator is None:
            raise ValueError("estimator_params needs an estimator")
        if self.negative_weights == "flip" and self.method != "denoise":
            raise ValueError("negative_weights applies to the method 'denoise' only; see relabel")
        return self

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build settings, reporting what is wrong with them as an InputError."""
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            where = f" for {first['loc'][0]} ({first['input']!r})" if first["loc"] else ""
            raise InputError(f"Bad setting{where}: {first['msg'].removeprefix('Value error, ')}.") from error

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Self:
        """Take the settings from parsed command-line options."""
        return cls.checked(**{name: value for name, value in options.items() if name in cls.model_fields})

    @property
    def dataset_name(self) -> str:
        """Names the MLflow experiment, the registered model and the stored split."""
        derived = re.sub(r"[^\w.-]+", "_", f"{Path(self.source).stem}-{self.target}").strip("_.-")
        return self.name or derived[:100] or "table"

    @property
    def named_columns(self) -> dict[str, str]:
        """The columns that play a part other than feature, by that part."""
        parts = ("target", "id", "group", "time", "weight", "trusted")
        return {part: column for part in parts if (column := getattr(self, part)) is not None}
