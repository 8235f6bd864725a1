"""Measures how much the AUC and the gain differ between the periods of a backtest."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from outroll.engines.memory import MemoryEngine
from outroll.engines.passes.rows import Rows
from outroll.evaluation.basis import Basis
from outroll.evaluation.settings.options import AucInterval, Options
from outroll.evaluation.trained.drift import SHARES, Allowance, Drift, LeadDrift, variance_between
from outroll.model.features import Floats
from outroll.stats.intervals.bootstrap import MatrixBootstrap
from outroll.stats.tally.metrics import Matrix
from outroll.tables.cells.spelling.dates import DAY
from outroll.training.fitting.validation import auc_of
from outroll.training.splits import Index, Timeline

QUICK_MODEL = "quick"
# Held-out rows count as of the same time within one of at most so many spells.
_SPELLS = 12
_RARE_ROWS_A_SPELL = 15
_FINE_SHARES = np.linspace(0, 1, 201).tolist()


class Periods:
    """Each period's rows, scored under the name `QUICK_MODEL`."""

    def __init__(self, judged: Sequence[Rows], options: Options) -> None:
        self._judged = judged
        self._options = replace(options, threshold=None, auc_interval=AucInterval.LOGIT)
        self._is_limited = options.limited
        self._bases = [self._basis(rows, QUICK_MODEL) for rows in judged]
        self.aucs = [basis.auc_estimate() for basis in self._bases]

    def drifts(
        self,
        scored: Rows,
        best: str,
        kept: Floats,
        timeline: Timeline,
        covered: float,
        season: float,
    ) -> dict[str, Drift]:
        """For each model of the held-out rows, which amount to `covered` periods.

        `kept` are the scores of fits like the `best` one as it is kept, or NaN. `season` is how
        much AUC is owed to the time of year, which tells spells apart and is fair all the same.
        """
        # The next period strays from the mean of all, and so does the mean of those held out.
        times = 1 + 1 / max(covered, 1)
        known = [
            pair for pair in zip(self.aucs, self._judged, strict=True) if pair[0].se is not None
        ]
        values, errors = np.array([(auc.value, auc.se) for auc, _ in known]).reshape(-1, 2).T
        sizes = np.array([_worth(rows.is_positive) for _, rows in known])
        error = math.sqrt(times * variance_between(values, errors**2, sizes))
        leads = self._lead_drifts(times) if self._options.values else []
        spells, drifts = _spells(scored, timeline, covered), {}
        shared = [spell[~np.isnan(kept[spell])] for spell in spells]
        for name, scores in scored.scores.items():
            over_dice = leads[:1]
            if leads and self._is_limited:
                over_dice = [replace(leads[0], shifts=self._dice_shifts(scored, name, spells))]
            shift = _auc_within(scored, scores, spells) - (auc_of(scores, scored) or 0.0)
            shift = max(shift, min(shift + season, 0))
            rise = _auc_within(scored, kept, shared) - _auc_within(scored, scores, shared)
            auc = Allowance(error, len(known), shift, max(rise, 0) * (name == best))
            drifts[name] = Drift(auc, over_dice, leads[1:])
        return drifts

    def _basis(self, rows: Rows, name: str) -> Basis:
        engine = MemoryEngine(replace(rows, scores={name: rows.scores[name]}, groups=None))
        return Basis(engine, name, self._options, 0.5)

    def _leads(self, matrix: Matrix) -> Floats:
        """For each unit of mass: over dice, and then over everybody and nobody."""
        values, matrix = self._options.values, matrix.restated(self._options.prevalence)
        assert values is not None
        leads = [*values.advantages(matrix, True), *values.advantages(matrix, False)]
        return np.array(leads) / matrix.total

    @cached_property
    def _priced(self) -> list[Basis]:
        """One class cannot be restated for a prevalence."""
        is_free = self._options.prevalence is None
        return [basis for basis in self._bases if is_free or basis.has_both_classes]

    def _lead_drifts(self, times: float) -> list[LeadDrift]:
        """One threshold cuts all periods, so their rates and their scores' levels both count."""
        bases, options = self._priced, self._options
        if len(bases) < 2:
            return []
        sizes, errors = np.array([basis.cases for basis in bases]), []
        for threshold in _thresholds(self._judged, QUICK_MODEL, SHARES):
            cells = [basis.cells_at(threshold) for basis in bases]
            drawn = [MatrixBootstrap(one, options.seed, options.level).for_money() for one in cells]
            values = np.array([self._leads(one.matrix()) for one in cells]).T
            variances = np.array([self._leads(one.matrices).var(axis=1) for one in drawn]).T
            between = (variance_between(*own, sizes) for own in zip(values, variances, strict=True))
            errors.append([math.sqrt(times * variance) for variance in between])
        return [LeadDrift(own, len(bases)) for own in zip(*errors, strict=True)]

    def _dice_shifts(self, scored: Rows, name: str, spells: Sequence[Index]) -> tuple[float, ...]:
        """Dice that flag as many as the model in each spell, against as many over all."""
        whole = self._basis(scored, name)
        parts = [self._basis(scored.take(spell), name) for spell in spells]
        masses = [part.masses.sum() for part in parts]

        thresholds = np.array(_thresholds([scored], name, _FINE_SHARES))

        def leads(basis: Basis) -> Floats:
            return np.nan_to_num(self._leads(basis.matrices.at(basis.outline.cut(thresholds)))[0])

        within = np.average(list(map(leads, parts)), axis=0, weights=masses)
        return tuple((within - leads(whole)).tolist())


def _worth(is_positive: np.ndarray) -> float:
    """What so many rows of each class are worth to an AUC."""
    return float(is_positive.sum() * (1 - is_positive.mean()))


def _thresholds(parts: Sequence[Rows], name: str, shares: Sequence[float]) -> list[float]:
    """Those that flag those shares of all the parts' mass, from 0 to 1."""
    scores = np.concatenate([rows.scores[name] for rows in parts])
    masses = np.concatenate([np.ones(len(r)) if r.weights is None else r.weights for r in parts])
    order = np.argsort(-scores)
    reached = np.searchsorted(masses[order].cumsum() / masses.sum(), shares[1:-1])
    return [math.inf, *scores[order[reached]].tolist(), -math.inf]


def _spells(rows: Rows, timeline: Timeline, covered: float) -> list[Index]:
    """No longer than a period. Where they can, they span a week: a weekday is a fair column."""
    times = timeline.times
    count = min(_SPELLS, _worth(rows.is_positive) / _RARE_ROWS_A_SPELL)
    if timeline.are_dates:
        count = min(count, np.ptp(times) / (7 * DAY))
    count = round(max(count, covered, 1))
    starts = np.sort(times)[np.arange(count) * len(times) // count]
    spell_of_row = np.searchsorted(starts, times, side="right")
    return [np.flatnonzero(spell_of_row == spell) for spell in np.unique(spell_of_row)]


def _auc_within(rows: Rows, scores: Floats, spells: Sequence[Index]) -> float:
    """Where time alone parts the classes, no skill can show."""
    aucs = [(auc_of(scores, rows, own), own) for own in spells]
    known = [(auc, _worth(rows.is_positive[own])) for auc, own in aucs if auc is not None]
    values, sizes = np.array(known or [(0.5, 1)]).T
    return float(np.average(values, weights=sizes))
