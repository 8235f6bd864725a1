"""Who may ask: this machine, or whoever has the token."""

import os
import re
import secrets
from collections.abc import Mapping

from outroll.messages.errors import InputError

_is_local = re.compile(r"(?i)(127\.0\.0\.1|localhost|\[::1\])(:\d+)?").fullmatch
# The headers by which proxies and tunnels tell of the client behind them.
_tells_of_a_proxy = re.compile(
    r"forwarded|^via$|^cdn-loop$|(real|client|connecting|remote|originating)-?(ip|addr)"
    r"|^(x-original|x-envoy|cf|tailscale)-"
).search


def token_for(host: str) -> str | None:
    """From the environment, since other users can read a command's arguments."""
    token = os.environ.get("OUTROLL_TOKEN", "").strip()
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError("token-not-ascii")
    if not token and host != "127.0.0.1":
        raise InputError("host-needs-token", host_name=host)
    return token or None


def check_access(headers: Mapping[str, str], token: str | None) -> None:
    if token is not None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(
            given.strip().encode(), token.encode()
        ):
            raise InputError("wrong-token")
    # A proxy on this machine brings anybody's request from 127.0.0.1.
    elif header := next(filter(_tells_of_a_proxy, headers), None):
        raise InputError("forwarded-request", header_name=header)
    # A web page can point its own name at 127.0.0.1, and then read the answers.
    elif not _is_local(headers.get("host", "")):
        raise InputError("foreign-host")
