"""Free text as a sum over its terms. A term is a word, or two that follow each other.

A word has parts: itself, and its pieces of a few letters, which carry over to other spellings and
endings. A pair has only itself. Parts are known by their hashes alone.
"""

import unicodedata
import zlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.model.container import Arrays, stored_array
from outroll.tables.cells import arrow

Floats = NDArray[np.float64]
Index = NDArray[np.intp]

# Saved models depend on all of these.
_MOST_CHARACTERS = 5_000
_BITS = 22
_PIECES = (3, 4, 5)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_PIECES_STRENGTH = 1.25
# These scripts put no space between words, so each of their characters counts as one.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_ALONE = rf"([{UNSPACED}\p{{So}}!?]\pM*)"
_BETWEEN = r"[^\pL\pM\pN\p{So}!?']+|\B'|'\B"
_ROWS_PER_BLOCK = 20_000


@dataclass(frozen=True, eq=False)
class Terms:
    """Those of some texts. Words are numbered first, and then pairs."""

    count: int  # of the texts
    words: list[str]
    pairs: Index  # (2, pairs)
    # Which text has which term, each once. A text's terms are in one order, whatever the others.
    rows: Index
    terms: Index
    # Which term has which part, and how strongly.
    owners: Index
    hashes: NDArray[np.int32]
    strengths: Floats

    def __len__(self) -> int:
        return len(self.words) + self.pairs.shape[1]

    @staticmethod
    def of(texts: pa.Array) -> "Terms":
        rows, tokens, words = _words_of(texts)
        follows = rows[1:] == rows[:-1]
        codes, paired = np.unique((tokens[:-1] * len(words) + tokens[1:])[follows], False, True)
        pairs, width = np.array(np.divmod(codes, max(len(words), 1))), len(words) + len(codes) + 1
        cells = np.append(rows, rows[1:][follows]) * width + np.append(tokens, len(words) + paired)
        cells = np.sort(cells)
        cells = cells[np.diff(cells, prepend=-1) > 0]

        whole = np.array([zlib.crc32(word.encode()) for word in words], np.uint64)
        owners, pieces = _pieces_of(words)
        shares = _PIECES_STRENGTH / np.sqrt(np.bincount(owners)[owners])
        hashes = np.concatenate([whole, (whole[pairs[0]] * _MIXER) ^ whole[pairs[1]], pieces])
        return Terms(
            *(len(texts), words, pairs, *np.divmod(cells, width)),
            owners=np.append(np.arange(width - 1), owners),
            hashes=(hashes * _MIXER >> np.uint64(64 - _BITS)).astype(np.int32),
            strengths=np.append(np.ones(width - 1), shares),
        )

    def lengths(self, sizes: Floats) -> Floats:
        """Of each text, given each part's size. One more keeps a lone word from saying all."""
        squares = np.bincount(self.owners, sizes**2, len(self))
        return np.sqrt(np.bincount(self.rows, squares[self.terms], self.count) + 1)

    def spelled(self, term: int) -> str:
        places = [term] if term < len(self.words) else self.pairs[:, term - len(self.words)]
        words = [self.words[place] for place in places]
        is_unspaced = all(unicodedata.category(word[0]) == "Lo" for word in words) and all(
            sum(unicodedata.category(letter)[0] == "L" for letter in word) == 1 for word in words
        )
        return unicodedata.normalize("NFC", ("" if is_unspaced else " ").join(words))


def _words_of(texts: pa.Array) -> tuple[Index, Index, list[str]]:
    """Each word's text and its number, and the distinct words in sorted order."""
    cut = pc.utf8_slice_codeunits(texts, 0, _MOST_CHARACTERS)
    chunks = pc.utf8_split_whitespace(pc.replace_substring(cut, "’", "'"))
    # Patterns are slow, so they see each distinct run of characters once.
    of_chunk, distinct = arrow.encode(chunks.flatten())
    plain = pc.utf8_lower(pc.utf8_normalize(distinct, "NFKD"))
    plain = pc.replace_substring_regex(plain, _BETWEEN, " ")
    split = pc.ascii_split_whitespace(pc.replace_substring_regex(plain, _ALONE, r" \1 "))
    split = split.take(arrow.from_numpy(of_chunk))
    rows = arrow.to_numpy(chunks.value_parent_indices())[
        arrow.to_numpy(split.value_parent_indices())
    ]
    tokens, found = arrow.encode(split.flatten())
    words, order = found.to_pylist(), arrow.to_numpy(pc.sort_indices(found))
    is_word = np.array([bool(word) for word in words], bool)
    order, is_kept = order[is_word[order]], is_word[tokens]
    number = np.zeros(len(words), np.intp)
    number[order] = np.arange(len(order))
    return rows[is_kept].astype(np.intp), number[tokens[is_kept]], [words[at] for at in order]


def _pieces_of(words: list[str]) -> tuple[Index, NDArray[np.uint64]]:
    """Each piece's word and its hash. A space marks either end of a word."""
    letters = np.frombuffer("".join(f" {word} " for word in words).encode("utf-32-le"), "<u4")
    owner = np.repeat(np.arange(len(words)), [len(word) + 2 for word in words])
    owners, pieces, hashes = [], [], letters.astype(np.uint64)
    for length in range(2, max(_PIECES) + 1):
        hashes = hashes[:-1] * _MIXER ^ letters[length - 1 :]
        if length in _PIECES:
            is_inside = owner[: len(hashes)] == owner[length - 1 :]
            owners.append(owner[: len(hashes)][is_inside])
            pieces.append(hashes[is_inside])
    return np.concatenate(owners), np.concatenate(pieces)


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The parts that a model knows."""

    hashes: NDArray[np.int32]  # ascending
    rarities: Floats
    weights: Floats

    def scores(self, texts: pa.Array) -> Floats:
        scores = np.zeros(len(texts))
        for start in range(0, len(texts), _ROWS_PER_BLOCK):
            terms = Terms.of(texts[start : start + _ROWS_PER_BLOCK])
            scores[start : start + terms.count] = np.bincount(
                terms.rows, self.pulls(terms), terms.count
            )
        return scores

    def pulls(self, terms: Terms) -> Floats:
        """What each term of each text adds to its score."""
        places = np.searchsorted(self.hashes, terms.hashes).clip(max=len(self.hashes) - 1)
        sizes = terms.strengths * self.rarities[places] * (self.hashes[places] == terms.hashes)
        sums = np.bincount(terms.owners, sizes * self.weights[places], len(terms))
        return sums[terms.terms] / terms.lengths(sizes)[terms.rows]

    @staticmethod
    def load(arrays: Arrays) -> "Lexicon":
        hashes = stored_array(arrays, "hashes", "int32")
        numbers = [stored_array(arrays, name) for name in ("rarities", "weights")]
        if not len(hashes) or any(one.shape != (len(hashes),) for one in (hashes, *numbers)):
            raise InputError("damaged-model.shapes")
        if (hashes[1:] <= hashes[:-1]).any() or not (np.abs(numbers) <= 1e30).all():
            raise InputError("damaged-model.range")
        return Lexicon(hashes, *numbers)
