"""What SQL can compute exactly. Training asks this too, to know which models need a companion."""

from outroll.model.features import Feature
from outroll.model.predictors.network import Network
from outroll.model.predictors.trees import Trees
from outroll.model.predictors.uplift import Uplift
from outroll.model.trained import Predictor, Scorer

_KINDS = ("number", "duration", "clock", "date", "category")
# Identifiers and constants. So many stay within SQL Server's 65,535, and come to less than the
# megabyte that BigQuery and Snowflake take, with room for reading the columns.
MOST_TERMS = 30_000


def can_spell(feature: Feature) -> bool:
    return feature.kind in _KINDS


def is_exact(scorer: Scorer) -> bool:
    """Whether the model itself goes into SQL, in every dialect."""
    return all(map(can_spell, scorer.features)) and _terms(scorer.predictor) <= MOST_TERMS


def _terms(predictor: Predictor) -> float:
    """About how many identifiers and constants it takes. Infinite for any other kind."""
    if type(predictor) is Trees:
        # A split lists the fewer of its codes, which are short.
        splits = int((predictor.split_on >= 0).sum())
        return 2 * splits + len(predictor.split_on) + _listed_codes(predictor) / 2
    if type(predictor) is Network:
        return 4 * sum(weights.size for weights in predictor.weights)
    if type(predictor) is Uplift:
        return _terms(predictor.outcome) + sum(_terms(one.predictor) for one in predictor.parts)
    return float("inf")


def _listed_codes(trees: Trees) -> float:
    """Splits may share their entries in `members`."""
    starts = trees.members_at[trees.members_at >= 0].tolist()
    return len(starts) * len(trees.members) / len(set(starts)) if starts else 0
