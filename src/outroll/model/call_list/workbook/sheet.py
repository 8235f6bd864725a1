"""The list as a sheet to make calls from: who, what came of it, how likely, why, and the rest."""

import pyarrow as pa

from outroll.model.call_list import control_group
from outroll.model.call_list.options import ListOptions
from outroll.model.call_list.outcome import ScoringOutcome
from outroll.model.call_list.scored_columns import (
    EXPECTED_VALUE,
    LABELS,
    PROBABILITIES,
    RANK,
    UPLIFT,
)
from outroll.model.call_list.workbook.answers import LIST, outcome_heading
from outroll.model.call_list.workbook.contacts import contact_columns
from outroll.model.call_list.workbook.facts import list_facts, warnings_of
from outroll.model.call_list.workbook.money import money_format
from outroll.model.trained import TrainedModel
from outroll.tables.write.sheet_cells import Spellings
from outroll.tables.write.workbook_output import Layout, Paper

_MOST_FROZEN = 4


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
    who = inputs if options.columns else contact_columns(table.select(inputs), model)
    to_fill, is_list = outcome_heading(model.label), options.top is not None
    scores = [name for name in added if name in (PROBABILITIES, UPLIFT, EXPECTED_VALUE)]
    # On a list every row is to be called, and a label beside it would seem to say otherwise.
    callers = [RANK, *who, to_fill, *scores, *[LABELS] * (not is_list)]
    reasons = [name for name in added if name not in (*callers, LABELS, control_group.GROUP)]
    rest = [name for name in table.column_names if name not in (*callers, *reasons, LABELS)]
    table, others = table.select([*callers, *reasons, *rest, *[LABELS] * is_list]), {}
    if options.control is not None:
        table, others[control_group.SHEET] = control_group.apart(table)

    formats = {PROBABILITIES: "0.0%"}
    formats |= {EXPECTED_VALUE: money_format(options.currency)} if options.values else {}
    formats |= {UPLIFT: "+0.0%;-0.0%"} if model._scorer.is_uplift else {}
    remarks = {(LABELS, model.negative): "under the threshold, but on the list"} if is_list else {}
    warned = " Read the warnings on the sheet About." * bool(warnings_of(options, outcome))
    headers = {
        LIST: f"Leave the outcome empty until it is known.{warned}",
        control_group.SHEET: "The control group. Do not contact them.",
    }
    return table, Layout(
        LIST,
        spellings.renamed(dict(zip(carried, inputs, strict=True))),
        formats,
        shaded=[] if model._scorer.is_uplift else [PROBABILITIES],
        frozen_columns=min(1 + len(who), _MOST_FROZEN),
        facts=list_facts(model, options, outcome, carried),
        other_sheets=others,
        to_fill=to_fill,
        remarks=remarks,
        # Where no column says who, only all of them do.
        paper=Paper(len(callers), len(reasons), headers) if who else Paper(headers=headers),
    )
