"""Whether the scores are right as probabilities: in all, by bin, by decile and by grade."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from outroll.evaluation.figures.grades import Grade
from outroll.evaluation.model_result import ModelResult
from outroll.messages.message import Message
from outroll.messages.numbers import (
    UNDEFINED,
    Speller,
    amount,
    ends,
    number,
    p_number,
    percentage,
    span,
)
from outroll.messages.text import quoted
from outroll.report.content.outputs import FULL
from outroll.report.content.report import Report
from outroll.report.content.tables.table import Row, Table, methods, methods_by_title, sentences
from outroll.stats.intervals.estimate import Estimate, estimate

RISKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_FAR_TOO_HIGH = 0.9995


def probabilities(report: Report, model: ModelResult) -> Iterator[Table]:
    if (found := model.calibration) is None:
        yield Table("Probabilities", lead=f"Left out. {model.calibration_left_out}")
        return
    slope, intercept, ece = "Slope", "Intercept", "ECE"
    if report.has_long_titles:
        slope, intercept = "Calibration slope", "Calibration intercept"
        ece = "Expected calibration error"
    shown = [
        ("Brier score", found.brier, "mean squared error; lower is better"),
        ("Log loss", found.log_loss, "lower is better"),
        (slope, found.slope, "1 is right; under 1 is too extreme"),
        (intercept, found.intercept, "0 is right; under 0 is too high"),
        (ece, found.ece, "mean gap between score and outcome"),
    ]
    parts = ", ".join(f"{key.replace('_', ' ')} {x:z.4f}" for key, x in found.brier_parts.items())
    yield _explained(report, "Probabilities", shown, f"Brier's parts: {parts}.", *found.notes)


def distances(report: Report, model: ModelResult) -> Iterator[Table]:
    if (found := model.calibration) is None:
        yield Table("The calibration curve", lead=f"Left out. {model.calibration_left_out}")
        return
    shown = [
        ("Observed/expected", found.observed_over_expected, "1 is right; under 1 is too high"),
        ("ICI", found.ici, "mean gap between curve and score"),
        ("E50", found.e50, "the median gap"),
        ("E90", found.e90, "nine in ten gaps are smaller"),
    ]
    note = "There is no curve: the classes do not overlap, or the scores barely differ."
    if found.curve is not None:
        note = (
            "The curve is a logistic regression on a spline in the log-odds, with "
            f"{len(found.curve['knots'])} knots. Luck alone leaves gaps, so mind whether their "
            "intervals start at 0."
        )
    yield _explained(report, "The calibration curve", shown, note)


def _explained(
    report: Report, title: str, shown: Sequence[tuple[str, Estimate, str]], *notes: object
) -> Table:
    rows = [(name, *report.figure(figure), hint) for name, figure, hint in shown]
    note = sentences(*notes, methods_by_title({name: figure for name, figure, _ in shown}))
    return Table(title, ["", "", report.interval, ""], rows, "tnih", note)


def reliability(report: Report, model: ModelResult) -> Iterator[Table]:
    if model.calibration is None:
        return
    bins, digits, terms = model.calibration.bins, _digits(model), report.terms
    rows = [
        [
            f"{_plain(part.start, 7)} to {_plain(part.end, 7)}",
            _percent(part.share),
            *(number(share, digits) for share in (part.mean_score, part.observed.value)),
            ends(part.observed, digits),
        ]
        for part in bins
    ]
    header = ["scores", "of cases", terms.mean_score, terms.observed_rate, report.interval]
    yield Table("Reliability", header, rows, "nnnni", methods(part.observed for part in bins))


def net_benefit(report: Report, model: ModelResult) -> Iterator[Table]:
    curve, bands = model.net_benefit, (model.net_benefit_band, model.interventions_avoided)
    if model.calibration is None or curve is None:
        return
    rows, digits = [], _digits(model)
    for risk in RISKS:
        place = curve["threshold"].index(risk)
        own, avoided = (_at(band, place) for band in bands)
        benefits = number(own.value, digits), ends(own, digits)
        everybody = number(curve["treat_all"][place], digits)
        spared = number(avoided.value, 3), ends(avoided)
        rows.append([percentage(risk, 0), *benefits, everybody, *spared])
    note = (
        "For each case, when those from that risk up are treated. Avoided are the needless "
        "interventions that the model spares against treating all, net of the cases it misses. "
    ) + methods([_at(bands[0], 0)])
    header = ["risk", "model", report.interval, "treat all", "avoided", report.interval]
    yield Table("Net benefit over treating none", header, rows, "nninni", note)


def deciles(report: Report, model: ModelResult) -> Iterator[Table]:
    parts, terms = model.deciles, report.terms
    spell = _speller([end for part in parts for end in (part.lowest, part.highest)], len(parts))
    rows = [
        [
            str(part.decile),
            " to ".join(dict.fromkeys(map(spell, (part.lowest, part.highest)))),
            *map(amount, (part.rows, part.positives)),
            *(_percent(part.rate.value), span(part.rate, _percent)),
            *(number(figure, 2) for figure in (part.lift, part.ks)),
        ]
        for part in parts
    ]
    note = sentences(
        "The likeliest come first, and equal scores stay together. Rate and lift are a decile's "
        f"own; KS is {terms.recall} less {terms.fallout} down to it.",
        _basis_of_rates(model),
        methods(part.rate for part in parts),
    )
    header = ["", "scores", "cases", terms.positives, terms.rate, report.interval, "lift", "KS"]
    yield Table("By decile", header, rows, "tnnnninn", note)


def grades(report: Report) -> Iterator[Table]:
    """They were asked for, so every model has its own."""
    return (_grades(report, model) for model in report.evaluation.models if model.grades)


def grade_rows(parts: Sequence[Grade], is_tested: bool) -> list[Row]:
    means = [part.mean_score for part in parts if part.mean_score is not None]
    spell = _percent if is_tested else _speller(means, len(set(means)))
    return [
        [
            part.grade,
            *map(amount, (part.rows, part.positives)),
            UNDEFINED if part.mean_score is None else spell(part.mean_score),
            *(_percent(part.observed.value), span(part.observed, _percent)),
            p_number(part.p_value, 4) if is_tested else "",
        ]
        for part in parts
    ]


def _grades(report: Report, model: ModelResult) -> Table:
    parts, terms, is_tested = model.grades or (), report.terms, model._basis.is_probability
    rows = grade_rows(parts, is_tested)
    mean = terms.mean_score if is_tested else "mean score"
    header = ["grade", "cases", terms.positives, mean, terms.rate, report.interval, "p"]
    test = f"There is no test. {model.calibration_left_out}"
    if is_tested:
        test = (
            f"p is Jeffreys' one-sided test: a small one says that the {mean} is too low. It "
            f"does not allow for the number of grades.{_too_high(model)}"
        )
    note = sentences(test, _basis_of_rates(model), methods(part.observed for part in parts))
    return Table(f"{quoted(report.name(model.name))} by grade", header, rows, "tnnnnin", note)


def grades_in_short(model: ModelResult) -> str:
    parts = model.grades or ()
    tested = [(part.p_value, part.grade) for part in parts if part.p_value is not None]
    if not tested:
        return str(Message("in-full.grades", grades=len(parts), full=FULL))
    p_value, grade = min(tested)
    name, p = grade if len(grade) <= 20 else f"{grade[:19]}…", p_number(p_value, 4)
    lowest = Message("in-full.worst-grade", grades=len(parts), name=name, p_number=p, full=FULL)
    return f"{lowest}{_too_high(model)}"


def _too_high(model: ModelResult) -> str:
    """A p-value near 1 is no pass, but a miss on the side that the test does not look at."""
    count = sum((part.p_value or 0) > _FAR_TOO_HIGH for part in model.grades or ())
    if not count:
        return ""
    mean = model._terms.mean_score
    return f" In {count} of them the {mean} is clearly too high, which p does not test for."


def _at(band: Any, place: int) -> Estimate:
    return estimate(band["value"][place], band["low"][place], band["high"][place], band["method"])


def _percent(share: float | None) -> str:
    """Rates of a few percent, such as those of default, differ in their hundredths."""
    return percentage(share, 2 if share and 0.001 <= share < 0.1 else 1)


def _speller(scores: Sequence[float], wanted: int) -> Speller:
    """With the fewest digits, from three, at which that many of the scores still differ."""
    for digits in range(3, 18):
        if len({_plain(score, digits) for score in scores}) >= wanted:
            break
    return lambda score: _plain(score, digits)


def _plain(score: float, digits: int) -> str:
    if score and not 1e-6 <= abs(score) < 1e12:
        return f"{score:.{digits}g}"
    digits = max(digits, len(f"{abs(score):.0f}"))
    return np.format_float_positional(score, digits, fractional=False, trim="-")


def _basis_of_rates(model: ModelResult) -> str:
    if model._basis.options.prevalence is not None:
        return "The counts are the sample's; the rest is restated for the prevalence."
    return "The counts are unweighted; the rest is weighted." * model._basis.totals.is_weighted


def _digits(model: ModelResult) -> int:
    return 3 if model._basis.prevalence >= 0.05 else 4
