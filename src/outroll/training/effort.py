"""How much work training does. Counts set it, never the clock, so that results repeat."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Effort:
    name: str
    folds: int
    forest_trees: int
    extra_trees: int
    network_updates: int
    derived: int  # the most features of either kind that the ensemble derives
    shortlist: int  # how many of a wide table's encoded features most of its members see
    fitted_rows: int  # fewer folds are fitted, where the table times their number would pass this
    large_rows: int  # from so many, trees are grown in larger steps


QUICK = Effort(
    name="quick",
    folds=3,
    forest_trees=50,
    extra_trees=0,
    network_updates=200,
    derived=0,
    shortlist=32,
    fitted_rows=40_000,
    large_rows=20_000,
)
NORMAL = Effort(
    name="normal",
    folds=5,
    forest_trees=200,
    extra_trees=120,
    network_updates=800,
    derived=12,
    shortlist=48,
    fitted_rows=70_000,
    large_rows=40_000,
)
HIGH = Effort(
    name="high",
    folds=8,
    forest_trees=300,
    extra_trees=400,
    network_updates=800,
    derived=24,
    shortlist=200,
    fitted_rows=400_000,
    large_rows=400_000,
)
EFFORTS = {effort.name: effort for effort in (QUICK, NORMAL, HIGH)}
