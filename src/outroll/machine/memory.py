"""How much more memory this process can take."""

from collections.abc import Iterator
from pathlib import Path

from outroll.machine.control_groups import control_groups

# The limit, the usage, and the statistic that says how much of the usage is idle page cache.
_CGROUP_2 = ("memory.max", "memory.current", "inactive_file")
_CGROUP_1 = ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")
# What a few threads reserve for their stacks and heaps.
_FOR_THREADS = 150_000_000


def available_bytes() -> int:
    """What the machine has free, or less where a container or service limits this process."""
    import psutil

    return min([psutil.virtual_memory().available, *cgroup_headrooms(Path("/"))])


def keep_freed_memory(size: int) -> None:
    """Having seen a block of this size freed, glibc keeps smaller ones for their next use."""
    import numpy as np

    np.empty(size, np.uint8)


def cgroup_headrooms(root: Path) -> Iterator[int]:
    """The room under each limit on this process's control group and on those above it."""
    for folder, version in control_groups("memory", root):
        limit, usage, idle = _CGROUP_1 if version == 1 else _CGROUP_2
        try:
            room = int((folder / limit).read_text()) - int((folder / usage).read_text())
            statistics = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
        except (OSError, ValueError):  # Not visible from here, or "max".
            continue
        yield room + int(statistics.get(idle, 0))


def address_headrooms() -> Iterator[int]:
    """The room under `ulimit -v` and `ulimit -d`, which count what is reserved but unused too."""
    import psutil

    if psutil.LINUX:
        process = psutil.Process()
        taken = process.memory_info()
        for kind, used in (psutil.RLIMIT_AS, taken.vms), (psutil.RLIMIT_DATA, taken.data):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit - used - _FOR_THREADS
