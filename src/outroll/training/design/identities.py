"""Which rows are the same customer, or copies of one row."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.engines.passes.rows import Rows
from outroll.messages.errors import InputError
from outroll.model.row_buckets import row_hashes
from outroll.tables.cells import arrow
from outroll.tables.cells.categories import is_missing_word
from outroll.tables.names import looks_like_id, name_words
from outroll.tables.snapshots.headings import customer_column
from outroll.tables.table import Table
from outroll.training.splits import Index, Mask

_PERSON = (
    r"(customer|cust|client|user|patient|member|account|person|subject|participant|visitor"
    r"|subscriber|donor|employee|student|borrower|applicant|policy ?holder|household|hh|family"
    r"|kunden?|haushalts?|mitglieds?|patienten|cliente|foyer|hogar)"
)
_CODE = r"(id|uuid|guid|key|no|nr|num|number|nummer|numero|code|ref)"
_WHO = re.compile(
    rf"{_CODE}? ?(de )?{_PERSON} ?{_CODE}?|id|uuid|guid|(\w+ )?e? ?mail( ?adresse| ?address)?"
    r"|courriel|correo|iban|(phone|telefon|mobile) ?(number|nummer)?|user ?name"
)
# What new customers share with earlier ones.
_TRAIT = re.compile(
    r"zip|plz|post|city|town|region|state|country|district|area|\bort\b|product|produkt|item|sku"
    r"|arti[ck]|store|shop|branch|filiale|campaign|categor|channel|plan|tarif|agent|depart|dept"
    r"|ticket"
    r"|type|brand|model|role|manager|mgr|seller|vendor|supplier|merchant|employer|school|hospital"
)
# A number for each row, which two rows of one customer do not share.
_OF_A_ROW = re.compile(
    r"order|invoice|transaction|txn|visit|call|claim|record|line|row|index|idx|unnamed|^$|bestell"
)
_ADDRESS = r"^\s*[^@\s]+@[^@\s]+\.\w+\s*$"

# Fewer repeats than these move no figure: of all rows for an ID, and of either class for copies.
_REPEATS_THAT_MATTER, _COPIES_THAT_MATTER = 0.02, 0.04
_FEWEST_CUSTOMERS = 20
_SAMPLE_ROWS = 20_000
# What holds in this share of the pairs of rows holds, but for slips.
_FIXED = 0.9
# A value stands for "unknown" if it has this share of the rows, and this many times the usual.
_PLACEHOLDER_SHARE, _PLACEHOLDER_TIMES = 0.05, 10
# Of the agreement in the label that chance leaves to be had, what pairs of rows must reach.
_ALIKE, _OF_ONE_MIND, _STANDARD_ERRORS = 0.15, 0.45, 4


class Identity(NamedTuple):
    clusters: Index
    column: str | None  # None for copies
    in_doubt: bool = False
    # Those that only name a customer, and so teach nothing.
    naming: tuple[str, ...] = ()


def find_identity(
    rows: Rows,
    columns: Sequence[str],
    traits: Collection[str],
    ids: Collection[str],
    rng: np.random.Generator,
) -> Identity | None:
    """The user has said that `ids` name a customer, and has ended any doubt about `traits`."""
    table = rows.as_table()
    ids = {*ids, *filter(None, [customer_column(table.columns)])}
    named = [c for c in columns if c in ids or _says_who(table, c)]
    codes = {column: _customers(table, column) for column in named}
    if repeating := [c for c in named if _are_customers(codes[c], c in ids or looks_like_id(c))]:
        coarsest = min(repeating, key=lambda column: codes[column].max())
        clusters = _linked([codes[column] for column in repeating])
        if (codes[coarsest] < 0).mean() > _REPEATS_THAT_MATTER:
            clusters = _with_guests(clusters, table, [c for c in columns if c not in named])
        return Identity(clusters, coarsest, naming=tuple(c for c in repeating if c not in traits))
    unique = [
        column
        for column in columns
        if (column in named or looks_like_id(column) or name_words(column) == "name")
        and _repeated(_codes(table.cells(column))).mean() < _REPEATS_THAT_MATTER
    ]
    others = [column for column in columns if column not in unique]
    try:
        if all(map(numbers_rows, unique)):
            return _by_evidence(rows, others, traits, _ALIKE, rng) or _copies(rows, others)
        # However alike two rows are, they are different people. But people may share a home.
        return _by_evidence(rows, others, traits, _OF_ONE_MIND, rng)
    except InputError:  # Choosing the features refuses such a column, if it is to be learnt from.
        return None


def outcome_is_fixed(clusters: Index, is_positive: Mask) -> bool:
    """Whether a customer's rows repeat one outcome, and are no new chances to buy."""
    sizes, positives = np.bincount(clusters), np.bincount(clusters, is_positive)
    rarer = positives if is_positive.mean() <= 0.5 else sizes - positives
    shown = (sizes > 1) & (rarer > 0)
    return bool(shown.any() and (rarer == sizes)[shown].mean() >= 0.9)


def may_say_who(table: Table, column: str, is_code: bool) -> bool:
    """A code does, unless it is a product's or a store's."""
    return _says_who(table, column) or (is_code and not _TRAIT.search(name_words(column)))


def numbers_rows(column: str) -> bool:
    return _OF_A_ROW.search(name_words(column)) is not None


def _says_who(table: Table, column: str) -> bool:
    if _WHO.fullmatch(name_words(column)):
        return True
    try:
        head = table.first(200).cells(column)
    except InputError:
        return False
    if not arrow.is_text(head.type) or head.null_count == len(head):
        return False
    return bool(arrow.matches(arrow.as_text(head).drop_null(), _ADDRESS).mean() > 0.8)


def _codes(cells: pa.ChunkedArray) -> Index:
    """Equal for equal cells, and −1 for an empty one."""
    plain = arrow.as_text(cells) if pa.types.is_nested(cells.type) else cells
    return arrow.encode(plain)[0].astype(np.intp)


def _customers(table: Table, column: str) -> Index:
    """Like `_codes`, whatever the spelling, and −1 for a placeholder too."""
    cells = table.cells(column)
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(arrow.as_text(cells)))
    codes, distinct = arrow.encode(texts if arrow.is_text(cells.type) else arrow.as_text(cells))
    sizes = np.bincount(codes[codes >= 0], minlength=len(distinct))
    usual = np.median(sizes) if len(sizes) else 0
    is_unknown = np.append(
        sizes > max(_PLACEHOLDER_SHARE * len(codes), _PLACEHOLDER_TIMES * usual), True
    )
    for code in np.argsort(-sizes, kind="stable")[:5].tolist():
        is_unknown[code] |= is_missing_word(distinct[code].as_py() or "")
    return np.where(is_unknown[codes], -1, codes)


def _repeated(codes: Index) -> Mask:
    return (np.bincount(codes + 1)[codes + 1] > 1) & (codes >= 0)


def _are_customers(codes: Index, is_an_id: bool) -> bool:
    """Under "Household" may stand its size, and under "Email" whether she wants any."""
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    is_varied = np.count_nonzero(sizes > 1) > 5 if is_an_id else _are_varied(sizes)
    return bool(is_varied and _repeated(codes).mean() >= _REPEATS_THAT_MATTER)


def _are_varied(sizes: Index) -> bool:
    return bool(np.count_nonzero(sizes) >= _FEWEST_CUSTOMERS and sizes.max() < sizes.sum() / 5)


def _linked(codes: Sequence[Index]) -> Index:
    """Rows that share any of the codes, directly or through other rows. Others stand alone."""
    if len(codes) == 1:
        own = np.where(codes[0] < 0, -1 - np.arange(len(codes[0])), codes[0])
        return np.unique(own, return_inverse=True)[1]
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    first, second = np.hstack([_pairs(one) for one in codes])
    links = coo_matrix((np.ones(len(first)), (first, second)), (len(codes[0]),) * 2)
    return connected_components(links, directed=False)[1]


def _with_guests(clusters: Index, table: Table, columns: Sequence[str]) -> Index:
    """A row without an ID joins the customer whom its lasting traits describe, if they tell."""
    pairs, every = _pairs(clusters), [_codes(table.cells(column)) for column in columns]
    lasting = [codes for codes in every if np.equal(*codes[pairs]).mean() > _FIXED]
    traits = _together(lasting, len(clusters))
    known = _repeated(clusters)
    tell_apart = len(np.unique(traits[known])) > _FIXED * len(np.unique(clusters[known]))
    return _linked([clusters, traits]) if tell_apart else clusters


def _together(codes: Iterable[Index], rows: int, wanted: Sequence[Mask] = ()) -> Index:
    """Equal where all the codes are. It stops once too few of any `wanted` rows have a twin."""
    groups = np.zeros(rows, np.intp)
    for one in codes:
        groups = _codes(pa.chunked_array([arrow.from_numpy(groups * (one.max() + 2) + one + 1)]))
        if wanted and not _has_copies(groups, wanted):
            break
    return groups


def _has_copies(groups: Index, sides: Sequence[Mask]) -> bool:
    is_twin = _repeated(groups)
    return max(is_twin[side].mean() for side in sides) >= _COPIES_THAT_MATTER


def _pairs(codes: Index) -> Index:
    """Each row and the next one with its code, as (2, pairs)."""
    order = np.argsort(codes, kind="stable")
    are_same = (np.diff(codes[order]) == 0) & (codes[order[1:]] >= 0)
    return np.array([order[:-1][are_same], order[1:][are_same]])


def _agreement(pairs: Index, is_positive: Mask) -> tuple[float, float]:
    """Cohen's kappa of the two rows' labels, and its standard error if they are unrelated."""
    labels = is_positive[pairs]
    if not labels.size:
        return 0.0, 1.0
    spread = max(float(labels.var()), float(is_positive.var()))
    centred = labels - is_positive.mean()
    return float((centred[0] * centred[1]).mean() / spread), pairs.shape[1] ** -0.5


def _by_evidence(
    rows: Rows,
    columns: Sequence[str],
    traits: Collection[str],
    least: float,
    rng: np.random.Generator,
) -> Identity | None:
    """Under any name: rows that share its value share the label, and some other varied column."""
    some = rows.take(rng.permutation(len(rows))[:_SAMPLE_ROWS])
    table = some.as_table()

    @cache
    def codes(column: str) -> Index:
        return _codes(table.cells(column))

    def fixes(pairs: Index, column: str) -> bool:
        first, second = codes(column)[pairs]
        return _are_varied(np.bincount(codes(column) + 1)) and (first == second).mean() > _FIXED

    found = []
    for column in (
        one for one in columns if one not in traits and not _TRAIT.search(name_words(one))
    ):
        pairs = _pairs(codes(column))
        alike, error = _agreement(pairs, some.is_positive)
        if alike < max(least, _STANDARD_ERRORS * error) or not fixes(pairs, column):
            continue
        if table.kind(column) == "number":  # An amount that tells is shared with its neighbours.
            order = np.argsort(table.numbers(column), kind="stable")
            apart = np.array([order[:-1], order[1:]])[:, np.diff(codes(column)[order]) != 0]
            nearby, its_error = _agreement(apart, some.is_positive)
            if alike - nearby < max(_ALIKE, _STANDARD_ERRORS * np.hypot(error, its_error)):
                continue
        elif table.kind(column) != "text":
            continue
        fixed = [other for other in columns if other != column and fixes(pairs, other)]
        are_copies = np.mean([np.equal(*codes(one)[pairs]) for one in columns], 0) == 1
        if fixed and are_copies.mean() < 0.5:
            found.append((len(fixed), table.kind(column) == "text", column))
    if not found:
        return None
    _, is_text, column = max(found, key=lambda entry: entry[:2])
    clusters = _linked([_customers(rows.as_table(), column)])
    return Identity(clusters, column, in_doubt=True, naming=(column,) * is_text)


def _copies(rows: Rows, columns: Sequence[str]) -> Identity | None:
    """Rows that are alike in all columns, or in all but one such as the date of an export."""
    table, sides = rows.as_table(), (rows.is_positive, ~rows.is_positive)
    codes = cache(lambda column: _codes(table.cells(column)))
    # All but one column hold one of the halves whole.
    halves = (_together(map(codes, columns[at::2]), len(rows), sides) for at in (0, 1))
    if not columns or not any(_has_copies(half, sides) for half in halves):
        return None
    # A sum of hashes lets each column be taken out again.
    hashes = {column: _hashed(codes(column), place) for place, column in enumerate(columns)}
    whole, found = reduce(np.add, hashes.values()), []
    # A column that never repeats is an ID under any name, and tells twins apart.
    repeating = (one for one in columns if _repeated(codes(one)).mean() >= _REPEATS_THAT_MATTER)
    for differing in (None, *repeating):
        key = whole if differing is None else whole - hashes[differing]
        groups = _codes(pa.chunked_array([arrow.from_numpy(key)]))
        alike = (codes(column) for column in columns if column != differing)
        if _has_copies(groups, sides) and _are_copies(groups, alike, rows.is_positive):
            found.append(groups)
    return Identity(min(found, key=np.max), None) if found else None


def _hashed(codes: Index, place: int) -> NDArray[np.uint64]:
    return row_hashes([np.full(len(codes), float(place)), codes.astype(np.float64)], len(codes))


def _are_copies(groups: Index, codes: Iterable[Index], is_positive: Mask) -> bool:
    """Where columns are coarse, strangers are alike too. But they are no more so than by chance."""
    alike, error = _agreement(_pairs(groups), is_positive)
    sizes = np.bincount(groups)
    if alike < max(_OF_ONE_MIND, _STANDARD_ERRORS * error) or not _are_varied(sizes):
        return False
    by_chance = math.prod(np.square(np.bincount(one + 1) / len(one)).sum() for one in codes)
    return bool(sizes @ (sizes - 1) > 2 * by_chance * len(groups) ** 2)
