"""One customer, typed into a form: the fields that a model needs, and what it makes of them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeGuard

import numpy as np

from outroll.app.runs.commands import REASONS
from outroll.app.runs.run import Run
from outroll.app.typed import as_typed, choices, settled, typed_number
from outroll.app.voice import WITHOUT_FORM
from outroll.app.work.kept import model_of
from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.model.explain.reasons import Reasons
from outroll.model.features import CategoryFeature, DateFeature, Feature, NumberFeature
from outroll.model.novelty import Novelty
from outroll.model.profile import Counts
from outroll.tables.read.reading import open_table

_ANOTHER = "(another value)"


@dataclass(frozen=True)
class Field:
    column: str
    # "select", or the type of an input element.
    control: str
    text: str
    hint: str = ""
    options: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Trial:
    fields: list[Field]
    positive: str
    threshold: float
    usual: float
    probability: float | None = None
    reasons: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    # Of an uplift model, whose `probability` is that after a contact.
    uplift: float | None = None
    # For numbers that were settled by a range or a language.
    notes: list[str] = field(default_factory=list)
    # Where one is not settled: its field's place, and the texts to offer for it with their words.
    choices: tuple[int, dict[str, str]] | None = None


def try_customer(run: Run, typed: Mapping[int, str], mark: str | None) -> Trial:
    """`typed` goes by the field's place. The others hold a typical training row's value.

    `mark` is the decimal mark of her language.
    """
    model = model_of(run)
    scorer, held_out = model._scorer, model.held_out
    assert scorer.profile is not None
    pairs = enumerate(zip(scorer.features, scorer.profile.columns, strict=True))
    fields = [_field(feature, counts, typed.get(place)) for place, (feature, counts) in pairs]
    threshold = model.threshold if run.kept_threshold is None else run.kept_threshold
    form = fields, model.positive, threshold, held_out["positives"] / held_out["rows"]
    texts = [
        _text(feature, one, mark) for feature, one in zip(scorer.features, fields, strict=True)
    ]
    try:
        cells = map(_cell, scorer.features, texts)
        table = open_table(dict(zip(model.columns, cells, strict=True)))
        novelty = Novelty(scorer.features)
        encoded = scorer.encoded(table, novelty)
        scores = scorer.probabilities(encoded)
        [probability] = scorer.chances(encoded, scores)
        reasons = [text for [text] in Reasons(scorer, REASONS).of(table).values() if text]
    except InputError as error:
        trial = Trial(*form, remarks=[_remark(error.reason)])
        if error.reason.key != "bad-amount.ambiguous":
            return trial
        place = model.columns.index(error.fields["control_name"])
        return replace(trial, choices=(place, choices(texts[place])))
    remarks = list(map(_remark, _doubts(novelty)))
    notes = [
        _remark(Message("one-customer.read-as", column=one.column, number=choices(one.text)[text]))
        for one, text in zip(fields, texts, strict=True)
        if choices(one.text).get(text, one.text) != one.text
    ]
    uplift = float(scores[0]) if scorer.is_uplift else None
    return Trial(*form, float(probability), reasons, remarks, uplift, notes)


def _field(feature: Feature, counts: Counts, typed: str | None) -> Field:
    if isinstance(feature, CategoryFeature):
        usual = [*feature.names, _ANOTHER, ""][int(np.argmax(counts.rows))]
        names = (*feature.names, *[_ANOTHER] * feature.pooled)
        options = (*((name, name) for name in names), ("", "(empty)"))
        return Field(feature.column, "select", usual if typed is None else typed, "", options)
    if feature.kind == "text":
        return Field(feature.column, "text", typed or "", "Any words")
    [middle] = Counts(counts.tops, counts.rows[:-1]).evenly_spaced_bands(1)
    median, hint = (
        counts.tops[middle],
        f"{feature.shown(feature.low)} to {feature.shown(feature.high)}",
    )
    if isinstance(feature, DateFeature):
        control, unit = ("datetime-local", "m") if "hour" in feature.parts else ("date", "D")
        usual = str(np.datetime64(int(median), "s").astype(f"M8[{unit}]"))
    elif feature.kind == "number":
        control = "text"
        usual = as_typed(median * feature.divisor * (100 if feature.percent else 1))
        usual += "%" * feature.percent
    else:
        control, usual = "text", feature.shown(median)
    return Field(feature.column, control, usual if typed is None else typed, hint)


def _is_number(feature: Feature) -> TypeGuard[NumberFeature]:
    return feature.kind == "number"


def _text(feature: Feature, typed: Field, mark: str | None) -> str:
    if not _is_number(feature):
        return typed.text
    # Where the column is in per cent, a bare 20 is meant so too.
    text = typed.text.strip().removesuffix("%") if feature.percent else typed.text
    unit = feature.divisor * (100 if feature.percent else 1)
    return settled(text, mark, (feature.low * unit, feature.high * unit))


def _cell(feature: Feature, text: str) -> np.ndarray | list[str]:
    if not _is_number(feature):
        return [text]
    number = typed_number(text, feature.column)
    return np.array([np.nan if number is None else number / (100 if feature.percent else 1)])


def _doubts(novelty: Novelty) -> Iterator[Message]:
    """Any table has a few rows just outside the range. For one customer, that is news."""
    findings = novelty.findings()
    yield from findings
    told = {one.fields.get("column") for one in findings}
    for place, (value, _) in novelty.spans.items():
        feature = novelty.features[place]
        if not isinstance(feature, NumberFeature) or feature.kind not in ("number", "duration"):
            continue
        is_an_end = feature.shown(value) in feature.range_shown.values()
        is_outside = math.isfinite(value) and not feature.low <= value <= feature.high
        if is_outside and not is_an_end and feature.column not in told:
            yield Message("one-customer.outside", column=feature.column, **feature.range_shown)


def _remark(message: Message) -> str:
    """One customer has no rows to count or to point at."""
    if (key := f"one-customer.{message.code}") in WITHOUT_FORM.catalogue.entries:
        message = Message(key, **message.fields)
    return message.spoken(WITHOUT_FORM)
