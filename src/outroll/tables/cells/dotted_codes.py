"""Codes such as the diagnoses 250.0 and 250.00, which as numbers would be one."""

import re

import numpy as np
import pyarrow as pa

from outroll.tables.cells import arrow
from outroll.tables.cells.categories import Categories, category_key, count_codes

_ZEROS = re.compile(r"\d+(\.0+|,00?)")
_FRACTION = re.compile(r"\w*\d[.,]0*[1-9]\d*")


def exact_key(name: str) -> str:
    return name.strip().replace(",", ".") if _ZEROS.fullmatch(name.strip()) else category_key(name)


def zeros_count(cells: pa.ChunkedArray) -> bool:
    """Beside 345.1, or beside 250.00, the zero of 250.0 is a digit. Beside 250 alone it is not."""
    if not arrow.is_text(cells.type):
        return False
    texts = [(text or "").strip() for text in arrow.encode(cells)[1].to_pylist()]
    zeroed = {exact_key(text) for text in texts if _ZEROS.fullmatch(text)}
    has_twins = len(set(map(category_key, zeroed))) < len(zeroed)
    return bool(zeroed) and (has_twins or any(map(_FRACTION.fullmatch, texts)))


def with_zeros(merged: Categories, cells: pa.ChunkedArray) -> Categories:
    """The `merged` categories of those cells, parted again by their zeros."""
    if not arrow.is_text(cells.type):
        return merged
    spellings, distinct = arrow.encode(cells)
    names, codes = list(merged.names), merged.codes.copy()
    code_of_spelling = [-1] * (len(distinct) + 1)
    added: dict[str, int] = {}
    for place, text in enumerate(distinct.to_pylist()):
        if _ZEROS.fullmatch(text := (text or "").strip()):
            code_of_spelling[place] = added.setdefault(exact_key(text), len(names) + len(added))
    parted = np.array(code_of_spelling, np.int32)[spellings]
    codes[parted >= 0] = parted[parted >= 0]
    names += added
    used = sorted(np.flatnonzero(count_codes(codes, len(names))), key=names.__getitem__)
    recoded = np.full(len(names) + 1, -1, np.int32)
    recoded[used] = np.arange(len(used))
    return Categories(recoded[codes], [names[code] for code in used])
