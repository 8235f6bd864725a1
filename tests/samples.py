"""Synthetic samples, and slow, plain ways to the right answers."""

import numpy as np
import pytest
from hypothesis import strategies as st


def scored(rows, seed=0, share=0.3, separation=1.2, decimals=None):
    """Labels, and the true probability of each given a normal marker."""
    rng = np.random.default_rng(seed)
    labels = rng.random(rows) < share
    labels[:4] = True, True, False, False
    marker = rng.normal(size=rows) + separation * labels
    scores = 1 / (1 + np.exp(separation * (separation / 2 - marker)) * (1 - share) / share)
    return labels, scores if decimals is None else scores.round(decimals)


def blurred(scores, seed=1):
    """A weaker model of the same rows."""
    return (scores + np.random.default_rng(seed).random(len(scores))) / 2


def bike_shop():
    """3,000 scores that give TP 119, FN 181, FP 112 and TN 2,588 at 0.5."""
    rng = np.random.default_rng(0)
    parts = [(119, 0.5), (181, 0), (112, 0.5), (2588, 0)]
    scores = np.concatenate([start + rng.random(rows) / 2 for rows, start in parts])
    return np.arange(3000) < 300, scores


@st.composite
def tied_samples(draw, models=1, most=24):
    """Few rows, at least two of each class, and many ties."""
    labels = [True, True, False, False, *draw(st.lists(st.booleans(), max_size=most - 4))]
    tenths = st.lists(st.integers(0, 10), min_size=len(labels), max_size=len(labels))
    return np.array(labels), *(np.array(draw(tenths)) / 10 for _ in range(models))


def pair_credits(labels, scores):
    """1, ½ or 0 for every pair of a positive (row) and a negative (column)."""
    return (np.sign(scores[labels][:, None] - scores[~labels]) + 1) / 2


def delong_variance(credits):
    return sum(credits.mean(axis=1 - axis).var(ddof=1) / credits.shape[axis] for axis in (0, 1))


def confusion(labels, scores, threshold, weights=1):
    flagged = scores >= threshold
    cells = labels & flagged, ~labels & flagged, labels & ~flagged, ~labels & ~flagged
    return {
        key: (c * weights).sum() for key, c in zip(("tp", "fp", "fn", "tn"), cells, strict=True)
    }


def leaves(document, path=""):
    """A nested result as {path: value}."""
    if not isinstance(document, dict | list):
        return {path: document}
    items = document.items() if isinstance(document, dict) else enumerate(document)
    return {k: v for key, part in items for k, v in leaves(part, f"{path}/{key}").items()}


def assert_same(first, second, but=("/origin",)):
    """Every leaf of two results agrees, except under paths that hold one of `but`."""
    first, second = (
        {path: value for path, value in leaves(d).items() if not any(s in path for s in but)}
        for d in (first, second)
    )
    assert first.keys() == second.keys()
    differing = {
        path: (value, second[path])
        for path, value in first.items()
        if value != second[path] and value != pytest.approx(second[path], rel=1e-9, abs=1e-9)
    }
    assert not differing


def codes(evaluation):
    return {finding.code for finding in evaluation.findings}
