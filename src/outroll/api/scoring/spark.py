"""`Model.score` on a Spark frame: the workers check all rows at once, and score them when asked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from outroll.api.scoring.frames import names_beside
from outroll.engines.spark.evidence import Doubts
from outroll.engines.spark.scanner import SparkScanner, plain_frame
from outroll.messages.errors import Finding, InputError
from outroll.model.call_list.expected_values import expected_values, value_columns
from outroll.model.call_list.options import ListOptions
from outroll.model.call_list.scored_columns import (
    EXPECTED_VALUE,
    LABELS,
    PROBABILITIES,
    score_column,
    scored_columns,
)
from outroll.model.call_list.scoring import batch_rows, closing_findings, doubts, reasons_of
from outroll.model.encoding import encode_table, match_columns
from outroll.model.explain.reasons import Reasons
from outroll.model.features import Floats
from outroll.model.novelty import Novelty
from outroll.model.trained import TrainedModel
from outroll.tables.cells.arrow import from_numpy, to_numpy
from outroll.tables.options import ReadOptions
from outroll.tables.table import Table


def scored_on_spark(
    model: TrainedModel, data: Any, options: ListOptions, reading: ReadOptions, classes: list[Any]
) -> tuple[Any, list[Finding]]:
    """`classes` are the positive and the negative one, as they are to stand in the frame."""
    if options.top is not None:
        key = EXPECTED_VALUE if options.values else score_column(model)
        raise InputError("scoring-on-spark.top", key_word=key)
    if options.control is not None:
        raise InputError("scoring-on-spark.control")
    reasons = None if options.reasons is None else Reasons(model._scorer, options.reasons)
    job = _Job(model, options, reasons, pa.array(classes))
    frame = plain_frame(data)
    scanner = SparkScanner(frame, reading, batch_rows(model))
    outline = scanner.outline()
    carried = options.carried(outline)
    needed, two_ways = job.needs(outline)

    scanner.settle(needed, two_ways, partial(job.read, Novelty(model._scorer.features)))
    novelty = Novelty(model._scorer.features)
    for counted in scanner.scan(needed, job.check):
        novelty.add(counted)
    scanner.refuse_if_empty()

    own = [frame.columns[scanner.columns.index(column)] for column in carried]
    names, renamed = names_beside(own, job.schema.names)
    scored = scanner.with_columns(carried, needed, job.schema, job.score)
    odd = doubts(model, options, novelty, "the frame")
    findings = [*renamed, *scanner.findings, *odd, *closing_findings(model, options, reasons)]
    spelled = list(map(scanner.spell_places, findings))
    return scored.toDF(*names, *job.schema.names), spelled


def probabilities_on_spark(
    model: TrainedModel, data: Any, reading: ReadOptions, column: str
) -> tuple[Floats, list[Finding]]:
    """Only the scores come to the driver, in the order of the frame collected whole."""
    # All columns pass through the workers: if Spark may drop some, it shuffles the rows otherwise.
    options = ListOptions(model.threshold, None, None, None, None, anyway=True)
    bare = replace(model, warnings=(), held_out={})  # What training said is for lists.
    scored, findings = scored_on_spark(bare, data, options, reading, [True, False])
    findings = [one for one in findings if one.code != "other-customers"]
    return to_numpy(scored.select(column).toArrow().column(0)).copy(), findings


@dataclass(frozen=True)
class _Job:
    model: TrainedModel
    options: ListOptions
    reasons: Reasons | None
    classes: pa.Array

    @property
    def schema(self) -> pa.Schema:
        types = {LABELS: self.classes.type, PROBABILITIES: pa.float64()}
        types[score_column(self.model)] = pa.float64()
        if self.options.values is not None:
            types[EXPECTED_VALUE] = pa.float64()
        reasons = self.reasons.names if self.reasons else []
        return pa.schema(types | dict.fromkeys(reasons, pa.string()))

    def needs(self, outline: Table) -> tuple[list[str], Doubts]:
        """The columns to read, and those among them that could be written two ways."""
        scorer, values = self.model._scorer, self.options.values
        columns = match_columns(scorer.features, outline)
        kinds = list(zip(columns, (feature.kind for feature in scorer.features), strict=True))
        amounts = [] if values is None else list(map(outline.find, value_columns(values, outline)))
        numbers = [column for column, kind in kinds if kind == "number"]
        dates = [column for column, kind in kinds if kind == "date"]
        return [*columns, *amounts], Doubts([*numbers, *amounts], dates, scorer.missing)

    def read(self, novelty: Novelty, batch: Table) -> None:
        """Refuses whatever scoring would."""
        batch = batch.without(self.model._scorer.missing)
        list(novelty.read(batch))
        if self.options.values is not None:
            value_columns(self.options.values, batch)

    def check(self, _: int, batches: Iterator[Table]) -> Novelty:
        novelty = Novelty(self.model._scorer.features)
        for batch in batches:
            self.read(novelty, batch)
        return novelty

    def score(self, batch: Table) -> list[pa.Array]:
        scorer, values = self.model._scorer, self.options.values
        as_read = batch.without(scorer.missing)
        encoded = encode_table(scorer.features, as_read)
        scores = scorer.probabilities(encoded)
        flagged = scores >= self.options.threshold
        _, *columns = scored_columns(self.model, scores, flagged, encoded).values()
        columns.insert(0, self.classes.take(from_numpy(np.where(flagged, 0, 1))))
        if values is not None:
            columns.append(from_numpy(expected_values(values, as_read, scores)))
        if self.reasons is not None:
            columns += reasons_of(self.reasons, batch, lambda _: None).values()
        return columns
