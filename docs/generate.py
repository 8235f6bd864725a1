"""`python docs/generate.py` writes the manual's two lists from their declarations."""

from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import groupby
from pathlib import Path

from outroll.api.declaring import Option
from outroll.api.options import OPTIONS
from outroll.cli.main import COMMANDS
from outroll.messages.catalogue import ENGLISH, Severity

NOTICE = "<!-- Written by docs/generate.py. Change the declarations, and run it again. -->"


def options() -> Iterator[str]:
    yield "# Options"
    yield (
        "`outroll COMMAND --help` lists the options of one command. In Python they are keywords, "
        "so `--fixed-cost 500` is `fixed_cost=500`. A flag that does not repeat is refused if it "
        "is given twice."
    )
    yield "## Commands"
    yield table(("Command", "Does"), ((f"`outroll {name}`", purpose(name)) for name in COMMANDS))
    for group, members in groupby(OPTIONS.values(), lambda option: option.group):
        yield f"## {group}"
        yield table(("Option", "Commands", "Meaning"), (r for one in members for r in rows(one)))


def purpose(command: str) -> str:
    return import_module(f"outroll.cli.commands.{command}").command.__doc__.splitlines()[0]


def rows(option: Option) -> Iterator[tuple[str, str, str]]:
    """One for each meaning that the option has among the commands."""
    verbs: dict[tuple[str, str], list[str]] = {}
    for verb in sorted(option.verbs, key=COMMANDS.index):
        own = option.for_verb(verb)
        usage = " ".join(filter(None, (own.flag, own.metavar)))
        verbs.setdefault((f"`{usage}`", " ".join(meaning(own))), []).append(verb)
    return ((usage, ", ".join(names), text) for (usage, text), names in verbs.items())


def meaning(option: Option) -> Iterator[str]:
    yield option.help
    if option.required:
        yield "Required."
    if option.repeats:
        yield "Repeats."
    if option.metavar and option.default not in (None, ()):
        parts = option.default if isinstance(option.default, tuple) else (option.default,)
        yield f"Default: {','.join(str(part).removesuffix('.0') for part in parts)}."
    if option.keyword != option.name:
        yield f"In Python: `{option.keyword}`."


def findings() -> Iterator[str]:
    yield "# Findings"
    yield (
        "A finding is something that outroll noticed in your data or your result. Its `code` stays "
        "the same between releases, but its `message` may change."
    )
    for severity, title, lead in (
        (Severity.WARNING, "Warnings", "Read these before you act on a result."),
        (Severity.NOTE, "Notes", "A healthy run reports these too. `--full` prints them."),
    ):
        yield f"## {title}"
        yield lead
        declared = sorted(ENGLISH.findings.items())
        yield table(
            ("Code", "Meaning"),
            ((f"`{code}`", one.about) for code, one in declared if one.severity == severity),
        )


def table(header: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *body)
    escaped = ([cell.replace("|", r"\|") for cell in cells] for cells in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in escaped)


def pages() -> dict[str, str]:
    parts = {"options.md": options(), "findings.md": findings()}
    return {name: "\n\n".join((NOTICE, *page)) + "\n" for name, page in parts.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
