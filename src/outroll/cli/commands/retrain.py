"""`outroll retrain`."""

from itertools import islice
from typing import Annotated, Any

import typer

import outroll
from outroll.cli.flags import StrictCommand
from outroll.cli.output import finish, print_json, show


class Parser(StrictCommand):
    """Once MODEL and NEW are given, all files that follow --earlier are earlier ones.

    The usual parser would take all but the first for new rows.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        switches = {flag for one in self.params if getattr(one, "is_flag", 0) for flag in one.opts}
        spelled, words = [], iter(args)
        flag, arguments = "", 0
        for word in words:
            if word == "--":
                spelled += [word, *words]
            elif word.startswith("-") and word != "-":
                flag, has_value = word.partition("=")[0], "=" in word or word in switches
                spelled += [word, *islice(words, 0 if has_value else 1)]
            elif flag == "--earlier" and arguments >= 2:
                spelled += [flag, word]
            else:
                spelled.append(word)
                flag, arguments = "", arguments + 1
        return super().parse_args(ctx, spelled)


def command(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="The model in use.")],
    new: Annotated[
        list[str], typer.Argument(metavar="NEW...", help="Later rows, with their outcomes.")
    ],
    *,
    json: bool,
    full: bool,
    **keywords: Any,
) -> None:
    """Train a challenger on newer rows, and say whether it should replace the model."""
    from outroll.api.retrain import NotSaved

    try:
        result, failure = outroll.retrain(model, new, **keywords), None
    except NotSaved as error:  # She still learns the verdict.
        result, failure = error.result, error
    if json:
        print_json(result)
    else:
        from outroll.report.terminal.retraining import parts

        show(parts(result, result.saved, result.previous, full))
    if failure is not None:
        raise failure
    finish(result, None)
