"""A retraining as plain sentences and one table."""

from pathlib import Path

from outroll.messages.message import Message
from outroll.messages.numbers import (
    digits_apart,
    ends,
    money_text,
    number,
    percentage,
    short_threshold,
    span,
    stated_percentage,
)
from outroll.report.content.tables.table import Row, Table
from outroll.report.content.wording import Answer, Tone
from outroll.stats.intervals.estimate import Estimate, Side, side_of_zero
from outroll.training.retraining.verdict import Contest, RetrainVerdict

_SIDES = {Side.A: "higher", Side.B: "lower", Side.UNDECIDED: "unclear"}


def answer(contest: Contest) -> Answer:
    tone = Tone.UNDECIDED if contest.verdict is RetrainVerdict.UNDECIDED else Tone.GOOD
    auc, profit = contest.auc_difference, contest.profit_difference
    said = [
        Message(
            f"lead-in-auc.{_SIDES[side_of_zero(auc)]}",
            challenger_number=number(contest.challenger.auc.value, 3),
            live_number=number(contest.live.auc.value, 3),
        )
    ]
    if profit is not None:
        side = _SIDES[side_of_zero(profit)]
        said.append(Message(f"lead-in-money.{side}", money=abs(float(profit))))
    said.append(Message(f"retrain-advice.{contest.reason}"))
    if plain := contest.without_model:
        profits = [float(one.profit or 0) for one in (contest.live, contest.challenger)]
        if plain.profit > max(profits):
            said.append(Message(f"neither-pays.{plain.baseline}", money=plain.profit))
    headline = Message(f"retrain-verdict.{contest.reason}")
    return Answer(tone, str(headline), " ".join(map(str, said)))


def figures(contest: Contest) -> Table:
    both, auc = (contest.live, contest.challenger), contest.auc_difference
    rows: list[Row] = [
        ("AUC", *(number(one.auc.value, 3) for one in both), _signed(auc), ends(auc)),
    ]
    if (profit := contest.profit_difference) is not None:
        sums = [money_text(one.profit.value if one.profit else None) for one in both]
        rows.append(("Profit", *sums, money_text(profit.value, True), span(profit, money_text)))
    rows += [
        ("Flagged", *(percentage(one.flagged) for one in both), "", ""),
        ("Threshold", *(short_threshold(one.threshold) for one in both), "", ""),
        ("Learner", *(one.learner for one in both), "", ""),
    ]
    interval = f"{stated_percentage(contest.confidence)} interval"
    header = ["", "live model", "challenger", "difference", interval]
    return Table("On new rows that neither had seen", header, rows, "tnnni")


def sample(contest: Contest) -> Message:
    rows = contest.rows
    return Message(
        "retraining.rows",
        judged=rows.judged,
        seen=rows.seen or None,
        positives=rows.positives,
        name=contest.positive_label,
        design_word=contest.design.reason,
        customers=contest.customers,
        rounds=contest.rounds if contest.rounds > 1 else None,
        fitted=rows.fitted,
    )


def files(contest: Contest, saved: Path | None, previous: Path | None) -> Message | None:
    """What became of the two models."""
    if contest.verdict is not RetrainVerdict.REPLACE:
        return None if saved is None else Message("retraining.rejected", file=str(saved))
    if saved is None:
        return Message("retraining.unsaved")
    return Message("retraining.saved", file=str(saved), previous_file=previous and str(previous))


def _signed(figure: Estimate) -> str:
    return "+" * (figure > 0) + number(figure.value, digits_apart(figure, 3, "f"))
