"""The tables of a check, each with the way to read it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from outroll.api.arguments import Given
from outroll.api.inputs.databases import fetch_tables
from outroll.model.encoding import encoded_sizes
from outroll.model.trained import TrainedModel
from outroll.monitoring.survey.sources import Source, new_sources, source_of, with_sheets
from outroll.tables.options import ReadOptions


class Tables(NamedTuple):
    new: list[Source]
    outcomes: Source | None
    earlier: Source | None  # if the reference is no model
    inputs: list[Path]


def tables_of(given: Given, model: TrainedModel | None) -> Tables:
    if given.data is None:
        given.data, given.table = given.table, None
    fetch_tables(given, "data", "outcomes", "reference")
    reading = given.to(ReadOptions, sheet=None)
    new, outcomes, earlier = with_sheets(
        new_sources(given.data, reading),
        None if given.outcomes is None else source_of(given.outcomes, reading, "outcomes"),
        None if model else source_of(given.reference, reading, "the reference"),
        given.sheet,
        given.reference_sheet,
    )
    inputs = [path for one in (*new, outcomes, earlier) if one for path in one.paths]
    inputs += model._sources if model else ()
    needs = model.columns if model else [] if given.score is None else [given.score]
    width = len(encoded_sizes(model._scorer.features)) if model else None
    if model is not None:
        new = [one.as_call_list(model, given.label or model.label) for one in new]
        outcomes = outcomes and outcomes.as_call_list(model, given.label or model.label)
    earlier = earlier and replace(earlier, needs=needs or [*filter(None, [given.label])])
    return Tables(
        [replace(one, needs=needs, width=width) for one in new], outcomes, earlier, inputs
    )
