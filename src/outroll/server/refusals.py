"""What the endpoint says when it gives no scores."""

import re
from typing import Any

from outroll.messages.errors import InputError

# It stands before a row's place in a message. No quoted cell can hold it, so none passes for one.
MARK = "\0"
_PLACE = re.compile(rf"{MARK}(\d+)")
# The readers' remedies speak of flags, which a request does not have.
_REMEDIES = {
    ", or name that value with --missing": "",
    "Say which with --dates day-first or --dates month-first. Or write": "Write",
    ": to train without a column, name it with --ignore": "",
    "If its first row is data, pass --no-header": "Its first row must name the columns",
    "--decimal . or --decimal ,": "?decimal=. or ?decimal=, in the address",
    "--decimal": "?decimal",
    "--delimiter": "?delimiter",
    "--reasons": "?reasons",
    "--encoding": "the charset in Content-Type",
}


class Refusal(Exception):
    """`row` counts from 1, and leaves out a CSV's header."""

    def __init__(
        self, message: str, column: str | None = None, row: int | None = None, status: int = 422
    ) -> None:
        self.message, self.column, self.row, self.status = (
            for_a_client(message),
            column,
            row,
            status,
        )

    def to_dict(self) -> dict[str, Any]:
        return {"error": self.message, "column": self.column, "row": self.row}


def for_a_client(message: str) -> str:
    for flag, remedy in _REMEDIES.items():
        message = message.replace(flag, remedy)
    return message.replace(MARK, "")


def first_place(error: InputError) -> int | None:
    """The number of the first row or line that the message points at."""
    found = _PLACE.search(str(error))
    return int(found[1]) if found else None
