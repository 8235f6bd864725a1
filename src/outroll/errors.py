"""What outroll raises when it refuses, and what it reports when it only warns."""

from dataclasses import dataclass

from outroll.frozen import Word

# What a healthy run reports too. Every other code is a warning, unless its maker says otherwise.
_ROUTINE = {
    "constant-column",
    "earlier-scores",
    "free-text",
    "hidden-columns",
    "id-column",
    "learner-calibrated",
    "many-categories",
    "missing-code",
    "overfitting",
    "read-as-category",
    "renamed-column",
    "row-names",
}


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the remedy."""


class Severity(Word):
    WARNING = "warning"  # to know before acting on the result
    NOTE = "note"  # routine


@dataclass(frozen=True, init=False)
class Finding:
    """Something to know about a result. `code` is stable; `message` is for people."""

    code: str
    message: str
    severity: Severity

    def __init__(self, code: str, message: str, severity: Severity | None = None) -> None:
        usual = Severity.NOTE if code in _ROUTINE else Severity.WARNING
        vars(self).update(code=code, message=message, severity=severity or usual)
