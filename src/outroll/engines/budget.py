"""How much memory the process may take, and how much of it is taken."""

import math
import numbers
import re
from dataclasses import dataclass

from outroll.machine.memory import available_bytes
from outroll.messages.errors import InputError
from outroll.messages.message import Message

MB = 10**6
# Without a stated bound, the rest is left to the page cache and to other programs.
SHARE_OF_AVAILABLE = 0.6
# Resident size differs a little between runs, and a size that we name must work in the next one.
# It differs more where sizing a large input has left memory that is given back only in time.
_JITTER, _JITTER_SHARE = 10 * MB, 0.07

_SIZE = re.compile(r"(\d+(?:\.\d*)?|\.\d+) *(?:([kmgt])(i?))?b?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Budget:
    """In bytes. `limit` is what the user stated for the whole process, if anything."""

    limit: int | None
    resident: int
    free: int

    @staticmethod
    def of(memory: str | int | None) -> "Budget":
        limit = None if memory is None else parse_size(memory)
        resident, available = resident_bytes(), available_bytes()
        if limit is None:
            return Budget(None, resident, int(available * SHARE_OF_AVAILABLE))
        return Budget(limit, resident, min(limit - resident, available))

    def total_for(self, extra: int) -> str:
        """The bound that leaves `extra` bytes free."""
        return size_text(self.resident + extra + max(_JITTER, int(extra * _JITTER_SHARE)))

    def too_small(self, extra: int, purpose: Message | None = None) -> InputError:
        least, purpose = self.total_for(extra), purpose or Message("memory-for.input")
        if self.limit is None or self.limit - self.resident >= extra:
            return InputError("memory-not-free", purpose=purpose, least_number=least)
        return InputError(
            "memory-bound-too-low",
            purpose=purpose,
            bound_number=size_text(self.limit),
            resident_number=size_text(self.resident),
            least_number=least,
        )


def parse_size(given: str | int) -> int:
    """Bytes from "2GB", "512 MiB" or a number. A GB is 10⁹ bytes and a GiB 2³⁰."""
    size = 0.0
    if isinstance(given, numbers.Real) and not isinstance(given, bool):
        size = float(given)
    elif isinstance(given, str) and (found := _SIZE.fullmatch(given.strip())):
        number, prefix, binary = found.groups("")
        size = float(number) * (1024 if binary else 1000) ** " kmgt".index(prefix.lower() or " ")
    if not 1 <= size < math.inf:
        raise InputError("bad-memory-size", name=str(given))
    return round(size)


def size_text(size: int) -> str:
    """Rounded up, in a form that `parse_size` reads."""
    if size < MB:
        return f"{size}B"
    if size < 1000 * MB:
        return f"{math.ceil(size / MB)}MB"
    return f"{math.ceil(size / (10 * MB)) / 100:g}GB"


def resident_bytes() -> int:
    import psutil

    return psutil.Process().memory_info().rss
