"""The sentences of one language, from the TOML files of its folder."""

import tomllib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from outroll.frozen import Word


class Severity(Word):
    WARNING = "warning"  # to know before acting on the result
    NOTE = "note"  # routine


class Declaration(NamedTuple):
    """What holds for every finding of one code."""

    severity: Severity
    about: str  # its line in the manual
    undermines: tuple[str, ...]  # the verdicts that it takes back


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def entries(self) -> dict[str, tuple[str, ...]]:
        """The templates of each key: first the cause, then the remedies."""
        return {
            key: tuple(" ".join(one.split()) for one in ([said] if isinstance(said, str) else said))
            for code, entry in self._codes.items()
            for key, said in _variants(code, entry)
        }

    @cached_property
    def findings(self) -> dict[str, Declaration]:
        return {
            code: Declaration(
                Severity(entry["severity"]),
                " ".join(entry["about"].split()),
                tuple(entry.get("undermines", ())),
            )
            for code, entry in self._codes.items()
            if isinstance(entry, dict) and "severity" in entry
        }

    @cached_property
    def _codes(self) -> dict[str, Any]:
        codes: dict[str, Any] = {}
        for path in sorted(self._folder.glob("*.toml")):
            more = tomllib.loads(path.read_text(encoding="utf-8"))
            if twice := codes.keys() & more.keys():
                raise ValueError(f"{path.name} declares {sorted(twice)} a second time")
            codes |= more
        return codes


def _variants(code: str, entry: Any) -> Iterator[tuple[str, str | list[str]]]:
    for name, said in (entry if isinstance(entry, dict) else {"text": entry}).items():
        if name not in Declaration._fields:
            yield code if name == "text" else f"{code}.{name}", said


ENGLISH = Catalogue(Path(__file__).parent / "en")
