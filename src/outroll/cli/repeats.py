"""A flag that takes one value is refused when it is given twice. The parser would keep the last."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from outroll.messages.errors import InputError


class StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # The parser uses its list up, and names a flag once for each time that it was given.
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(given).items():
            if times > 1 and not flag.multiple and not getattr(flag, "is_flag", False):
                raise InputError(
                    f"{flag.opts[0]} is given {times} times, but takes one value. Give it once."
                )
        return super().parse_args(ctx, args)
