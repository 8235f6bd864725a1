"""Columns that are on another scale, unseen or newly empty in most rows, and move the scores."""

from collections.abc import Sequence

import numpy as np

from outroll.errors import Finding, InputError
from outroll.models.features import (
    FEWEST_SHARING,
    CategoryFeature,
    ClockFeature,
    Feature,
    Floats,
    NumberFeature,
    slot_ranges,
    slots_of,
)
from outroll.models.novelty import NEW_GAPS, UNSEEN, Novelty
from outroll.models.profile import Counts, typical_slots
from outroll.models.scales import is_on_another_scale
from outroll.models.trained import Scorer
from outroll.text import listed, quoted

BROKEN = "broken-column"
# So few rows may all be odd by chance. They get the usual findings.
_FEW_ROWS = 10
# Columns matter if they move the scores by this part of the scores' own spread. Losing less than
# that costs under 0.01 of AUC.
_MATTERS = 0.2
_TRIAL_ROWS = 500
_SHOWN = 5


def findings_of(scorer: Scorer, novelty: Novelty) -> list[Finding]:
    """All that is odd about the rows which `novelty` has read, the worst first."""
    return [*_broken(scorer, novelty, FEWEST_SHARING), *novelty.findings(scorer.profile)]


def refusal(scorer: Scorer, novelty: Novelty, source: str) -> InputError:
    """Unlike a finding it stays with its reader, so it may quote any value."""
    broken = [one.message for one in _broken(scorer, novelty, fewest=1)]
    more = f" So it is with {len(broken) - _SHOWN:,} more." * (len(broken) > _SHOWN)
    return InputError(
        f"The scores of {source} would be wrong. {' '.join(broken[:_SHOWN])}{more} Write the table "
        "as it was in training, or train a model on rows like these. To score the rows all the "
        "same, pass --anyway."
    )


def _broken(scorer: Scorer, novelty: Novelty, fewest: int) -> list[Finding]:
    """The new values that they quote are those of the `fewest` rows or more."""
    if novelty.total <= _FEW_ROWS:
        return []
    before = scorer.profile.columns if scorer.profile else list(map(_rough_counts, scorer.features))
    faults = {
        place: fault
        for place, counts in enumerate(before)
        if (fault := _emptied(novelty, place, counts) or _changed(novelty, place, counts, fewest))
    }
    if not faults:
        return []
    trial = _Trial(scorer, novelty.sample.columns, before)
    if trial.harm(list(faults)) < _MATTERS:
        return []
    # Many columns may matter together, and none of them alone.
    culprits = [place for place in faults if trial.harm([place]) >= _MATTERS] or faults
    return [
        Finding(BROKEN, f"{quoted(scorer.features[place].column)} {faults[place]}.")
        for place in culprits
    ]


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


def _emptied(novelty: Novelty, place: int, before: Counts) -> str | None:
    empty = novelty.rows[NEW_GAPS, place]
    if not _took_over(empty, novelty.total, before.empty_share):
        return None
    then = "never" if not before.empty_share else "far less often"
    return f"is empty in {empty:,} of the {novelty.total:,} rows, and in training it {then} was"


def _changed(novelty: Novelty, place: int, before: Counts, fewest: int) -> str | None:
    feature = novelty.features[place]
    filled = novelty.total - novelty.rows[NEW_GAPS, place]
    if isinstance(feature, CategoryFeature):
        if not _took_over(unseen := novelty.rows[UNSEEN, place], filled, before.other_share):
            return None
        commonest = np.argsort(-np.array(before.rows[:-2]), kind="stable")
        names = [feature.names[code] for code in commonest if before.rows[code] >= FEWEST_SHARING]
        examples = novelty.unseen_values(place, fewest)[:_SHOWN]
        return (
            f"has values that the model does not know in {unseen:,} of the {novelty.total:,} rows"
            + f", such as {listed(examples)}" * bool(examples)
            + f"; in training it had {listed(names, _SHOWN)}" * bool(names)
        )
    if not isinstance(feature, NumberFeature) or isinstance(feature, ClockFeature):
        return None
    bands = Counts(before.tops, before.rows[:-1]).evenly_spaced_bands(_TRIAL_ROWS)
    then, now = np.array(before.tops)[bands], novelty.sample.columns[place]
    if not is_on_another_scale(feature, then, now[np.isfinite(now)], _FEW_ROWS):
        return None
    low, high = map(feature.shown, novelty.spans[place])
    return (
        f"is on another scale: it was {feature.shown(feature.low)} to "
        f"{feature.shown(feature.high)} in training, and is {low} to {high} now"
    )


def _took_over(odd: int, rows: int, share_before: float) -> bool:
    """Most rows are newly odd, or nine in ten of the ordinary ones are gone."""
    expected = (1 - share_before) * rows
    lost = expected - (rows - odd)
    return lost > _FEW_ROWS and (lost > rows / 2 or lost > 0.9 * expected)


class _Trial:
    """Scores some of the new rows as they are, and with columns as they were in training."""

    def __init__(self, scorer: Scorer, sample: Sequence[Floats], before: Sequence[Counts]) -> None:
        self._scorer, self._before, self._slots = scorer, before, slot_ranges(scorer.features)
        rows = max(len(sample[0]), _TRIAL_ROWS)
        pairs = zip(scorer.features, sample, strict=True)
        self._values = np.vstack([slots_of(one, np.resize(raw, rows)) for one, raw in pairs])
        self._scores = scorer.probabilities(self._values)

    def harm(self, places: Sequence[int]) -> float:
        mended, rng = self._values.copy(), np.random.default_rng(0)
        for place in places:
            usual = typical_slots(self._scorer.features[place], self._before[place], len(mended.T))
            mended[self._slots[place]] = rng.permutation(usual, axis=1)
        scores = self._scorer.probabilities(mended)
        return float(np.sqrt(np.mean((scores - self._scores) ** 2)) / max(scores.std(), 1e-9))
