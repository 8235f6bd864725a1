"""The column in which a caller notes what came of a call, and which `check` reads back.

It is not headed like the label. The input may hold an earlier outcome under that name, and there an
empty cell may mean no. Here it only ever means that nothing is known.
"""

from outroll.model.trained import TrainedModel
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.labels import NO_WORDS, Classes
from outroll.tables.labels.rules import BLANK

# What tells a reader whether the list has all the rows that were scored.
LIST, ROWS_SCORED = "List", "Rows scored"


def outcome_heading(label: str) -> str:
    return f"Outcome: {label}"


def answers(model: TrainedModel) -> Classes:
    """A class that training knew as an empty cell gets a word."""
    if model.negative not in (BLANK, "(blank)"):
        return Classes(model.positive, model.negative)
    return Classes(model.positive, "Yes" if category_key(model.positive) in NO_WORDS else "No")
