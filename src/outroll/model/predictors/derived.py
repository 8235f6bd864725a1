"""A predictor that first works out further features from the encoded ones."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.model.baselines import TYPICAL_ROWS, Baselines
from outroll.model.container import Arrays, stored_array, typed, under, with_prefix
from outroll.model.features import LARGEST, Floats
from outroll.model.predictors.blend import Blend, load_predictor
from outroll.model.predictors.trees import Trees
from outroll.model.row_buckets import row_hashes
from outroll.model.trained import Predictor
from outroll.stats.calibration.logistic import sigmoid

OPERATIONS = {"sum": np.add, "difference": np.subtract, "product": np.multiply, "ratio": np.divide}
# So few that many combinations share a hash, and none can be read back from it.
_KEY_BITS = 22
# Evenly spaced among the shared ones.
_TRIED_BASELINES = (3, 9, 16, 22, 28)


@dataclass(frozen=True)
class Arithmetic:
    """Of two numbers, either of which may be derived itself."""

    width: ClassVar = 1

    operation: str
    slots: tuple[int, ...]

    def of(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            result = OPERATIONS[self.operation](*(values[slot] for slot in self.slots))
        return np.where(np.abs(result) <= LARGEST, result, np.nan)[np.newaxis]


def keys_of(values: Floats, slots: tuple[int, ...]) -> NDArray[np.int32]:
    """Equal for rows that are alike in those encoded features."""
    hashes = row_hashes((values[slot] for slot in slots), values.shape[1])
    return (hashes >> np.uint64(64 - _KEY_BITS)).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Lookup:
    """Of the training rows that are alike in some features: their rate, and how common they are."""

    width: ClassVar = 2

    slots: tuple[int, ...]
    keys: NDArray[np.int32]  # ascending
    entries: Floats  # (2, keys); any other key has zeros

    def of(self, values: Floats) -> Floats:
        keys = keys_of(values, self.slots)
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return self.entries[:, places] * (self.keys[places] == keys)


Derivation = Arithmetic | Lookup


def extended(values: Floats, derivations: list[Derivation]) -> Floats:
    """The encoded features, followed by the derived ones."""
    whole = np.empty((len(values) + sum(one.width for one in derivations), values.shape[1]))
    whole[: (start := len(values))] = values
    for one in derivations:
        whole[start : start + one.width] = one.of(whole)
        start += one.width
    return whole


@dataclass(frozen=True, eq=False)
class Derived:
    kinds: ClassVar = ("derived",)

    sizes: list[int]  # of the encoded features
    derivations: list[Derivation]
    typical: Floats  # (derived features, TYPICAL_ROWS), ascending
    inner: Predictor

    def probabilities(self, values: Floats) -> Floats:
        return sigmoid(self.log_odds(values))

    def log_odds(self, values: Floats) -> Floats:
        return self.inner.log_odds(extended(values, self.derivations))

    @cached_property
    def _ranges(self) -> list[slice]:
        ends = np.cumsum([len(self.sizes), *(one.width for one in self.derivations)]).tolist()
        return list(map(slice, ends, ends[1:]))

    @cached_property
    def _sources(self) -> list[set[int]]:
        """The encoded features that each derivation rests on."""
        behind = [{slot} for slot in range(len(self.sizes))]
        for one in self.derivations:
            behind += [set().union(*(behind[slot] for slot in one.slots))] * one.width
        return [behind[own.start] for own in self._ranges]

    def shifts(self, values: Floats, baselines: Baselines) -> Floats:
        column_of = np.repeat(
            np.arange(len(baselines.columns)), [c.stop - c.start for c in baselines.columns]
        )
        sources = [np.unique(column_of[list(slots)]).tolist() for slots in self._sources]
        whole, count = extended(values, self.derivations), len(baselines.columns)
        others = extended(baselines.values, self.derivations)
        if not baselines.one_each:
            others[len(values) :] = self.typical
        columns = [*baselines.columns, *self._ranges]
        shifts = self.inner.shifts(whole, Baselines(columns, others, baselines.one_each))
        # Each column that a derivation reads costs a scoring for each baseline that is tried. A
        # lookup may read them all, so for reasons it is replaced as a column is, and they share.
        tried = [others]
        changing = [baselines.one_each or isinstance(one, Arithmetic) for one in self.derivations]
        if not baselines.one_each:
            tried = [others[:, [place]] for place in _TRIED_BASELINES]
        own = self.inner.log_odds(whole) if any(changing) else 0
        for place in sorted(set().union(*compress(sources, changing))):
            changed, shifts[place] = whole.copy(), 0
            for other in tried:
                changed[columns[place]] = other[columns[place]]
                for number in np.flatnonzero(changing):
                    if place in sources[number]:
                        changed[self._ranges[number]] = self.derivations[number].of(changed)
                shifts[place] += (self.inner.log_odds(changed) - own) / len(tried)
        for number in np.flatnonzero(np.logical_not(changing)):
            shifts[sources[number]] += shifts[count + number] / len(sources[number])
        return shifts[:count]

    def save(self) -> tuple[dict[str, Any], Arrays]:
        inner, own = self.inner.save()
        entries, arrays = [], {"typical": self.typical, **with_prefix(0, own)}
        for number, one in enumerate(self.derivations, 1):
            operation = one.operation if isinstance(one, Arithmetic) else "lookup"
            entries.append({"operation": operation, "slots": list(one.slots)})
            if isinstance(one, Lookup):
                arrays |= with_prefix(number, {"keys": one.keys, "entries": one.entries})
        return {"kind": self.kinds[0], "derivations": entries, "inner": inner}, arrays

    @staticmethod
    def load(entry: dict[str, Any], arrays: Arrays, sizes: list[int]) -> "Derived":
        derivations = [
            _load_derivation(one, under(number, arrays))
            for number, one in enumerate(typed(entry["derivations"], list), 1)
        ]
        wider = sizes + [0] * sum(one.width for one in derivations)
        inner = load_predictor((Blend, Trees), entry["inner"], under(0, arrays), wider)
        return Derived(sizes, derivations, stored_array(arrays, "typical"), inner)

    def check(self, sizes: list[int]) -> None:
        if self.typical.shape != (sum(one.width for one in self.derivations), TYPICAL_ROWS):
            raise InputError("damaged-model.shapes")
        for one, own in zip(self.derivations, self._ranges, strict=True):
            if not one.slots or not 0 <= min(one.slots) <= max(one.slots) < own.start:
                raise InputError("damaged-model.feature")


def _load_derivation(entry: dict[str, Any], arrays: Arrays) -> Derivation:
    slots = tuple(typed(slot, int) for slot in typed(entry["slots"], list))
    if entry["operation"] in OPERATIONS and len(slots) == 2:
        return Arithmetic(entry["operation"], slots)
    if entry["operation"] != "lookup":
        raise InputError("newer-model.predictor", name=typed(entry["operation"], str))
    keys, entries = stored_array(arrays, "keys", "int32"), stored_array(arrays, "entries")
    if keys.ndim != 1 or not len(keys) or entries.shape != (Lookup.width, len(keys)):
        raise InputError("damaged-model.shapes")
    if (keys[1:] <= keys[:-1]).any() or not (np.abs(entries) <= LARGEST).all():
        raise InputError("damaged-model.range")
    return Lookup(slots, keys, entries)
