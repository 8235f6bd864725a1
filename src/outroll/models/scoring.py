"""Scores a table of any length in batches, and writes it out with the scores appended."""

import numbers
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from outroll.engines.rows import Rows
from outroll.errors import Finding, InputError
from outroll.models.features import Floats, slot_sizes
from outroll.models.novelty import Novelty
from outroll.models.trained import TrainedModel, threshold_for
from outroll.progress import progress
from outroll.tables.names import matching
from outroll.tables.options import ReadOptions
from outroll.tables.reading import estimate_rows, read_batches
from outroll.tables.values.arrow import from_numpy, from_texts
from outroll.tables.writing import AnyPath, check_table_output, write_table
from outroll.text import quoted

_CELLS_PER_BATCH = 4_000_000


@dataclass
class ScoringOutcome:
    threshold: float
    rows: int = 0
    flagged: int = 0
    written: int = 0
    findings: list[Finding] = field(default_factory=list)


def _scored_columns(
    model: TrainedModel, probabilities: Floats, flagged: np.ndarray
) -> dict[str, pa.Array]:
    names = from_texts([model.negative, model.positive])
    return {
        "Scored Labels": names.take(from_numpy(flagged.view(np.int8))),
        "Scored Probabilities": from_numpy(probabilities),
    }


def _append_columns(
    table: pa.Table, columns: dict[str, pa.Array]
) -> tuple[pa.Table, list[Finding]]:
    """An input column of the same name is kept under another, so that the names mean the new."""
    names, findings = table.column_names, []
    for new in columns:
        for old in matching(new, names):
            renamed = f"{old} (earlier)"
            while renamed in names:
                renamed += " (earlier)"
            names[names.index(old)] = renamed
            message = f"The input's own {quoted(old)} is written as {quoted(renamed)}."
            findings.append(Finding("renamed-column", message))
    # The metadata says how the input writes its numbers, which the output must follow.
    arrays, metadata = [*table.columns, *columns.values()], table.schema.metadata
    return pa.Table.from_arrays(arrays, [*names, *columns], metadata=metadata), findings


def write_held_out(
    path: AnyPath, model: TrainedModel, rows: Rows, name: str, threshold: float
) -> None:
    flagged = rows.scores[name] >= threshold
    columns = _scored_columns(model, rows.scores[name], flagged)
    columns["Correct"] = from_numpy(flagged == rows.is_positive)
    scored, _ = _append_columns(rows.as_table().to_arrow(), columns)
    write_table(path, [scored], model.sources)


def score_file(
    model: TrainedModel,
    data: Any,
    out: Path,
    threshold: float | str | None,
    top: int | None,
    reading: ReadOptions,
) -> ScoringOutcome:
    if top is not None and (not isinstance(top, numbers.Integral) or top < 1):
        raise InputError(f"--top must be a whole number of rows, 1 or more, not {top!r}.")
    outcome = ScoringOutcome(threshold_for(model, threshold))
    check_table_output(out, model.sources)
    scorer = model.scorer
    novelty = Novelty(scorer.features)

    def scored_batches(advance: Callable[[int], None]) -> Iterator[tuple[pa.Table, Floats]]:
        rows = max(1, _CELLS_PER_BATCH // max(16, len(slot_sizes(scorer.features))))
        for batch in read_batches(data, reading, rows=rows, needs=model.columns):
            if not outcome.rows:
                check_table_output(out, batch.paths)
            probabilities = scorer.score_table(batch, novelty)
            flagged = probabilities >= outcome.threshold
            scored, renamed = _append_columns(
                batch.to_arrow(), _scored_columns(model, probabilities, flagged)
            )
            outcome.rows += len(batch)
            outcome.flagged += int(flagged.sum())
            outcome.findings += [*batch.findings, *renamed]
            yield scored, probabilities
            advance(len(batch))

    tied_out = 0
    with progress("Scoring", estimate_rows(data, reading)) as advance:
        if top is None:
            write_table(out, (scored for scored, _ in scored_batches(advance)))
        else:
            ranked, tied_out = _highest(scored_batches(advance), top)
            write_table(out, [ranked])
    if tied_out:
        message = (
            f"The last row of the list has the same probability as {tied_out:,} more that did "
            "not fit. Among equals, the earlier rows were taken."
        )
        outcome.findings.append(Finding("tie-at-top", message))
    outcome.written = min(outcome.rows, top or outcome.rows)
    outcome.findings = [*dict.fromkeys(outcome.findings), *novelty.findings()]
    return outcome


def _highest(batches: Iterator[tuple[pa.Table, Floats]], top: int) -> tuple[pa.Table, int]:
    """The `top` rows, highest first, and how many others tie with the last of them."""
    kept, scores, tied_out, last = None, np.empty(0), 0, np.nan
    for batch, probabilities in batches:
        scores = np.concatenate([scores, probabilities])
        order = np.argsort(-scores, kind="stable")[:top]
        try:
            both = batch if kept is None else pa.concat_tables([kept, batch.cast(kept.schema)])
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(
                f"The inputs store a column with different types ({error}), so --top cannot rank "
                "them together. Score them one at a time."
            ) from None
        kept = both.take(from_numpy(order))
        if scores[order[-1]] != last:
            tied_out, last = 0, scores[order[-1]]
        tied_out += int((scores == last).sum() - (scores[order] == last).sum())
        scores = scores[order]
    return kept, tied_out
