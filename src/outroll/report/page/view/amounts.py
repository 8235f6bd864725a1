"""The money as she says it: what a hit earns, and what acting costs."""

from typing import NamedTuple

from outroll.evaluation.settings.options import Options
from outroll.report.page.theme import Theme
from outroll.stats.money.cell_values import Term


class Amounts(NamedTuple):
    earns: Term
    costs: Term

    def words(self, theme: Theme) -> str:
        earns, costs = (str(one) if one.factor else theme.money(one.constant) for one in self)
        return f"A hit earns {earns}, acting costs {costs}"


def amounts_of(options: Options) -> Amounts | None:
    """None without money, and where it takes the four cells to say it. As in assets/values.js."""
    values = options.cell_values
    if values is None or not values.is_of_contact or values.has_arrays:
        return None
    amounts = Amounts(values.tp - values.fp, Term() - values.fp)
    is_negative = any(max([one.constant, *one.factors.values()]) < 0 for one in amounts)
    return None if is_negative else amounts
