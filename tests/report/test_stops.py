import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import outroll
from outroll.report.charts.histogram import histogram
from outroll.report.page.view.stops import stops
from tests.samples import confusion, scored


@given(st.lists(st.floats(-1e200, 1e200), min_size=2, max_size=12))
def test_few_scores_have_a_stop_for_every_way_to_cut_them(scores):
    scores = np.array(scores)
    model = outroll.evaluate(np.arange(len(scores)) % 2, scores, threshold=0.5).best
    flagged = {int((scores >= stop).sum()) for stop in stops(model)}
    assert flagged == {0, *(int((scores >= score).sum()) for score in scores)}


@pytest.mark.parametrize("scale", [1, -300])
def test_many_scores_have_exact_stops_that_never_rescan(monkeypatch, scale):
    labels, scores = scored(60_000)
    scores = np.log(scores) * scale if scale < 0 else scores
    model = outroll.evaluate(labels, scores, threshold=0.123456, value="tp=9,fp=-2").best
    monkeypatch.delattr(type(model._basis.archive), "split_at")
    thresholds = np.array(list(stops(model).values()))
    assert {0.123456} <= set(thresholds) and len(thresholds) < 200
    assert model._basis.is_exact(thresholds).all()
    for shown, threshold in stops(model).items():
        assert model.at(threshold).confusion == confusion(labels, scores, shown)

    flagged = np.array([(scores >= threshold).sum() for threshold in thresholds])
    assert len(set(flagged[flagged <= 600])) >= 15
    if scale == 1:
        assert {n / 100 for n in range(101)} | {model.money.best_threshold} <= set(thresholds)


@pytest.mark.parametrize(
    ("rows", "reshape"),
    [
        (500, lambda s: s.round(2)),
        (500, lambda s: (s * 3).round(1)),
        (500, lambda s: (s * 5).round()),
        (40_000, lambda s: s),
        (40_000, lambda s: np.log(s)),
    ],
)
def test_bars_hold_exactly_the_scores_between_their_edges(rows, reshape):
    labels, scores = scored(rows)
    scores = reshape(scores)
    edges, heights, trimmed = histogram(outroll.evaluate(labels, scores).best._basis)
    assert not trimmed and edges[0] <= scores.min() and scores.max() <= edges[-1]
    for side, height in zip((labels, ~labels), heights, strict=True):
        density = np.histogram(scores[side], edges, density=True)[0]
        assert height / height.sum() == pytest.approx(density / density.sum())


def test_an_outlier_does_not_squeeze_the_bars():
    labels, scores = scored(1000)
    scores[0] = 1e9
    edges, heights, trimmed = histogram(outroll.evaluate(labels, scores).best._basis)
    assert trimmed and edges[-1] < 2
    assert heights.sum(axis=1) == pytest.approx([1, 1])
