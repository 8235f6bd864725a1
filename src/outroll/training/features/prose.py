"""Tells free text from names, addresses and codes."""

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from outroll.messages.errors import InputError
from outroll.model.features import FEWEST_SHARING
from outroll.model.words import UNSPACED
from outroll.tables.cells import arrow
from outroll.tables.names import looks_like_id, name_words
from outroll.tables.table import Table

_FEWEST_TEXTS = 40
_NAMES_OR_PLACES = re.compile(
    r"(^| )((first|last|full|sur|vor|nach)?name|nom|nombre|addr|address|adresse|anschrift"
    r"|direcci[oó]n|street|stra(ss|ß)e|e? ?mail|url|phone)( line)?$|姓名|氏名|名前|地址|住所"
)


def is_prose(table: Table, column: str, kept: bool) -> bool:
    """If the column is `kept`, any words will do that seldom repeat."""
    try:
        if table.kind(column) != "text":
            return False
    except InputError:
        return False
    texts = [text for text in table.sampled_texts(column, 5000) if text and text.strip()]
    rare = [
        text for text, rows in Counter(texts).items() for _ in range(rows * (rows < FEWEST_SHARING))
    ]
    if len(set(rare)) < _FEWEST_TEXTS or len(rare) < len(texts) / 3:
        return False
    cells = arrow.from_texts(rare[:: 1 + len(rare) // 500])

    def count(pattern: str) -> np.ndarray:
        return arrow.to_numpy(
            pc.count_substring_regex(pc.binary_join_element_wise("", cells, " "), pattern)
        )

    # Two characters of an unspaced script are about one word.
    words = count(rf"\s[^\pL\s]?[^\PL{UNSPACED}]") + count(f"[{UNSPACED}]") / 2
    if kept:
        return bool(words.mean() > 1.5)
    if looks_like_id(column) or _NAMES_OR_PLACES.search(name_words(column)):
        return False
    is_titled = count(r"\s[^\pL\s]?\p{Lu}\p{Ll}").sum() > 0.6 * words.sum()
    is_numbered = (count(r"\pN") > 0).mean() > 0.8 and words.mean() < 8
    # Names are all of about one length.
    is_wordy = words.mean() >= 4 or (words.mean() >= 2 and words.std() >= 1.2)
    return bool(is_wordy and not is_titled and not is_numbered)
