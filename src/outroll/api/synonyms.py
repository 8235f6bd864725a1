"""Keywords that have two spellings."""

from typing import Any

from outroll.messages.errors import InputError


def either(**spellings: Any) -> Any:
    """The value of whichever was given."""
    given = [value for value in spellings.values() if value is not None]
    if len(given) > 1:
        raise InputError(f"{'= and '.join(spellings)}= mean the same. Give one of them.")
    return given[0] if given else None
