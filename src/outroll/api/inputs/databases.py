"""A verb's tables that lie in databases are read once, before its work begins."""

from typing import Any

from outroll.api.arguments import Given
from outroll.messages.errors import InputError
from outroll.tables.options import Selection
from outroll.tables.read.reading import databases_in, fetched


def fetch_tables(given: Given, main: str, *others: str, memory: int | None = None) -> None:
    """Puts the rows in place of each database among these arguments.

    Each of the `others` has options of its own, such as `test_table`. Without them it takes
    `table` or `query`, unless it is the main table's database, where they mean other rows.
    """
    shared, first = Selection(given.table, given.query), getattr(given, main)
    at_home = {file.path.resolve() for file in databases_in(first)}
    wanted: dict[str, tuple[Any, Selection]] = {main: (first, shared)} if at_home else {}
    is_shared = bool(at_home)
    for role in others:
        own = Selection(getattr(given, f"{role}_table"), getattr(given, f"{role}_query"), role)
        data = first if own and getattr(given, role) is None else getattr(given, role)
        places = {file.path.resolve() for file in databases_in(data)}
        if shared and places and not own and not places & at_home:
            own, is_shared = shared, True
        if places or own:
            wanted[role] = data, own
    if shared and not is_shared:
        raise InputError("no-database", option=shared.option)
    for role, (data, selection) in wanted.items():
        setattr(given, role, fetched(data, selection, memory))
    given.table = given.query = None
