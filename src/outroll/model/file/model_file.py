"""Saving and loading a model. docs/model-file.md describes the format, which holds only data.

A released format is frozen: a change to what a key means needs a new one, and a step in upgrade.py.
"""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.model import container
from outroll.model.check_rows import CheckRows, agree, encode_columns
from outroll.model.container import Arrays, stored_number, typed, under, with_prefix
from outroll.model.encoding import encoded_sizes
from outroll.model.features import (
    DATE_PARTS,
    LARGEST,
    NOTATIONS,
    CategoryFeature,
    ClockFeature,
    DateFeature,
    DurationFeature,
    Feature,
    NumberFeature,
    TextFeature,
)
from outroll.model.file.stored_companion import companion_to_store, stored_companion
from outroll.model.file.stored_warnings import stored_warning, text_to_store
from outroll.model.file.upgrade import upgraded
from outroll.model.platt import PlattScaling
from outroll.model.predictors.blend import Blend, load_predictor
from outroll.model.predictors.derived import Derived
from outroll.model.predictors.network import Network
from outroll.model.predictors.trees import Trees
from outroll.model.predictors.uplift import Uplift
from outroll.model.profile import Profile
from outroll.model.trained import Scorer, TrainedModel
from outroll.model.words import Lexicon
from outroll.stats.money.cell_values import CellValues
from outroll.tables.write.writing import whole_file
from outroll.version import __version__

_PREDICTORS = (Trees, Network, Blend, Derived, Uplift)
_TIMES = {kind.kind: kind for kind in (DurationFeature, ClockFeature)}
_LARGEST_SECONDS = 1e15
_MOST_CHECK_ROWS = 64
# What reading a wrongly built header can raise, besides the InputError of our own checks.
_MALFORMED = (ValueError, LookupError, TypeError, OverflowError, RecursionError, zlib.error)


def load(path: Path) -> TrainedModel:
    try:
        with path.open("rb") as file:
            first_line = file.readline(64)
            version = container.version_of(first_line)
            rest = file.read() if version and version <= container.NEWEST_VERSION else b""
    except OSError as error:
        raise InputError("unreadable-model", file=str(path), reason_word=error.strerror) from None
    if version is None and not container.MAGIC.startswith(first_line[: len(container.MAGIC)]):
        raise InputError("not-a-model", file=str(path))
    versions = {"version": version, "newest": container.NEWEST_VERSION, "release_word": __version__}
    if version is not None and version > container.NEWEST_VERSION:
        raise InputError("newer-model.format", file=str(path), **versions)
    try:
        return replace(_parse(rest), _sources=(path,))
    except InputError as error:
        if error.code == "newer-model":
            raise error.within("newer-model.kind", file=str(path), **versions) from None
        cause = error.reason
    except _MALFORMED:
        cause = Message("damaged-model.part")
    raise InputError("damaged-model.file", file=str(path), cause=cause)


def save(model: TrainedModel, path: Path) -> None:
    """The bytes are written once they have been read back and given the learner's own scores."""
    scorer = model._scorer
    predictor, arrays = scorer.predictor.save()
    companion, its_arrays = companion_to_store(scorer.companion)
    features = list(map(describe_feature, scorer.features))
    arrays |= lexicons_of(scorer.features)
    header = {
        "written_by": f"outroll {__version__}",
        "learner": model.learner,
        "label": model.label,
        "positive": model.positive,
        "negative": model.negative,
        "threshold": model.threshold,
        "held_out": model.held_out,
        "features": features,
        "predictor": predictor,
        "calibration": scorer.calibration and vars(scorer.calibration),
        "checks": vars(scorer.checks),
        "missing": scorer.missing,
        "profile": scorer.profile and scorer.profile.save(),
        "values": model._values and model._values.to_dict(),
        "stated_values": model._stated_values and model._stated_values.to_dict(),
        "settings": model.settings,
        "warnings": [{"code": one.code, "message": text_to_store(one)} for one in model.warnings],
        "companion": companion,
    }
    data = container.pack(header, arrays | its_arrays)
    try:
        _parse(data.partition(b"\n")[2])
    except InputError as error:
        raise InputError("model-not-saved", name=model.learner, cause=error.reason) from None
    with whole_file(path, model._sources) as temporary:
        temporary.write_bytes(data)


def lexicons_of(features: Sequence[Feature]) -> Arrays:
    arrays: Arrays = {}
    for number, feature in enumerate(features):
        if isinstance(feature, TextFeature):
            arrays |= with_prefix(f"text {number}", vars(feature.lexicon))
    return arrays


def describe_feature(feature: Feature) -> dict[str, Any]:
    if feature.kind in (*_TIMES, TextFeature.kind):
        return {key: getattr(feature, key) for key in ("column", "kind", "low", "high", "fill")}
    entry: dict[str, Any] = {"column": feature.column, "kind": feature.kind} | asdict(feature)
    if feature.kind in NOTATIONS:
        way = entry.pop("notation")
        entry["spelling"] = None if way is None else NOTATIONS[feature.kind][way]
    return entry


def _parse(after_first_line: bytes) -> TrainedModel:
    header, arrays = container.unpack(after_first_line)
    header = upgraded(header)
    entries = enumerate(typed(header["features"], list))
    features = tuple(_parse_feature(entry, under(f"text {n}", arrays)) for n, entry in entries)
    if not features:
        raise InputError("damaged-model.part")
    scorer = Scorer(
        features,
        load_predictor(_PREDICTORS, header["predictor"], arrays, encoded_sizes(features)),
        None if header["calibration"] is None else PlattScaling.load(header["calibration"]),
        _parse_checks(header["checks"], features),
        tuple(typed(code, str) for code in typed(header["missing"], list)),
        None if header["profile"] is None else Profile.load(header["profile"], features),
        stored_companion(header["companion"], arrays, encoded_sizes(features)),
    )
    scores = scorer.probabilities(encode_columns(features, scorer.checks.columns))
    if not agree(scores, scorer.checks.probabilities):
        raise InputError("damaged-model.scores")
    learner, label, positive, negative = (
        typed(header[key], str) for key in ("learner", "label", "positive", "negative")
    )
    threshold = stored_number(header["threshold"])
    values, stated = (
        None if header[key] is None else CellValues.from_dict(header[key])
        for key in ("values", "stated_values")
    )
    return TrainedModel(
        *(learner, label, positive, negative, threshold, typed(header["held_out"], dict), scorer),
        _values=values,
        _stated_values=stated,
        settings=typed(header["settings"], dict),
        warnings=tuple(
            stored_warning(typed(one["code"], str), typed(one["message"], str))
            for one in typed(header["warnings"], list)
        ),
    )


def _parse_feature(entry: dict[str, Any], arrays: Arrays) -> Feature:
    column, kind = typed(entry["column"], str), typed(entry["kind"], str)
    if kind == "category":
        names = tuple(typed(name, str) for name in typed(entry["names"], list))
        pooled, complete, truths, exact = _flags(entry, "pooled", "complete", "truths", "exact")
        hashed = typed(entry["hashed"], bool)
        aliases = tuple((typed(text, str), typed(code, int)) for text, code in entry["aliases"])
        if not all(0 <= code < len(names) for _, code in aliases):
            raise InputError("damaged-model.range")
        return CategoryFeature(column, names, pooled, complete, truths, exact, aliases, hashed)
    limit = _limit(kind)
    low, high = stored_number(entry["low"], limit), stored_number(entry["high"], limit)
    fill = None if entry["fill"] is None else stored_number(entry["fill"], limit)
    if kind in _TIMES:
        return _TIMES[kind](column, low, high, fill)
    if kind == TextFeature.kind:
        return TextFeature(column, low, high, fill, lexicon=Lexicon.load(arrays))
    missing = tuple(stored_number(code, limit) for code in typed(entry["missing"], list))
    notation = None if entry["spelling"] is None else NOTATIONS[kind].index(entry["spelling"])
    if kind == "number":
        if (divisor := stored_number(entry["divisor"], 1e300)) < 1:
            raise InputError("damaged-model.range")
        percent = typed(entry["percent"], bool)
        return NumberFeature(column, low, high, fill, notation, divisor, percent, missing=missing)
    parts = tuple(typed(entry["parts"], list))
    if not parts or not set(parts) <= set(DATE_PARTS):
        raise InputError("damaged-model.part")
    start = entry["duration_start"]
    unix_time, as_written, wraps = _flags(entry, "unix_time", "as_written", "wraps")
    return DateFeature(
        *(column, low, high, fill, parts, notation, unix_time, as_written, wraps),
        duration_start=None if start is None else stored_number(start, limit),
        missing=missing,
    )


def _flags(entry: dict[str, Any], *keys: str) -> list[bool]:
    return [typed(entry[key], bool) for key in keys]


def _limit(kind: str) -> float:
    if kind not in (*NOTATIONS, *_TIMES, TextFeature.kind):
        raise InputError("newer-model.feature", name=kind)
    return _LARGEST_SECONDS if kind == "date" else LARGEST


def _parse_checks(entry: dict[str, Any], features: tuple[Feature, ...]) -> CheckRows:
    def cell(value: Any, feature: Feature) -> Any:
        if feature.kind == "category":
            return typed(value, str)
        return stored_number(value, _limit(feature.kind))

    probabilities = [stored_number(value) for value in typed(entry["probabilities"], list)]
    lengths = [len(typed(cells, list)) for cells in entry["columns"]]
    rows = len(probabilities)
    if not 1 <= rows <= _MOST_CHECK_ROWS or lengths != [rows] * len(features):
        raise InputError("damaged-model.check-rows")
    columns = [
        [None if value is None else cell(value, feature) for value in cells]
        for feature, cells in zip(features, entry["columns"], strict=True)
    ]
    return CheckRows(columns, probabilities)
