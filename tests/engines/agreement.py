"""Synthetic rows, and the check that two engines agree about them."""

import math

import numpy as np
import pyarrow as pa

from outroll.engines.base import Example

ROWS = 24_000  # more distinct scores than an outline keeps, and more than the first rows


def synthetic(rows=ROWS, seed=0, **replaced):
    random = np.random.default_rng(seed)
    bought = random.random(rows) < 0.2
    merit = bought + random.normal(size=rows)
    smooth = 1 / (1 + np.exp(1.5 - merit))
    columns = {
        "id": [f"c{row:06}" for row in range(rows)],
        "bought": np.where(bought, "yes", "no"),
        "smooth": smooth,
        "margin": 3 * merit + random.normal(size=rows),
        "rounded": smooth.round(2),
        "lumpy": np.where(random.random(rows) < 0.9, 0.25, smooth),
        "narrow": 0.5 + smooth * 1e-12,
        "zeros": np.where(random.random(rows) < 0.5, np.copysign(0.0, merit - 1), merit),
        "weight": random.gamma(2, size=rows) * (random.random(rows) < 0.98),
        "copies": random.integers(0, 4, rows),
        "region": random.choice(np.array(["North", "south", "10", "9", None]), rows),
    }
    return pa.table(columns | replaced)


def with_cell(table, column, row, value):
    cells = table[column].to_pylist()
    cells[row] = value
    return table.set_column(table.column_names.index(column), column, pa.array(cells))


def assert_same(found, expected, path="result"):
    """Counts and texts are equal, and floats agree to nine digits."""
    if isinstance(expected, Example):
        found, expected = vars(found), vars(expected)
    if isinstance(expected, dict):
        assert list(found) == list(expected), path
        for key in expected:
            assert_same(found[key], expected[key], f"{path}.{key}")
    elif isinstance(expected, list | tuple):
        assert len(found) == len(expected), path
        for place, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, f"{path}[{place}]")
    elif isinstance(expected, float):
        assert math.isclose(found, expected, rel_tol=1e-9, abs_tol=1e-9), (path, found, expected)
    else:
        assert (type(found), found) == (type(expected), expected), (path, found, expected)


def engine_of(evaluation):
    return evaluation._provenance.engine
