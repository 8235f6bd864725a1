"""Ways for tests to look at a refusal without reading its words."""

from contextlib import contextmanager

import pytest

from outroll import InputError


@contextmanager
def refused(code, remedy=None, **fields):
    """`code` may name a variant too. `remedy` is an option, or an option and its value."""
    with pytest.raises(InputError) as caught:
        yield caught
    error = caught.value
    assert code in (error.code, error.reason.key), str(error)
    assert {name: error.fields.get(name) for name in fields} == fields, str(error)
    offered = [*error.remedies, *(one.option for one in error.remedies)]
    assert remedy is None or remedy in offered, str(error)
    assert str(error)  # Its template can be filled.


def inside(error, *fields):
    """The message that stands in a field of a refusal, or in a field of that message, and so on."""
    message = error.reason
    for field in fields:
        message = dict(message._given)[field]
    return message


def obstacle_in(error):
    """Why all rows had to be in memory, in a refusal for the lack of it."""
    return inside(error, "purpose", "obstacle").key
