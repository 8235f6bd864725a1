"""How many rows would settle an undecided verdict."""

import numpy as np

import outroll
from outroll.stats.intervals.estimate import Estimate
from outroll.stats.intervals.sample_size import rows_needed
from tests.samples import blurred, scored


def normal(value, se):
    return Estimate(value, value - 1.959964 * se, value + 1.959964 * se)


def test_it_is_the_textbook_formula_rounded_up():
    # (1.960 + 0.842)² = 7.85 times the rows for one standard error; (2.394 + 0.842)² = 10.47.
    assert rows_needed(normal(1, 1), 1000, 0.95) == 7900
    assert rows_needed(normal(-3, 2), 1000, 0.95, bar=-1) == 7900
    assert rows_needed(normal(1, 1), 1000, 0.95, tests=3) == 11_000


def test_it_says_nothing_on_the_boundary_and_never_asks_for_fewer():
    assert rows_needed(normal(0, 1), 1000, 0.95) is None
    assert rows_needed(normal(0.27, 1), 1000, 0.95) is None
    assert rows_needed(Estimate(1.0), 1000, 0.95) is None
    assert rows_needed(normal(5, 1), 1000, 0.95) == 2100


def test_so_many_rows_like_these_settle_four_in_five():
    labels, scores = scored(300, seed=4, separation=0.15)
    dice = outroll.evaluate(labels, scores).best.dice
    assert dice.verdict == "undecided"
    draws = np.random.default_rng(0).integers(300, size=(200, dice.rows_needed))
    verdicts = [outroll.evaluate(labels[rows], scores[rows]).best.dice.verdict for rows in draws]
    assert 0.72 < np.mean(np.array(verdicts) != "undecided") < 0.9


def test_only_the_undecided_get_a_number_and_only_in_full():
    labels, scores = scored(60)
    ev = outroll.evaluate(labels, {"a": scores, "b": blurred(scores)}, value="tp=1,fp=-1")
    pair = ev.comparisons[0]
    for found in pair, pair.profit, *(m.dice for m in ev.models), *(m.money for m in ev.models):
        assert found.rows_needed is None or (
            found.verdict == "undecided" and found.rows_needed > 120
        )
    assert f"about {pair.rows_needed:,}" in ev.to_text(full=True)
    assert "settle" not in ev.to_text()


def test_equal_scores_are_too_close_to_call():
    ev = outroll.evaluate([0, 1] * 20, np.full(40, 0.5))
    assert ev.best.dice.rows_needed is None
    assert "too close to call" in ev.to_text(full=True)
