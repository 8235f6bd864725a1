"""The `outroll` program."""

import io
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from outroll.cli.output import tell
from outroll.errors import InputError
from outroll.version import __version__

COMMANDS = ("demo", "train", "evaluate", "score", "playground")


class Interrupted(BaseException):
    """Ctrl-C or a request to end. Typer would swallow a KeyboardInterrupt without a word."""


def _interrupt(number: int, frame: object) -> None:
    raise Interrupted(number)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"outroll {__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Train and judge yes/no classifiers. Start with: outroll demo"""


def main(arguments: list[str] | None = None) -> None:
    """Exit status: 0 done, 1 a --require condition failed, 2 bad input or usage."""
    if arguments is None:
        arguments = sys.argv[1:]
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_program)
    # Setting up the other commands would slow every start.
    for name in [name for name in COMMANDS if [name] == arguments[:1]] or COMMANDS:
        app.command(name)(import_module(f"outroll.cli.{name}").command)
    try:
        app(arguments, prog_name="outroll")
    except Interrupted as interruption:
        tell("outroll: interrupted. No temporary or half-written file is left.")
        sys.exit(128 + interruption.args[0])
    except InputError as error:
        for row in f"outroll: {error}".split("\n"):
            tell(row)
        sys.exit(2)
