import numpy as np
import pytest

from outroll.engines.passes import ranking
from outroll.engines.passes.ranking import NumberedClasses, OrderedRows
from outroll.stats.tally.entries import Entries
from tests.stats.score_shapes import SHAPES, each_path, make_rows  # noqa: F401


@pytest.mark.usefixtures("each_path")
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("share", [0.01, 0.7])
class TestPlacements:
    def test_equal_brute_force_also_for_a_range_of_the_scores(self, shape, share, monkeypatch):
        monkeypatch.setattr(ranking, "SLICE_ROWS", 150)
        scores, is_positive = make_rows(shape, 1500, share)
        positives, negatives = scores[is_positive, None], scores[~is_positive]
        credits = (positives > negatives) / 2 + (positives >= negatives) / 2
        expected = np.empty(len(scores))
        expected[is_positive], expected[~is_positive] = credits.mean(axis=1), credits.mean(axis=0)

        totals = Entries(is_positive).totals()
        for low, high in np.sort(scores)[[[0, -1], [400, 1000]]]:
            within = (scores >= low) & (scores <= high)
            above = Entries(is_positive[scores > high]).totals()
            rows = scores[within], is_positive[within]
            for ranked in NumberedClasses(*rows), OrderedRows(rows[0], Entries(rows[1])):
                assert ranked.placements(totals, above).tolist() == expected[within].tolist()
