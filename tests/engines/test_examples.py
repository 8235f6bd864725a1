import numpy as np
import pytest

import outroll
from outroll.engines.passes import examples
from tests.stats.score_shapes import SHAPES, make_rows


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("share", [0.004, 0.5])
def test_the_mistakes_are_those_of_a_full_stable_sort(shape, share, monkeypatch):
    monkeypatch.setattr(examples, "GLANCED_ROWS", 200)
    scores, is_positive = make_rows(shape, 1500, share)
    found = outroll.evaluate(is_positive, scores, threshold=0)._provenance.examples("score", False)
    expected = [
        *sorted(np.flatnonzero(~is_positive), key=lambda row: -scores[row])[:10],
        *sorted(np.flatnonzero(is_positive), key=lambda row: scores[row])[:10],
        *range(0, 1500, 50),
    ]
    assert [(one.row, one.is_positive, one.score) for one in found] == [
        (row, is_positive[row], scores[row]) for row in expected
    ]
