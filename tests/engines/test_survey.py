import numpy as np

from outroll.engines import survey
from outroll.engines.passes.rows import Rows


def test_the_checksum_is_the_same_by_kernel_and_sees_one_changed_row(monkeypatch):
    random = np.random.default_rng(0)
    scores = random.random((1000, 2))
    quantities = {"count": random.integers(1, 9, 1000)}
    rows = Rows(random.random(1000) < 0.3, {"a": scores[:, 0], "b": scores[:, 1]}, quantities)
    plain = survey.checksum(rows)
    monkeypatch.setattr(survey, "KERNEL_FROM_ROWS", 1)
    monkeypatch.setattr(survey.compiling, "assume_loaded", True)
    assert survey.checksum(rows) == plain
    scores[7] = scores[7, ::-1].copy()
    assert survey.checksum(rows) != plain
