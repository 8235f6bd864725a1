"""Which rows training would hold out, as the settings stand."""

from outroll.app.runs.commands import learning
from outroll.app.runs.settings import Settings
from outroll.engines.passes.rows import Rows
from outroll.training.design.choosing import Choice
from outroll.training.design.wishes import Wishes


def design_of(settings: Settings, rows: Rows) -> Choice:
    """From the keywords that the run would be given, so that it chooses the same."""
    given = learning(settings)
    wishes = Wishes(
        test_size=given.get("test_size"),
        test=given.get("test_sheet"),
        split_by=given.get("split_by"),
        cluster=settings.cluster or None,
        folds=given.get("folds"),
        random_split=given.get("random_split", False),
        gap=given["gap"],
    )
    taken = settings.label, settings.weight, wishes.split_by
    columns = [column for column in rows.as_table().columns if column not in taken]
    traits = [*given["keep"], *given["category"], settings.by]
    return wishes.design_for(rows, columns, traits, ids=(), seed=0)
