"""The `outroll` program."""

import atexit
import gc
import os
import signal
import sys
import traceback
from importlib import import_module
from typing import Annotated

import typer

from outroll.cli.flags import Commands, StrictCommand, with_flags
from outroll.cli.output import tell
from outroll.cli.streams import guarded_streams
from outroll.machine.garbage import seldom_collected
from outroll.machine.threads import binding_quota
from outroll.messages.errors import InputError
from outroll.messages.voices import TERMINAL, speaking
from outroll.version import __version__

COMMANDS = (
    *("app", "demo", "snapshots", "train", "evaluate", "score", "check", "retrain"),
    *("export", "serve", "playground"),
)
FAULT, PIPE_CLOSED = 70, 141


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
            "--version",
            metavar="",
            callback=_print_version,
            is_eager=True,
            help="Print the version.",
        ),
    ] = False,
) -> None:
    """Train and judge yes/no classifiers. Start with: outroll app"""


def main(arguments: list[str] | None = None) -> None:
    """Exit status 1 means that a --require condition failed, and nothing else does."""
    if arguments is None:
        arguments = sys.argv[1:]
        atexit.register(gc.freeze)  # A last search for garbage would take a third of a second.
        if quota := binding_quota():  # OpenMP, BLAS and Arrow size their pools by it as they load.
            os.environ.setdefault("OMP_NUM_THREADS", str(quota))
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            # Windows has no SIGHUP, and under nohup it is to stay ignored.
            number = getattr(signal, name, None)
            if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
                signal.signal(number, _interrupt)
    with guarded_streams() as output, speaking(TERMINAL):
        try:
            if output is None:
                raise InputError("standard-output.closed", file=os.devnull)
            program(arguments)(arguments, prog_name="outroll")
        except SystemExit as ended:
            sys.exit(ended.code or (PIPE_CLOSED if output and output.was_cut_off else 0))
        except Interrupted as interruption:
            tell("outroll: interrupted. No temporary or half-written file is left.")
            sys.exit(128 + interruption.args[0])
        except InputError as error:
            for row in f"outroll: {error}".split("\n"):
                tell(row)
            sys.exit(2)
        except Exception:
            traceback.print_exc()
            tell("outroll: this is a fault of outroll's. Please report it, with the lines above.")
            sys.exit(FAULT)


@seldom_collected()
def program(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=Commands,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_program)
    # Setting up the other commands would slow every start.
    named = [name for name in COMMANDS if [name] == arguments[:1]]
    for name in named if named or arguments == ["--version"] else COMMANDS:
        module = import_module(f"outroll.cli.commands.{name}")
        parser = getattr(module, "Parser", StrictCommand)
        app.command(name, cls=parser)(with_flags(name, module.command))
    return app
