"""Non-inferiority against a reference."""

import numpy as np
import pytest
from scipy import stats

import outroll
from tests.messages.checks import refused
from tests.samples import blurred, codes, delong_variance, pair_credits, scored

LABELS, OLD = scored(600)
NEAR = OLD + np.random.default_rng(3).normal(0, 0.05, 600)
SCORES = {"old": OLD, "near": NEAR, "poor": blurred(OLD)}


def against_old(*names, **options):
    scores = {name: SCORES[name] for name in names}
    return outroll.evaluate(LABELS, scores, **{"reference": "old", **options})


@pytest.mark.parametrize("names", [("old", "near"), ("near", "old")])
@pytest.mark.parametrize("margin", [0, 0.01, 0.05])
def test_the_p_value_is_delongs_shifted_by_the_margin(names, margin):
    credits = pair_credits(LABELS, NEAR) - pair_credits(LABELS, OLD)
    expected = stats.norm.sf((credits.mean() + margin) / np.sqrt(delong_variance(credits)))
    (found,) = against_old(*names, margin=margin).non_inferiority
    assert (found.model, found.reference) == ("near", "old")
    assert found.difference.value == pytest.approx(credits.mean())
    assert found.p_value == pytest.approx(expected)
    assert (found.verdict == "not worse") == (found.difference.low > -margin)
    (as_proc,) = against_old(*names, margin=margin, auc_interval="normal").non_inferiority
    assert (as_proc.verdict == "not worse") == (expected < 0.025)


@pytest.mark.parametrize("auc_interval", ["logit", "normal"])
def test_wfns_against_s100b_is_that_of_proc(shared, auc_interval):
    ev = outroll.evaluate(
        "outcome",
        ["s100b", "wfns"],
        data=shared / "data/scores/aSAH.csv",
        positive="Poor",
        reference="s100b",
        margin=0,
        auc_interval=auc_interval,
    )
    assert ev.to_dict()["non_inferiority"][0]["p_value"] == pytest.approx(0.01358789, abs=1e-8)
    assert "'wfns' is not worse than 's100b'." in ev.to_text()


def test_the_three_verdicts_and_their_gate():
    alike = SCORES | {"alike": np.where(np.arange(600) < 20, NEAR, OLD)}
    for name, margin, verdict in (
        ("near", 0.05, "not worse"),
        ("alike", 0.0, "undecided"),
        ("poor", 0.02, "worse"),
    ):
        scores = {"old": OLD, name: alike[name]}
        ev = outroll.evaluate(LABELS, scores, reference="old", margin=margin, require="not-worse")
        (found,), (gate,) = ev.non_inferiority, ev.requirements
        assert (found.verdict, gate.model, gate.met) == (verdict, name, verdict == "not worse")
        assert (found.rows_needed is None) == (verdict != "undecided")


def test_the_gate_passes_over_a_reference_that_is_best():
    ev = against_old("old", "poor", require="not-worse")
    assert (ev.best.name, ev.passed) == ("old", False)
    assert "gate-on-best" not in codes(ev)


def test_more_candidates_raise_the_bar():
    options = {"auc_interval": "normal"}
    options["margin"] = (
        1e-5 - against_old("old", "near", **options).non_inferiority[0].difference.low
    )
    assert against_old("old", "near", require="not-worse", **options).passed
    ev = against_old("poor", "old", "near", require=["not-worse", "poor:not-worse"], **options)
    assert [(one.model, one.met) for one in ev.requirements] == [("near", False), ("poor", False)]
    near = ev.non_inferiority[1]
    assert (near.verdict, near.p_adjusted) == ("undecided", pytest.approx(2 * near.p_value))


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_few_rows_that_rank_alike_prove_nothing(noise):
    for rows, verdict in (100, "undecided"), (2000, "not worse"):
        labels, scores = scored(rows)
        ev = outroll.evaluate(
            labels, {"a": scores, "b": scores + noise * blurred(scores)}, reference="A"
        )
        (found,) = ev.non_inferiority
        assert (found.verdict, found.margin) == (verdict, 0.02)
        # The share of positives that could fail, and yet be missed by one sample in 40.
        missed = stats.beta.ppf(0.975, 1, labels.sum())
        assert found.difference.low == pytest.approx(
            (1 - missed) * ev["b"].auc.value - ev["a"].auc.value
        )


def test_groups_and_clusters_get_their_own_test():
    half, cluster = np.arange(600) % 2, np.arange(600) // 6
    ev = against_old("near", "old", by=half, cluster=cluster, margin=0)
    for sample in ev, *ev.groups.values():
        (pair,), (found,) = sample.comparisons, sample.non_inferiority
        assert found.difference.high == pair.auc_difference.high
        assert 2 * min(found.p_value, 1 - found.p_value) == pytest.approx(pair.p_value)


@pytest.mark.parametrize(
    ("wrong", "code", "mended"),
    [
        ({"margin": 0.1}, "needs-reference", {"reference": "old"}),
        ({"require": "not-worse"}, "needs-reference", {"reference": "old"}),
        ({"reference": "live"}, "not-a-score", {"reference": "old"}),
        ({"reference": OLD}, "reference-not-a-name", {"reference": "old"}),
        ({"reference": "old", "margin": -0.1}, "bad-value", {"margin": 0.02}),
        ({"reference": "old", "scores": {"old": OLD}}, "lone-reference", {"scores": SCORES}),
        (
            {"reference": "old", "require": "old:not-worse"},
            "bad-condition",
            {"require": "not-worse"},
        ),
    ],
)
def test_each_refusal_has_a_remedy(wrong, code, mended):
    options = {"labels": LABELS, "scores": SCORES} | wrong
    with refused(code):
        outroll.evaluate(**options)
    assert outroll.evaluate(**options | mended).non_inferiority


def test_in_train_the_reference_is_a_learner(tmp_path):
    table, held_out = {"y": LABELS, "x": NEAR, "live": SCORES["poor"]}, tmp_path / "scored.csv"
    options = {"learners": ["logistic", "tree"], "ignore": "live", "require": "not-worse"}
    with refused("reference-not-a-learner", "scored"):
        outroll.train(table, "y", reference="live", **options)
    ev = outroll.train(table, "y", reference="logistic", scored=held_out, **options).evaluation
    assert [(one.model, one.found) for one in ev.requirements] == [
        ("logistic", "it is the reference itself")
    ]
    again = outroll.evaluate("y", ["Scored Probabilities", "live"], data=held_out, reference="live")
    assert again.non_inferiority[0].verdict == "not worse"


def test_folds_widen_the_test_as_they_do_the_comparison():
    options = {"learners": ["logistic", "tree"], "folds": 3, "reference": "tree", "margin": 0}
    ev = outroll.train({"y": LABELS, "x": NEAR}, "y", **options).evaluation
    (found,), (pair,) = ev.non_inferiority, ev.comparisons
    assert found.p_value == pytest.approx(pair.p_value / 2)
    assert found.p_value == pytest.approx(
        stats.norm.sf(found.difference.value / found.difference.se / np.sqrt(2))
    )


def test_an_upside_down_reference_passes_nobody():
    question = {"reference": "points", "require": "not-worse"}
    scores = {"points": 700 - 200 * OLD, "new": OLD}
    forgotten = outroll.evaluate(LABELS, scores, **question)
    assert not forgotten.passed and "The reference 'points' is upside down." in str(forgotten)
    assert outroll.evaluate(LABELS, scores, lower="points", **question).passed


def test_a_fall_that_may_lie_within_the_margin_is_not_published_as_inferior():
    (found,) = against_old("old", "poor", margin=0).non_inferiority
    for margin, standing in (0.001 - found.difference.value, "undecided"), (0, "worse"):
        evaluation = against_old("old", "poor", margin=margin)
        assert evaluation.non_inferiority[0].verdict == "worse"
        rows = evaluation.to_dict()["publication"]["tables"][0]["rows"]
        assert [row[-1] for row in rows if row[0].startswith("Non-inferiority")] == [standing]
        assert ("by less than the margin" in str(evaluation)) == (standing == "undecided")


def test_the_table_has_mcnemar_s_p_only_where_the_thresholds_were_given():
    for threshold, is_given in (0.3, True), ("ppv>=0.6", False):
        text = against_old("old", "poor", threshold=threshold).to_dict()["publication"]
        titles = [row[0] for row in text["tables"][0]["rows"]]
        assert ("p, for specificity" in titles) == ("McNemar" in text["methods"]) == is_given


def test_a_clinical_rule_gets_the_honest_interval_on_the_first_screen():
    evaluation = outroll.evaluate(LABELS, OLD, threshold="specificity>=0.9")
    figure, screen = evaluation.best.at_bound, " ".join(str(evaluation).split())
    assert f"specificity of 0.9 is {figure.value:.3f} ({figure.low:.3f} to" in screen
    assert "Allowing for" not in str(outroll.evaluate(LABELS, OLD, threshold="fallout<=0.1"))
