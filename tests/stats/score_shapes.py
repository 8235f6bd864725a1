"""Scores of the shapes that upset sorting code, and the layouts an array can have in memory."""

import numpy as np
import pytest
from hypothesis import strategies as st

from outroll.machine import threads
from outroll.stats.kernels import ranges, sorting

LARGEST = np.finfo(float).max


def _sorted_but_one(random, rows):
    scores = np.sort(random.random(rows))
    scores[rows // 2 + 1] = 0.1
    return scores


SHAPES = {
    "probabilities": lambda random, rows: random.random(rows),
    "both signs": lambda random, rows: random.normal(size=rows),
    "float32": lambda random, rows: random.normal(size=rows).astype(np.float32),
    "heavy ties": lambda random, rows: random.normal(size=rows).round(1),
    "light ties": lambda random, rows: random.integers(rows // 3, size=rows) / 7,
    "all tied": lambda random, rows: np.full(rows, 0.3),
    "signed zeros": lambda random, rows: random.choice([-0.0, 0.0, 5e-324, -5e-324], rows),
    "one spike": lambda random, rows: np.where(random.random(rows) < 0.9, 0.5, random.random(rows)),
    "ascending": lambda random, rows: np.sort(random.normal(size=rows).round(2)),
    "descending": lambda random, rows: -np.sort(random.random(rows)),
    "sorted but one": _sorted_but_one,
    "extremes": lambda random, rows: random.choice([-LARGEST, LARGEST, -1e-300, 1e-300, 0], rows),
    "all magnitudes": lambda random, rows: (
        random.normal(size=rows) * 10.0 ** random.integers(-320, 300, rows)
    ),
    "last bits": lambda random, rows: (
        random.choice([-1e200, 1.0, 1e200], rows) * (1 + random.integers(99, size=rows) * 2.0**-52)
    ),
    "confident": lambda random, rows: 1 / (1 + np.exp(-20 * random.normal(size=rows))),
}


def _read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


LAYOUTS = {
    "read-only": _read_only,
    "strided": lambda values: np.stack([values[::-1], values], axis=1)[:, 1],
    "reversed": lambda values: values[::-1].copy()[::-1],
    "swapped bytes": lambda values: values.astype(values.dtype.newbyteorder()),
    "unaligned": lambda values: np.frombuffer(b"x" + values.tobytes(), values.dtype, offset=1),
}

any_score = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([-0.0, 0.0, 0.5, 1])
any_rows = st.lists(st.tuples(any_score, st.booleans()), min_size=1, max_size=80)


def make_rows(shape, rows=6000, share=0.3):
    random = np.random.default_rng(0)
    return SHAPES[shape](random, rows), random.random(rows) < share


def columns(rows):
    scores, is_positive = zip(*rows, strict=True)
    return np.array(scores, float), np.array(is_positive)


def take_path(patch, cores):
    """Send small inputs the way of large ones, on this many threads; with 0, never."""
    patch.setattr(sorting, "COMPILE_FROM_ROWS", 1 if cores else 2**62)
    patch.setattr(sorting, "LOADING_PAYS_AFTER", 1)
    patch.setattr(sorting, "PACK_FROM_ROWS", 2)
    patch.setattr("outroll.machine.chunks.CHUNK_ROWS", 700)
    patch.setattr(ranges, "RANGE_ROWS", 300)
    patch.setattr(threads, "cpu_quota", lambda: None)
    patch.setattr(threads.os, "sched_getaffinity", lambda _: range(cores or 1), raising=False)


@pytest.fixture(scope="class", params=[0, 1, 3], ids=["numpy", "kernels", "three threads"])
def each_path(request):
    with pytest.MonkeyPatch.context() as patch:
        take_path(patch, request.param)
        yield
