"""The findings that undermine a verdict, and the words for each as a cause."""

from collections.abc import Iterable
from dataclasses import dataclass

from outroll.errors import Finding, Severity

# Each completes "Undecided: ...", for a model's quoted name.
_CAUSES = {
    "predicted-label": "{} is judged against what seems to be a model's own prediction",
    "shared-ids": "{} is judged on customers or cases whose outcome it was trained on",
    "training-rows": "{} seems to be judged on its own training rows",
    "twin-rows": "{} is judged on copies of its training rows",
}


@dataclass(frozen=True, init=False)
class Undermining(Finding):
    """The rows flatter some models. They can still show that one fails, but not that it works."""

    undermines: tuple[str, ...]

    def __init__(
        self, code: str, message: str, undermines: Iterable[str], severity: Severity | None = None
    ) -> None:
        assert code in _CAUSES
        super().__init__(code, message, severity)
        vars(self).update(undermines=tuple(undermines))


def cause(code: str, model: str) -> str:
    return _CAUSES[code].format(model)
