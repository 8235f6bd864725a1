"""What the rows that a model knows looked like, as counts alone."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outroll.messages.errors import InputError
from outroll.model.container import stored_number, typed
from outroll.model.encoding import encoded_from, encoded_ranges, raw_values
from outroll.model.features import CategoryFeature, Feature, Floats
from outroll.model.row_buckets import Buckets
from outroll.stats.tally.outline import ladder

_BANDS = 100
_MOST_ROWS = 2**53


@dataclass(frozen=True)
class Counts:
    """How many rows lie in each band, and last how many are empty.

    A band of numbers reaches from above the top before it up to its own. A category has no tops:
    its bands are its codes.
    """

    tops: tuple[float, ...]
    rows: tuple[int, ...]

    @staticmethod
    def of_numbers(numbers: Floats, tops: Floats | None = None) -> "Counts":
        present = np.sort(numbers[~np.isnan(numbers)])
        tops = _percentiles(present) if tops is None else tops
        rows = np.diff(np.searchsorted(present, tops, side="right"), prepend=0)
        return Counts(tuple(tops.tolist()), (*rows.tolist(), len(numbers) - len(present)))

    @property
    def empty_share(self) -> float:
        return self.rows[-1] / sum(self.rows)

    @property
    def other_share(self) -> float:
        """Of a category's filled cells, the share with a value that has no name."""
        return self.rows[-2] / max(sum(self.rows[:-1]), 1)

    def evenly_spaced_bands(self, count: int) -> NDArray[np.intp]:
        """The bands of `count` rows that are evenly spaced among all."""
        places = (np.arange(count) + 0.5) / count * sum(self.rows)
        return np.searchsorted(np.cumsum(self.rows, dtype=np.float64), places)

    def evenly_spaced_numbers(self, count: int) -> Floats:
        """Among the filled cells."""
        return np.array(self.tops)[Counts(self.tops, self.rows[:-1]).evenly_spaced_bands(count)]

    @staticmethod
    def load(entry: dict[str, Any], codes: int = 0) -> "Counts":
        tops = tuple(map(stored_number, typed(entry["tops"], list)))
        rows = tuple(typed(count, int) for count in typed(entry["rows"], list))
        if len(rows) != (codes or len(tops) + 1) or (codes and tops) or (np.diff(tops) <= 0).any():
            raise InputError("damaged-model.profile")
        if min(rows) < 0 or not 0 < sum(rows) < _MOST_ROWS:
            raise InputError("damaged-model.range")
        return Counts(tops, rows)


def typical_encoded(feature: Feature, counts: Counts, rows: int) -> Floats:
    """So many encoded values of a feature, evenly spaced among those that were counted."""
    bands = counts.evenly_spaced_bands(rows)
    is_category = isinstance(feature, CategoryFeature)
    raw = bands.astype(np.float64) if is_category else np.array([*counts.tops, np.nan])[bands]
    return np.array(encoded_from(feature, raw))


def _percentiles(ascending: Floats) -> Floats:
    """Distinct values that occur. The last is the highest, so that every row has a band."""
    ranks = np.ceil(np.arange(1, _BANDS + 1) * len(ascending) / _BANDS).astype(np.intp) - 1
    return np.unique(ascending[ranks]) if len(ascending) else ascending


def score_tops(scores: Floats) -> Floats:
    """Percentiles, and ever narrower bands towards both ends, where a rare class lies."""
    return np.unique(np.sort(scores)[ladder(len(scores), _BANDS) - 1])


@dataclass(frozen=True)
class Clustering:
    """How many times clusters raise the variance of each thing that is counted."""

    columns: tuple[float, ...]
    score: float
    outcome: float

    @staticmethod
    def load(entry: dict[str, Any], columns: int) -> "Clustering":
        *each, score, outcome = map(
            stored_number, [*typed(entry["columns"], list), entry["score"], entry["outcome"]]
        )
        if len(each) != columns or min(*each, score, outcome) < 1:
            raise InputError("damaged-model.profile")
        return Clustering(tuple(each), score, outcome)


@dataclass(frozen=True)
class Profile:
    columns: tuple[Counts, ...]  # of the rows that the model was fitted to, one for each feature
    # The held-out scores of each class, in the same bands.
    positives: Counts
    negatives: Counts
    # The fitted rows by their hashes.
    buckets: Buckets | None = None
    # Where other fits gave the held-out scores: those that this one gives its own rows.
    own_scores: Counts | None = None
    clustering: Clustering | None = None
    # The same bands under weights, in as many cases as the rows are worth.
    weighted: "Profile | None" = None

    @property
    def scores(self) -> Counts:
        both = np.add(self.positives.rows, self.negatives.rows)
        return Counts(self.positives.tops, tuple(both.tolist()))

    @staticmethod
    def of(
        columns: tuple[Counts, ...], scores: Floats, is_positive: NDArray[np.bool_]
    ) -> "Profile":
        tops = score_tops(scores)
        yes, no = (Counts.of_numbers(scores[side], tops) for side in (is_positive, ~is_positive))
        return Profile(columns, yes, no)

    def save(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if v is not None})

    @staticmethod
    def load(entry: dict[str, Any], features: Sequence[Feature]) -> "Profile":
        profile = _load_counts(entry, features)
        if "buckets" in entry:
            profile = replace(profile, buckets=_load_buckets(entry["buckets"]))
        if "own_scores" in entry:
            profile = replace(profile, own_scores=Counts.load(entry["own_scores"]))
        if "clustering" in entry:
            clustering = Clustering.load(entry["clustering"], len(features))
            profile = replace(profile, clustering=clustering)
        if "weighted" in entry:
            weighted = _load_counts(entry["weighted"], features)
            if _all_tops(weighted) != _all_tops(profile):
                raise InputError("damaged-model.profile")
            profile = replace(profile, weighted=weighted)
        return profile


def _load_counts(entry: dict[str, Any], features: Sequence[Feature]) -> Profile:
    if len(typed(entry["columns"], list)) != len(features):
        raise InputError("damaged-model.profile")
    pairs = zip(entry["columns"], features, strict=True)
    columns = tuple(Counts.load(counts, feature.sizes[0]) for counts, feature in pairs)
    positives, negatives = Counts.load(entry["positives"]), Counts.load(entry["negatives"])
    if positives.tops != negatives.tops or not positives.tops:
        raise InputError("damaged-model.profile")
    return Profile(columns, positives, negatives)


def _load_buckets(entry: dict[str, Any]) -> Buckets:
    rows = Counts.load({"tops": [], "rows": entry["rows"]}, len(entry["rows"])).rows
    if not 0 <= typed(entry["twins"], int) <= sum(rows) ** 2:
        raise InputError("damaged-model.range")
    return Buckets(rows, entry["twins"])


def _all_tops(profile: Profile) -> list[tuple[float, ...]]:
    return [counts.tops for counts in (*profile.columns, profile.positives)]


def count_columns(features: Sequence[Feature], values: Floats) -> tuple[Counts, ...]:
    def count(feature: Feature, encoded: Floats) -> Counts:
        raw = raw_values(feature, encoded)
        if not isinstance(feature, CategoryFeature):
            return Counts.of_numbers(raw)
        return Counts((), tuple(np.bincount(raw.astype(np.intp), None, feature.sizes[0]).tolist()))

    pairs = zip(features, encoded_ranges(features), strict=True)
    return tuple(count(feature, values[encoded]) for feature, encoded in pairs)
