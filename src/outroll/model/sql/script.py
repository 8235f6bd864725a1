"""The exported script: a header that says what it is and needs, and one SELECT."""

import hashlib
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlglot import exp

from outroll.messages.errors import Finding, InputError
from outroll.messages.message import Message
from outroll.messages.text import printable
from outroll.messages.voices import TERMINAL, speaking
from outroll.model.features import DateFeature, Feature
from outroll.model.sql import layout
from outroll.model.sql.dialects import SQLITE, Dialect
from outroll.model.sql.features import Encoded, may_be_truths
from outroll.model.sql.predictors import scores
from outroll.model.sql.query import Query
from outroll.model.sql.reach import can_spell, is_exact
from outroll.model.sql.result import Export
from outroll.model.trained import Scorer, TrainedModel
from outroll.version import __version__

_WIDTH = 100


def script(model: TrainedModel, dialect: Dialect, table: str) -> Export:
    scorer, threshold, auc, disagreement = _to_spell(model)
    query = Query(dialect)
    encoded = Encoded(query, scorer.features, scorer.missing)
    score, probability = scores(query, scorer, encoded)
    names = {"yes": model.positive, "no": model.negative}
    label = query.sql("CASE WHEN x >= cut THEN yes ELSE no END", x=score, cut=threshold, **names)
    added = {"probability": probability, **({"uplift": score} if scorer.is_uplift else {})}
    added = {_free(name, model): value for name, value in (added | {"label": label}).items()}
    statement = layout.select(query, layout.table_named(query, table), added)

    facts = Export(
        sql="",
        dialect=dialect.name,
        learner=model.learner,
        exact=scorer is model._scorer,
        auc=auc,
        model_auc=_auc_of(model),
        disagreement=disagreement,
        threshold=float(threshold),
        columns=[one.column for one in encoded.used],
        added_columns=list(added),
        unusable_columns=[one.column for one in scorer.features if not can_spell(one)],
    )
    summary = tuple(_summary(model, facts))
    with speaking(TERMINAL):  # The file is the same, whichever front writes it.
        header = _header(query, summary, encoded.used, facts.added_columns)
    body = statement.sql(dialect.name, copy=False, pretty=True)
    rest = f"{header}\n{body};\n"
    sql = f"{_seal(rest.encode())}\n{rest}"
    _check_size(query, sql)
    return replace(facts, sql=sql, _summary=summary)


def is_sealed(sql: bytes) -> bool:
    """Whether it is as it was exported, but perhaps for its line ends."""
    first, _, rest = sql.replace(b"\r\n", b"\n").partition(b"\n")
    return first == _seal(rest).encode()


def _seal(rest: bytes) -> str:
    return f"-- outroll export {hashlib.sha256(rest).hexdigest()[:16]}"


def _to_spell(model: TrainedModel) -> tuple[Scorer, float, float | None, float]:
    scorer, companion = model._scorer, model._scorer.companion
    if is_exact(scorer):
        return scorer, model.threshold, _auc_of(model), 0.0
    unusable = [one.column for one in scorer.features if not can_spell(one)]
    if companion is not None:
        _check_lead(model, companion.auc, unusable)
        imitation = replace(scorer, predictor=companion.predictor, calibration=None)
        return imitation, companion.threshold, companion.auc, companion.disagreement
    if len(unusable) == len(scorer.features):
        raise InputError("not-in-sql.columns", columns=unusable)
    if scorer.is_uplift:
        raise InputError("not-in-sql.uplift", columns=unusable or None)
    raise InputError("not-in-sql.companion", name=model.learner)


def _check_lead(model: TrainedModel, auc: float, unusable: list[str]) -> None:
    """A companion must keep half of the model's lead over dice, if the model has one."""
    model_auc = _auc_of(model)
    if model_auc is None or _is_like_dice(model) or auc - 0.5 >= (model_auc - 0.5) / 2:
        return
    # Without those columns, an exact model would be just as weak.
    cause = Message("sql-header.unusable", columns=unusable) if unusable else _exact_way(model, [])
    raise InputError("not-in-sql.weak", auc=auc, model_auc=model_auc, cause=cause)


def _is_like_dice(model: TrainedModel) -> bool:
    return model.held_out.get("dice") in ("undecided", "worse")


def _exact_way(model: TrainedModel, unusable: list[str]) -> Message:
    """Boosted trees too may have grown too large."""
    is_tried = model.learner == "boosted-trees" and not unusable
    name = "logistic" if is_tried else "boosted-trees"
    return Message("sql-header.exact-way", name=name, columns=unusable or None)


def _auc_of(model: TrainedModel) -> float | None:
    """An uplift is not meant to rank the outcomes."""
    auc = model.held_out.get("auc")
    return auc.get("value") if isinstance(auc, dict) and not model._scorer.is_uplift else None


def _free(name: str, model: TrainedModel) -> str:
    """Most dialects cannot rename a column of `*`, so the new one gives way."""
    while name in map(str.lower, model.columns):
        name = f"scored_{name}"
    return name


def _summary(model: TrainedModel, facts: Export) -> Iterator[Message]:
    aucs = {"auc": facts.auc, "model_auc": facts.model_auc}
    yield Message(
        f"sql-header.{'exact' if facts.exact else 'companion'}", name=model.learner, **aucs
    )
    if not facts.exact:
        yield Message("sql-header.disagreement", share=facts.disagreement)
    if facts.unusable_columns:
        yield Message("sql-header.unusable", columns=facts.unusable_columns)
    if model.held_out.get("refitted") and facts.auc is not None:
        yield Message("sql-header.refitted")
    if not facts.exact:
        yield _exact_way(model, facts.unusable_columns)
    probability, *_, label = facts.added_columns
    yield Message(
        "sql-header.adds-uplift" if model._scorer.is_uplift else "sql-header.adds",
        probability_word=probability,
        score_word=facts.added_columns[-2],
        label_word=label,
        column=model.label,
        positive_name=model.positive,
        negative_name=model.negative,
        threshold_number=repr(facts.threshold),
    )
    if _is_like_dice(model):
        yield Finding("no-better-than-dice")
    yield from model.warnings


def _header(
    query: Query, summary: Sequence[Message], features: list[Feature], added: list[str]
) -> str:
    def wrapped(*said: object) -> list[str]:
        return [line for one in said for line in textwrap.wrap(printable(one), _WIDTH - 3)]

    dialect, kinds = query.dialect, {one.kind for one in features}
    lines = wrapped(Message("sql-header.title", release_word=__version__, title_word=dialect.title))
    lines += ["", *wrapped(*summary), ""]
    lines += wrapped(Message("sql-header.columns"))
    for one in features:
        name = query.identifier(one.column).sql(dialect.name)
        lines.append(printable(f"  {name}: {_expected(one, dialect)}"))
    notes = [Message("sql-header.twice", columns=added), Message("sql-header.unchecked")]
    if "category" in kinds:
        notes.append(Message("sql-header.spellings"))
        notes += [Message("sql-header.accents")] * (dialect.composed is None)
    if any(isinstance(one, DateFeature) and not one.unix_time for one in features):
        notes += [Message("sql-header.zones")] * (dialect is not SQLITE)
    notes += [Message("sql-header.jit")] * (dialect.name == "postgres")
    return "\n".join(f"-- {line}".rstrip() for line in [*lines, "", *wrapped(*notes)])


def _expected(feature: Feature, dialect: Dialect) -> Message | str:
    if getattr(feature, "unix_time", False):
        return Message("sql-type.unix-time")
    if feature.kind == "category":
        return Message("sql-type.code" if getattr(feature, "exact", False) else "sql-type.category")
    if feature.kind == "number":
        if getattr(feature, "percent", False):
            return Message("sql-type.percent")
        return Message("sql-type.truth" if may_be_truths(feature) else "sql-type.number")
    return dialect.types[("date", "clock", "duration").index(feature.kind)]


def _check_size(query: Query, sql: str) -> None:
    """The predictor is small enough, but reading very many categories may not be."""
    dialect, values = query.dialect, [one for step in query.steps for one in step.values()]
    if len(sql.encode()) > (most := dialect.most_bytes):
        raise InputError("too-large-for-sql.bytes", database_word=dialect.name, most=most)
    terms = sum(1 for one in values for _ in one.find_all(exp.Column, exp.Literal, exp.National))
    if terms + len(values) > (most := dialect.most_terms):
        raise InputError("too-large-for-sql.terms", database_word=dialect.name, most=most)
