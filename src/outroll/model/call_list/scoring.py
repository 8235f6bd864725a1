"""Scores a table of any length in batches, and writes it, or its best rows, with the scores."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from outroll.messages.errors import Finding, InputError
from outroll.messages.progress import progress
from outroll.messages.text import quoted
from outroll.model.call_list import control_group
from outroll.model.call_list.broken_columns import BROKEN, findings_of, other_customers, refusal
from outroll.model.call_list.expected_values import expected_values
from outroll.model.call_list.highest import Highest, highest
from outroll.model.call_list.options import ListOptions
from outroll.model.call_list.outcome import ScoringOutcome
from outroll.model.call_list.scored_columns import (
    EXPECTED_VALUE,
    RANK,
    appended,
    joined,
    score_column,
    scored_columns,
)
from outroll.model.call_list.workbook.answers import outcome_heading
from outroll.model.encoding import categories_among, encoded_sizes, read_columns
from outroll.model.explain.reasons import Reasons
from outroll.model.features import Floats
from outroll.model.file.stored_warnings import as_stored
from outroll.model.novelty import Novelty
from outroll.model.trained import TrainedModel
from outroll.tables.cells.arrow import from_numpy, from_texts, to_numpy
from outroll.tables.limits import SHEET_ROWS, check_sheet_columns, check_sheet_rows
from outroll.tables.options import ReadOptions
from outroll.tables.read.rereading import Batches
from outroll.tables.table import Table
from outroll.tables.write.destination import Destination
from outroll.tables.write.output_kinds import table_kind
from outroll.tables.write.sheet_cells import Spellings
from outroll.tables.write.writing import (
    check_table_output,
    guarding,
    is_workbook,
    together,
    try_output,
    write_table,
)

CELLS_PER_BATCH = 4_000_000
_REASONS_AT_ONCE = 5000
_OF_ITS_THRESHOLD = ("nothing-flagged", "everything-flagged", "unstable-threshold", "loses-money")


def score_file(
    model: TrainedModel,
    data: Any,
    out: Path,
    options: ListOptions,
    reading: ReadOptions,
    overwrite: bool = False,
) -> ScoringOutcome:
    """`overwrite` is for the file of a control group, beside `out`."""
    check_table_output(out, model._sources)
    return _Scoring(model, data, out, options, reading).write(out, overwrite)


def score_into_database(
    model: TrainedModel,
    data: Any,
    destination: Destination,
    options: ListOptions,
    reading: ReadOptions,
) -> ScoringOutcome:
    """A control group stays in the table, where a column marks it."""
    from outroll.model.call_list.database_table import DatabaseTable, with_numbers
    from outroll.tables.write.database_output import (
        TRIAL_GROUP,
        is_new_file,
        try_destination,
        write_to_database,
    )

    try_destination(destination)
    scoring = _Scoring(model, data, None, options, reading)
    scoring.retyped = partial(with_numbers, model)
    layout, outcome = DatabaseTable(model, is_ranked=options.top is not None), scoring.outcome
    is_new = is_new_file(destination)
    write_to_database(destination, layout.of(scoring.tables(), scoring.carried))
    outcome.findings = [one for one in outcome.findings if one.code != "renamed-column"]
    outcome.findings += layout.findings
    if is_new:
        outcome.findings.append(Finding("database-created", file=destination.address.name))
    scoring.conclude()
    outcome.fingerprint = layout.fingerprint
    if options.control is not None:
        outcome.control_place = f"the rows whose {TRIAL_GROUP} is 'control'"
    return outcome


def score_in_memory(
    model: TrainedModel, data: Any, options: ListOptions, reading: ReadOptions, carries: bool
) -> tuple[pa.Table, NDArray[np.intp] | None, list[Finding]]:
    """What a Parquet file would hold, and under `top` the places of its rows in the input.

    Unless it `carries` the input's columns, it has only the added ones.
    """
    scoring = _Scoring(model, data, None, options, reading, carries)
    table = joined(list(scoring.tables()))
    scoring.conclude()
    return table, scoring.places, scoring.outcome.findings


def batch_rows(model: TrainedModel) -> int:
    return max(1, CELLS_PER_BATCH // max(16, len(encoded_sizes(model._scorer.features))))


class _Scoring:
    def __init__(
        self,
        model: TrainedModel,
        data: Any,
        out: Path | None,
        options: ListOptions,
        reading: ReadOptions,
        carries: bool = True,
    ) -> None:
        self.model, self.out, self.options, top = model, out, options, options.top
        self.reasons = None if options.reasons is None else Reasons(model._scorer, options.reasons)
        self.outcome = ScoringOutcome(options.threshold, options.threshold != model.threshold)
        self.inputs, self.score_column = list(model._sources), score_column(model)
        self.novelty, self.sheet = Novelty(model._scorer.features), reading.sheet
        self.spellings = Spellings()
        self.carries, self.is_workbook = carries, out is not None and is_workbook(out)
        self.carried: list[str] = []
        # What becomes of the carried cells, given their rows as they were read.
        self.retyped: Callable[[pa.Table, Table], pa.Table] = lambda own, as_read: own
        self.places: NDArray[np.intp] | None = None
        # Excel's limit is checked before any row is scored.
        may_overflow = self.is_workbook and (top is None or top > SHEET_ROWS)
        self.is_counted = isinstance(top, Fraction) or may_overflow or bool(options.control)
        self.batches = Batches(
            data,
            reading,
            rows=batch_rows(model),
            needs=[*model.columns, *(options.values.columns if options.values else ())],
            repeats=self.is_counted or bool(top and self.reasons),
        )

    def write(self, out: Path, overwrite: bool) -> ScoringOutcome:
        if self.is_workbook:
            self._write_workbook(joined(list(self.tables())), out)
            return self.outcome
        if self.options.control is None:
            write_table(out, self.tables())
        else:
            self._write_both_groups(out, overwrite)
        self.conclude()
        return self.outcome

    def _write_both_groups(self, out: Path, overwrite: bool) -> None:
        beside, kept_off = control_group.control_path(out), list[pa.Table]()

        def to_contact() -> Iterator[pa.Table]:
            for treated, control in map(control_group.apart, self.tables()):
                kept_off.append(control)
                yield treated

        # It may be the only record of who was left alone, and nobody named it as an output.
        if beside.exists() and not overwrite:
            raise InputError("control-in-the-way", file=str(beside))
        try_output(beside, table_kind(beside), self.inputs, overwrite)
        with together():
            write_table(out, to_contact())
            with guarding(beside, table_kind(beside), self.inputs, overwrite):
                write_table(beside, kept_off)
        self.outcome.control_place = str(beside)

    def tables(self) -> Iterable[pa.Table]:
        top, share = self.options.top, self.options.control
        rows = self.batches.count() if self.is_counted else None
        batches = self._scored(rows or self.batches.estimate())
        if self.options.only_flagged:
            rows = self._count_flagged()
        if rows is not None and self.out and self.is_workbook:
            check_sheet_rows(self.options.length(rows), self.out, is_list=True)
        is_control = None
        if share is not None and rows is not None:
            is_control = control_group.drawn(self.options.length(rows), share, self.options.seed)
        if top is None:
            return self._listed((table for table, _ in batches), is_control)
        best = self._best(batches, int(top) if rows is None else self.options.length(rows))
        return self._listed([best], is_control)

    def _count_flagged(self) -> int:
        scorer, options = self.model._scorer, self.options
        novelty, count, source = Novelty(scorer.features), 0, ""
        for batch in self.batches:
            count += int((scorer.score_table(batch, novelty) >= options.threshold).sum())
            source = batch.name
        if not count:
            doubts(self.model, options, novelty, source)  # A broken column would be the cause.
            threshold = self.outcome.threshold_label
            raise InputError(
                "none-flagged", file=source, threshold_number=threshold, top_name="100%"
            )
        return count

    def _listed(
        self, tables: Iterable[pa.Table], is_control: NDArray[np.bool_] | None
    ) -> Iterator[pa.Table]:
        """Counts what is to be expected of them, and marks the control group."""
        outcome = self.outcome
        for table in tables:
            listed: Any = slice(None)
            if is_control is not None:
                start = outcome.written.rows + outcome.control_rows
                if len(own := is_control[start : start + len(table)]) < len(table):
                    raise InputError("changed-while-scored", file=outcome.source)
                table, listed = self._appended(table, control_group.group_column(own)), ~own
                outcome.control_rows += int(own.sum())
            values = to_numpy(table[EXPECTED_VALUE])[listed] if self.options.values else None
            outcome.written.add(to_numpy(table[self.score_column])[listed], values)
            yield table

    def _scored(self, rows: int | None) -> Iterator[tuple[pa.Table, Floats]]:
        """Each batch with its scores, and the numbers that rank it."""
        model, options, outcome = self.model, self.options, self.outcome
        with progress("Scoring", rows) as advance:
            for batch in self.batches:
                if not outcome.scored.rows:
                    self._begin(batch)
                encoded = model._scorer.encoded(batch, self.novelty)
                scores = model._scorer.probabilities(encoded)
                columns = scored_columns(model, scores, scores >= options.threshold, encoded)
                del encoded
                as_read, values = batch.without(model._scorer.missing), None
                if options.values is not None:
                    values = expected_values(options.values, as_read, scores)
                    columns[EXPECTED_VALUE] = from_numpy(values)
                if self.is_workbook:
                    codes = categories_among(model._scorer.features, self.carried)
                    self.spellings.learn(as_read, self.carried, codes)
                if options.top is None and self.reasons is not None:
                    columns |= reasons_of(self.reasons, as_read, advance)
                else:
                    advance(len(batch))
                outcome.add(scores, values)
                outcome.findings += batch.findings
                own = batch.to_arrow(self.carried) if self.carries else pa.table({})
                table = self._appended(self.retyped(own, as_read), columns)
                keys = scores if values is None else values
                if options.only_flagged:
                    keys = np.where(scores >= options.threshold, keys, -np.inf)
                yield table, keys
        # Before any file takes its name, and before the slow search for reasons.
        outcome.findings += doubts(model, options, self.novelty, outcome.source)

    def _begin(self, first: Table) -> None:
        if self.out:
            check_table_output(self.out, first.paths)
            self.inputs += first.paths
        self.outcome.source = first.name + (f", sheet {quoted(self.sheet)}" if self.sheet else "")
        self.carried += self.options.carried(first)
        if hidden := [name for name in first.hidden_columns if name not in self.carried]:
            if self.options.columns is None:
                self.outcome.findings.append(Finding("hidden-columns", columns=hidden))
            if self.reasons is not None:
                self.reasons.withheld = hidden
        if self.out and self.is_workbook:
            optional = self.options.values, self.options.control, self.model._scorer.is_uplift
            added = 4 + sum(map(bool, optional)) + (self.options.reasons or 0)
            check_sheet_columns(len(self.carried) + added, self.out, is_list=True)

    def _best(self, batches: Iterator[tuple[pa.Table, Floats]], top: int) -> pa.Table:
        best = highest(batches, top)
        self.places = best.places
        if best.tied_out:
            tie = Finding("tie-at-top", is_priced=bool(self.options.values), rows=best.tied_out)
            self.outcome.findings.append(tie)
        if self.reasons is None:
            return best.rows
        return self._appended(best.rows, self._reasons_of_best(self.reasons, best))

    def _reasons_of_best(self, reasons: Reasons, best: Highest) -> dict[str, pa.Array]:
        """Reasons cost far more than reading the input again, so only these rows get them."""
        scorer, order = self.model._scorer, np.argsort(best.places)
        places, start = best.places[order], 0
        found, again = [], [np.empty(0)]
        with progress("Finding reasons", len(places)) as advance:
            for batch in self.batches:
                # Every batch is read, since an early one may settle what 1.234 means in a later.
                list(read_columns(scorer.features, batch.without(scorer.missing)))
                first, last = np.searchsorted(places, [start, start + len(batch)])
                if first < last:
                    own = batch.take(places[first:last] - start)
                    again.append(scorer.score_table(own, Novelty(scorer.features)))
                    found.append(pa.table(reasons_of(reasons, own, advance)))
                start += len(batch)
        if not np.array_equal(np.concatenate(again), to_numpy(best.rows[self.score_column])[order]):
            raise InputError("changed-while-scored", file=self.outcome.source)
        ranked = joined(found).take(from_numpy(np.argsort(order)))
        return dict(zip(ranked.column_names, ranked.columns, strict=True))

    def _appended(self, table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
        table, renamed = appended(table, columns)
        self.outcome.findings += renamed
        return table

    def _write_workbook(self, table: pa.Table, out: Path) -> None:
        from outroll.model.call_list.workbook.sheet import list_sheet

        keys = to_numpy(table[EXPECTED_VALUE if self.options.values else self.score_column])
        ranks = np.argsort(np.argsort(-keys, kind="stable")) + 1
        to_fill = {outcome_heading(self.model.label): pa.nulls(len(table), pa.string())}
        table = self._appended(table, {RANK: from_numpy(ranks)} | to_fill)
        self.conclude()
        if self.options.control is not None:
            self.outcome.control_place = f"the sheet {quoted(control_group.SHEET)}"
        table, layout = list_sheet(
            table, self.carried, self.spellings, self.model, self.options, self.outcome
        )
        self.outcome.findings += write_table(out, [table], layout=layout)

    def conclude(self) -> None:
        closing = closing_findings(self.model, self.options, self.reasons, self.is_workbook)
        self.outcome.findings = [*dict.fromkeys(self.outcome.findings), *closing]


def doubts(
    model: TrainedModel, options: ListOptions, novelty: Novelty, source: str
) -> list[Finding]:
    """What is odd about the rows. A broken column is refused."""
    findings = findings_of(model._scorer, novelty)
    if not any(one.code == BROKEN for one in findings):
        others = other_customers(model._scorer, novelty) if options.compares_customers else []
        return [*findings, *others]
    if not options.anyway:
        raise refusal(model._scorer, novelty, source)
    return findings


def closing_findings(
    model: TrainedModel, options: ListOptions, reasons: Reasons | None, is_workbook: bool = False
) -> list[Finding]:
    findings = [
        as_stored(one).within("in-training")
        for one in model.warnings
        if options.threshold == model.threshold or one.code not in _OF_ITS_THRESHOLD
    ]
    if model.held_out.get("dice") in ("undecided", "worse"):
        findings.insert(0, Finding("no-better-than-dice"))
    findings += reasons.findings if reasons else []
    findings += options.values.doubts() if options.values else []
    counts_on_them = options.top or options.values or is_workbook
    if counts_on_them and model.held_out.get("miscalibrated"):
        findings.append(Finding("miscalibrated.list"))
    return findings


def reasons_of(
    reasons: Reasons, table: Table, advance: Callable[[int], None]
) -> dict[str, pa.Array]:
    texts: dict[str, list[str | None]] = {}
    for some in table.batches(_REASONS_AT_ONCE):
        for name, more in reasons.of(some).items():
            texts.setdefault(name, []).extend(more)
        advance(len(some))
    return {name: from_texts(column) for name, column in texts.items()}
