"""The best rule on one column: a cut, or a set of values. Only the training rows have a say."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from outroll.engines.passes.rows import Rows
from outroll.evaluation.comparisons.against_rule import Applied
from outroll.evaluation.effects.contact import Contact
from outroll.evaluation.settings.options import Options
from outroll.messages.text import quoted
from outroll.model.encoding import encoded_ranges
from outroll.model.features import CategoryFeature, Feature, Floats
from outroll.stats.intervals.cells import Cells
from outroll.stats.intervals.sampling import Sampling
from outroll.stats.streams import Training
from outroll.stats.tally.arms import Arms, has_arms, side_by_side
from outroll.stats.tally.entries import Entries
from outroll.stats.tally.metrics import ratio
from outroll.stats.tally.outline import as_ends
from outroll.stats.tally.tally import NEGATIVE, POSITIVE, Amounts, Tally, running
from outroll.stats.thresholds.rules import Rule
from outroll.tables.bands.cutting import FEWEST_ROWS
from outroll.tables.bands.naming import EMPTY, between_cuts
from outroll.training.design.holdout import Division
from outroll.training.diagnostics.bands import Axis, axes_of, first_of
from outroll.training.features.texts import LearntText
from outroll.training.splits import Index, Mask

# The column is chosen on at most so many rows, and its cut on all.
_SCREENED_ROWS = 25_000
_MOST_NAMED = 6
# A value's own rate counts for half once it has so many rows.
_PRIOR_ROWS = 10


class _Best(NamedTuple):
    """The higher is the better: by what the cut earns, and then by how well the column ranks."""

    merit: float
    ranking: float
    # The lowest key that is flagged and the highest that is not; None where there is none.
    last: float | None
    next: float | None


class _Judge:
    """Finds the best cut of some keys, where a higher key is flagged first."""

    def __init__(self, entries: Entries, options: Options) -> None:
        self.entries, self._options, totals = entries, options, entries.totals()
        self._sampling, self._is_trial = Sampling.of_rows(totals.at(None)), has_arms(totals)
        # A budget or a bound holds for the rule as it does for the model.
        self._rule = options.rule if options.rule and options.rule.bound is not None else None
        free = Rule("profit", "profit", None, None, options.prevalence, options.values)
        self._free = free if options.values else Rule("youden", "youden")

    def both_ways(self, numbers: Floats) -> Iterator[tuple[int, _Best]]:
        """With the highest first, and with the lowest."""
        values, places = np.unique(numbers, return_inverse=True)
        amounts = self.entries.binned(places, len(values))
        yield 1, self._best(Tally(values[::-1], amounts.at(slice(None, None, -1))))
        yield -1, self._best(Tally(-values, amounts))

    def rates(self, codes: Floats, size: int, among: Mask | slice = slice(None)) -> Floats:
        """For each code its rate, or its effect, drawn towards that of all rows."""
        amounts = self.entries.take(among).binned(codes[among].astype(np.intp), size)
        rows, whole = amounts.cases.sum(axis=0), amounts.total().at(None)
        own, usual = self._rate(amounts), np.nan_to_num(self._rate(whole))
        return usual + np.nan_to_num(own - usual) * rows / (rows + _PRIOR_ROWS)

    def _rate(self, amounts: Amounts) -> Floats:
        if self._is_trial:
            return Arms.of(side_by_side(amounts).mass).effect
        return ratio(amounts.mass[POSITIVE], amounts.mass.sum(axis=0))

    def _best(self, tally: Tally) -> _Best:
        # A cut with a few rows on one side would tell of single customers.
        cases = tally.amounts.cases.sum(axis=0)
        sums = running(np.array([cases, cases * np.isfinite(tally.scores)]))
        rows, filled = np.minimum(sums, sums[:, -1:] - sums)
        is_allowed = (rows >= FEWEST_ROWS) & ((filled >= FEWEST_ROWS) | (filled == 0))
        ends = as_ends(len(tally), np.flatnonzero(is_allowed))
        amounts = tally.merge(ends).amounts
        cut, merit, ranking = (self._in_a_trial if self._is_trial else self._by_outcomes)(amounts)
        end = int(np.append(0, ends)[cut])
        last, after = (
            float(tally.scores[at]) if 0 <= at < len(tally) else None for at in (end - 1, end)
        )
        return _Best(float(f"{merit:.11g}"), ranking, last, after)

    def _by_outcomes(self, amounts: Amounts) -> tuple[int, float, float]:
        matrices = Cells.of(amounts, self._sampling).matrices()
        cut = int((self._rule or self._free).best_cut(matrices))
        if self._rule and self._rule.kind == "top" and self._rule.shortfall(matrices):
            cut = 0  # Even its highest value has too many rows.
        wins = amounts.mass[NEGATIVE] @ (matrices.tp[1:] + matrices.tp[:-1]) / 2
        auc = float(np.nan_to_num(ratio(wins, amounts.total().mass.prod())))
        return (
            cut,
            float(self._free.measure(matrices.at(cut))) if self._options.values else auc,
            auc,
        )

    def _in_a_trial(self, amounts: Amounts) -> tuple[int, float, float]:
        contact, cells = Contact(self._options), Cells.of(side_by_side(amounts), self._sampling)
        along, cut = contact.seen(cells).running(), contact.best_cut(cells)
        if self._rule and self._rule.bound is not None:
            cut = int(np.searchsorted(along.size, along.size[-1] * self._rule.bound, "right")) - 1
        merit, qini = np.nan_to_num([contact.merits(along)[cut], along.qini(along.qini_area)])
        return cut, float(merit), float(qini)


@dataclass(frozen=True)
class Thumb:
    """A rule that flags the rows whose key is at least `least`."""

    column: str
    line: int  # among the encoded features
    axis: Axis | None = None
    sign: int = 1
    fill: float = 0.0  # what an empty cell counts as
    rates: Floats | None = None  # for a category, the key of each code
    least: float = np.inf
    words: str = "nobody"

    def keys(self, values: Floats) -> Floats:
        if self.rates is not None:
            return self.rates[values[self.line].astype(np.intp)]
        numbers = self.axis.read(values[self.line]) if self.axis else values[self.line]
        return self.sign * np.where(np.isnan(numbers), self.fill, numbers)

    def applied(self, values: Floats) -> Applied:
        keys = self.keys(values)
        _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
        ranks = (counts.cumsum() - counts / 2) / len(keys)
        flags = (keys >= self.least) & (self.words != "nobody")
        return Applied(self.column, self.words, ranks[places], flags)


class _HasWord(CategoryFeature):
    """A text, by whether it has the one word that is named."""


def judged_rule(
    features: Sequence[Feature],
    division: Division,
    values: Sequence[Floats],
    judged_mass: float,
    options: Options,
) -> Applied:
    """`values` are the encoded training and judged rows. Nobody can score a text by hand, so a
    rule goes by its most telling word."""
    features, sides = list(features), (division.training, division.judged)
    for place, (feature, line) in enumerate(zip(features, encoded_ranges(features), strict=True)):
        if isinstance(feature, LearntText) and (word := feature.telling_words[:1]):
            features[place] = _HasWord(feature.column, word, True, True)
            values = [own.copy() for own in values]
            for own, rows in zip(values, sides, strict=True):
                own[line] = first_of(word, rows.as_table(), feature.column).clip(max=1)
    return find_rule(features, values[0], sides[0], judged_mass, options).applied(values[1])


def find_rule(
    features: Sequence[Feature], values: Floats, rows: Rows, judged_mass: float, options: Options
) -> Thumb:
    """A rule such as top=500 speaks of rows whose total weight is `judged_mass`."""
    if isinstance(options.threshold, Rule):
        options = replace(options, threshold=options.threshold.among(judged_mass))
    rng = Training.RULE_OF_THUMB.rng(options.seed)
    sample = np.sort(rng.permutation(len(rows))[:_SCREENED_ROWS])
    judge, halves = _Judge(rows.entries.take(sample), options), rng.random(len(sample)) < 0.5
    tried = (
        (best[:2], feature, thumb)
        for feature, encoded in zip(features, encoded_ranges(features), strict=True)
        for thumb, best in _tried(feature, encoded.start, values[encoded, sample], judge, halves)
    )
    _, feature, thumb = max(tried, key=lambda one: one[0])
    judge = _Judge(rows.entries, options)
    if isinstance(feature, CategoryFeature):
        codes = values[thumb.line]
        rates = judge.rates(codes, feature.sizes[0])
        # What training never met is not among the values that the rule names.
        rates[np.bincount(codes.astype(np.intp), minlength=len(rates)) == 0] = -np.inf
        thumb = replace(thumb, rates=rates)
    _, best = next(judge.both_ways(thumb.keys(values)))
    if best.last is None:
        return thumb
    if best.next is None:
        return replace(thumb, least=-np.inf, words="everybody")
    if isinstance(feature, CategoryFeature):
        return _set_of_values(replace(thumb, least=best.last), feature)
    return _cut(thumb, best.last, best.next, values)


def pooled_rule(places: Sequence[Index], rules: Sequence[Applied]) -> Applied:
    """Each division's rule on the rows that it judges, under the words of the commonest."""
    column, words = Counter(rule[:2] for rule in reversed(rules)).most_common(1)[0][0]
    order = np.argsort(np.concatenate(places))
    ranks, flags = (np.concatenate(own)[order] for own in zip(*(r[2:] for r in rules), strict=True))
    return Applied(column, words, ranks, flags)


def _tried(
    feature: Feature, first: int, encoded: Floats, judge: _Judge, halves: Mask
) -> Iterator[tuple[Thumb, _Best]]:
    if isinstance(feature, CategoryFeature):
        # Each half goes by the other's rates, or a column of many values would win by luck.
        codes = encoded[0].astype(np.intp)
        of_half = [judge.rates(codes, feature.sizes[0], half)[codes] for half in (halves, ~halves)]
        yield (
            Thumb(feature.column, first),
            next(judge.both_ways(np.where(halves, *of_half[::-1])))[1],
        )
        return
    for line, (axis, own) in enumerate(zip(axes_of(feature), encoded, strict=False), first):
        numbers = axis.read(own)
        is_empty = np.isnan(numbers)
        # An empty cell counts as the median, or comes first or last.
        fills = [np.inf, -np.inf] if is_empty.any() else []
        if not is_empty.any() or np.count_nonzero(~is_empty) >= 2 * FEWEST_ROWS:
            fills.insert(0, float(np.quantile(numbers[~is_empty], 0.5, method="lower")))
        for fill in fills:
            for sign, best in judge.both_ways(np.where(is_empty, fill, numbers)):
                yield Thumb(feature.column, line, axis, sign, fill), best


def _cut(thumb: Thumb, last: float, after: float, values: Floats) -> Thumb:
    """At the roundest number that parts the training rows alike."""
    axis = thumb.axis
    assert axis is not None
    subject = quoted(axis.subject)
    if np.isinf(last):
        return replace(thumb, least=last, words=f"{subject} is {EMPTY}")
    if np.isinf(after):
        return replace(thumb, least=np.nextafter(after, 0), words=f"{subject} is not {EMPTY}")
    cut = axis.roundest(*sorted((thumb.sign * last, thumb.sign * after)))
    least = cut if thumb.sign > 0 else np.nextafter(-cut, np.inf)
    numbers = axis.read(values[thumb.line])
    seen, side = np.unique(numbers[~np.isnan(numbers)]), int(thumb.sign > 0)
    words = between_cuts([cut], seen, axis.shown, axis.sides)(side, side)
    with_empty = np.isnan(numbers).any() and thumb.sign * thumb.fill >= least
    return replace(
        thumb, least=least, words=f"{subject} is {words}" + f", or {EMPTY}" * bool(with_empty)
    )


def _set_of_values(thumb: Thumb, feature: CategoryFeature) -> Thumb:
    """By those that it leaves, where it flags the rare values, which have no names."""
    assert thumb.rates is not None
    names = [*(quoted(name.strip()) for name in feature.names), None, EMPTY]
    flags = thumb.rates >= thumb.least
    is_negated = bool(flags[-2])
    if isinstance(feature, _HasWord):
        verb = "lacks" if is_negated else "has"
        return replace(thumb, words=f"{quoted(feature.column)} {verb} the word {names[0]}")
    is_named = (flags != is_negated) & np.isfinite(thumb.rates)
    named = [str(names[code]) for code in np.argsort(-thumb.rates, kind="stable") if is_named[code]]
    if len(named) > _MOST_NAMED:
        named[_MOST_NAMED - 1 :] = [f"one of {len(named) - _MOST_NAMED + 1} more"]
    series = " or ".join(filter(None, (", ".join(named[:-1]), named[-1])))
    return replace(thumb, words=f"{quoted(feature.column)} is {'not ' * is_negated}{series}")
