"""The feature that a column of words or codes makes, or why it makes none."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.evaluation.trained.summary import Unfit
from outroll.messages.errors import Finding
from outroll.model.features import (
    FEWEST_SHARING,
    TRUTH_VALUES,
    CategoryFeature,
    Feature,
)
from outroll.tables.cells import arrow
from outroll.tables.cells.categories import category_key, is_missing_word
from outroll.tables.cells.dotted_codes import with_zeros, zeros_count
from outroll.tables.cells.spelling.numbers import is_number
from outroll.tables.names import looks_like_postcode
from outroll.tables.table import Table
from outroll.training.splits import Index, Mask

_FEW_VALUES = 30
_MOST_VALUES = 250
_CLUSTERS_A_SHARER = 15


def sign_of_codes(table: Table, column: str) -> Finding | None:
    """Digits such as 01234 that keep coming back are a code, like a postcode, and no amount."""
    cells = table.cells(column)
    if looks_like_postcode(column) and not (np.nan_to_num(table.numbers(column)) % 1).any():
        sign = Finding("read-as-category.postcode", column=column)
    elif arrow.is_text(cells.type) and _are_padded(table.sampled_texts(column, 2000)):
        sign = Finding("read-as-category.zeros", column=column)
    else:
        return None
    distinct, filled = pc.count_distinct(cells).as_py(), len(cells) - cells.null_count
    return sign if distinct <= max(_FEW_VALUES, filled / 2) else None


def _are_padded(sample: Sequence[str | None]) -> bool:
    texts = [text.strip() for text in sample if text and not is_missing_word(text)]
    return all(map(str.isdecimal, texts)) and any(t[0] == "0" and len(t) > 1 for t in texts)


def words_among_numbers(table: Table, column: str) -> Iterator[Finding]:
    texts = {text.strip() for text in table.sampled_texts(column, 5000) if text}
    texts = {text for text in texts if not is_missing_word(text)}
    words = sorted(text for text in texts if not is_number(text))
    if 0 < len(words) <= 3 and len(texts) > _FEW_VALUES:
        yield Finding("not-numbers", column=column, cells=words)


def _are_uneven_truths(names: Sequence[str]) -> bool:
    """True or blank, say, or 1, 0 and "unknown". A plain yes and no match anyway."""
    keys = set(map(category_key, names))
    if keys & {"true", "false"}:
        return len(keys) != 2 or not keys <= {"true", "false"}
    return keys > {"0", "1"} and not any(key[0].isdecimal() for key in keys - {"0", "1"})


def are_shared(codes: NDArray[np.integer], size: int, clusters: Index | None) -> Mask:
    """Which codes may be named, since they cannot be one customer's. A code of −1 is none."""
    is_shared = np.bincount(codes + 1, minlength=size + 1)[1:] >= FEWEST_SHARING
    if clusters is None:
        return is_shared
    # A few large clusters, such as hospitals, are no persons.
    count = int(np.count_nonzero(np.bincount(clusters)))
    needed = min(FEWEST_SHARING, count // _CLUSTERS_A_SHARER)
    pairs = np.unique(clusters * np.int64(size + 1) + codes + 1)
    return is_shared & (np.bincount(pairs % (size + 1), minlength=size + 1)[1:] >= needed)


def category_feature(
    table: Table,
    column: str,
    kept: bool,
    findings: list[Finding],
    is_learnt: bool = True,
    clusters: Index | None = None,
) -> Feature | Unfit:
    sample = table.sampled_texts(column, 5000)
    texts = [text for text in sample if text]
    wordy = sum(" " in text.strip() for text in texts) > len(texts) / 2
    mostly_filled = len(texts) > 0.95 * len(sample)
    # Settled from the sample, so that millions of different texts are never tallied.
    if mostly_filled and len(texts) >= 10 and len(set(texts)) > 0.95 * len(texts):
        return Unfit.FREE_TEXT if wordy else Unfit.TOO_MANY if kept else Unfit.AN_ID

    categories, cells = table.typed_categories(column), table.cells(column)
    if exact := zeros_count(cells):
        categories = with_zeros(categories, cells)
    counts = np.bincount(categories.codes + 1, minlength=len(categories.names) + 1)
    empty, counts = int(counts[0]), counts[1:]
    if len(counts) + (empty > 0) < 2:
        return Unfit.EMPTY if empty else Unfit.CONSTANT

    commonest = np.argsort(-counts, kind="stable")[:_MOST_VALUES]
    is_named = are_shared(categories.codes, len(counts), clusters)[commonest]
    if len(counts) <= _FEW_VALUES:  # A yes or a no points to nobody.
        is_named |= [category_key(categories.names[code]) in TRUTH_VALUES for code in commonest]
        is_named |= not is_learnt
    common = np.sort(commonest[is_named])
    if counts[common].sum() < 0.1 * counts.sum():
        if mostly_filled:
            return Unfit.FREE_TEXT if wordy else Unfit.TOO_MANY
        common = common[:0]
    if len(counts) - len(common) > 1:
        key = "many-categories.pooled" if len(common) else "many-categories.filled-in"
        findings.append(Finding(key, column=column, count=len(counts), named=len(common)))
    names = tuple(categories.names[code] for code in common)
    truths = len(counts) <= _FEW_VALUES and _are_uneven_truths(names)
    pooled, hashed = len(common) < len(counts), is_learnt and 0 < len(common) < len(counts) - 1
    return CategoryFeature(column, names, pooled, not empty, truths, exact, hashed=hashed)
