"""Gives a command its flags from the table of options, and refuses those that would be ignored."""

import re
from collections import Counter
from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from outroll.api.declaring import Option
from outroll.api.options import options_of
from outroll.messages.errors import InputError
from outroll.messages.passwords import without_passwords

_CONTRADICTIONS = (("json", "full"), ("no_rows", "show_features"))
_FOR_THE_PAGE = ("no_rows", "show_features", "title", "currency")


def with_flags(verb: str, command: Callable[..., None]) -> Callable[..., None]:
    """For Typer. `command` declares its arguments, and gets the flags as Python's keywords."""

    def run(**given: Any) -> None:
        _check({name for name, value in given.items() if value not in (None, False)})
        command(**given)

    own = signature(command)
    arguments = [one for one in own.parameters.values() if one.kind is one.POSITIONAL_OR_KEYWORD]
    flags = map(_parameter, options_of(verb).values())
    vars(run)["__signature__"] = own.replace(parameters=[*arguments, *flags])
    run.__doc__ = command.__doc__
    return run


def _parameter(option: Option) -> Parameter:
    kind, default = option.type, Parameter.empty if option.required else option.as_typed
    if option.repeats:
        kind, default = list[kind], None  # type: ignore[valid-type]
    flag = typer.Option(
        option.flag,
        metavar=option.metavar or "",  # Typer would put <bool> beside a switch.
        help=option.help + " Repeatable." * option.repeats,
        rich_help_panel=None if option.everyday else option.group,
    )
    annotation = Annotated[kind, flag]  # type: ignore[valid-type]
    return Parameter(option.keyword, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _check(given: set[str]) -> None:
    if "refit" in given and "save" not in given:
        raise InputError("idle-flag.refit")
    for pair in _CONTRADICTIONS:
        if given.issuperset(pair):
            raise InputError("flags-contradict", options=pair)
    for name in _FOR_THE_PAGE:
        is_kept = name == "currency" and given & {"save", "out"}  # by a model, or a workbook
        if name in given and "report" not in given and not is_kept:
            raise InputError("idle-flag.page", option=name)


class _PlainHelp:
    """Without Typer's braces around an argument, and its <bool> beside the flag for help."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub("[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]  # type: ignore[misc]

    def get_help_option(self, ctx: Any) -> Any:
        if option := super().get_help_option(ctx):  # type: ignore[misc]
            option.metavar = ""
        return option


class Commands(_PlainHelp, TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """The parser quotes an argument that it has no use for, which may be an address."""
        try:
            return super().invoke(ctx)
        except Exception as error:
            if isinstance(said := vars(error).get("message"), str):
                vars(error)["message"] = without_passwords(said)
            raise


class StrictCommand(_PlainHelp, TyperCommand):
    """Refuses a flag of one value that is given twice. The parser would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # The parser uses its list up, and names a flag once for each time that it was given.
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(given).items():
            if times > 1 and not flag.multiple and not getattr(flag, "is_flag", False):
                raise InputError("flag-given-twice", flag_word=flag.opts[0], times=times)
        return super().parse_args(ctx, args)
