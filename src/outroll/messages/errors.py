"""What outroll raises when it refuses, and what it reports when it only warns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from outroll.messages.catalogue import ENGLISH
from outroll.messages.catalogue import Severity as Severity
from outroll.messages.message import Message
from outroll.messages.voices import TERMINAL, Remedy


class InputError(ValueError):
    """The input cannot be used. Its text names the cause and the remedy.

    >>> import outroll
    >>> try:
    ...     outroll.auc(["won", "lost"], [0.9, 0.1])
    ... except outroll.InputError as error:
    ...     print(error.remedies[0].option)
    positive
    """

    def __init__(self, reason: str | Message, /, **fields: Any) -> None:
        self.reason = Message(reason, **fields) if isinstance(reason, str) else reason
        super().__init__(self.reason)

    @property
    def code(self) -> str:
        return self.reason.code

    @property
    def fields(self) -> dict[str, Any]:
        """What its text quotes, such as `column`, `cell` and `row`."""
        return self.reason.fields

    @property
    def remedies(self) -> list[Remedy]:
        return self.reason.remedies

    def within(self, key: str, /, **fields: Any) -> Self:
        """The same refusal, as the `{cause}` of a longer message."""
        return type(self)(self.reason.within(key, **fields))

    def __str__(self) -> str:
        return str(self.reason)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Finding(Message):
    """Something to know about a result. `code` is stable; `message` is for people."""

    severity: Severity
    # The models whose verdicts it takes back, if its declaration names any verdicts.
    flatters: tuple[str, ...]

    def __init__(
        self,
        key: str,
        /,
        *,
        severity: Severity | None = None,
        flatters: Iterable[str] = (),
        **fields: Any,
    ) -> None:
        super().__init__(key, **fields)
        severity = severity or ENGLISH.findings[self.code].severity
        vars(self).update(severity=severity, flatters=tuple(flatters))

    @property
    def message(self) -> str:
        return str(self)

    def changed(self, **changes: Any) -> Self:
        """With another `severity`, or other models that it `flatters`."""
        return self._with(**changes)

    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it, whoever asks."""
        said = {"code": self.code, "message": self.spoken(TERMINAL), "severity": str(self.severity)}
        return said | ({"undermines": list(self.flatters)} if self.flatters else {})

    def __repr__(self) -> str:
        return f"Finding(code={self.code!r}, message={self.message!r}, severity={self.severity!r})"
