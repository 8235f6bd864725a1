"""All that is kept of some new rows. Its size does not depend on their number."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from outroll.engines.passes.grade_sums import GradeSums
from outroll.engines.passes.rows import Rows
from outroll.machine.threads import in_threads
from outroll.monitoring.reference.banded import Banded
from outroll.monitoring.reference.reference import Reference
from outroll.monitoring.reference.score_tally import NAME, ScoreTally
from outroll.monitoring.survey.labelling import PENDING
from outroll.monitoring.survey.side_by_side import THREADS_FROM
from outroll.stats.tally.entries import Entries
from outroll.stats.tally.tally import Amounts, Array, added
from outroll.tables.cells.categories import Categories

# The first axis of `Counted.cells`.
KNOWN, OPEN = 0, 1


@dataclass(frozen=True)
class Read:
    """A batch as arrays: each column's numbers or codes, and what is known of the outcomes."""

    rows: int
    columns: list[Array]
    scores: Array | None
    marks: Array | None
    # What each row would earn in each cell of the matrix.
    values: Mapping[str, Array]
    grades: Categories | None

    def take(self, rows: Array) -> "Read":
        return Read(
            len(rows),
            [column[rows] for column in self.columns],
            None if self.scores is None else self.scores[rows],
            None if self.marks is None else self.marks[rows],
            {cell: values[rows] for cell, values in self.values.items()},
            self.grades and self.grades.take(rows),
        )


@dataclass
class Counted:
    rows: int = 0
    unscored: int = 0
    # Scores beyond 0 and 1, where those of the reference are probabilities.
    improbable: int = 0
    # In the bands of the reference's columns, and then of its scores.
    bands: list[Array] = field(default_factory=list)
    # Sums over the rows in each cell of the scale, as (KNOWN or OPEN, cell).
    cells: Amounts | None = None
    # Of the rows with an outcome: the confusion matrix as (class, flagged or not), and the scores.
    matrix: Amounts | None = None
    tally: ScoreTally = field(default_factory=ScoreTally)
    grades: GradeSums | None = None

    def add(self, read: Read, reference: Reference) -> None:
        def count(pair: tuple[Banded, Array]) -> Array:
            return pair[0].count(pair[1])

        pairs = list(zip(reference.columns, read.columns, strict=True))
        if read.scores is not None:
            pairs += [(banded, read.scores) for banded in reference.scores]
        bands = (in_threads if read.rows >= THREADS_FROM else map)(count, pairs)
        self.absorb(Counted(read.rows, bands=list(bands)))
        if read.scores is not None:
            self._add_scores(
                replace(read, columns=[], scores=reference.turned(read.scores)), reference
            )

    def _add_scores(self, read: Read, reference: Reference) -> None:
        scale = reference.scale
        assert scale is not None and read.scores is not None
        if not (is_scored := np.isfinite(read.scores)).all():
            self.unscored += read.rows - int(is_scored.sum())
            read = read.take(np.flatnonzero(is_scored))
        scores, size = read.scores, len(scale.edges) + 1
        assert scores is not None
        if reference.is_probability:
            self.improbable += int(np.count_nonzero((scores < 0) | (scores > 1)))
        marks = np.full(read.rows, PENDING) if read.marks is None else read.marks
        is_open, is_flagged = marks == PENDING, scores >= scale.threshold

        sums = {"cases": None, "place": scale.place(scores), "positives": marks == 1}
        if values := read.values:
            if_negative = np.where(is_flagged, values["fp"], values["tn"])
            stakes = np.where(is_flagged, values["tp"], values["fn"]) - if_negative
            sums |= {"if_negative": if_negative, "stakes": stakes, "stakes^2": stakes**2}
            # What flagging earns over leaving, at any threshold.
            sums["hits"] = (values["tp"] - values["fn"]) * (marks == 1)
            sums["false_alarms"] = (values["fp"] - values["tn"]) * (marks == 0)
            sums["scores"] = scores
        cells = np.searchsorted(scale.edges, scores) + size * is_open
        binned = {k: np.bincount(cells, own, 2 * size).reshape(2, size) for k, own in sums.items()}
        self.cells = _summed(self.cells, Amounts(binned))
        if len(known := np.flatnonzero(~is_open)):
            by_row = (
                reference.values.carried if reference.values and reference.values.by_row else ()
            )
            entries = Entries(marks == 1, {cell: values[cell] for cell in by_row}).take(known)
            self.matrix = _summed(self.matrix, entries.binned(1 - is_flagged[known], 2))
            self.tally.add(scores[known], entries.is_positive)
            if read.grades is not None:
                rows = Rows(
                    entries.is_positive, {NAME: scores[known]}, grades=read.grades.take(known)
                )
                self._add_grades(GradeSums.of(rows))

    def _add_grades(self, more: GradeSums | None) -> None:
        if more is not None:
            self.grades = more if self.grades is None else GradeSums.join([self.grades, more])

    def absorb(self, other: "Counted") -> None:
        pairs = zip(self.bands, other.bands, strict=bool(self.bands))
        self.bands = [own + more for own, more in pairs] or other.bands
        self.rows, self.unscored = self.rows + other.rows, self.unscored + other.unscored
        self.improbable += other.improbable
        self.cells = _summed(self.cells, other.cells)
        self.matrix = _summed(self.matrix, other.matrix)
        self.tally.absorb(other.tally)
        self._add_grades(other.grades)

    @property
    def pending(self) -> int:
        """Scored rows without an outcome."""
        return 0 if self.cells is None else int(self.cells.cases[OPEN].sum())


def _summed(*parts: Amounts | None) -> Amounts | None:
    given = [part for part in parts if part is not None]
    return added(given) if given else None
