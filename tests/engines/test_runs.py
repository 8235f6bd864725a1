"""Ranges cut from sorted runs: complete, in order, bounded, and with no tie cut."""

from contextlib import closing

import numpy as np
import pytest

from outroll.engines.disk import runs
from outroll.engines.disk.runs import Segment, Stretch
from outroll.engines.disk.spill import SpillFile
from outroll.engines.disk.writer import write_runs
from outroll.engines.passes.rows import Rows

ROWS, MOST = 20_000, 700
SHAPES = {
    "random": lambda random: random.normal(size=ROWS),
    "ascending": lambda random: np.arange(ROWS) / 7,
    "every run alike": lambda random: np.tile(random.random(ROWS // 20), 20),
    "one score": lambda random: np.ones(ROWS),
    "mostly lowest": lambda random: np.where(random.random(ROWS) < 0.9, 0, random.random(ROWS)),
    "mostly highest": lambda random: np.where(random.random(ROWS) < 0.9, 1, random.random(ROWS)),
    "neighbouring floats": lambda random: 1 + random.integers(40, size=ROWS) * 2.0**-52,
    "signed zeros": lambda random: random.choice([-0.0, 0.0, 5e-324, -1.7e308], ROWS),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_ranges(shape, monkeypatch):
    monkeypatch.setattr(runs, "FENCE_ROWS", 16)
    scores = SHAPES[shape](np.random.default_rng(0))
    with closing(SpillFile(0)) as file:
        segments = [Segment(file, True, {"scores": np.sort(run)}) for run in np.split(scores, 20)]
        ranges = [
            (one.tie, np.sort(one.read("scores"))) for one in Stretch.of(segments).ranges(MOST)
        ]
    assert np.array_equal(np.concatenate([some for _, some in ranges[::-1]]), np.sort(scores))
    for (tie, some), (_, lower) in zip(ranges, [*ranges[1:], (None, [-np.inf])], strict=True):
        assert some[0] > lower[-1]
        assert len(some) <= MOST if tie is None else some[0] == some[-1] == tie
    assert len(ranges) <= 4 * ROWS / MOST


@pytest.mark.parametrize("share", [0, 0.1, 0.9, 1])
def test_each_run_holds_its_own_batches_sorted_by_class(share):
    random = np.random.default_rng(0)
    # Each list fills a run. The longest takes several writes.
    sizes = [[0, 600, 400], [1, 700], [400], [70_000], *[[1000]] * 20, [3]]
    batches = [
        [Rows(random.random(size) < share, {"m": random.normal(size=size)}, {}) for size in run]
        for run in sizes
    ]
    with closing(SpillFile(0)) as file:
        written = write_runs((rows for run in batches for rows in run), file, 1000)[None]
        for run, given in zip(written, batches, strict=True):
            for kind in True, False:
                wanted = [rows.scores["m"][rows.is_positive == kind] for rows in given]
                found = Stretch.of(run["m"]).of_class(kind).read("scores")
                assert np.array_equal(found, np.sort(np.concatenate(wanted)))
