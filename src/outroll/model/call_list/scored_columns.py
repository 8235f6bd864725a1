"""The columns that scoring appends to a table."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from outroll.messages.errors import Finding
from outroll.model.features import Floats
from outroll.model.trained import TrainedModel
from outroll.tables.cells.arrow import from_numpy, from_texts, join_columns
from outroll.tables.names import matching

LABELS, PROBABILITIES = "Scored Labels", "Scored Probabilities"
EXPECTED_VALUE, RANK, CORRECT = "Expected Value", "Rank", "Correct"
UPLIFT = "Uplift"


def scored_columns(
    model: TrainedModel, scores: Floats, flagged: np.ndarray, values: Floats | None = None
) -> dict[str, pa.Array]:
    """An uplift model's probabilities take the rows' encoded `values`."""
    names = from_texts([model.negative, model.positive])
    columns = {LABELS: names.take(from_numpy(flagged.view(np.int8)))}
    if values is not None:
        columns[PROBABILITIES] = from_numpy(model._scorer.chances(values, scores))
    return columns | {score_column(model): from_numpy(scores)}


def class_values(model: TrainedModel) -> list[Any]:
    """The positive and the negative class: as truth values or integers, where they are such."""
    names = [model.positive, model.negative]
    if {name.lower() for name in names} == {"true", "false"}:
        return [name.lower() == "true" for name in names]
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names):
        return list(map(int, names))
    return names


def score_column(model: TrainedModel) -> str:
    """The one that the threshold cuts."""
    return UPLIFT if model._scorer.is_uplift else PROBABILITIES


def appended(table: pa.Table, columns: Mapping[str, pa.Array]) -> tuple[pa.Table, list[Finding]]:
    """An input column of the same name is kept under another, so that the names mean the new."""
    names, findings = table.column_names, []
    for new in columns:
        for old in matching(new, names):
            renamed = earlier(old)
            while renamed in names:
                renamed = earlier(renamed)
            names[names.index(old)] = renamed
            findings.append(Finding("renamed-column", column=old, new_column=renamed))
    # The metadata says how the input writes its numbers, which the output must follow.
    arrays, metadata = [*table.columns, *columns.values()], table.schema.metadata
    return pa.Table.from_arrays(arrays, [*names, *columns], metadata=metadata), findings


def earlier(column: str) -> str:
    return f"{column} (earlier)"


def joined(batches: Sequence[pa.Table]) -> pa.Table:
    """One after the other; a column is text where the files disagree about its type."""
    names = batches[0].column_names
    columns = [join_columns([batch[name] for batch in batches]) for name in names]
    return pa.Table.from_arrays(columns, names, metadata=batches[0].schema.metadata)
