"""From a file's bytes to lines of text."""

import codecs
import io
import re
from typing import IO

from outroll.messages.errors import InputError
from outroll.messages.message import Message
from outroll.messages.places import line_of
from outroll.tables.limits import MAX_LINE_CHARACTERS

# The encoding is judged by so much of a file.
ENCODING_BYTES = 16 << 20
# Pairs of bytes before which UTF-8 or UTF-16 cannot be cut.
_REST_OF_CHARACTER = re.compile(rb"(?s)\A(?:[\x80-\xbf\xdc-\xdf].?|.[\xdc-\xdf])*")
# A zero byte in the first line, a PDF or PNG, or several control characters close together.
_BINARY = re.compile(
    r"\A[^\n]*\0|\A%PDF-|\A.PNG\n|([\x02-\x08\x0e-\x19][^\x02-\x08\x0e-\x19]{0,60}){5}"
)
# It takes the place of bytes that cannot be decoded, so that their line can be named.
_UNDECODED = "\udc80"
codecs.register_error("outroll.mark", lambda error: (_UNDECODED, error.end))


class Lines:
    """A file's text, in runs of whole lines that each end in a line feed."""

    def __init__(self, stream: IO[bytes], name: str, encoding: str | None) -> None:
        self.name = name
        self.count = 0
        self.ends_abruptly = False
        self._encoding = encoding or _encoding_of(stream)
        # Whether the text, written as UTF-8, needs a byte-order mark to open as this file does.
        self.wants_mark = codecs.lookup(self._encoding).name not in ("utf-8", "ascii")
        self._text = io.TextIOWrapper(stream, self._encoding, errors="outroll.mark")

    def place(self, line: int) -> Message:
        return line_of(line, self.name)

    def read(self, characters: int = 0) -> str:
        """That many characters and the rest of the line; "" at the end."""
        try:
            text, rest = self._text.read(characters), self._text.readline(MAX_LINE_CHARACTERS)
        except UnicodeError:  # UTF-16 without its mark
            raise self._undecodable(self.count + 1) from None
        text = (text + rest).rstrip("\x1a")
        if not self.count:
            self.wants_mark |= text.startswith("\ufeff")
            text = text.lstrip("\ufeff")
            if _BINARY.search(text[:4096]):
                raise InputError("not-text", file=self.name)
        if (undecoded := text.find(_UNDECODED)) >= 0:
            raise self._undecodable(self._line_at(text, undecoded))
        if "\0" in text:  # Fixed-width exports pad with a few; a crash leaves whole blocks.
            if (hole := text.find("\0" * 256)) >= 0:
                raise InputError(
                    "damaged-file.zeros", file=self.name, row=self._line_at(text, hole)
                )
            text = text.replace("\0", " ")
        if len(rest) == MAX_LINE_CHARACTERS:
            raise InputError(
                "too-long.line",
                file=self.name,
                row=self._line_at(text, len(text)),
                most=MAX_LINE_CHARACTERS,
            )
        if text and not text.endswith("\n"):
            self.ends_abruptly = True
            text += "\n"
        self.count += text.count("\n")
        return text

    def _line_at(self, text: str, position: int) -> int:
        return self.count + text.count("\n", 0, position) + 1

    def _undecodable(self, line: int) -> InputError:
        encoding = self._encoding.replace("_", "-")
        return InputError("wrong-encoding", file=self.name, row=line, encoding_word=encoding)


def _encoding_of(stream: IO[bytes]) -> str:
    from charset_normalizer import from_bytes

    sample = stream.read(ENCODING_BYTES) + _REST_OF_CHARACTER.findall(stream.read(1 << 16))[0]
    stream.seek(0)
    # chunk_size=0 turns off the judging of how natural the text looks, which misreads "€5".
    # What is left is the first of these that decodes the sample, UTF-16 only after its mark.
    found = from_bytes(
        sample,
        steps=1,
        chunk_size=0,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    return found.encoding if found else "utf_8"  # Reading then refuses the file by its line.
