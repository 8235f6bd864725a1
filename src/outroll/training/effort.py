"""How much work training does. Counts set it, never the clock, so that results repeat."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    name: str
    folds: int
    forest_trees: int
    network_updates: int


QUICK = Effort("quick", folds=3, forest_trees=50, network_updates=200)
NORMAL = Effort("normal", folds=5, forest_trees=200, network_updates=800)
HIGH = Effort("high", folds=8, forest_trees=300, network_updates=800)
EFFORTS = {effort.name: effort for effort in (QUICK, NORMAL, HIGH)}
