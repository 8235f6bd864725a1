"""Tables at an operating point, against a reference, and of the rows that would settle a verdict.

They are spelled here once. The terminal and the page only lay them out.
"""

from collections.abc import Iterator, Mapping, Sequence

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.comparisons.non_inferiority import ReferenceVerdict, may_be_within_margin
from outroll.evaluation.comparisons.swaps import RATES, is_chosen_here
from outroll.evaluation.figures.worth import MoneyVerdict
from outroll.evaluation.findings.findings import is_inverted
from outroll.evaluation.findings.requirements import best_candidate
from outroll.evaluation.model_result import DiceVerdict
from outroll.messages.numbers import amount, ends, number, p_number, p_text
from outroll.messages.text import quoted
from outroll.report.content import sections
from outroll.report.content.formats import methods
from outroll.report.content.table import Table
from outroll.report.content.wording import Answer, Tone, undermined
from outroll.stats.intervals.estimate import Estimate, Side
from outroll.stats.intervals.sample_size import MOST_TIMES, POWER

ALL_PAIRS_UP_TO = 6
WINNERS = {Side.A: "first", Side.B: "second", Side.UNDECIDED: "undecided"}
TONES = {
    **dict.fromkeys(("first", "second", ReferenceVerdict.NOT_WORSE), Tone.GOOD),
    ReferenceVerdict.WORSE: Tone.BAD,
    ReferenceVerdict.UNDECIDED: Tone.UNDECIDED,
}

# Each model's name as it is to be shown.
Names = Mapping[str, str]


def reference_verdict(evaluation: Assessment) -> Answer | None:
    if not evaluation.non_inferiority:
        return None
    test = best_candidate(evaluation)
    name, reference, margin = quoted(test.model), quoted(test.reference), f"{test.margin:g}"
    headline = f"{name} is {test.verdict} than {reference}."
    if test.verdict is ReferenceVerdict.UNDECIDED:
        headline = f"Undecided: {name} may or may not be worse than {reference}."
        both = evaluation[test.model], evaluation[test.reference]
        headline = undermined(evaluation, *both, so="the comparison is unfair") or headline
    elif may_be_within_margin(test):
        headline = f"{name} is worse than {reference}, though perhaps by less than the margin."
    if is_inverted(evaluation[test.reference]):
        return Answer(
            Tone.UNDECIDED,
            f"The reference {reference} is upside down.",
            "Any model beats it, so the comparison says nothing.",
        )
    likely = f" (likely {span})" if (span := ends(test.difference)) else ""
    count = len(evaluation.non_inferiority)
    among = f", allowing for {count} candidates" if count > 1 else ""
    return Answer(
        TONES[test.verdict],
        headline,
        f"Its AUC differs by {number(test.difference.value, 3)}{likely}. Against a fall of "
        f"{margin} or more, one-sided {p_text(test.p_adjusted)}{among}.",
    )


def at_bound(evaluation: Assessment, names: Names) -> Iterator[Table]:
    figures = {model.name: model.at_bound for model in evaluation.models if model.at_bound}
    if not figures:
        return
    first, say = figures[evaluation.best.name], evaluation.best.terms.say
    title = say(f"{first.metric.capitalize()} at {first.given} {{:.6g}}", first.bound)
    if first.given == "flagged":
        title = say("Recall with {:.6g}% flagged", 100 * first.bound)
    yield Table(
        title,
        ["model", say(first.metric), _interval(evaluation)],
        [(names[name], number(one.value), ends(one)) for name, one in figures.items()],
        "lrr",
        "Read off the ROC curve at exactly that bound, which no threshold need hit. "
        + _methods(list(figures.values()), ", which finds the cut-off anew in each replicate"),
    )


def against_reference(evaluation: Assessment, names: Names) -> Iterator[Table]:
    tests = evaluation.non_inferiority
    if not tests:
        return
    rows = [
        (
            names[one.model],
            number(one.difference.value),
            ends(one.difference),
            *map(p_number, (one.p_value, one.p_adjusted)),
            one.verdict,
        )
        for one in tests
    ]
    reference, margin = quoted(names[tests[0].reference]), f"{tests[0].margin:g}"
    yield Table(
        f"Against the reference {reference}, with a margin of {margin}",
        ["model", "lead in AUC", _interval(evaluation), "p", "adjusted", "verdict"],
        rows,
        "lrrrrl",
        f"{_methods([one.difference for one in tests])} The p-value is one-sided, against a fall "
        f'of {margin} or more. "Not worse" needs an interval that rules this out, and a '
        f"Holm-adjusted p under {(1 - evaluation.confidence) / 2:.6g}.",
    )


def at_thresholds(evaluation: Assessment, names: Names) -> Iterator[Table]:
    pairs = sections.pairs(evaluation, ALL_PAIRS_UP_TO)
    if not pairs:
        return
    say = evaluation.best.terms.say
    for key in RATES:
        tests = [getattr(pair.at_thresholds, key) for pair in pairs]
        rows = [
            (
                *(names[pair.a], names[pair.b], number(one.difference.value)),
                *(ends(one.difference), p_number(one.p_adjusted), WINNERS[one.verdict]),
            )
            for pair, one in zip(pairs, tests, strict=True)
        ]
        yield Table(
            say(f"Differences in {key}, each model at its own threshold"),
            ["first", "second", "lead", "interval", "p", "better"],
            rows,
            "llrrrl",
            f"{_methods([one.difference for one in tests])} {_mcnemar(evaluation)}",
        )
    swaps = [
        (names[only], names[other], swap)
        for pair in pairs
        for only, other, swap in (
            (pair.a, pair.b, pair.at_thresholds.only_a),
            (pair.b, pair.a, pair.at_thresholds.only_b),
        )
    ]
    yield Table(
        "The swap set: flagged by one model only",
        ["flagged by", "not by", *map(say, ("positives", "negatives", "precision")), "interval"],
        [
            (
                *(only, other, amount(swap.positives), amount(swap.negatives)),
                *(number(swap.precision.value, 3), ends(swap.precision)),
            )
            for only, other, swap in swaps
        ],
        "llrrrr",
        _methods([swap.precision for _, _, swap in swaps]),
    )


def _mcnemar(evaluation: Assessment) -> str:
    basis = evaluation.best.basis
    is_plain = basis.clustered is None and basis.totals.is_even
    text = "p is McNemar's exact test"
    text += "" if is_plain else " on the effective number of cases"
    text += ", Holm-adjusted." if len(evaluation.comparisons) > 1 else "."
    if len(evaluation.comparisons) > ALL_PAIRS_UP_TO:
        text += " Only the best model's pairs are shown."
    if any(map(is_chosen_here, evaluation.models)):
        text += " It takes the thresholds as given, so a verdict needs the interval too."
    return text


def to_settle(evaluation: Assessment, names: Names) -> Iterator[Table]:
    questions = list(_open_questions(evaluation, names))
    if not questions:
        return
    rows = sections.row_word(evaluation)
    note = (
        f"In all, where there are {evaluation.rows:,} now: with so many like them, a verdict comes "
        f"in {POWER:.0%} of samples, if the estimate is the truth. It may well not be."
    )
    if any(needed is None for _, needed in questions):
        note += (
            f" An estimate too close to call could take over {MOST_TIMES} times the {rows}, or "
            "never be settled."
        )
    yield Table(
        "What would settle the undecided",
        ["question", rows],
        [(asked, f"about {n:,}" if n else "too close to call") for asked, n in questions],
        "lr",
        note,
    )


def _open_questions(evaluation: Assessment, names: Names) -> Iterator[tuple[str, int | None]]:
    """Those with an interval to go by. The best model's allow for its having been picked."""
    best, picked, say = evaluation.best, evaluation.picked, evaluation.best.terms.say
    if any(model.undermined_by for model in evaluation.models):
        return  # It takes other rows, not more of these.
    name = quoted(names[best.name])
    dice = (best if best.dice.verdict is DiceVerdict.WORSE else picked).dice
    if dice.verdict is DiceVerdict.UNDECIDED and best.auc.low is not None:
        yield say("Does {} differ from dice?", name), dice.rows_needed
    money = best.money
    if money and money.verdict is not MoneyVerdict.NOT_WORTH_IT:
        money = picked.money
    if money and money.verdict is MoneyVerdict.UNDECIDED and money.gain.low is not None:
        yield f"Is {name} worth it?", money.rows_needed
    for test in evaluation.non_inferiority:
        is_open = test.verdict is ReferenceVerdict.UNDECIDED and test.difference.low is not None
        if is_open or test.rows_needed:
            model, reference = quoted(names[test.model]), quoted(names[test.reference])
            side = "not worse" if float(test.difference) > -test.margin else "worse"
            yield f"Is {model} {side} than {reference}?", test.rows_needed
    for pair in sections.pairs(evaluation, ALL_PAIRS_UP_TO):
        both = quoted(names[pair.a]), quoted(names[pair.b])
        if pair.verdict is Side.UNDECIDED and pair.auc_difference.low is not None:
            yield "Do {} and {} differ in AUC?".format(*both), pair.rows_needed
        tests = {"profit": pair.profit}
        if not any(is_chosen_here(evaluation[model]) for model in (pair.a, pair.b)):
            tests |= {key: getattr(pair.at_thresholds, key) for key in RATES}
        for key, one in tests.items():
            if one and one.verdict is Side.UNDECIDED and one.difference.low is not None:
                yield say(f"Do {{}} and {{}} differ in {key}?", *both), one.rows_needed


def _interval(evaluation: Assessment) -> str:
    return f"{evaluation.confidence * 100:g}% interval"


def _methods(figures: Sequence[Estimate], how: str = "") -> str:
    return f"Intervals: {named}{how}." if (named := methods(figures)) else "There is no interval."
