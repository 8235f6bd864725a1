"""The list as a sheet to make calls from: who, how likely and why, and then the rest."""

import itertools

import pyarrow as pa

from outroll.model.call_list import control_group
from outroll.model.call_list.facts import list_facts
from outroll.model.call_list.options import ListOptions
from outroll.model.call_list.outcome import ScoringOutcome
from outroll.model.call_list.scored_columns import (
    EXPECTED_VALUE,
    LABELS,
    PROBABILITIES,
    RANK,
    UPLIFT,
)
from outroll.model.trained import TrainedModel
from outroll.tables.names import matching
from outroll.tables.write.sheet_cells import Spellings
from outroll.tables.write.workbook_output import Layout

_MOST_NAMING_COLUMNS = 3


def list_sheet(
    table: pa.Table,
    carried: list[str],
    spellings: Spellings,
    model: TrainedModel,
    options: ListOptions,
    outcome: ScoringOutcome,
) -> tuple[pa.Table, Layout]:
    """`table` starts with the `carried` columns of the input, some perhaps renamed."""
    inputs, added = table.column_names[: len(carried)], table.column_names[len(carried) :]
    leading = len(inputs) if options.columns else _naming_columns(carried, model)
    scores = [name for name in added if name not in (RANK, LABELS)]
    order = [RANK, *inputs[:leading], *scores, LABELS, *inputs[leading:]]
    formats = {PROBABILITIES: "0.0%"} | ({EXPECTED_VALUE: "#,##0.00"} if options.values else {})
    formats |= {UPLIFT: "+0.0%;-0.0%"} if model._scorer.is_uplift else {}
    table, others = table.select(order), {}
    if options.control is not None:
        table, others[control_group.SHEET] = control_group.apart(table)
    return table, Layout(
        "List",
        spellings.renamed(dict(zip(carried, inputs, strict=True))),
        formats,
        shaded=[] if model._scorer.is_uplift else [PROBABILITIES],
        frozen_columns=1 + min(leading, _MOST_NAMING_COLUMNS),
        facts=list_facts(model, options, outcome),
        other_sheets=others,
    )


def _naming_columns(columns: list[str], model: TrainedModel) -> int:
    """A table's first columns say who a row is, if the model does not learn from them."""
    first = columns[:_MOST_NAMING_COLUMNS]
    return len(list(itertools.takewhile(lambda name: not matching(name, model.columns), first)))
