"""The way from a public function's keywords to the steps that need them."""

import inspect
from collections.abc import Callable
from functools import wraps
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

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

    def check_names(self, kinds: Any, *roles: str) -> None:
        """For a verb that takes a column by its name alone, and never as an array."""
        for role, name in self.columns(*roles).items():
            if not isinstance(name, kinds):
                raise InputError("not-a-column-name", option=role)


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
