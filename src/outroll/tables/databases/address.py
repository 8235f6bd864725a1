"""Where a database is. Its password goes to the driver, and nowhere else."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode

from outroll.messages.errors import InputError
from outroll.messages.passwords import MASK
from outroll.tables.databases.drivers import is_dialect

PASSWORD_VARIABLE = "OUTROLL_DB_PASSWORD"
SQLITE, DUCKDB = "sqlite", "duckdb"

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9]+)(?:\+(\w+))?://")
_ALIASES = {"postgres": "postgresql", "sqlserver": "mssql"}
# People paste a password as it is, with any @ or / in it.
_AFTER_THE_SCHEME = re.compile(
    r"(?:(?P<user>[^:/?]*)(?::(?P<password>.*?))?@)??"
    r"(?P<place>(?:\[[^/?]*\]|[^:/?@]*)(?::\d+)?(?:/[^?@]*)?)"
    r"(?:\?(?P<settings>[\w.-]+=.*))?"
)
_SECRET_SETTING = re.compile(r"(?i)pass|pwd|secret|token|private|credential|api.?key|odbc_connect")
_STARTS = {SQLITE: rb"SQLite format 3\x00", DUCKDB: rb".{8}DUCK..\x00\x00"}


@dataclass(frozen=True)
class Address:
    dialect: str
    name: str
    """What messages and pages call it."""
    path: Path | None = None
    """Of a database that is a file. All that follows is of one on a server."""
    driver: str | None = None
    user: str = ""
    place: str = ""
    password: str = field(default="", repr=False)
    settings: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @property
    def typed(self) -> str:
        """For a command that is shown: it works again once the password is in the environment."""
        if self.path:
            return str(self.path)
        scheme = "+".join(filter(None, [self.dialect, self.driver]))
        settings = urlencode([one for one in self.settings if not _SECRET_SETTING.search(one[0])])
        user = f"{self.user}@" if self.user else ""
        return f"{scheme}://{user}{self.place}" + (f"?{settings}" if settings else "")

    @property
    def login_password(self) -> str | None:
        is_a_setting = any(_SECRET_SETTING.search(key) for key, _ in self.settings)
        from_outside = None if is_a_setting else os.environ.get(PASSWORD_VARIABLE)
        return self.password or from_outside or None

    def scrubbed(self, text: str) -> str:
        """A driver's words, which may quote what it was given."""
        secrets = [value for key, value in self.settings if _SECRET_SETTING.search(key)]
        for secret in filter(None, [*secrets, self.login_password]):
            text = text.replace(secret, MASK)
        return text


def address_in(given: object) -> Address | None:
    """None unless it is written as the address of a database."""
    if isinstance(given, Address):
        return given
    if not isinstance(given, str) or not (scheme := _SCHEME.match(given)):
        return None
    dialect, rest = _ALIASES.get(scheme[1].lower(), scheme[1].lower()), given[scheme.end() :]
    if dialect in (SQLITE, DUCKDB):
        # Three slashes come before a relative path, and four before an absolute one.
        path = Path(os.path.expanduser(rest.removeprefix("/")))
        return Address(dialect, path.name, path)
    if not is_dialect(dialect):
        return None
    if not (parts := _AFTER_THE_SCHEME.fullmatch(rest)):
        raise InputError("bad-address")
    return Address(
        dialect,
        f"{dialect}://{parts['place']}",
        driver=scheme[2],
        user=parts["user"] or "",
        place=parts["place"],
        password=unquote(parts["password"] or ""),
        settings=tuple(parse_qsl(parts["settings"] or "")),
    )


def as_shown(argument: str) -> str:
    """A command's argument, less any password."""
    return address.typed if (address := address_in(argument)) else argument


def dialect_of(start: bytes) -> str | None:
    """From a file's first bytes."""
    return next((name for name, mark in _STARTS.items() if re.match(mark, start, re.DOTALL)), None)
