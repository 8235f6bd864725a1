"""From the encoded features to a score, as the predictors go."""

from collections.abc import Iterator, Sequence

import numpy as np
from sqlglot import exp

from outroll.model.encoding import encoded_sizes
from outroll.model.features import LARGEST, Floats
from outroll.model.platt import PlattScaling
from outroll.model.predictors.network import _LARGEST as LARGEST_INPUT
from outroll.model.predictors.network import Network, input_starts
from outroll.model.predictors.trees import Trees
from outroll.model.predictors.uplift import Part, Uplift
from outroll.model.sql.dialects import MOST_CASE_LEVELS
from outroll.model.sql.features import Encoded
from outroll.model.sql.query import Query, Sql, case, total, whole
from outroll.model.trained import Predictor, Scorer

# EXP fails in several databases where it would overflow or underflow.
_SIGMOID = "CASE WHEN x > 700 THEN one WHEN x < -700 THEN zero ELSE one / (one + EXP(-x)) END"
# Up to so many trees, each is a value and a line of its own.
_MOST_NAMED_TREES = 200


def scores(query: Query, scorer: Scorer, encoded: Encoded) -> tuple[Sql, Sql]:
    """The score that the threshold cuts, and the probability. They differ only for an uplift."""
    sizes, predictor = encoded_sizes(scorer.features), scorer.predictor
    if isinstance(predictor, Uplift):
        return _uplift(query, predictor, encoded, sizes)
    probability = _probability(query, predictor, encoded, sizes)
    if scorer.calibration is not None:
        probability = _calibrated(query, probability, scorer.calibration)
    return probability, probability.copy()


def _probability(query: Query, predictor: Predictor, values: Encoded, sizes: list[int]) -> Sql:
    if isinstance(predictor, Network):
        return _sigmoid(query, _network(query, predictor, values))
    assert isinstance(predictor, Trees)
    trees = [_tree(query, predictor, root, values, sizes) for root in predictor.roots.tolist()]
    step = -(-len(trees) // _MOST_NAMED_TREES)
    leaves = total([query.let(total(trees[at : at + step])) for at in range(0, len(trees), step)])
    if predictor.span is None:
        return _sigmoid(query, leaves)
    low, high = predictor.span
    onto = query.sql("low + width * (x / n)", low=low, width=high - low, x=leaves, n=len(trees))
    return query.let(onto)


def _sigmoid(query: Query, log_odds: Sql) -> Sql:
    return query.let(query.sql(_SIGMOID, x=query.let(log_odds), one=1, zero=0))


def _calibrated(query: Query, probability: Sql, scaling: PlattScaling) -> Sql:
    line = "slope * LN((x + margin) / (1e0 - x + margin)) + intercept"
    return _sigmoid(query, query.sql(line, x=probability, **vars(scaling)))


def _tree(query: Query, trees: Trees, root: int, values: Encoded, sizes: list[int]) -> Sql:
    """The smaller side of a split is nested, and the larger goes on in the same CASE.

    So each level of CASE at least halves the leaves. What still lies too deep gets a name.
    """
    left, right = trees.left, trees.right
    leaves: dict[int, int] = {}

    def count(node: int) -> int:
        leaves[node] = 1 if trees.split_on[node] < 0 else count(left[node]) + count(right[node])
        return leaves[node]

    def spelled(node: int, level: int) -> Sql:
        if level > MOST_CASE_LEVELS and leaves[node] > 1:
            return query.let(spelled(node, 1))
        branches = []
        while (index := int(trees.split_on[node])) >= 0:
            is_left = leaves[left[node]] <= leaves[right[node]]
            nested, rest = (left[node], right[node])[:: 1 if is_left else -1]
            if sizes[index]:
                members = trees.members[trees.members_at[node] :][: sizes[index]]
                condition = _is_member(query, values.value(index), members == is_left)
            else:
                has_gaps = bool(trees.missing_left[node]) == is_left and values.may_be_null(index)
                condition = _lies(query, values.value(index), trees.value[node], is_left, has_gaps)
            branches.append((condition, spelled(nested, level + 1)))
            node = rest
        return case(branches, query.number(trees.value[node]))

    count(root)
    return spelled(root, 1)


def _is_member(query: Query, code: Sql, members: np.ndarray) -> Sql:
    """By the shorter list of codes. One that no row has stands in for an empty list."""
    is_listed = members.mean() <= 0.5
    codes = np.flatnonzero(members == is_listed).tolist() or [len(members)]
    condition = query.among(code, list(map(whole, codes)))
    return condition if is_listed else exp.Not(this=exp.Paren(this=condition))


def _lies(query: Query, value: Sql, limit: float, is_below: bool, has_gaps: bool) -> Sql:
    limit = min(max(limit, -2 * LARGEST), LARGEST)  # SQL has no infinity.
    side = (exp.LTE if is_below else exp.GT)(this=value, expression=query.number(limit))
    if not has_gaps:
        return side
    return exp.Or(this=side, expression=exp.Is(this=value.copy(), expression=exp.Null()))


def _network(query: Query, network: Network, values: Encoded) -> Sql:
    """The log-odds."""
    units = [[query.number(bias)] for bias in network.biases[0]]
    for index, start in enumerate(input_starts(network.sizes)[:-1]):
        weights = network.weights[0][start : start + (network.sizes[index] or 2)].T
        if not weights.any():
            continue
        own_terms = _of_category if network.sizes[index] else _of_number
        for terms, term in zip(
            units, own_terms(query, network, values, index, weights), strict=True
        ):
            terms.append(term)
    for layer, biases in zip(network.weights[1:], network.biases[1:], strict=True):
        rectified = "CASE WHEN x > 0 THEN x ELSE 0 END"
        inputs = [query.let(query.sql(rectified, x=query.let(total(terms)))) for terms in units]
        units = [
            [query.number(bias), *_products(query, inputs, own)]
            for own, bias in zip(layer.T, biases, strict=True)
        ]
    return total(units[0])


def _of_category(
    query: Query, network: Network, values: Encoded, index: int, weights: Floats
) -> Iterator[Sql]:
    """What it adds to each unit of the first layer."""
    for *named, last in weights.tolist():
        ifs = [exp.If(this=whole(code), true=query.number(one)) for code, one in enumerate(named)]
        yield exp.Case(this=values.value(index), ifs=ifs, default=query.number(last))


def _of_number(
    query: Query, network: Network, values: Encoded, index: int, weights: Floats
) -> Iterator[Sql]:
    scaling = network.scaling
    center, scale = float(scaling.center[index]), float(scaling.scale[index])
    value = values.value(index, (center - scale * LARGEST_INPUT, center + scale * LARGEST_INPUT))
    filled = float(scaling.apply(index, np.array([np.nan]))[0])
    for weight, if_missing in weights.tolist():
        term = query.sql("(x - y) * z", x=value, y=center, z=weight / scale)
        if values.may_be_null(index):
            term = query.sql("COALESCE(x, y)", x=term, y=weight * filled + if_missing)
        yield term


def _products(query: Query, values: Sequence[Sql], weights: Sequence[float]) -> list[Sql]:
    return [query.sql("x * y", x=x, y=y) for x, y in zip(values, weights, strict=True)]


def _uplift(query: Query, model: Uplift, encoded: Encoded, sizes: list[int]) -> tuple[Sql, Sql]:
    def probability(part: Part) -> Sql:
        encoded.arm = None if part.arm is None else query.let(query.number(part.arm))
        return _probability(query, part.predictor, encoded, [*sizes, 0])

    clipped = query.clipped
    parts = _products(query, [*map(probability, model.parts)], [p.weight for p in model.parts])
    uplift = query.let(clipped(query.let(total([query.number(model.intercept), *parts])), -1, 1))
    outcome, share = probability(Part(1, model.outcome)), 1 - model.treated_share
    chance = query.let(query.sql("x + share * y", x=outcome, share=share, y=uplift))
    highest = query.sql("1e0 + x", x=clipped(uplift, -1, 0))
    return uplift, query.let(clipped(chance, clipped(uplift, 0, 1), highest))
