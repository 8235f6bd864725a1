"""From what a survey counted to the result of a check."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from outroll.evaluation.findings.grades import failed_grades
from outroll.evaluation.settings.options import Options
from outroll.messages.errors import Finding, Severity
from outroll.messages.fields import few
from outroll.messages.message import Message
from outroll.model.call_list.broken_columns import BROKEN, findings_of
from outroll.model.encoding import encoded_sizes
from outroll.monitoring.advice import Advice, Facts, advise
from outroll.monitoring.conditions import requirement
from outroll.monitoring.drift.moves import Rewinding
from outroll.monitoring.drift.population import Population, Stability, compare, misfit, undecided
from outroll.monitoring.facts import Outcomes
from outroll.monitoring.performance.expected import Forecast
from outroll.monitoring.performance.own_rows import flatters, own_rows
from outroll.monitoring.performance.performance import (
    Doubt,
    Standing,
    beats_forecast,
    doubted,
    judge_outcomes,
    strict,
)
from outroll.monitoring.performance.residuals import has_pattern
from outroll.monitoring.performance.top_of_list import is_top_of_list
from outroll.monitoring.reference.reference import is_below_dice
from outroll.monitoring.survey.counted import KNOWN
from outroll.monitoring.survey.periods import NO_PERIOD, Key
from outroll.monitoring.survey.survey import Survey
from outroll.monitoring.trial import Rehearsal, Rehearse, Signs, Trial
from outroll.monitoring.verdicts import Period, Verdicts
from outroll.stats.tally.tally import Amounts
from outroll.tables.bands.cutting import FEWEST_ROWS
from outroll.tables.labels.labels import Classes

# In twice the log-likelihood: how much better the rows as sampled must fit than the weighted ones.
_CLEARLY_NEARER = 10
# With a larger share of outcomes still to come, those that are in may be unlike the others.
_MAY_BE_PENDING = 0.05
# Another tool's scores are broken if so many more of them are empty.
_EMPTIED = 0.2
# Of each class, for a trial.
_FEWEST_TO_TRY = 20
# Two fits to fewer rows differ much by luck, so that a new one may lead though nothing changed.
_FEWEST_FOR_A_STEADY_FIT = 500


@dataclass(frozen=True)
class Context:
    """What is known beside the counts."""

    classes: Classes | None
    findings: Sequence[Finding]
    has_join_failed: bool
    lookalikes: tuple[str, ...]
    origin: dict[str, Any]
    inputs: Sequence[Path]


class Picked(NamedTuple):
    """Whether the rows, and whether those with an outcome, are known to be the top of a list."""

    rows: bool
    outcomes: bool


class _Judged(NamedTuple):
    period: Period
    keys: list[Key] | None
    # Both for the rows whose outcome is in.
    forecast: Forecast | None
    cells: Amounts | None


class Judge:
    def __init__(
        self, survey: Survey, options: Options, margin: float, rehearse: Rehearse, picked: Picked
    ) -> None:
        self._survey, self._options, self._margin, self._picked = survey, options, margin, picked
        self._whole, self._reference, self._rehearse = survey.whole(), survey.reference, rehearse
        self._findings = [*self._choose_counts(), *self._odd_columns()]
        self._broken = tuple(self._broken_columns())

    def _choose_counts(self) -> Iterator[Finding]:
        """New rows may be the population that the weights stand for, or another such sample."""
        plain, bands = self._reference, self._whole.bands
        if (weighted := plain.weighted) is None:
            return
        if misfit(weighted, bands) - misfit(plain, bands) > _CLEARLY_NEARER:
            self._reference = replace(plain, is_as_sampled=True)
            yield Finding("weighted-reference.as-sampled")
        else:
            self._reference = weighted
            yield Finding("weighted-reference")

    def _odd_columns(self) -> Iterator[Finding]:
        """Any large table has a few odd values. Where columns are compared, the verdict counts."""
        reference = self._reference
        if reference.model is None:
            return
        for one in findings_of(reference.model._scorer, self._survey.novelty):
            is_ignored = one.fields.get("column") in reference.ignored
            is_routine = is_ignored or (reference.columns and one.code != BROKEN)
            # The top of a list may be all zeros in a column. `score` has seen the whole table.
            yield one.changed(severity=Severity.NOTE) if is_routine or self._picked.rows else one

    def _broken_columns(self) -> Iterator[str]:
        for one in self._findings:
            if one.code == BROKEN and one.severity is Severity.WARNING:
                yield one.fields["column"]
        if (column := self._reference.score_column) is not None:
            counted, before = self._whole, self._reference.scores[0].before
            emptied = counted.unscored / counted.rows - before[-1] / before.sum()
            if counted.improbable or (emptied > _EMPTIED and counted.unscored > FEWEST_ROWS):
                yield column.name

    def verdicts(
        self,
        periods: dict[str, list[Key]],
        conditions: Sequence[str],
        context: Context,
        advance: Callable[[float], None],
    ) -> Verdicts:
        reference, confidence = self._reference, self._options.confidence
        overall = self._judged("", None, confidence)
        findings = (*context.findings, *self._findings, *self._noticed(overall.period))
        doubts = {
            Doubt.FAILED_JOIN: context.has_join_failed,
            Doubt.BROKEN_COLUMNS: self._broken,
            Doubt.OWN_ROWS: flatters(findings),
        }
        doubt = next((one for one, is_raised in doubts.items() if is_raised), None)
        overall, each = self._doubted(overall, doubt), []
        # All periods together may raise half as many false alarms as the whole.
        level = 1 - (1 - confidence) / (2 * max(len(periods), 1))
        for name, keys in periods.items():
            advance(1)
            each.append(self._doubted(self._judged(name, keys, level), doubt))

        whole, threshold = overall.period, reference.scale.threshold if reference.scale else np.inf
        by_name = {one.period.name: (one.period.population, one.period.performance) for one in each}
        together, classes = (whole.population, whole.performance), context.classes
        requirements = [requirement(one, together, by_name, reference.name) for one in conditions]
        return Verdicts(
            rows=whole.rows,
            pending=whole.pending,
            positive_label=classes and classes.positive,
            negative_label=classes and classes.negative,
            confidence=confidence,
            threshold=reference.turned(threshold) if np.isfinite(threshold) else None,
            lower=reference.is_lower,
            reference={
                "name": reference.name,
                "kind": "model" if reference.model else "table",
                "rows": reference.rows,
                "flagged_share": reference.flagged,
                "is_uplift": reference.is_uplift,
            },
            population=whole.population,
            expected=whole.expected,
            performance=whole.performance,
            advice=self._advice(_deciding(overall, each), doubt, context.lookalikes),
            periods=tuple(_without_moves(o.period) if reference.model else o.period for o in each),
            findings=findings,
            requirements=tuple(requirements),
            origin=context.origin,
            _inputs=tuple(context.inputs),
            _is_call_list=self._picked.rows,
        )

    def _judged(self, name: str, keys: list[Key] | None, level: float) -> _Judged:
        reference, options, survey = self._reference, self._options, self._survey
        counted = self._whole if keys is None else survey.whole(keys)
        population = compare(reference, counted.bands, level, survey.new_values, self._moves)
        if self._broken and population.verdict is Stability.SAME:
            population = replace(population, verdict=Stability.UNDECIDED)
        if self._picked.rows:
            population = undecided(population)
        expected = performance = forecast = None
        cells = counted.cells
        known = cells and cells.map(lambda channel: channel[KNOWN])
        is_list = not counted.pending and self._is_top_of_list(known)
        beyond = self._broken if is_list else self._beyond(population)
        are_chances = reference.is_probability and not self._whole.improbable
        can_foresee = are_chances or reference.outcomes is not None
        highest = options.confidence if counted.matrix is None else strict(options.confidence)
        if cells is not None and known is not None and cells.cases.any() and can_foresee:
            every = cells.map(lambda channel: channel.sum(axis=0))
            forecast = Forecast(reference, every, highest, options.seed)
            expected = forecast.expected(options.confidence, beyond)
            if counted.pending and counted.matrix is not None:
                forecast = Forecast(reference, known, highest, options.seed)
        if counted.matrix is not None:
            outcomes = counted.tally, counted.matrix, counted.grades, forecast, beyond
            performance = judge_outcomes(reference, *outcomes, options, self._margin, level)
        period = Period(name, counted.rows, counted.pending, population, expected, performance)
        return _Judged(period, keys, forecast, known)

    def _beyond(self, population: Population) -> tuple[str, ...]:
        """Where periods differed even in training, any clear change marks one of another kind."""
        shifts = [*population.changed, *filter(None, [population.score])]
        changed = (one for one in shifts if one.verdict is Stability.CHANGED)
        if population.verdict is not Stability.CHANGED:
            return self._broken
        strange = [one.column for one in changed if self._reference.is_timed or one.has_strangers]
        return tuple(dict.fromkeys([*self._broken, *strange]))

    def _is_top_of_list(self, cells: Amounts | None) -> bool:
        scale, outcomes = self._reference.scale, self._reference.outcomes
        if cells is None or scale is None or outcomes is None:
            return False
        scores = np.append(scale.edges, np.inf)
        return is_top_of_list(scale.tops, outcomes.sum(axis=0), scores, cells.cases)

    def _doubted(self, judged: _Judged, doubt: Doubt | None) -> _Judged:
        """Each doubt takes back its own part. The last is the one that is told."""
        if (found := judged.period.performance) is None:
            return judged
        is_pending = self._is_pending(judged)
        if is_pending and (doubt is None or self._picked.outcomes):
            found = doubted(found, Doubt.PENDING)
        looks_picked = not (doubt or is_pending) and self._is_top_of_list(judged.cells)
        if self._picked.outcomes or looks_picked:
            found = doubted(found, Doubt.TOP_OF_LIST)
        if doubt is not None:
            found = doubted(found, doubt)
        return judged._replace(period=replace(judged.period, performance=found))

    def _is_pending(self, judged: _Judged) -> bool:
        return self._survey.awaited_share(judged.keys) > _MAY_BE_PENDING

    def _advice(self, judged: _Judged, doubt: Doubt | None, lookalikes: tuple[str, ...]) -> Advice:
        reference, options, period = self._reference, self._options, judged.period
        outcomes = None
        if period.performance is not None and judged.cells is not None:
            outcomes = Outcomes(
                *(reference, period.population, period.performance, judged.forecast, judged.cells),
                *(partial(self._try_again, judged), options.confidence, options.seed),
                is_pending=self._is_pending(judged),
            )
        facts = Facts(reference, period.population, doubt, self._broken, lookalikes, outcomes)
        advice = advise(facts)
        threshold = advice.threshold and reference.turned(advice.threshold)
        return replace(advice, threshold=threshold, period=period.name or None)

    def _try_again(self, judged: _Judged, signs: Signs) -> Trial | None:
        """A fit takes time, so there must be a sign that it could lead."""
        reference, options, has_failed = self._reference, self._options, signs.has_failed
        model, is_steady = reference.model, reference.rows >= _FEWEST_FOR_A_STEADY_FIT
        if model is None or not (has_failed or is_steady) or self._picked.outcomes:
            return None
        known = self._survey.known.of(judged.keys)
        if min(known.is_positive.sum(), (~known.is_positive).sum()) < _FEWEST_TO_TRY:
            return None
        sizes = encoded_sizes(model._scorer.features)
        if not signs.may_rank_badly and not has_pattern(known, sizes):
            return None
        changed = {one.column for one in judged.period.population.changed}
        rows = Rehearsal(model, known, options.confidence, options.seed, reference.effect, changed)
        trial = self._rehearse(replace(rows, most_rows=None if has_failed else reference.rows))
        # A quick model of few rows cannot show what a full one would make of a shifted scale.
        numbers = [one.feature.column for one in reference.columns if not one.is_category]
        if (
            not trial.leaks
            and self._rewinding
            and (columns := [one for one in numbers if one in changed])
        ):
            scores = self._rewinding.scores(known.values, columns)
            put_back = self._rehearse(replace(rows, scores=scores))
            if put_back.is_ahead and (not trial.is_ahead or put_back.auc > trial.auc):
                return put_back
        return trial

    @cached_property
    def _rewinding(self) -> Rewinding | None:
        reference, model = self._reference, self._reference.model
        if model is None or (profile := model._scorer.profile) is None:
            return None
        is_weighted = profile.weighted is not None and reference.weighted is None
        counts = (profile.weighted if is_weighted and profile.weighted else profile).columns
        sample = np.array(self._survey.sample.columns)
        return Rewinding(model._scorer, counts, sample, self._options.seed)

    def _moves(self, columns: list[str]) -> Mapping[str, float]:
        return self._rewinding.moves(columns) if columns and self._rewinding else {}

    def _noticed(self, whole: Period) -> Iterator[Finding]:
        reference, survey, counted = self._reference, self._survey, self._whole
        performance = whole.performance
        yield from reference.findings
        yield from survey.findings
        if self._picked.rows:
            yield Finding("top-of-list.call-list", severity=Severity.NOTE)
        if reference.model is not None:
            auc = performance.auc if performance else None
            # A list is too short for the buckets alone. Among the best rows, those that the model
            # was fitted to show as too many positives.
            is_suspect = self._picked.outcomes and bool(performance and beats_forecast(performance))
            checked = Message("checked-model")
            yield from own_rows(checked, reference.model, survey.buckets, auc, is_suspect)
        if reference.is_inverted:
            key = "inverted-scores.reference" + "-lower" * reference.is_lower
            yield Finding(key, name=getattr(reference.score_column, "name", None))
        elif performance is not None and is_below_dice(performance.auc):
            yield Finding("inverted-scores.new-rows", is_lower=reference.is_lower)
        if performance is not None and performance.parts.grades is not Standing.UNDECIDED:
            name = getattr(reference.score_column, "name", reference.name)
            yield from failed_grades(name, performance.grades or (), self._options)
        if reference.values is not None:
            yield from reference.values.doubts()
        if counted.improbable:
            yield Finding("out-of-range.scores", rows=counted.improbable)
        if counted.unscored:
            yield Finding("rows-dropped.unscored", unscored=counted.unscored, rows=counted.rows)
        if performance is not None and whole.pending:
            pending = Finding(
                "outcomes-pending", pending=whole.pending, rows=whole.rows, judged=performance.rows
            )
            if performance.auc.value is None:
                pending = pending.within("outcomes-pending.one-class").changed(
                    severity=Severity.WARNING
                )
            yield pending
        yield from self._doubts_of_the_forecast(whole)
        if counted.tally.is_merged:
            yield Finding("scores-merged")

    def _doubts_of_the_forecast(self, whole: Period) -> Iterator[Finding]:
        """They are only notes once the outcomes have taken its place, or borne it out."""
        if whole.expected is None:
            return
        found = whole.performance
        if whole.expected.beyond:
            severity = Severity.WARNING if whole.pending else Severity.NOTE
            columns = few(whole.expected.beyond, 3)
            yield Finding("beyond-forecast", columns=columns, severity=severity)
        if self._reference.outcomes is None:
            is_borne_out = found is not None and found.parts.positives is Standing.HOLDS
            severity = Severity.NOTE if is_borne_out else Severity.WARNING
            yield Finding("unchecked-probabilities", severity=severity)


def _deciding(whole: _Judged, periods: Sequence[_Judged]) -> _Judged:
    """Many good months must not hide a bad one, unless a later one has clearly made up for it."""
    dated = [one for one in periods if one.period.name != NO_PERIOD]
    judged = [(one, found) for one in dated if (found := one.period.performance)]
    ranked = [pair for pair in judged if pair[1].parts.ranking is not Standing.UNDECIDED]
    if ranked and ranked[-1][1].parts.ranking is Standing.WORSE:
        return ranked[-1][0]
    overall = whole.period.performance
    if overall is not None and overall.parts.ranking is Standing.WORSE:
        return whole
    if judged and judged[-1][1].verdict is Standing.WORSE:
        return judged[-1][0]
    has_moved = dated and dated[-1].period.population.verdict is Stability.CHANGED
    has_failed = overall is not None and overall.verdict is Standing.WORSE
    return dated[-1] if has_moved and not has_failed else whole


def _without_moves(period: Period) -> Period:
    """A model's moves are those of all rows. They order a period's columns, and are not its own."""
    columns = tuple(replace(shift, moves_score=None) for shift in period.population.columns)
    return replace(period, population=replace(period.population, columns=columns))
