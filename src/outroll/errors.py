"""What outroll raises when it refuses, and what it reports when it only warns."""

from dataclasses import dataclass


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the remedy."""


@dataclass(frozen=True)
class Finding:
    """Something to know before acting on a result. `code` is stable; `message` is for people."""

    code: str
    message: str
