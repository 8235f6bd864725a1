"""The one thing to do after reading a result."""

import os
from contextlib import suppress
from pathlib import Path

from outroll.evaluation.assessment import Assessment, Kind
from outroll.evaluation.model_result import ModelResult
from outroll.evaluation.trained.summary import Rise, RuleVerdict
from outroll.messages.message import Message
from outroll.messages.shell import shell_word
from outroll.report.content import figures, uplift, wording
from outroll.report.content.answers import WORTH, answers, dice_question
from outroll.report.content.wording import Tone
from outroll.tables.write import output_kinds
from outroll.tables.write.output_kinds import MODEL, WORKBOOK, names_like


def next_step(
    evaluation: Assessment, saved: Path | None = None, page: Path | None = None
) -> Message:
    """`saved` and `page` are the files that the model and the report went to."""
    best, is_trained = evaluation.best, evaluation.training is not None
    if code := best.undermined_by:
        return Message("next.mend", code_word=code)
    if not evaluation.passed:
        failed = next(one.model for one in evaluation.requirements if not one.met)
        return Message("next.failed" if failed == best.name else "next.other-failed", name=failed)
    said, rule = answers(evaluation), evaluation.training.rule if evaluation.training else None
    tone, verdict = said[dice_question(evaluation)].tone, said.get(WORTH)
    if uplift.pays_without_a_model(best):
        return Message("next.everybody")
    if tone is Tone.BAD and not is_trained:
        return Message("next.inverted")
    if tone is not Tone.GOOD:
        return Message("next.more-columns" if is_trained else "next.more-rows")
    # Whoever gave a rule had a reason for it, such as a budget.
    is_free = best.choice is None
    if (
        best.money is not None
        and is_free
        and not best._is_hard
        and figures.could_earn_more(best.money)
    ):
        return Message("next.tune")
    by_value = wording.expected_value_verdict(best)
    may_pay = by_value is not None and by_value.tone is Tone.GOOD
    if verdict is not None and verdict.tone is Tone.BAD and not may_pay:
        return Message("next.loses")
    if rule is not None and rule.verdict is RuleVerdict.RULE:
        return Message("next.rule")
    if saved is not None:
        model, out = shell_word(str(saved)), _usable("calls.xlsx", WORKBOOK)
        return Message("next.score", model_file=model, file=out, top_name=_top(best))
    if verdict is None:
        return Message("next.price-and-save" if is_trained else "next.price")
    if is_trained:
        return Message("next.save", file=_usable("model.outroll", MODEL))
    if page is not None:
        return Message("next.open-page", file=str(page))
    return Message("next.page" if evaluation._kind is Kind.SCORES else "next.still-page")


def would_gain_from_a_refit(evaluation: Assessment) -> bool:
    """Whether the model lacks the held-out rows, and the learning curve still rises."""
    training = evaluation.training
    if training is None or training.refitted or training.folds or training.more_rows is None:
        return False
    return training.more_rows.verdict is Rise.RISING


def after_snapshots(past: Path) -> Message:
    # A name that starts with a dash would pass for a flag.
    table = shell_word("./" * str(past).startswith("-") + str(past))
    return Message("snapshots.next", table_file=table, model_file=_usable("model.outroll", MODEL))


def _top(model: ModelResult) -> str:
    """The list that was judged, unless nothing chose its threshold."""
    if model.choice is None and model.money is None:
        return "10%"
    share = model.effect.flagged_share if model.effect else float(model.metrics["flagged"])
    return f"{100 * share:.2g}%" if 1e-5 < share < 0.99 else "10%"


def _usable(name: str, kind: output_kinds.Kind) -> str:
    """A name like this one, under which nothing is kept that may not be replaced."""
    for path in names_like(Path(name)):
        with suppress(OSError):
            if not os.path.lexists(path) or kind.may_replace(path):
                break
    return str(path)
