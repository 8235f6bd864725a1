"""The one thing to do after reading a result."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from outroll.evaluation.assessment import Assessment
from outroll.messages.text import quoted
from outroll.report.content import sections, wording
from outroll.report.content.wording import Tone
from outroll.tables.write.output_kinds import MODEL, WORKBOOK, Kind, names_like


def next_step(evaluation: Assessment, saved: Path | None = None) -> str:
    """`saved` is the file that the model went to."""
    if code := evaluation.best.undermined_by:
        return f"do not act on these figures. Mend what the warning {code} names, and run again."
    if not evaluation.passed:
        failed = next(one.model for one in evaluation.requirements if not one.met)
        which = "this model" if failed == evaluation.best.name else quoted(failed)
        return f"do not use {which} before it meets the requirements."
    best = evaluation.best
    tone = wording.dice_verdict(evaluation, best).tone
    if tone is Tone.BAD and evaluation.training is None:
        return "check that the positive class is the one that the scores are of; see --positive."
    if tone is not Tone.GOOD:
        more = "more rows or more telling columns" if evaluation.training else "more rows"
        return f"do not act on this model yet. Try again with {more}."
    # Whoever gave a rule had a reason for it, such as a budget.
    is_free = best.choice is None or best.basis.options.threshold is None
    if best.money is not None and is_free and sections.could_earn_more(best.money):
        return "let the money choose the threshold, with --threshold profit."
    verdict = wording.money_verdict(evaluation, best)
    by_value = wording.expected_value_verdict(best)
    may_pay = by_value is not None and by_value.tone is Tone.GOOD
    if verdict is not None and verdict.tone is Tone.BAD and not may_pay:
        return "check the amounts in --value. As they stand, do without this model."
    if saved is not None:
        model, out = shlex.quote(str(saved)), _usable("calls.xlsx", WORKBOOK)
        return f"outroll score {model} TABLE --out {out} --top 10% --reasons 3"
    if verdict is None:
        return "does it pay? Price a hit and a false alarm, like --value tp=120,fp=-8."
    if evaluation.training is not None:
        name = _usable("model.outroll", MODEL)
        return f"keep the model with --save {name}, to score new rows with it."
    return "try other thresholds and amounts on the page, with --report FILE.html."


def _usable(name: str, kind: Kind) -> Path:
    """A name like this one, under which nothing is kept that may not be replaced."""
    for path in names_like(Path(name)):
        with suppress(OSError):
            if not os.path.lexists(path) or kind.may_replace(path):
                break
    return path
