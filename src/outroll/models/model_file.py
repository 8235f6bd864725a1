"""Saving and loading a model. docs/model-file.md describes the format, which holds only data.

Version 1 is frozen: a change to what a file means needs a new version, and this reader stays.
"""

import math
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.errors import InputError
from outroll.models import container
from outroll.models.check_rows import CheckRows, agree, encode_columns
from outroll.models.container import Arrays
from outroll.models.features import (
    DATE_PARTS,
    LARGEST,
    SPELLINGS,
    CategoryFeature,
    DateFeature,
    Feature,
    NumberFeature,
    slot_sizes,
)
from outroll.models.network import MAX_LAYERS, Network, Scaling
from outroll.models.platt import PlattScaling
from outroll.models.trained import FilePath, Model, Scorer
from outroll.models.trees import Trees
from outroll.tables.writing import whole_file
from outroll.text import quoted
from outroll.version import __version__

_TREE_ARRAYS = {
    "roots": "int32",
    "slot": "int32",
    "value": "float64",
    "left": "int32",
    "right": "int32",
    "missing_left": "uint8",
    "members_at": "int32",
    "members": "uint8",
}
_SCALING_ARRAYS = ("center", "scale", "fill")
_FEATURE_FIELDS = {
    "number": ("low", "high", "fill"),
    "date": ("low", "high", "fill", "parts"),
    "category": ("names", "pooled", "complete"),
}
_LARGEST_SECONDS = 1e15
_MOST_CHECK_ROWS = 64
# What reading a wrongly built header can raise, besides the ValueError of our own checks.
_MALFORMED = (LookupError, TypeError, OverflowError, RecursionError, zlib.error)


def load(path: FilePath) -> Model:
    """Read a model that `Model.save` or `outroll train --save` wrote. No code in it is run."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            first_line = file.readline(64)
            version = container.version_of(first_line)
            rest = file.read() if version == container.VERSION else b""
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    if version is None and not container.MAGIC.startswith(first_line[: len(container.MAGIC)]):
        raise InputError(f"{path} is not an outroll model. `outroll train --save` writes one.")
    if version is not None and version > container.VERSION:
        raise InputError(
            f"{path} is in model format {version}, newer than the format {container.VERSION} "
            f"that outroll {__version__} reads. Upgrade outroll."
        )
    try:
        return replace(_parse(rest), _sources=(path,))
    except ValueError as error:
        problem = str(error)
    except _MALFORMED:
        problem = "a part is missing or of the wrong kind"
    raise InputError(f"{path} is damaged: {problem}. Copy it again, or train a new model.")


def save(model: Model, path: Path) -> None:
    data = to_bytes(model)
    with whole_file(path, model._sources) as temporary:
        temporary.write_bytes(data)


def to_bytes(model: Model) -> bytes:
    """The file's bytes, once they have been read back and have given the learner's own scores."""
    scorer = model._scorer
    predictor, arrays = _describe_predictor(model)
    header = {
        "written_by": f"outroll {__version__}",
        "learner": model.learner,
        "label": model.label,
        "positive": model.positive,
        "negative": model.negative,
        "threshold": model.threshold,
        "held_out": model.held_out,
        "features": list(map(_describe_feature, scorer.features)),
        "predictor": predictor,
        "calibration": scorer.calibration and vars(scorer.calibration),
        "checks": vars(scorer.checks),
    }
    data = container.pack(header, arrays)
    try:
        _parse(data.partition(b"\n")[2])
    except ValueError as error:
        raise InputError(
            f"The {model.learner} model was not saved: {error}. Choose another with --learner."
        ) from None
    return data


def _describe_feature(feature: Feature) -> dict[str, Any]:
    entry = {
        name: getattr(feature, name) for name in ("column", "kind", *_FEATURE_FIELDS[feature.kind])
    }
    if not isinstance(feature, CategoryFeature):
        way = feature.spelling
        entry["spelling"] = None if way is None else SPELLINGS[feature.kind][way]
    return entry


def _describe_predictor(model: Model) -> tuple[dict[str, Any], Arrays]:
    predictor = model._scorer.predictor
    if isinstance(predictor, Trees):
        arrays = {name: getattr(predictor, name) for name in _TREE_ARRAYS}
        if predictor.span is None:
            return {"kind": "boosted-trees"}, arrays
        low, high = predictor.span
        return {"kind": "averaged-trees", "low": low, "high": high}, arrays
    if isinstance(predictor, Network):
        arrays = {name: getattr(predictor.scaling, name) for name in _SCALING_ARRAYS}
        for layer, (weights, bias) in enumerate(
            zip(predictor.weights, predictor.biases, strict=True)
        ):
            arrays |= {f"weights_{layer}": weights, f"bias_{layer}": bias}
        return {"kind": "network", "layers": len(predictor.weights)}, arrays
    raise InputError(
        f"The model cannot be saved: {quoted(model.learner)} is a learner of your own, and a model "
        "file holds only data, never code. Score with it in this process, or train again with "
        "built-in learners only."
    )


def _parse(after_first_line: bytes) -> Model:
    header, arrays = container.unpack(after_first_line)
    features = tuple(map(_parse_feature, _typed(header["features"], list)))
    if not features:
        raise ValueError("it has no features")
    scorer = Scorer(
        features,
        _parse_predictor(header["predictor"], arrays, slot_sizes(features)),
        _parse_calibration(header["calibration"]),
        _parse_checks(header["checks"], features),
    )
    scores = scorer.probabilities(encode_columns(features, scorer.checks.columns))
    if not agree(scores, scorer.checks.probabilities):
        raise ValueError("its check rows do not get the scores that the learner gave them")
    learner, label, positive, negative = (
        _typed(header[key], str) for key in ("learner", "label", "positive", "negative")
    )
    threshold = _number(header["threshold"])
    return Model(
        learner, label, positive, negative, threshold, _typed(header["held_out"], dict), scorer
    )


def _parse_feature(entry: dict[str, Any]) -> Feature:
    column, kind = _typed(entry["column"], str), entry["kind"]
    if kind == "category":
        names = tuple(_typed(name, str) for name in _typed(entry["names"], list))
        return CategoryFeature(
            column, names, _typed(entry["pooled"], bool), _typed(entry["complete"], bool)
        )
    limit = {"number": LARGEST, "date": _LARGEST_SECONDS}[kind]
    low, high = _number(entry["low"], limit), _number(entry["high"], limit)
    fill = None if entry["fill"] is None else _number(entry["fill"], limit)
    spelling = None if entry["spelling"] is None else SPELLINGS[kind].index(entry["spelling"])
    if kind == "number":
        return NumberFeature(column, low, high, fill, spelling)
    parts = tuple(_typed(entry["parts"], list))
    if not parts or not set(parts) <= set(DATE_PARTS):
        raise ValueError("a date has unknown parts")
    return DateFeature(column, low, high, fill, parts, spelling)


def _parse_predictor(entry: dict[str, Any], arrays: Arrays, sizes: list[int]) -> Trees | Network:
    def array(name: str, dtype: str = "float64") -> NDArray[Any]:
        if arrays[name].dtype != np.dtype(dtype) or not arrays[name].ndim:
            raise TypeError(name)
        return arrays[name]

    predictor: Trees | Network
    if entry["kind"] == "network":
        if not 1 <= _typed(entry["layers"], int) <= MAX_LAYERS:
            raise ValueError("it has too many layers, or none")
        layers = range(entry["layers"])
        predictor = Network(
            sizes,
            Scaling(*map(array, _SCALING_ARRAYS)),
            [array(f"weights_{layer}") for layer in layers],
            [array(f"bias_{layer}") for layer in layers],
        )
    elif entry["kind"] in ("boosted-trees", "averaged-trees"):
        averaged = entry["kind"] == "averaged-trees"
        span = (_number(entry["low"]), _number(entry["high"])) if averaged else None
        predictor = Trees(
            span, **{name: array(name, dtype) for name, dtype in _TREE_ARRAYS.items()}
        )
    else:
        raise ValueError("its predictor is of an unknown kind")
    predictor.check(sizes)
    return predictor


def _parse_calibration(entry: dict[str, Any] | None) -> PlattScaling | None:
    if entry is None:
        return None
    slope, intercept, margin = (_number(entry[key]) for key in ("slope", "intercept", "margin"))
    if slope <= 0 or not 1e-100 <= margin <= 1:
        raise ValueError("its calibration is out of range")
    return PlattScaling(slope, intercept, margin)


def _parse_checks(entry: dict[str, Any], features: tuple[Feature, ...]) -> CheckRows:
    def cell(value: Any, feature: Feature) -> Any:
        if feature.kind == "category":
            return _typed(value, str)
        return _number(value, LARGEST if feature.kind == "number" else _LARGEST_SECONDS)

    probabilities = [_number(value) for value in _typed(entry["probabilities"], list)]
    lengths = [len(_typed(cells, list)) for cells in entry["columns"]]
    rows = len(probabilities)
    if not 1 <= rows <= _MOST_CHECK_ROWS or lengths != [rows] * len(features):
        raise ValueError("its check rows do not fit its features")
    columns = [
        [None if value is None else cell(value, feature) for value in cells]
        for feature, cells in zip(features, entry["columns"], strict=True)
    ]
    return CheckRows(columns, probabilities)


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(kind)
    if isinstance(value, str):
        value.encode()  # JSON can spell half a character, which no output could print.
    return value


def _number(value: Any, limit: float = LARGEST) -> float:
    if type(value) not in (int, float) or not math.isfinite(value) or abs(value) > limit:
        raise ValueError("a number is out of range")
    return float(value)
