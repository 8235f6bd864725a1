"""Keeps a password out of a message, wherever the user has put the address that holds it."""

import re

MASK = "***"
# A path has lost one of the two slashes.
_AFTER_THE_USER = re.compile(r"(?<=\w\w)(:[/\\]{1,2}[^:/\\]*:).*@")
_AS_A_SETTING = re.compile(r"(?i)((?:password|passwd|pwd|token|secret)\s*(?:=|%3D)\s*)\S.*")


def without_passwords(text: str) -> str:
    text = _AS_A_SETTING.sub(rf"\1{MASK}", text)
    return _AFTER_THE_USER.sub(rf"\1{MASK}@", text) if "@" in text else text
