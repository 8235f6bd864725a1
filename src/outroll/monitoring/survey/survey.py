"""The one pass over a table's rows: each batch is read, scored and counted, and then let go."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from outroll.engines.rows.checks import check_grade_count, with_blanks_named
from outroll.messages.errors import Finding, InputError
from outroll.model.call_list.expected_values import value_columns
from outroll.model.encoding import encode, encoded_sizes
from outroll.model.features import CategoryFeature, Feature, RawColumn
from outroll.model.novelty import Novelty
from outroll.model.row_buckets import count_in_buckets
from outroll.model.sample import Sample
from outroll.monitoring.reference import score_tally
from outroll.monitoring.reference.reference import Reference
from outroll.monitoring.survey.counted import Counted, Read
from outroll.monitoring.survey.known_rows import KnownRows
from outroll.monitoring.survey.periods import Key
from outroll.monitoring.survey.side_by_side import read_side_by_side
from outroll.stats.tally.tally import Array
from outroll.tables.cells.categories import Categories, category_key
from outroll.tables.scores.layout import ScoreColumn
from outroll.tables.table import Table

_SAMPLE_ROWS = 1000
_NEW_VALUES = 20


class Survey:
    def __init__(self, reference: Reference, seed: int, grade: str | None = None) -> None:
        """`grade` is the column of rating grades."""
        self.reference, self.grade = reference, grade
        self._grades_seen: set[str] = set()
        self.periods: dict[Key, Counted] = {}
        self.findings: dict[Finding, None] = {}
        # For each category, the commonest values that the reference lacks.
        self.new_values: dict[str, Counter[str]] = {}
        # What only a model's rows give: some of their slots, and their hashes.
        self.sample = Sample(_SAMPLE_ROWS, seed)
        self.buckets: Array | None = None
        model = reference.model
        features = model._scorer.features if model else ()
        self.novelty = Novelty(features, is_discreet=True)
        self.known = KnownRows(len(encoded_sizes(features)), seed)

    def add(
        self, batch: Table, marks: Array | None, periods: Iterable[tuple[Key, Array | None]]
    ) -> None:
        """`periods` gives the rows of each, or None for all."""
        (read, values), periods = self._read(batch, marks), list(periods)
        if values is not None and read.scores is not None and marks is not None:
            self.known.add(values, read.scores, marks, periods)
        self.findings |= dict.fromkeys(batch.findings)
        for key, rows in periods:
            own = read if rows is None or len(rows) == read.rows else read.take(rows)
            self.periods.setdefault(key, Counted()).add(own, self.reference)
        tallies, scale = [counted.tally for counted in self.periods.values()], self.reference.scale
        if scale and sum(tally.loose for tally in tallies) > score_tally.MOST_ROWS:
            for tally in tallies:
                tally.merge(scale.threshold)

    def whole(self, keys: Iterable[Key] | None = None) -> Counted:
        whole = Counted()
        for key in self.periods if keys is None else keys:
            whole.absorb(self.periods[key])
        return whole

    def awaited_share(self, keys: Iterable[Key] | None = None) -> float:
        """Of the rows, those without an outcome. A period that has none yet skews no other."""
        every = self.periods.values() if keys is None else map(self.periods.__getitem__, keys)
        begun = [one for one in every if one.matrix is not None]
        return sum(one.pending for one in begun) / max(sum(one.rows for one in begun), 1)

    def _read(self, batch: Table, marks: Array | None) -> tuple[Read, Array | None]:
        """With the encoded rows, where a model scores them."""
        reference, scores, values = self.reference, None, None
        features = [banded.feature for banded in reference.columns]
        if (model := reference.model) is not None:
            batch = batch.without(model._scorer.missing)
            raw_of = dict(zip(model.columns, self.novelty.read(batch), strict=True))
            values = encode(model._scorer.features, raw_of.values(), len(batch))
            scores, raws = model._scorer.probabilities(values), [raw_of[f.column] for f in features]
            self.sample.add(list(values[:, self.sample.offer(len(batch))]))
            if model._scorer.profile and (fitted := model._scorer.profile.buckets):
                counts = count_in_buckets(model._scorer.features, values, len(fitted.rows))
                self.buckets = counts if self.buckets is None else self.buckets + counts
        else:
            raws = read_side_by_side(features, batch)
            if reference.score_column is not None:
                scores = read_scores(reference.score_column, batch)
        earned = {}
        if reference.values is not None:
            amounts = value_columns(reference.values, batch)
            earned = {
                cell: np.broadcast_to(term.of(amounts), len(batch))
                for cell, term in reference.values.terms.items()
            }
        columns = list(map(self._plain, features, raws))
        return Read(len(batch), columns, scores, marks, earned, self._grades(batch)), values

    def _grades(self, batch: Table) -> Categories | None:
        if self.grade is None:
            return None
        grades = with_blanks_named(batch.categories(self.grade))
        self._grades_seen.update(map(category_key, grades.names))
        check_grade_count(list(self._grades_seen), self.grade)
        return grades

    def _plain(self, feature: Feature, raw: RawColumn) -> Array:
        if not isinstance(raw, Categories):
            return raw
        assert isinstance(feature, CategoryFeature)
        other = len(feature.names)
        codes = np.append(feature.codes_of(raw.names), other + 1).astype(
            np.min_scalar_type(other + 1)
        )
        if len(unknown := np.flatnonzero(codes == other)):
            rows = np.bincount(raw.codes + 1, minlength=len(codes))[1:]
            seen = self.new_values.get(feature.column, Counter())
            commonest = unknown[np.argsort(-rows[unknown], kind="stable")[:_NEW_VALUES]]
            seen.update({raw.names[code]: int(rows[code]) for code in commonest})
            self.new_values[feature.column] = Counter(dict(seen.most_common(_NEW_VALUES)))
        return codes.take(raw.codes, mode="wrap")


def read_scores(column: ScoreColumn, batch: Table) -> Array:
    """NaN where a row has none."""
    scores = column.read(batch).scores
    if np.isinf(scores).any():
        place = batch.where(int(np.isinf(scores).argmax()))
        raise InputError("infinite-score", column=column.name, place=place)
    return scores
