"""The companion's part of a model file."""

from typing import Any

from outroll.model.container import Arrays, stored_number, typed, under, with_prefix
from outroll.model.predictors.blend import load_predictor
from outroll.model.predictors.trees import Trees
from outroll.model.trained import Companion

_PREFIX = "companion"


def companion_to_store(companion: Companion | None) -> tuple[dict[str, Any] | None, Arrays]:
    if companion is None:
        return None, {}
    predictor, arrays = companion.predictor.save()
    entry = {"predictor": predictor, "threshold": companion.threshold, "auc": companion.auc}
    entry["disagreement"] = companion.disagreement
    return entry, with_prefix(_PREFIX, arrays)


def stored_companion(entry: Any, arrays: Arrays, sizes: list[int]) -> Companion | None:
    if entry is None:
        return None
    predictor = typed(entry, dict)["predictor"]
    return Companion(
        load_predictor((Trees,), predictor, under(_PREFIX, arrays), sizes),
        stored_number(entry["threshold"]),
        stored_number(entry["auc"], 1),
        stored_number(entry["disagreement"], 1),
    )
