"""Where a user finds a row."""

from collections.abc import Callable

from outroll.messages.message import Message

# From a row's index or number to its place.
Locator = Callable[[int], Message]


def row_at(index: int) -> Message:
    return Message("place.row", row=index + 1)


def row_of(number: int, file: str | Message | None = None) -> Message:
    if file is None:
        return Message("place.row", row=number)
    return Message("place.row-of", row=number, file=file)


def line_of(number: int, file: str | None = None) -> Message:
    if file is None:
        return Message("place.line", row=number)
    return Message("place.line-of", row=number, file=file)


def within_file(place: Message, file: str | None) -> Message:
    """Without the file's name, if it is that one."""
    row = place.fields["row"]
    is_there = place == Message(place.key, row=row, file=file)
    return Message(place.key.removesuffix("-of"), row=row) if is_there else place


def cell_in(cell: object, place: Message) -> Message:
    return Message("place.cell", cell=cell, place=place)
