"""The way from a public function's keywords to the steps that need them."""

import inspect
from collections.abc import Callable, Collection
from functools import wraps
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

from outroll.api.declaring import Option
from outroll.api.options import options_of
from outroll.messages.errors import InputError

Keywords = ParamSpec("Keywords")
Result = TypeVar("Result")


class Given(SimpleNamespace):
    """The arguments of one call, as attributes."""

    def to(self, step: Callable[..., Result], **others: Any) -> Result:
        """Calls `step` with the arguments that its signature names, and with `others`."""
        wanted = inspect.signature(step).parameters
        return step(**{name: one for name, one in vars(self).items() if name in wanted} | others)

    def columns(self, *roles: str) -> dict[str, Any]:
        """Those of these options that were given."""
        return {role: one for role in roles if (one := getattr(self, role)) is not None}

    def other_than(self, verb: str, names: Collection[str]) -> list[str]:
        """The verb's options that were given, but for those."""
        return [
            option.name
            for keyword, option in options_of(verb).items()
            if option.name not in names and not _is_default(vars(self).get(keyword), option)
        ]

    def check_names(self, kinds: Any, *roles: str) -> None:
        """For a verb that takes a column by its name alone, and never as an array."""
        for role, name in self.columns(*roles).items():
            if not isinstance(name, kinds):
                raise InputError("not-a-column-name", option=role)


def _is_default(given: Any, option: Option) -> bool:
    """The command line gives None for no repeats, and a pair as text."""
    default = option.default
    if given is None or not isinstance(given, str | float | int | tuple | list):
        return given is None
    return given in (default, [], ()) or (isinstance(default, tuple) and given == option.as_typed)


def done_by(
    work: Callable[[Given], Result],
) -> Callable[[Callable[Keywords, Result]], Callable[Keywords, Result]]:
    """For a verb's public function, which then needs only its signature and its docstring.

    `work` gets all the arguments, each checked as the table of options says.
    """

    def decorate(public: Callable[Keywords, Result]) -> Callable[Keywords, Result]:
        signature, options = inspect.signature(public), options_of(public.__name__)

        @wraps(public)
        def verb(*args: Keywords.args, **keywords: Keywords.kwargs) -> Result:
            public(*args, **keywords)  # So that Python refuses an unknown keyword in its own words.
            bound = signature.bind(*args, **keywords)
            bound.apply_defaults()
            given = bound.arguments
            checked = {
                name: options[name].checked(given[name]) for name in given if name in options
            }
            return work(Given(**given | checked))

        return verb

    return decorate
