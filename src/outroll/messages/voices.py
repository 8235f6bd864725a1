"""How each front spells an option: as a flag, a keyword, a control or a parameter."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from outroll.messages.catalogue import ENGLISH, Catalogue
from outroll.messages.fields import Few
from outroll.messages.shell import shell_word
from outroll.messages.text import printable

# Flags that Python spells otherwise, and those that it has no keyword for.
_KEYWORDS = {"learner": "learners", "score": "scores"}
_FLAGS_ALONE = {"json", "full", "no_rows", "show_features", "host", "port", "dir", "no_browser"}


class Remedy(NamedTuple):
    """An option and the value to give it: True for a switch, None to leave the option out, and
    `...` where only the user knows it. The option's name is that of its flag, with underscores.

    That is also its keyword, but for `labels` and `scores` in `evaluate`, and `learners`.
    """

    option: str
    value: Any = ...


class Voice:
    """The terminal's. The other fronts change what they spell differently."""

    front = "terminal"

    def __init__(self, catalogue: Catalogue = ENGLISH) -> None:
        self.catalogue = catalogue

    def offers(self, remedy: Remedy) -> bool:
        """If not, the sentence that proposes it is left out."""
        return True

    def setting(self, remedy: Remedy) -> str:
        """As a noun: "--missing -9999"."""
        flag = f"--{remedy.option.replace('_', '-')}"
        if remedy.value is ... or remedy.value is None or remedy.value is True:
            return flag
        return " ".join(f"{flag} {shell_word(printable(one))}" for one in _each(remedy.value))

    def together(self, settings: Sequence[str]) -> str:
        return " ".join(settings)

    def action(self, ways: Sequence[Sequence[Remedy]]) -> str:
        """As an imperative: "pass --missing -9999". Each way may take several settings."""
        verb = "say-leave-out" if ways[0][0].value is None else "say-pass"
        return self.phrase(verb, self.settings(ways))

    def settings(self, ways: Sequence[Sequence[Remedy]]) -> str:
        return self.series([self.together(list(map(self.setting, way))) for way in ways], "or")

    def series(self, parts: Sequence[str], conjunction: str) -> str:
        if len(parts) < 2:
            return "".join(parts)
        return self.phrase(f"say-{conjunction}", ", ".join(parts[:-1]), parts[-1])

    def phrase(self, key: str, *parts: object) -> str:
        return self.catalogue.entries[key][0].format(*parts)


class PythonVoice(Voice):
    front = "python"

    def offers(self, remedy: Remedy) -> bool:
        return remedy.option not in _FLAGS_ALONE

    def setting(self, remedy: Remedy) -> str:
        if not self.offers(remedy):
            return super().setting(remedy)
        keyword = _KEYWORDS.get(remedy.option, remedy.option)
        if remedy.value is ... or remedy.value is None:
            return f"`{keyword}`"
        values = _each(remedy.value)
        return f"{keyword}={values[0] if len(values) == 1 else values!r}"

    def together(self, settings: Sequence[str]) -> str:
        return ", ".join(settings)


TERMINAL, PYTHON = Voice(), PythonVoice()
_voice: ContextVar[Voice] = ContextVar("voice", default=PYTHON)
current_voice = _voice.get


@contextmanager
def speaking(voice: Voice) -> Iterator[None]:
    """Messages that this thread turns into text inside the block are in that voice."""
    token = _voice.set(voice)
    try:
        yield
    finally:
        _voice.reset(token)


def _each(value: Any) -> list[Any]:
    return list(value.shown) if isinstance(value, Few) else [value]
