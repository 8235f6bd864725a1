"""The warnings as the opening sheet has them: of "the model", and without codes or options."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from outroll.evaluation.assessment import Assessment
from outroll.messages.errors import Finding, Severity
from outroll.messages.fields import FROM_ROWS, Few
from outroll.messages.message import Message
from outroll.messages.voices import Remedy, Voice
from outroll.report.content.wording import opening

# Their `name` is a class's, which may happen to be a learner's too.
_OF_CLASSES = {"accuracy-trap", "contact-lowers", "few-cases", "thin-restatement"}
_OF_THE_CONTEST = {"learner-by-position", "learner-skipped"}


class _SheetVoice(Voice):
    """The sheet's reader runs nothing, and so is offered no remedy."""

    front = "sheet"

    def offers(self, remedy: Remedy) -> bool:
        return False

    def setting(self, remedy: Remedy) -> str:
        return "the requirement" if remedy.option == "require" else remedy.option.replace("_", " ")


_SHEET = _SheetVoice()


class PlainWarning(NamedTuple):
    """amending.py needs all but `text`."""

    text: str
    place: int  # among the evaluation's findings
    without_rows: str
    # The same words with the learner's name in them, if they had it.
    named: str | None


def plain_warnings(evaluation: Assessment, withheld: frozenset[str]) -> Iterator[PlainWarning]:
    """After training, those about the other learners are left to the fold."""
    for place, finding in enumerate(evaluation.findings):
        if finding.severity is not Severity.WARNING:
            continue
        learners = _learners_in(finding, evaluation)
        if finding.code in _OF_THE_CONTEST or (learners and evaluation.best.name not in learners):
            continue
        own = _of_the_model(finding, evaluation) if learners else finding
        text, bare = (opening(own.without(types).spoken(_SHEET)) for types in (withheld, FROM_ROWS))
        named = finding.without(FROM_ROWS).spoken(_SHEET) if learners else None
        yield PlainWarning(text, place, bare, named)


def _learners_in(finding: Finding, evaluation: Assessment) -> set[str]:
    if evaluation.training is None or finding.code in _OF_CLASSES:
        return set()
    named = {finding.fields.get("name"), *finding.fields.get("names", ())}
    return {model.name for model in evaluation.models if model.name in named}


def _of_the_model(finding: Finding, evaluation: Assessment) -> Finding:
    best = evaluation.best.name
    called = {model.name: "another candidate" for model in evaluation.models} | {best: "the model"}

    def renamed(name: Any) -> Any:
        if isinstance(name, Few):
            name = best if best in name.shown else name
        return Message("as-said", word=called[name]) if name in called else name

    return finding.mapped({"name"}, renamed)
