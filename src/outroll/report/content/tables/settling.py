"""How many rows would settle what is undecided."""

from collections.abc import Iterator

from outroll.evaluation.comparisons.non_inferiority import ReferenceVerdict
from outroll.evaluation.comparisons.swaps import RATES, is_chosen_here
from outroll.evaluation.figures.worth import MoneyVerdict
from outroll.evaluation.model_result import DiceVerdict
from outroll.messages.numbers import percentage
from outroll.messages.text import quoted
from outroll.report.content import figures
from outroll.report.content.report import FEW_PAIRS, Report
from outroll.report.content.tables.table import Table
from outroll.report.content.wording import ranking_word, subject
from outroll.stats.intervals.estimate import Side
from outroll.stats.intervals.sample_size import MOST_TIMES, POWER


def to_settle(report: Report) -> Iterator[Table]:
    evaluation, questions = report.evaluation, list(_open_questions(report))
    if not questions:
        return
    rows = figures.row_word(evaluation)
    note = (
        f"In all, where there are {evaluation.rows:,} now: with so many like them, a verdict comes "
        f"in {percentage(POWER, 0)} of samples, if the estimate is the truth. It may well not be."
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
        "tn",
        note,
    )


def _open_questions(report: Report) -> Iterator[tuple[str, int | None]]:
    """Those with an interval to go by. The best model's allow for its having been picked."""
    evaluation, terms = report.evaluation, report.terms
    best, picked = evaluation.best, evaluation._picked
    if any(model.undermined_by for model in evaluation.models):
        return  # It takes other rows, not more of these.
    name = subject(evaluation, best)
    dice = (best if best.dice.verdict is DiceVerdict.WORSE else picked).dice
    if (
        dice.verdict is DiceVerdict.UNDECIDED
        and (best.effect.qini if best.effect else best._auc).low is not None
    ):
        yield f"Does {name} differ from {terms.dice}?", dice.rows_needed
    money = best.money
    if money and money.verdict is not MoneyVerdict.NOT_WORTH_IT:
        money = picked.money
    if money and money.verdict is MoneyVerdict.UNDECIDED and money.gain.low is not None:
        yield f"Is {name} worth it?", money.rows_needed
    for test in evaluation.non_inferiority:
        is_open = test.verdict is ReferenceVerdict.UNDECIDED and test.difference.low is not None
        if is_open or test.rows_needed:
            model, reference = quoted(report.name(test.model)), quoted(report.name(test.reference))
            side = "not worse" if float(test.difference) > -test.margin else "worse"
            yield f"Is {model} {side} than {reference}?", test.rows_needed
    for pair in report.pairs(FEW_PAIRS):
        both = f"{quoted(report.name(pair.a))} and {quoted(report.name(pair.b))}"
        if pair.verdict is Side.UNDECIDED and pair.auc_difference.low is not None:
            yield f"Do {both} differ in {ranking_word(evaluation)}?", pair.rows_needed
        tests = {"profit": pair.profit}
        if not any(is_chosen_here(evaluation[model]) for model in (pair.a, pair.b)):
            tests |= {key: getattr(pair.at_thresholds, key) for key in RATES}
        for key, one in tests.items():
            if one and one.verdict is Side.UNDECIDED and one.difference.low is not None:
                yield f"Do {both} differ in {terms.word(key)}?", one.rows_needed
