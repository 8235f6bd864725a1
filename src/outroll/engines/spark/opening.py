"""From a Spark frame to the Spark engine."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from outroll.engines.rows.batches import Checked, Inspection, odd_labels_named
from outroll.engines.rows.first_rows import numbered_groups, settle_reader, with_bands
from outroll.engines.rows.reader import RowReader
from outroll.engines.rows.request import Request, Source, holds_numbers, score_names
from outroll.engines.spark import engine as spark
from outroll.engines.spark.evidence import Doubts
from outroll.engines.spark.pieces import CHECKSUM_KEY, Parcel
from outroll.engines.spark.ranges import SAMPLES_A_RANGE
from outroll.engines.spark.scanner import OUTCOME_KEY, SparkScanner, plain_frame
from outroll.engines.spark.tasks import store
from outroll.engines.survey import split_by_group
from outroll.messages.errors import InputError
from outroll.stats.tally.tally import Array
from outroll.tables.names import find_column, matching
from outroll.tables.scores.layout import ScoreColumn
from outroll.tables.table import Table

# Scores drawn at random, in pieces, by group (None for all rows) and model.
_Drawn = list[tuple[tuple[str | None, str], Array]]


@contextmanager
def open_on_spark(request: Request) -> Iterator[Source]:
    scanner = SparkScanner(_frame(request), request.reading)
    if score_names(request.scores) == []:
        usual = list(filter(scanner.is_vector, matching("probability", scanner.columns)))
        request = replace(request, scores=usual[:1])
    named = request.scores.values() if isinstance(request.scores, Mapping) else request.scores
    columns = [find_column(n, scanner.columns, scanner.name) for n in score_names(named) or named]
    scanner.vectors = set(filter(scanner.is_vector, columns))

    reader = settle_reader(request, scanner, scanner.on_head)
    reader = replace(reader, findings=[*scanner.findings, *reader.findings])
    if question := numbered_groups(reader, scanner.on_head):
        scanner.settle(question.columns, Doubts(question.columns), question.measure)
        reader = with_bands(reader, scanner, question)
    with odd_labels_named(scanner, reader, request.positive):
        scanner.settle(reader.columns, Doubts(_number_columns(reader)), reader.read_batch)
    share = min(SAMPLES_A_RANGE / spark.RANGE_ROWS, 1)
    pieces = scanner.stream(reader.columns, partial(_inspect, reader, share))
    with _cached_if_allowed(pieces):
        with odd_labels_named(scanner, reader, request.positive):
            results = scanner.results(pieces, lambda _: (Inspection(), _Drawn()))
        checked = Checked(scanner, reader, [inspection for inspection, _ in results])
        rescanner = checked.rescanner
        strata = partial(
            spark.Strata,
            pieces.where(f"key != {OUTCOME_KEY}"),
            request.quantities,
            rescanner.survey,
            _joined([piece for _, drawn in results for piece in drawn]),
        )
        by_group = strata(list(rescanner.group_keys.values()))
        yield checked.source(spark.SparkEngine(rescanner, strata([None]), by_group))


@contextmanager
def _cached_if_allowed(pieces: DataFrame) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.callback(pieces.persist(StorageLevel.DISK_ONLY).unpersist)
        except PySparkException as error:
            # Databricks' serverless compute says [NOT_SUPPORTED_WITH_SERVERLESS].
            if "NOT_SUPPORTED" not in str(error):
                raise
        yield


def _frame(request: Request) -> DataFrame:
    frame = plain_frame(request.data)
    if "cluster" in request.roles:
        raise InputError("not-on-spark.cluster")
    if request.outcomes is not None:
        raise InputError("not-on-spark.outcomes")
    if request.memory is not None:
        raise InputError("not-on-spark.memory")
    if not request.names_every_column:
        raise InputError("not-on-spark.arrays")
    return frame


def _number_columns(reader: RowReader) -> list[str]:
    scores = (score for score in reader.scores.values() if isinstance(score, ScoreColumn))
    quantities = [title for role, title in reader.titles.items() if holds_numbers(role)]
    banded = [reader.titles["by"]] if reader.bands else []
    return [*(column for score in scores for column in score.columns), *quantities, *banded]


def _inspect(
    reader: RowReader, share: float, partition: int, batches: Iterator[Table]
) -> Generator[Parcel, None, tuple[Inspection, _Drawn]]:
    """Check and keep a partition's rows, and draw that share of the scores to cut ranges by."""
    inspection, random = Inspection(), np.random.default_rng(partition)
    drawn: _Drawn = []
    for rows in filter(len, inspection.check(reader, batches)):
        some = rows.take(random.integers(len(rows), size=random.binomial(len(rows), share)))
        for group, members in [(None, some), *split_by_group(some)]:
            drawn += [((group, model), scores) for model, scores in members.scores.items()]
        yield from store(rows)
    yield Parcel.of_object(CHECKSUM_KEY, inspection.survey.checksum)
    return inspection, list(_joined(drawn).items())


def _joined(drawn: _Drawn) -> spark.Samples:
    pieces = defaultdict(list)
    for key, scores in drawn:
        pieces[key].append(scores)
    return {key: np.concatenate(parts) for key, parts in pieces.items()}
