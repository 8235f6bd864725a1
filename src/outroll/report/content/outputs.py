"""Where the whole text is, and where every figure: a flag in the terminal, a method in Python."""

from outroll.messages.message import Message

FULL, JSON = Message("output.full"), Message("output.json")
