"""The control groups by which Linux limits a container or a service."""

from collections.abc import Iterator
from pathlib import Path


def control_groups(controller: str, root: Path) -> Iterator[tuple[Path, int]]:
    """The folder and version of this process's group and of those above it.

    A container sees its own group at the top, so not all of these folders exist.
    """
    memberships, mount = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(name.lstrip("/"))
            for group in own, *own.parents:
                yield (mount / controller / group, 1) if controllers else (mount / group, 2)
