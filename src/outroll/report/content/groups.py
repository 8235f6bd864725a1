"""What is said beside the groups: whether the model goes by their column itself."""

from typing import NamedTuple

from outroll.evaluation.assessment import Assessment
from outroll.evaluation.model_result import ModelResult
from outroll.messages.message import Message
from outroll.messages.numbers import amount
from outroll.messages.text import quoted


class Said(NamedTuple):
    fact: str
    remedy: str | None = None

    def __str__(self) -> str:
        return f"{self.fact} {self.remedy or ''}".strip()


def reliance(evaluation: Assessment, model: ModelResult) -> Said | None:
    """None for bare scores, which do not tell what they were made from."""
    found = next((one for one in evaluation.reliance if one.model == model.name), None)
    if found is None:
        return None
    column = quoted(found.column)
    if not found.learnt:
        return Said(
            f"The model does not learn from {column}, but other columns may stand in for it."
        )
    decisions = "held-out decisions" if evaluation.training else "decisions"
    return Said(
        f"The model also learns from {column}: changing only that can turn "
        f"{amount(found.turned)} of {amount(found.rows)} {decisions}.",
        str(Message("hint.ignore")),
    )
