"""Held-out rows that repeat training rows, outcome and all, and what a model owes to them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from outroll.engines.passes.rows import Rows
from outroll.messages.errors import Finding, Severity
from outroll.model.encoding import encode_table, encoded_ranges
from outroll.model.features import Floats
from outroll.model.predictors.derived import Derived, Lookup
from outroll.model.row_buckets import row_hashes
from outroll.stats.streams import Training
from outroll.tables.names import matching
from outroll.training.auc_gap import AucGap
from outroll.training.design.identities import numbers_rows, outcome_is_fixed
from outroll.training.features.texts import encode_rows
from outroll.training.fitting.recipe import Recipe
from outroll.training.fitting.validation import Validation, auc_of
from outroll.training.learners.base import TrainingSet
from outroll.training.learners.catalogue import CHOSEN_PER_FOLD
from outroll.training.splits import Index, Split, joined, stratified_folds, units_per_class
from outroll.training.trial import Fit, Trial

LEAST_SHARE = 0.02
_STANDARD_ERRORS = 4
# Repeats have the same outcome if it differs this many times less often than among strangers.
_TIMES_AS_ALIKE = 4
_FEWEST_DIFFERING = 5
_PARTS = 5
# No more of those are judged than it takes to have so many unlike rows of each class.
_PLENTY = 2_000
_MOST_ROWS_EACH = 30
_LEVEL, _LEAD_THAT_MATTERS = 0.99, 0.02


@dataclass(frozen=True)
class _Part:
    """One trial. Whatever is given by row has its training rows, and then its judged ones."""

    sides: tuple[Rows, Rows]
    fit: Fit
    places: Index  # of its judged rows among all judged rows

    @property
    def known(self) -> int:
        return len(self.sides[0])

    def values(self, columns: Sequence[str] = ()) -> Floats:
        features = [f for f in self.fit.scorer.features if f.column in columns or not columns]
        return np.hstack([encode_table(features, side.as_table()) for side in self.sides])

    def keys_by_id(self, column: str) -> Index:
        """Rows share a key if they share a value. An empty cell is like no other."""
        texts = [text for side in self.sides for text in side.as_table().texts(column)]
        first: dict[str, int] = {}
        return np.array([first.setdefault(t, row) if t else row for row, t in enumerate(texts)])

    def repeating(self, keys: Index) -> NDArray[np.bool_]:
        """Which judged rows have a training row's key."""
        return np.isin(keys[self.known :], keys[: self.known])


def flattering_repeats(
    trials: Sequence[Trial],
    ids: Sequence[str],
    has_twins: bool,
    scored: Rows,
    best: str,
    recipe: Recipe,
) -> Iterator[Finding]:
    """`ids` are the columns that may say who a row is, and `scored` has all judged rows."""
    parts = [_Part((t.division.training, t.division.judged), t.fit, t.places) for t in trials]
    ids = [name for name in ids if len(matching(name, scored.as_table().columns)) == 1]
    for key, columns, keys in _suspicions(parts, ids, has_twins, recipe.seed):
        count = sum(p.repeating(k).sum() for p, k in zip(parts, keys, strict=True))
        if count < LEAST_SHARE * len(scored) or not _have_same_outcome(parts, keys):
            continue
        fair = _fair_scores(parts, keys, len(scored), recipe)
        if fair and (leads := _clear_leads(scored, fair)):
            flattered = list(leads)
            name = best if best in flattered else flattered[0]
            auc = auc_of(scored.scores[name], scored)
            assert auc is not None
            yield Finding(
                key,
                severity=Severity.WARNING if best in flattered else Severity.NOTE,
                flatters=flattered,
                column=columns[0] if columns else None,
                columns=columns,
                count=count,
                rows=len(scored),
                names=flattered,
                name=name,
                auc=auc,
                fair_auc=max(auc - leads[name], 0.0),
            )
            return


def _suspicions(
    parts: Sequence[_Part], ids: Sequence[str], has_twins: bool, seed: int
) -> Iterator[tuple[str, list[str], list[Index]]]:
    """A finding's key, the columns that rows may share unless it is all, and each part's keys."""
    by_id = {column: [part.keys_by_id(column) for part in parts] for column in ids}
    people = [keys[0] for column, keys in by_id.items() if not numbers_rows(column)]
    if has_twins and _are_copies(parts[0], people, seed):
        yield "twin-rows", [], [_keys_by_values(part.values()) for part in parts]
    yield from (("shared-ids", [column], keys) for column, keys in by_id.items())
    if not people and (columns := _traits_of_one_customer(parts[0])):
        yield "twin-rows.traits", columns, [_keys_by_values(p.values(columns)) for p in parts]


def _traits_of_one_customer(part: _Part) -> list[str]:
    """Those by which the ensemble looks up small groups of rows that repeat one outcome."""
    predictor, features = part.fit.scorer.predictor, part.fit.scorer.features
    derivations = predictor.derivations if isinstance(predictor, Derived) else []
    owners = [feature for feature in features for _ in feature.sizes]
    for slots in sorted((one.slots for one in derivations if isinstance(one, Lookup)), key=len)[
        ::-1
    ]:
        # New customers share a store or a product too.
        if len(slots) <= 2 and all(owners[slot].kind == "category" for slot in slots):
            continue
        columns = list(dict.fromkeys(owners[slot].column for slot in slots))
        keys = _keys_by_values(part.values(columns))
        known = keys[: part.known]
        are_small = part.known <= _MOST_ROWS_EACH * len(np.unique(known))
        recur = part.repeating(keys).mean() > 0.5
        if are_small and recur and outcome_is_fixed(known, part.sides[0].is_positive):
            return columns
    return []


def _keys_by_values(values: Floats) -> Index:
    return np.unique(row_hashes(values, values.shape[1]), return_inverse=True)[1]


def _are_copies(part: _Part, ids: Sequence[Index], seed: int) -> bool:
    """Whether clearly more judged rows have a twin than different people would."""
    values = part.values()
    keys = _keys_by_values(values)
    share = part.repeating(keys).mean()
    if any(part.repeating(keys * len(keys) + own).mean() < share / 2 for own in ids):
        # An ID tells the twins apart, so the training rows show how often people are alike.
        known = keys[: part.known]
        usual = (np.bincount(known)[known] > 1).mean()
    else:
        rng = Training.IMPORTANCE.rng(seed)
        for encoded in encoded_ranges(part.fit.scorer.features):
            values[encoded] = values[encoded, rng.permutation(len(keys))]
        usual = part.repeating(_keys_by_values(values)).mean()
    error = np.sqrt(usual * (1 - usual) * (2 / part.known + 1 / len(part.places)))
    return bool(share - usual > _STANDARD_ERRORS * error)


def _have_same_outcome(parts: Sequence[_Part], keys: Sequence[Index]) -> bool:
    """A store's customers differ in their outcomes, and so do a customer's quarters."""
    differing = by_chance = 0.0
    for part, own in zip(parts, keys, strict=True):
        training, judged = (side.is_positive for side in part.sides)
        known, asked = own[: part.known], own[part.known :]
        has_yes, has_no = np.isin(asked, known[training]), np.isin(asked, known[~training])
        is_pure, rate = has_yes != has_no, judged.mean()
        differing += (has_yes != judged)[is_pure].sum()
        by_chance += np.where(has_yes, 1 - rate, rate)[is_pure].sum()
    return by_chance >= max(_FEWEST_DIFFERING, _TIMES_AS_ALIKE * differing)


def _fair_scores(
    parts: Sequence[_Part], keys: Sequence[Index], judged: int, recipe: Recipe
) -> dict[str, Floats] | None:
    """Each judged row is scored by fits to training rows that it does not repeat, or is NaN.

    None if the repeats hold so much of a class that nothing can be fitted without them.
    """
    fair = {name: np.full(judged, np.nan) for name in (*recipe.learners, CHOSEN_PER_FOLD)}
    for part, own in zip(parts, keys, strict=True):
        training, held_out = part.sides
        known, asked = own[: part.known], own[part.known :]
        rng, units = Training.VALIDATION.rng(recipe.seed), replace(held_out, clusters=asked)
        needed = math.ceil(_PARTS * _PLENTY / max(min(units_per_class(units)), 1))
        splits = [
            Split(np.flatnonzero(~np.isin(known, asked[fold.judge])), part.known + fold.judge)
            for fold in stratified_folds(units, _PARTS, rng)[:needed]
            if len(fold.judge)
        ]
        if any(len(np.unique(training.is_positive[split.fit])) < 2 for split in splits):
            return None
        rows = replace(joined(part.sides), clusters=None)
        features = part.fit.scorer.features
        values = np.hstack([encode_rows(features, side) for side in part.sides])
        both = TrainingSet.of(features, values, rows)
        scores = Validation(rows, both, splits, recipe, lambda _: None).scores
        places = part.places[np.concatenate([split.judge for split in splits]) - part.known]
        for name, found in (*scores.items(), (CHOSEN_PER_FOLD, scores[part.fit.chosen])):
            fair[name][places] = found
    return fair


def _clear_leads(scored: Rows, fair: Mapping[str, Floats]) -> dict[str, float]:
    """The AUC that models clearly owe to the repeats, on the rows that have fair scores."""
    has_fair = ~np.isnan(fair[CHOSEN_PER_FOLD])
    scored = scored.take(has_fair)
    gap = AucGap(scored)
    leads = {
        name: gap.between(gap.placements(scores), gap.placements(fair[name][has_fair]), _LEVEL)
        for name, scores in scored.scores.items()
    }
    return {
        name: float(lead)
        for name, lead in leads.items()
        if float(lead) >= _LEAD_THAT_MATTERS and (lead.low or 0) > 0
    }
