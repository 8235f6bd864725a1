import numpy as np

from outroll.engines import survey
from outroll.engines.passes.rows import Rows


def test_the_checksum_is_the_same_in_any_order_and_sees_one_changed_row():
    random = np.random.default_rng(0)
    scores = random.random((1000, 2))
    quantities = {"count": random.integers(1, 9, 1000)}
    rows = Rows(random.random(1000) < 0.3, {"a": scores[:, 0], "b": scores[:, 1]}, quantities)
    plain = survey.checksum(rows)
    parts = map(rows.take, np.split(random.permutation(1000), [1, 400]))
    assert sum(map(survey.checksum, parts)) % 2**64 == plain % 2**64
    scores[7] = scores[7, ::-1].copy()
    assert survey.checksum(rows) != plain
