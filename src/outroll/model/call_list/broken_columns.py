"""Columns that are on another scale, unseen or newly empty in most rows, and move the scores."""

from collections.abc import Sequence

import numpy as np

from outroll.messages.errors import Finding, InputError
from outroll.messages.fields import few
from outroll.messages.message import Message
from outroll.model.call_list.scales import distance, is_on_another_scale
from outroll.model.encoding import encoded_from, encoded_ranges
from outroll.model.features import (
    FEWEST_SHARING,
    CategoryFeature,
    ClockFeature,
    Feature,
    Floats,
    NumberFeature,
)
from outroll.model.novelty import NEW_GAPS, UNSEEN, Novelty
from outroll.model.profile import Counts, typical_encoded
from outroll.model.trained import Scorer
from outroll.tables.snapshots.headings import growing

BROKEN = "broken-column"
# So few rows may all be odd by chance. They get the usual findings.
_FEW_ROWS = 10
# Columns matter if they move the scores by this part of the scores' own spread. Losing less than
# that costs under 0.01 of AUC.
_MATTERS = 0.2
# The share of the rows that must lie elsewhere for customers to differ.
_SHIFTED = 0.2
# Where fewer training rows than this were 0, a column of zeros stands for an empty one.
_RARE_ZEROS = 0.1
# Texts whose scores have less than this share of their former size are in unknown words.
_MUTE = 0.4
# The usual changes of unit.
_FACTORS = (10, 12, 100, 1000, 1_000_000)
_TRIAL_ROWS = 500
_SHOWN = 5


def findings_of(scorer: Scorer, novelty: Novelty) -> list[Finding]:
    """All that is odd about the rows which `novelty` has read, the worst first."""
    return [*_broken(scorer, novelty, FEWEST_SHARING), *novelty.findings(scorer.profile)]


def refusal(scorer: Scorer, novelty: Novelty, source: str) -> InputError:
    """Unlike a finding it stays with its reader, so it may quote any value."""
    broken = _broken(scorer, novelty, fewest=1)
    more = len(broken[_SHOWN:]) or None
    return InputError("broken-table", file=source, faults=broken[:_SHOWN], more=more)


def other_customers(scorer: Scorer, novelty: Novelty) -> list[Finding]:
    """Where columns that matter are spread otherwise than in training."""
    if scorer.profile is None or novelty.total <= _FEW_ROWS:
        return []
    before = scorer.profile.columns
    shifted = [p for p in _steady(scorer) if _is_shifted(novelty, p, before[p])]
    if not (places := _that_matter(scorer, novelty, before, shifted)):
        return []
    columns = few((scorer.features[place].column for place in places), _SHOWN)
    return [Finding("other-customers", columns=columns)]


def _steady(scorer: Scorer) -> list[int]:
    """The places of all features but those of snapshots that move on with time."""
    columns = [feature.column for feature in scorer.features]
    moving = growing(columns)
    return [place for place, column in enumerate(columns) if column not in moving]


def _is_shifted(novelty: Novelty, place: int, before: Counts) -> bool:
    feature, now = novelty.features[place], novelty.sample.columns[place]
    if isinstance(feature, CategoryFeature):
        apart = _shares(now, before) - np.divide(before.rows, sum(before.rows))
        by_chance = (np.count_nonzero(before.rows) / len(now)) ** 0.5 / 2
        return np.abs(apart).sum() / 2 - by_chance > _SHIFTED
    now = now[np.isfinite(now)]
    is_compared = getattr(feature, "has_position", True) and len(now) > _FEW_ROWS
    return is_compared and distance(before.evenly_spaced_numbers(_TRIAL_ROWS), now) > _SHIFTED


def _broken(scorer: Scorer, novelty: Novelty, fewest: int) -> list[Finding]:
    """The new values that they quote are those of the `fewest` rows or more."""
    if novelty.total <= _FEW_ROWS:
        return []
    before = scorer.profile.columns if scorer.profile else list(map(_rough_counts, scorer.features))
    steady = _steady(scorer)

    def fault_of(place: int, is_a_group: bool) -> Finding | None:
        return (
            _emptied(novelty, place, before[place], scorer.profile is not None)
            or _reworded(novelty, place, before[place], fewest)
            or (_rescaled(novelty, place, before[place], is_a_group) if place in steady else None)
        )

    places = range(len(before))
    faults = {place: fault for place in places if (fault := fault_of(place, is_a_group=False))}
    # Dates move on for everybody.
    others = (p for p in steady if p not in faults and scorer.features[p].kind != "date")
    if faults and any(_is_shifted(novelty, place, before[place]) for place in others):
        faults = {place: fault for place in faults if (fault := fault_of(place, is_a_group=True))}
    return [faults[place] for place in _that_matter(scorer, novelty, before, list(faults))]


def _that_matter(
    scorer: Scorer, novelty: Novelty, before: Sequence[Counts], places: list[int]
) -> list[int]:
    if not places:
        return []
    trial = _Trial(scorer, novelty.sample.columns, before)
    if trial.harm(places) < _MATTERS:
        return []
    # Many columns may matter together, and none of them alone.
    return [
        place for place in places if len(places) > 1 and trial.harm([place]) >= _MATTERS
    ] or places


def _rough_counts(feature: Feature) -> Counts:
    """For a model without a profile. Where it had gaps or rare values, half the rows may have."""
    if isinstance(feature, CategoryFeature):
        named, other = [1] * len(feature.names), max(len(feature.names), 1) * feature.pooled
        return Counts((), (*named, other, (sum(named) + other) * (not feature.complete)))
    if not feature.fill:
        gaps = [np.nan] * 2 * (feature.fill is None)
        return Counts.of_numbers(np.array([feature.low, feature.high, *gaps]))
    ends = feature.low, feature.fill, feature.high
    return Counts.of_numbers(np.interp(np.linspace(0, 2, 100), range(3), ends))


def _emptied(novelty: Novelty, place: int, before: Counts, is_counted: bool) -> Finding | None:
    empty, share = novelty.rows[NEW_GAPS, place], before.empty_share
    if not _took_over(empty, novelty.total, share):
        return None
    key = "broken-column.emptier" if is_counted or not share else "broken-column.empty"
    column = novelty.features[place].column
    return Finding(key, column=column, count=empty, rows=novelty.total, before_share=share)


def _reworded(novelty: Novelty, place: int, before: Counts, fewest: int) -> Finding | None:
    feature, unseen = novelty.features[place], novelty.rows[UNSEEN, place]
    if not isinstance(feature, CategoryFeature) or unseen <= _FEW_ROWS:
        return None
    commonest = np.argsort(-np.array(before.rows[:-2]), kind="stable")
    filled = novelty.total - novelty.rows[NEW_GAPS, place]
    # "No" is "No" in Spanish too, so the commonest value may stay while the others are replaced.
    then = np.divide(before.rows, sum(before.rows))[commonest[1:]]
    gone = then[_shares(novelty.sample.columns[place], before)[commonest[1:]] == 0].sum()
    is_replaced = gone > then.sum() / 2 and unseen / filled - before.other_share > gone / 2
    if not is_replaced and not _took_over(unseen, filled, before.other_share):
        return None
    names = [feature.names[code] for code in commonest if before.rows[code] >= FEWEST_SHARING]
    examples = novelty.unseen_values(place, fewest)[:_SHOWN]
    such_as = Message("odd-examples.cells", cells=examples)
    if fewest >= FEWEST_SHARING:
        such_as = Message("odd-examples.values", values=examples)
    return Finding(
        "broken-column.unseen",
        column=feature.column,
        count=unseen,
        rows=novelty.total,
        examples=such_as if examples else None,
        known=Message("odd-examples.known", known_values=few(names, _SHOWN)) if names else None,
    )


def _rescaled(novelty: Novelty, place: int, before: Counts, is_a_group: bool) -> Finding | None:
    feature, now = novelty.features[place], novelty.sample.columns[place]
    if not isinstance(feature, NumberFeature) or isinstance(feature, ClockFeature):
        return None
    if feature.kind == "text":
        now, then = now[np.isfinite(now)], before.evenly_spaced_numbers(_TRIAL_ROWS)
        is_mute = len(now) > _FEW_ROWS and np.abs(now).mean() < _MUTE * np.abs(then).mean()
        return Finding("broken-column.words", column=feature.column) if is_mute else None
    lowest, highest = novelty.spans[place]
    is_within = feature.low <= lowest and highest <= feature.high
    is_full_size = max(-lowest, highest) > max(-feature.low, feature.high) / 4
    if is_within and is_full_size and np.count_nonzero(now) > len(now) / 2:
        return None  # as nearly every column does, at a fraction of the cost
    then, now = before.evenly_spaced_numbers(_TRIAL_ROWS), now[np.isfinite(now)]
    fields = {"column": feature.column, **feature.range_shown}
    zeros, zeros_before = int(np.count_nonzero(now == 0)), float((then == 0).mean())
    if zeros_before < _RARE_ZEROS and zeros > 0.9 * len(now) > _FEW_ROWS:
        return Finding("broken-column.zeros", share=zeros / len(now), **fields)
    if not is_on_another_scale(feature, then, now, _FEW_ROWS, is_a_group):
        return None
    low, high = map(feature.shown, (lowest, highest))
    is_shrunk = not feature.percent and 50 < feature.high / max(highest, 1e-9) < 200
    fields |= {"new_low_value": low, "new_high_value": high, "is_shrunk": is_shrunk}
    # A length of time is not written as the number that it is read as.
    factor, is_larger = _change_of_unit(then, now) if feature.kind == "number" else (None, None)
    return Finding("broken-column.scale", factor=factor, is_larger=is_larger, **fields)


@np.errstate(over="ignore")
def _change_of_unit(then: Floats, now: Floats) -> tuple[int, bool] | tuple[None, None]:
    """The one usual factor that explains the new values, and whether they have grown by it."""
    then, now = then[then != 0], now[now != 0]
    if not len(now):
        return None, None
    by_chance = len(then) ** -0.5
    fitting = [
        (factor, is_larger)
        for factor in _FACTORS
        for is_larger, undone in ((True, now / factor), (False, now * factor))
        # In 32 bits, so that 0.07 * 100 is 7.
        if distance(then.astype(np.float32), undone.astype(np.float32)) < by_chance
    ]
    return fitting[0] if len(fitting) == 1 else (None, None)


def _shares(codes: Floats, like: Counts) -> Floats:
    return np.bincount(codes.astype(np.intp), minlength=len(like.rows)) / len(codes)


def _took_over(odd: int, rows: int, share_before: float) -> bool:
    """Most rows are newly odd, or nine in ten of the ordinary ones are gone."""
    expected = (1 - share_before) * rows
    lost = expected - (rows - odd)
    return lost > _FEW_ROWS and (lost > rows / 2 or lost > 0.9 * expected)


class _Trial:
    """Scores some of the new rows as they are, and with columns as they were in training."""

    def __init__(self, scorer: Scorer, sample: Sequence[Floats], before: Sequence[Counts]) -> None:
        self._scorer, self._before, self._ranges = scorer, before, encoded_ranges(scorer.features)
        rows = max(len(sample[0]), _TRIAL_ROWS)
        pairs = zip(scorer.features, sample, strict=True)
        self._values = np.vstack([encoded_from(one, np.resize(raw, rows)) for one, raw in pairs])
        self._scores = scorer.probabilities(self._values)

    def harm(self, places: Sequence[int]) -> float:
        mended, rng = self._values.copy(), np.random.default_rng(0)
        for place in places:
            usual = typical_encoded(
                self._scorer.features[place], self._before[place], len(mended.T)
            )
            mended[self._ranges[place]] = rng.permutation(usual, axis=1)
        scores = self._scorer.probabilities(mended)
        return float(np.sqrt(np.mean((scores - self._scores) ** 2)) / max(scores.std(), 1e-9))
