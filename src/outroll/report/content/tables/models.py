"""Several models side by side, and the differences between them."""

from collections.abc import Iterator, Mapping

from outroll.evaluation.assessment import Kind
from outroll.evaluation.comparisons.comparisons import Comparison
from outroll.evaluation.comparisons.pairs import Difference
from outroll.evaluation.comparisons.swaps import RATES, is_chosen_here
from outroll.evaluation.model_result import ModelResult
from outroll.messages.message import Message
from outroll.messages.numbers import amount, ends, number, p_number
from outroll.messages.text import quoted
from outroll.report.content import figures
from outroll.report.content.outputs import JSON
from outroll.report.content.report import FEW_PAIRS, Report
from outroll.report.content.tables.table import Badge, Row, Table, methods, sentences
from outroll.report.content.thresholds import threshold_label, with_direction
from outroll.report.content.wording import Tone, ranking_word, tone_of
from outroll.stats.intervals.estimate import Side
from outroll.stats.tally.curves import Dominance

_CROSSINGS_NAMED = 3
_WINNERS = {
    Side.A: Badge("first", Tone.GOOD),
    Side.B: Badge("second", Tone.GOOD),
    Side.UNDECIDED: Badge("undecided", Tone.UNDECIDED),
}
_TESTED = ("first", "second", "lead", "interval", "p", "Holm p", "better")
_TESTED_KINDS = "ttniNnt"


def every_model(report: Report) -> Iterator[Table]:
    yield from overview(report, "All models", {one.name: one for one in report.evaluation.models})


def overview(
    report: Report, title: str, models: Mapping[str, ModelResult], whole: ModelResult | None = None
) -> tuple[Table, Table]:
    """`whole` is given where these are its groups."""
    terms, keys = report.terms, figures.rates(report.evaluation.best)
    ranking, cutting, is_ranked = [], [], report.evaluation._kind is Kind.SCORES
    for name, model in models.items():
        auc = "undefined" if model.auc.value is None else number(model.auc.value)
        counts = [amount(int(count)) for count in model._basis.totals.cases]
        last = counts if whole else [number(model.average_precision.value, 3) * is_ranked]
        ranking.append((name, auc, ends(model.auc), model.dice.verdict, *last))
        threshold, own = with_direction(model, threshold_label(whole or model)), model.money
        rates = (number(model.metrics[key].value, 3) for key in keys)
        worth = (report.money(figures.expected_gain(own)), own.verdict) if own else ("", "")
        cutting.append((name, threshold, *rates, *worth))
    last = [terms.positives, terms.negatives] if whole else ["avg. precision"]
    first = ["", ranking_word(report.evaluation), "interval", f"vs {terms.dice}", *last]
    second = ["", "threshold", *map(terms.word, keys), "gain", ""]
    return (
        Table(title, first, ranking, "tnit" + "n" * len(last)),
        Table(f"{title}, at the threshold", second, cutting, f"tn{'n' * len(keys)}nt"),
    )


def against_reference(report: Report) -> Iterator[Table]:
    tests = report.evaluation.non_inferiority
    if not tests:
        return
    rows: list[Row] = [
        (
            *(report.name(one.model), *report.figure(one.difference)),
            *map(p_number, (one.p_value, one.p_adjusted)),
            Badge(one.verdict, tone_of(one.verdict)),
        )
        for one in tests
    ]
    reference, margin = quoted(report.name(tests[0].reference)), f"{tests[0].margin:g}"
    yield Table(
        f"Against the reference {reference}, with a margin of {margin}",
        ["model", "lead in AUC", report.interval, "p", "Holm p", "verdict"],
        rows,
        "tninnt",
        f"{methods(one.difference for one in tests)} The p-value is one-sided, against a fall "
        f'of {margin} or more. "Not worse" needs an interval that rules this out, and a '
        f"Holm-adjusted p under {(1 - report.evaluation.confidence) / 2:.6g}.",
    )


def aucs(report: Report) -> Iterator[Table]:
    pairs, count = report.pairs(report.most_pairs), len(report.evaluation.comparisons)
    rows = [
        (*_tested(report, pair, report.figure(pair.auc_difference), pair), _curves(report, pair))
        for pair in pairs
    ]
    note = sentences(
        methods(pair.auc_difference for pair in pairs),
        f"The verdict follows p adjusted by Holm's method for {figures.counted(count, 'pair')}.",
        "The intervals are not adjusted.",
        Message("in-json.pairs", pairs=count, json=JSON) if len(pairs) < count else None,
    )
    yield Table("Differences in AUC", [*_TESTED, "ROC curves"], rows, f"{_TESTED_KINDS}s", note)


def profits(report: Report) -> Iterator[Table]:
    tests = [(pair, pair.profit) for pair in report.pairs(report.most_pairs) if pair.profit]
    if tests:
        yield Table(
            "Differences in profit, each model at its own threshold",
            _TESTED,
            [_tested(report, pair, report.money_figure(t.difference), t) for pair, t in tests],
            _TESTED_KINDS,
            methods(test.difference for _, test in tests),
            is_of_money=True,
        )


def at_thresholds(report: Report) -> Iterator[Table]:
    pairs, terms = report.pairs(FEW_PAIRS), report.terms
    for key in RATES:
        tests = [(pair, getattr(pair.at_thresholds, key)) for pair in pairs]
        yield Table(
            f"Differences in {terms.word(key)}, each model at its own threshold",
            _TESTED,
            [_tested(report, pair, report.figure(t.difference), t) for pair, t in tests],
            _TESTED_KINDS,
            f"{methods(test.difference for _, test in tests)} {_mcnemar(report)}",
        )
    swaps = [
        (report.name(only), report.name(other), swap)
        for pair in pairs
        for only, other, swap in (
            (pair.a, pair.b, pair.at_thresholds.only_a),
            (pair.b, pair.a, pair.at_thresholds.only_b),
        )
    ]
    yield Table(
        "The swap set: flagged by one model only",
        ["flagged by", "not by", terms.positives, terms.negatives, terms.precision, "interval"],
        [
            (
                *(only, other, amount(swap.positives), amount(swap.negatives)),
                *(number(swap.precision.value, 3), ends(swap.precision)),
            )
            for only, other, swap in swaps
        ],
        "ttnnni",
        methods(swap.precision for _, _, swap in swaps),
    )


def _tested(
    report: Report, pair: Comparison, lead: tuple[str, str], test: Comparison | Difference
) -> Row:
    p_values = map(p_number, (test.p_value, test.p_adjusted))
    return report.name(pair.a), report.name(pair.b), *lead, *p_values, _WINNERS[test.verdict]


def _curves(report: Report, pair: Comparison) -> str:
    a, b, terms = quoted(report.name(pair.a)), quoted(report.name(pair.b)), report.terms
    if pair.dominance is Dominance.SAME:
        return f"{a} and {b} have the same ROC curve."
    if pair.dominance is not Dominance.CROSS:
        upper, lower = (a, b) if pair.dominance is Dominance.A else (b, a)
        return f"The ROC curve of {upper} lies above that of {lower}."
    places = [number(fallout, 3) for fallout in pair.crossings]
    if len(places) <= _CROSSINGS_NAMED:
        return f"{a} and {b} cross at {terms.fallout} {', '.join(places)}."
    span = f"{places[0]} to {places[-1]}"
    return f"{a} and {b} cross {len(places)} times, at {terms.fallouts} {span}."


def _mcnemar(report: Report) -> str:
    basis, pairs = report.evaluation.best._basis, len(report.evaluation.comparisons)
    is_plain = basis.clustered is None and basis.totals.is_even
    text = "p is McNemar's exact test"
    text += "" if is_plain else " on the effective number of cases"
    text += ", Holm-adjusted." if pairs > 1 else "."
    if pairs > FEW_PAIRS:
        text += " Only the best model's pairs are shown."
    if any(map(is_chosen_here, report.evaluation.models)):
        text += " It takes the thresholds as given, so a verdict needs the interval too."
    return text
