"""Counts, weights, clusters and groups reach every figure."""

import json

import numpy as np
import pytest
from hypothesis import Phase, given, settings

import outroll
from tests.samples import assert_same, blurred, leaves, pair_credits, scored, tied_samples

MONEY = {"value": "tp=5,fp=-2", "threshold": "profit"}
AMOUNTS = ("/tp", "/fp", "/fn", "/tn", "profit", "gain", "everybody", "nobody", "/origin")
AMOUNTS += tuple(f"/only_{m}/{kind}" for m in "ab" for kind in ("positives", "negatives"))


def two_models(rows, **options):
    labels, scores = scored(rows, decimals=2, **options)
    return labels, {"a": scores, "b": blurred(scores)}


def pick(models, rows):
    return {name: scores[rows] for name, scores in models.items()}


@pytest.mark.parametrize("extra", [[], ["weight"], ["cluster", "by"]], ids=str)
def test_a_count_is_that_many_rows(extra):
    labels, models = two_models(150)
    rng = np.random.default_rng(0)
    count = rng.integers(0, 5, 150)
    columns = {"weight": rng.random(150), "cluster": np.arange(150) // 3, "by": np.arange(150) % 2}
    rows = rng.permutation(np.repeat(np.arange(150), count))
    counted = outroll.evaluate(
        labels, models, count=count, **{key: columns[key] for key in extra}, **MONEY
    )
    expanded = outroll.evaluate(
        labels[rows], pick(models, rows), **{key: columns[key][rows] for key in extra}, **MONEY
    )
    assert_same(counted.to_dict(), expanded.to_dict())


@pytest.mark.parametrize("cluster", [None, np.arange(300) // 3], ids=["rows", "clusters"])
@pytest.mark.parametrize(
    "factor", [1e-9, *(pytest.param(x, marks=pytest.mark.simulation) for x in (7.3, 1e30))]
)
def test_scaling_the_weights_changes_only_amounts(factor, cluster):
    labels, models = two_models(300)
    weight = np.random.default_rng(0).integers(1, 4, 300)
    first, second = (
        outroll.evaluate(labels, models, weight=w, cluster=cluster, by=np.arange(300) % 3, **MONEY)
        for w in (weight, weight * factor)
    )
    assert_same(first.to_dict(), second.to_dict(), but=(*AMOUNTS, "/publication"))
    assert second.best.money.gain.low == pytest.approx(first.best.money.gain.low * factor)
    assert second.comparisons[0].profit.p_value == pytest.approx(
        first.comparisons[0].profit.p_value
    )


@pytest.mark.parametrize("rows", [30, 300])
def test_equal_weights_are_no_weights_and_zero_is_an_absent_row(rows):
    labels, models = two_models(rows)
    weight = np.arange(rows) < rows - 5
    plain = outroll.evaluate(labels[weight], pick(models, weight), **MONEY).to_dict()
    models["a"][-1] = np.nan
    weighted = outroll.evaluate(labels, models, weight=weight * 1.0, **MONEY).to_dict()
    words = "/origin", "auc/method", "gini/m", "difference/m", "message", "/publication"
    assert_same(plain, weighted, but=words)


def test_weights_widen_intervals_as_the_jackknife_says():
    labels, scores = scored(400)
    weight = np.random.default_rng(0).exponential(size=400) ** 1.3
    left_out = [
        outroll.auc(labels, scores, weight=weight * (np.arange(400) != row)) for row in range(400)
    ]
    found = outroll.evaluate(labels, scores, weight=weight).best.auc.se
    assert found == pytest.approx(np.std(left_out) * np.sqrt(399), rel=0.05)
    assert found > 1.3 * outroll.evaluate(labels, scores).best.auc.se


def test_repeating_rows_under_cluster_adds_no_knowledge():
    labels, models = two_models(400)
    rows = np.repeat(np.arange(400), 5)
    once = outroll.evaluate(labels, models, value="tp=5,fp=-2")
    fivefold = outroll.evaluate(
        labels[rows], pick(models, rows), cluster=rows, value="tp=1,fp=-0.4"
    )
    assert fivefold.best.auc.se == pytest.approx(once.best.auc.se, rel=1e-12)
    first, second = leaves(once.to_dict()), leaves(fivefold.to_dict())
    figures = [p[:-3] for p in first if p.endswith("/low") and first[p] is not None]
    assert len(figures) > 60
    for path in figures:
        width, again = (found[path + "high"] - found[path + "low"] for found in (first, second))
        assert again == pytest.approx(width, rel=0.15), path
    assert np.log(fivefold.best.dice.p_value) > 1.1 * np.log(once.best.dice.p_value)


def test_clusters_follow_obuchowskis_formula():
    labels, scores = scored(90, decimals=1)
    cluster = np.random.default_rng(0).integers(0, 25, 90)
    credits, clusters = pair_credits(labels, scores), len(set(cluster))
    parts, variance = [], 0
    for side, placements in ((labels, credits.mean(axis=1)), (~labels, credits.mean(axis=0))):
        parts.append(np.bincount(cluster[side], placements - credits.mean(), 25) / side.sum())
        held = len(set(cluster[side]))
        variance += held / (held - 1) * (parts[-1] ** 2).sum()
    variance += 2 * clusters / (clusters - 1) * (parts[0] * parts[1]).sum()
    found = outroll.evaluate(labels, scores, cluster=cluster).best.auc
    assert found.se**2 == pytest.approx(variance)


def test_a_group_is_judged_like_its_rows_alone():
    labels, models = two_models(400)
    group = np.array(["north", "south", None, "north"] * 100)
    options = {"value": "tp=5,fp=-2", "threshold": 0.5}
    ev = outroll.evaluate(labels, models, by=group, fixed_cost=40, **options)
    assert list(ev.groups) == ["north", "south", "(missing)"]
    rows = group == "south"
    alone = outroll.evaluate(labels[rows], pick(models, rows), fixed_cost=10, **options)
    inside = ev.groups["south"].to_dict()
    assert_same(inside, {key: alone.to_dict()[key] for key in inside})


def test_gaps_between_groups():
    # Newcombe (1998) gives 0.0524 to 0.3339 for 56 of 70 against 48 of 80.
    ev = outroll.evaluate(
        [1, 1, 0, 0] * 2,
        [0.9, 0.1] * 4,
        by=["x"] * 4 + ["y"] * 4,
        count=[48, 32, 10, 90, 56, 14, 11, 89],
    )
    gaps = {gap.metric: gap for gap in ev.gaps}
    recall = gaps["recall"]
    assert (recall.a, recall.b, recall.verdict) == ("y", "x", "a")
    assert (recall.difference.low, recall.difference.high) == pytest.approx(
        (0.0524, 0.3339), abs=5e-5
    )
    assert gaps["fallout"].verdict == "undecided"


def test_groups_that_share_clusters_are_compared_in_pairs():
    labels, scores = scored(300)
    weaker = 0.7 * scores + 0.3 * blurred(scores)
    paired = outroll.evaluate(labels, {"a": scores, "b": weaker}).comparisons[0].auc_difference
    ev = outroll.evaluate(
        np.tile(labels, 2),
        np.append(scores, weaker),
        by=np.arange(600) // 300,
        cluster=np.arange(600) % 300,
    )
    gap = ev.gaps[0].difference
    assert gap.value == pytest.approx(abs(paired.value))
    assert 0.9 < (gap.high - gap.low) / (paired.high - paired.low) < 1.5


@pytest.mark.parametrize("options", [{}, {"prevalence": 0.1}, {"cluster": np.arange(200) // 2}])
def test_a_group_with_one_class_is_undefined_and_fails_nothing(options):
    labels, models = two_models(200)
    group = np.where(np.arange(200) < 30, np.where(labels, "all yes", "all no"), "mixed")
    ev = outroll.evaluate(labels, models, by=group, **MONEY, **options)
    model = ev.groups["all no"].best
    assert (model.auc.value, model.dice.verdict) == (None, "undefined")
    assert model.metrics["recall"].value is None
    assert model.metrics["fallout"].value is not None
    assert "undefined" in ev.to_text(full=True)
    json.dumps(ev.to_dict(), allow_nan=False)


@settings(max_examples=15, phases=[Phase.generate])
@given(tied_samples(models=2, most=10))
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("design", ["plain", "weight", "cluster", "one cluster", "prevalence"])
@pytest.mark.simulation
def test_tiny_samples_give_a_whole_result_without_a_warning(design, sample):
    labels, a, b = (column[1:] for column in sample)
    rows = np.arange(len(labels))
    options = {
        "plain": {"threshold": "f1"},
        "weight": {"weight": 10.0 ** (rows * 3), "threshold": "profit"},
        "cluster": {"cluster": rows % 3, "threshold": "recall>=0.5"},
        "one cluster": {"cluster": rows * 0, "threshold": "youden"},
        "prevalence": {"prevalence": 0.01, "threshold": "profit"},
    }[design]
    ev = outroll.evaluate(labels, {"a": a, "b": b * 3}, by=rows % 2, value="tp=2,fp=-1", **options)
    assert json.loads(json.dumps(ev.to_dict(), allow_nan=False))["rows"] == len(labels)
    assert "nan" not in (str(ev) + ev.to_text(full=True)).lower()
