"""All models on one set of rows."""

from dataclasses import dataclass
from typing import Any

from outroll.evaluation.comparisons.comparisons import Comparison
from outroll.evaluation.comparisons.non_inferiority import NonInferiority
from outroll.evaluation.model_result import ModelResult
from outroll.frozen import Frozen, to_json
from outroll.messages.errors import InputError


class UnknownModel(InputError, KeyError):
    __str__ = InputError.__str__


@dataclass(frozen=True, eq=False, repr=False)
class SampleResult(Frozen):
    """For the whole sample, or one group of it.

    `rows`, `positives` and `negatives` count cases: a row's count is in them, its weight is not.
    """

    rows: int
    positives: int
    negatives: int
    models: tuple[ModelResult, ...]
    comparisons: tuple[Comparison, ...]
    # Of each other model against the reference, if one was named.
    non_inferiority: tuple[NonInferiority, ...]
    best: ModelResult

    def __getitem__(self, name: str) -> ModelResult:
        for model in self.models:
            if model.name == name:
                return model
        raise UnknownModel(
            "unknown-model", name=str(name), all_names=[one.name for one in self.models]
        )

    def __contains__(self, name: object) -> bool:
        return any(model.name == name for model in self.models)

    def to_dict(self) -> dict[str, Any]:
        keys = "rows", "positives", "negatives", "models", "comparisons", "non_inferiority"
        return to_json({key: getattr(self, key) for key in keys})
