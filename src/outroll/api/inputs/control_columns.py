"""Whether a column that nobody named marks a control group."""

from outroll.messages.errors import InputError
from outroll.tables.cells.categories import category_key
from outroll.tables.labels.treatment import MOST_ARMS, marks_control_group
from outroll.tables.table import Table

_SAMPLED_FOR_ARMS = 2_000


def is_control_column(table: Table, column: str) -> bool:
    return marks_control_group(column, _few_values(table, column))


def _few_values(table: Table, column: str) -> list[str]:
    """A few rows show that most columns have too many."""
    values: list[str] = []
    for rows in 20, _SAMPLED_FOR_ARMS:
        try:
            texts = table.sampled_texts(column, rows)
        except InputError:  # Whoever reads the column refuses it, with the remedies.
            break
        values = list({category_key(text): text for text in texts if text}.values())
        if len(values) > MOST_ARMS + 1:
            break
    return values
