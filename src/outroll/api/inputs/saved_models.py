"""Saved models among the scores of `evaluate`. They score its table as it is read."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from outroll.engines.choosing import readings
from outroll.engines.rows.request import Request
from outroll.evaluation.assessment import Assessment
from outroll.evaluation.trained.reliance import Reliance
from outroll.messages.errors import Finding, InputError
from outroll.model.call_list import broken_columns
from outroll.model.encoding import encode, encode_table, encoded_sizes
from outroll.model.explain.reliance import even_sample, reliance_on
from outroll.model.file import model_file
from outroll.model.novelty import Novelty
from outroll.model.row_buckets import count_in_buckets
from outroll.model.trained import Scorer, TrainedModel
from outroll.monitoring.performance.own_rows import own_rows
from outroll.monitoring.survey.labelling import rule_of_classes
from outroll.stats.tally.tally import Array
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.labels import NO_WORDS, YES_WORDS, Classes
from outroll.tables.read.files import is_spark_frame
from outroll.tables.read.reading import read_batches
from outroll.tables.scores.cells import ColumnScores
from outroll.tables.scores.layout import ScoreColumn
from outroll.tables.table import Table

Models = dict[str, TrainedModel]
_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class _ModelScores(ScoreColumn):
    scorer: Scorer = field(kw_only=True)

    @property
    def columns(self) -> list[str]:
        return [feature.column for feature in self.scorer.features]

    def read(self, table: Table) -> ColumnScores:
        scorer = self.scorer
        batches = table.without(scorer.missing).batches(_rows_at_once(scorer))
        scores = [scorer.probabilities(encode_table(scorer.features, one)) for one in batches]
        return ColumnScores.plain(np.concatenate(scores))


def _rows_at_once(scorer: Scorer) -> int:
    return max(1, _CELLS_AT_ONCE // max(16, len(encoded_sizes(scorer.features))))


def models_among(model: Any, scores: Any) -> tuple[Models, Any]:
    """The models by name, and the other scores. A `Model` may also stand among those."""
    if isinstance(scores, TrainedModel):
        scores = {scores.learner: scores}
    named: Models = {}
    if isinstance(scores, Mapping):
        named = {str(name): one for name, one in scores.items() if isinstance(one, TrainedModel)}
        if named:
            scores = {name: one for name, one in scores.items() if str(name) not in named} or None
    if isinstance(model, Mapping):
        pairs = [(str(name), _loaded(one)) for name, one in model.items()]
    else:
        given = model if isinstance(model, list | tuple) else [model] * (model is not None)
        models = list(map(_loaded, given))
        pairs = list(zip(_names(given), models, strict=True))
    for name, one in pairs:
        if named.setdefault(name, one) is not one or len(pairs) > len(dict(pairs)):
            raise InputError("model-given-twice", name=name)
    return named, scores


def _loaded(given: Any) -> TrainedModel:
    if isinstance(given, str | os.PathLike):
        return model_file.load(Path(os.path.expanduser(given)))
    if not isinstance(given, TrainedModel):
        raise InputError("not-a-saved-model", type_word=type(given).__name__)
    return given


def _names(given: Any) -> list[str]:
    """A file goes by its stem, or by its path where two have the same."""
    short = [one.learner if isinstance(one, TrainedModel) else Path(one).stem for one in given]
    return [
        name if short.count(name) == 1 or isinstance(one, TrainedModel) else os.fspath(one)
        for name, one in zip(short, given, strict=True)
    ]


def with_models(request: Request, models: Models) -> Request:
    """The label and its classes are the models' own, unless they are given."""
    if not models:
        if request.labels is None:
            raise InputError("no-label.evaluate")
        return request
    if request.data is None:
        raise InputError("no-rows-to-score.model")
    if is_spark_frame(request.data):
        raise InputError("scoring-on-spark.model")
    first = next(iter(models.values()))
    if request.labels is None:
        if len(labels := dict.fromkeys(model.label for model in models.values())) > 1:
            raise InputError("labels-differ", columns=list(labels))
        request = replace(request, labels=first.label)
    rule = rule_of_classes(Classes(first.positive, first.negative))
    if request.positive is None and request.negative is None:
        is_usual = category_key(first.positive) in YES_WORDS and not rule.is_open
        request = replace(
            request, positive=None if is_usual else first.positive, negative=rule.negative
        )
    saved = {name: _ModelScores(name, scorer=model._scorer) for name, model in models.items()}
    return replace(request, saved=saved)


def check_classes(models: Models, classes: Classes) -> None:
    """A model's scores are for its own positive class, so that must not be the negative one."""

    def side(name: str) -> str:
        key = category_key(name)
        return "yes" if key in YES_WORDS else "no" if key in NO_WORDS else key

    for name, model in models.items():
        if side(model.positive) == side(classes.negative):
            raise InputError(
                "model-of-other-class",
                name=name,
                own_name=model.positive,
                positive_name=classes.positive,
            )


def _batches(models: Models, request: Request) -> Iterator[Table]:
    reading = request.reading if request.outcomes is None else readings(request)[0]
    needs = request.named_columns if request.outcomes is None else request.named_scores
    rows = min(_rows_at_once(model._scorer) for model in models.values())
    return read_batches(request.data, reading, rows=rows, needs=needs)


def reliance_of(models: Models, request: Request, judged: Assessment) -> Iterator[Reliance]:
    if not isinstance(request.roles.get("by"), str):
        return
    for name, model in models.items():
        values = even_sample(model._scorer, _batches(models, request))
        yield reliance_on(
            judged.origin["by"], name, [(model._scorer, values)], judged[name].threshold
        )


def findings_of(models: Models, request: Request, judged: Assessment) -> Iterator[Finding]:
    """From a pass of its own, since an engine may score a row any number of times."""
    if not models:
        return
    novelties = {
        name: Novelty(model._scorer.features, is_discreet=True) for name, model in models.items()
    }
    counts: dict[str, Array] = {}
    for batch in _batches(models, request):
        for name, model in models.items():
            scorer = model._scorer
            raws = novelties[name].read(batch.without(scorer.missing))
            values = encode(scorer.features, raws, len(batch))
            if scorer.profile and (fitted := scorer.profile.buckets):
                more = count_in_buckets(scorer.features, values, len(fitted.rows))
                counts[name] = counts.get(name, 0) + more
    for name, model in models.items():
        for one in own_rows(name, model, counts.get(name), judged[name].auc):
            yield one.changed(flatters=(name,))
    # Models of one table mostly find the same values odd.
    yield from dict.fromkeys(
        one
        for name, model in models.items()
        for one in broken_columns.findings_of(model._scorer, novelties[name])
    )
