"""However the scores are sliced, the reduction gives the same result, and its outline is exact."""

import numpy as np
import pytest

import outroll
from outroll.engines.passes import ranking
from outroll.stats.tally import probability_sums, reduction
from outroll.stats.tally.probability_sums import LogitGrid
from tests.samples import assert_same, blurred, confusion, scored

ROWS = 30_000
WEIGHTS = np.random.default_rng(2).exponential(size=ROWS)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"threshold": "f1", "prevalence": 0.02},
        {"threshold": "top=777", "value": "tp=9,fp=-2", "weight": WEIGHTS},
        {"threshold": "fallout<=0.05", "count": np.ceil(WEIGHTS * 3)},
    ],
    ids=["plain", "prevalence", "weights", "counts"],
)
@pytest.mark.parametrize("several", [False, True])
def test_slicing_changes_nothing(monkeypatch, options, several):
    labels, scores = scored(ROWS, decimals=5)
    scores[::3] = 0.25
    models = {"a": scores, "b": blurred(scores) * 7} if several else scores
    results = []
    for rows in (10**9, 12_000, 701):
        monkeypatch.setattr(ranking, "SLICE_ROWS", rows)
        results.append(outroll.evaluate(labels, models, **options).to_dict())
    assert_same(results[0], results[1])
    assert_same(results[0], results[2])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("weight", [None, WEIGHTS], ids=["plain", "weights"])
def test_counts_are_exact_on_the_outline_and_between(dtype, weight):
    labels, scores = scored(ROWS)
    model = outroll.evaluate(labels, scores.astype(dtype), weight=weight).best
    stored, kept = scores.astype(dtype).astype(float), model.curves().threshold
    assert 2000 < len(kept) < 10_000
    for threshold in [*kept[::97], *stored[:30], *np.arange(101) / 100, 0.123456, -1, 2]:
        expected = confusion(labels, stored, threshold, 1 if weight is None else weight)
        assert model.at(threshold).confusion == pytest.approx(expected, rel=1e-12)


def test_intervals_from_the_outline_match_those_from_the_whole_tally(monkeypatch):
    def widths():
        model = outroll.evaluate(*scored(ROWS)).best
        figures = model.brier, model.log_loss, model.calibration.slope, model.average_precision
        return [figure.high - figure.low for figure in figures]

    outlined = widths()
    monkeypatch.setattr(reduction, "WHOLE_UP_TO", ROWS)
    whole = widths()
    assert outlined[:3] == pytest.approx(whole[:3], rel=0.005)
    assert outlined[3] == pytest.approx(whole[3], rel=0.1), "bootstrap noise"


@pytest.mark.parametrize("share", [0.01, 0.6])
def test_plain_rows_are_summed_as_counted_ones_are(share):
    labels, scores = scored(ROWS, share=share, decimals=6)
    scores[:40] = np.arange(40) % 2
    plain = outroll.evaluate(labels, scores)
    counted = outroll.evaluate(labels, scores, count=np.ones(ROWS))
    assert_same(plain.to_dict(), counted.to_dict())


@pytest.mark.parametrize("step", [1 / 256, 0.1, 0.003])
@pytest.mark.parametrize("search_cost", [1e-9, 1e9], ids=["searched", "divided"])
def test_log_odds_on_an_edge_belong_to_the_step_above(monkeypatch, step, search_cost):
    monkeypatch.setattr(probability_sums, "SEARCH_COST", search_cost)
    edges = np.arange(-300, 300) * step
    offsets = np.sort(np.concatenate([edges[::3], np.nextafter(edges[1::7], -np.inf)]))
    steps, starts = LogitGrid(0.0, step).steps_in(offsets)
    expected = np.unique((offsets[:, None] >= edges).sum(axis=1) - 301, return_index=True)
    assert (steps.tolist(), starts.tolist()) == tuple(one.tolist() for one in expected)
