"""From what a survey counted to the result of a check."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from outroll.evaluation.findings.requirements import Requirement
from outroll.evaluation.settings.options import Options
from outroll.frozen import Frozen, Record, to_json
from outroll.messages.errors import Finding, InputError, Severity
from outroll.messages.message import Message
from outroll.messages.text import listed
from outroll.model.call_list.broken_columns import BROKEN, findings_of
from outroll.monitoring.advice import Action, Advice, advise, over_time, strict
from outroll.monitoring.drift.moves import moves_of_model
from outroll.monitoring.drift.population import Population, Stability, compare, misfit
from outroll.monitoring.performance.expected import Expected, Forecast
from outroll.monitoring.performance.own_rows import flatters, own_rows
from outroll.monitoring.performance.performance import Performance, Standing, judge_outcomes
from outroll.monitoring.reference.reference import Reference, is_below_dice
from outroll.monitoring.survey.counted import KNOWN, Counted
from outroll.monitoring.survey.periods import NO_PERIOD, Key
from outroll.monitoring.survey.survey import Survey
from outroll.tables.labels.labels import Classes

CONDITIONS = HOLDS, SAME = "holds", "same"
# In twice the log-likelihood: how much better the rows as sampled must fit than the weighted ones.
_CLEARLY_NEARER = 10


@dataclass(frozen=True)
class Period(Record):
    """`pending` counts the rows whose outcome is not in yet."""

    name: str
    rows: int
    pending: int
    population: Population
    expected: Expected | None
    performance: Performance | None


@dataclass(frozen=True, eq=False, repr=False)
class Verdicts(Frozen):
    """All the new rows together, and then each period. `outroll.check` adds the ways to show it."""

    rows: int
    pending: int
    positive_label: str | None
    negative_label: str | None
    confidence: float
    threshold: float | None
    reference: dict[str, Any]
    population: Population
    expected: Expected | None
    performance: Performance | None
    advice: Advice
    periods: tuple[Period, ...]
    findings: tuple[Finding, ...]
    requirements: tuple[Requirement, ...]
    origin: dict[str, Any]
    # The files that no output may replace.
    _inputs: tuple[Path, ...]

    @property
    def passed(self) -> bool:
        """Whether every condition in `require` is met."""
        return all(requirement.met for requirement in self.requirements)

    def to_dict(self) -> dict[str, Any]:
        """Plain values only: the document that the command prints as JSON."""
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return {"schema": 1, **to_json(public)}


def parse_conditions(given: Any) -> tuple[str, ...]:
    texts = [given] if isinstance(given, str) else list(given or ())
    for text in texts:
        if str(text).strip().lower() not in CONDITIONS:
            raise InputError("bad-check-condition", name=str(text))
    return tuple(dict.fromkeys(text.strip().lower() for text in texts))


class Judge:
    def __init__(self, survey: Survey, options: Options, margin: float) -> None:
        self._survey, self._options, self._margin = survey, options, margin
        self._whole, self._reference = survey.whole(), survey.reference
        self._findings: list[Finding] = []
        if (weighted := survey.reference.weighted) is not None:
            self._choose_counts(weighted)

    def _choose_counts(self, weighted: Reference) -> None:
        """New rows may be the population that the weights stand for, or another such sample."""
        plain, bands = self._reference, self._whole.bands
        if misfit(weighted, bands) - misfit(plain, bands) > _CLEARLY_NEARER:
            self._findings.append(Finding("weighted-reference.as-sampled"))
        else:
            self._reference = weighted
            self._findings.append(Finding("weighted-reference"))

    def verdicts(
        self,
        periods: dict[str, list[Key]],
        conditions: Sequence[str],
        classes: Classes | None,
        findings: Sequence[Finding],
        origin: dict[str, Any],
        inputs: Sequence[Path],
        advance: Callable[[float], None],
    ) -> Verdicts:
        reference, confidence = self._reference, self._options.confidence
        moves = self._moves()
        whole, forecast = self._period("", self._whole, confidence, moves)

        def advice_on(period: Period, forecast: Forecast | None) -> Advice:
            found, pending = period.performance, period.pending
            return advise(reference, period.population, found, forecast, confidence, pending)

        # All periods together may raise half as many false alarms as the whole.
        level = 1 - (1 - confidence) / (2 * max(len(periods), 1))
        each, advices = [], []
        for name, keys in periods.items():
            advance(1)
            period, own = self._period(name, self._survey.whole(keys), level, moves)
            each.append(_without_moves(period) if reference.model else period)
            if name != NO_PERIOD:
                advices.append((period.performance, replace(advice_on(period, own), period=name)))
        advice = over_time(advice_on(whole, forecast), advices)
        if self._whole.improbable:
            advice = replace(advice, threshold=None)
        noticed = (*findings, *self._findings, *self._noticed(whole))
        is_flattered = flatters(noticed)
        if is_flattered and advice.action is not Action.TRAIN_AGAIN:
            advice = Advice(Action.WAIT)
        if is_flattered:
            whole, each = _doubted(whole), list(map(_doubted, each))
        requirements = [
            _requirement(one, whole, each, reference, is_flattered) for one in conditions
        ]
        threshold = reference.scale.threshold if reference.scale else np.inf
        return Verdicts(
            rows=whole.rows,
            pending=whole.pending,
            positive_label=classes and classes.positive,
            negative_label=classes and classes.negative,
            confidence=confidence,
            threshold=threshold if np.isfinite(threshold) else None,
            reference={
                "name": reference.name,
                "kind": "model" if reference.model else "table",
                "rows": reference.rows,
                "flagged_share": reference.flagged,
            },
            population=whole.population,
            expected=whole.expected,
            performance=whole.performance,
            advice=advice,
            periods=tuple(each),
            findings=noticed,
            requirements=tuple(requirements),
            origin=origin,
            _inputs=tuple(inputs),
        )

    def _moves(self) -> dict[str, float]:
        reference, model = self._reference, self._reference.model
        if model is None or (profile := model._scorer.profile) is None:
            return {}
        is_weighted = profile.weighted is not None and reference.weighted is None
        counts = (profile.weighted if is_weighted and profile.weighted else profile).columns
        values, wanted = np.array(self._survey.sample.columns), reference.columns
        names = [banded.feature.column for banded in wanted]
        return moves_of_model(model._scorer, counts, values, names, self._options.seed)

    def _period(
        self, name: str, counted: Counted, level: float, moves: Mapping[str, float]
    ) -> tuple[Period, Forecast | None]:
        """With the forecast for the rows whose outcome is in."""
        reference, options = self._reference, self._options
        population = compare(reference, counted.bands, level, self._survey.new_values, moves)
        expected = performance = forecast = None
        cells = counted.cells
        are_chances = reference.is_probability and not self._whole.improbable
        can_foresee = are_chances or reference.outcomes is not None
        highest = options.confidence if counted.matrix is None else strict(options.confidence)
        if cells is not None and cells.cases.any() and can_foresee:
            every = cells.map(lambda channel: channel.sum(axis=0))
            forecast = Forecast(reference, every, highest, options.seed)
            expected = known = forecast.expected(options.confidence)
            if counted.pending and counted.matrix is not None:
                own = cells.map(lambda channel: channel[KNOWN])
                forecast = Forecast(reference, own, highest, options.seed)
                known = forecast.expected(options.confidence)
        if counted.matrix is not None:
            performance = judge_outcomes(
                reference,
                counted.tally,
                counted.matrix,
                known if expected else None,
                options,
                self._margin,
                level,
            )
        period = Period(name, counted.rows, counted.pending, population, expected, performance)
        return period, forecast

    def _noticed(self, whole: Period) -> Iterator[Finding]:
        reference, survey, counted = self._reference, self._survey, self._whole
        performance = whole.performance
        yield from reference.findings
        yield from survey.findings
        if reference.model is not None:
            auc = performance.auc if performance else None
            yield from own_rows(Message("checked-model"), reference.model, survey.buckets, auc)
            # Any large table has a few odd values. Where columns are compared, the verdict counts.
            for one in findings_of(reference.model._scorer, survey.novelty):
                is_routine = reference.columns and one.code != BROKEN
                yield one.changed(severity=Severity.NOTE) if is_routine else one
        if reference.is_inverted:
            yield Finding("inverted-scores.reference")
        elif performance is not None and is_below_dice(performance.auc):
            yield Finding("inverted-scores.new-rows")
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
        if whole.expected is not None and reference.outcomes is None:
            yield Finding("unchecked-probabilities")
        if counted.tally.is_merged:
            yield Finding("scores-merged")


def _doubted(period: Period) -> Period:
    found = period.performance
    if found is None or found.verdict is not Standing.HOLDS:
        return period
    return replace(period, performance=replace(found, verdict=Standing.UNDECIDED))


def _without_moves(period: Period) -> Period:
    """A model's moves are those of all rows. They order a period's columns, and are not its own."""
    columns = tuple(replace(shift, moves_score=None) for shift in period.population.columns)
    return replace(period, population=replace(period.population, columns=columns))


def _requirement(
    condition: str,
    whole: Period,
    periods: Sequence[Period],
    reference: Reference,
    is_flattered: bool,
) -> Requirement:
    """All rows together must meet it, and no period may clearly fail it."""

    def verdict(period: Period) -> str | None:
        if condition == SAME:
            return period.population.verdict
        return period.performance.verdict if period.performance else None

    alarm = Stability.CHANGED if condition == SAME else Standing.WORSE
    failing = [period.name for period in periods if verdict(period) == alarm]
    found = f'the verdict is "{verdict(whole)}"' if verdict(whole) else "no outcome is in yet"
    if failing and verdict(whole) != alarm:
        found += f' for all rows together, but "{alarm}" in {listed(failing, 5)}'
    met = verdict(whole) == condition and not failing
    if condition == HOLDS and is_flattered:
        found = f"{found}, on rows that the model seems to have been trained on"
    return Requirement(condition, met, found, reference.name)
