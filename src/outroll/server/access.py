"""Who may ask: this machine, or whoever has the token."""

import os
import re
import secrets
from collections.abc import Mapping

from outroll.messages.errors import InputError
from outroll.server.refusals import Refusal

LOCAL = "127.0.0.1"
VARIABLE = "OUTROLL_TOKEN"
_is_local = re.compile(r"(?i)(127\.0\.0\.1|localhost|\[::1\])(:\d+)?").fullmatch
# The headers by which proxies and tunnels tell of the client behind them.
_tells_of_a_proxy = re.compile(
    r"forwarded|^via$|^cdn-loop$|(real|client|connecting|remote|originating)-?(ip|addr)"
    r"|^(x-original|x-envoy|cf|tailscale)-"
).search


def token_for(host: str) -> str | None:
    """From the environment, since other users can read a command's arguments."""
    token = os.environ.get(VARIABLE, "").strip()
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError(f"{VARIABLE} goes into a header. Write it in ASCII, without spaces.")
    if not token and host != LOCAL:
        raise InputError(
            f"--host {host} may let other machines in, so it needs a token. Set {VARIABLE} to a "
            "long random text, which clients send as 'Authorization: Bearer TOKEN'."
        )
    return token or None


def check_access(headers: Mapping[str, str], token: str | None) -> None:
    if token is not None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(
            given.strip().encode(), token.encode()
        ):
            raise Refusal("Send the token as 'Authorization: Bearer TOKEN'.", status=401)
    # A proxy on this machine brings anybody's request from 127.0.0.1.
    elif header := next(filter(_tells_of_a_proxy, headers), None):
        message = f"This request was forwarded ({header}). To serve behind a proxy or a tunnel, "
        raise Refusal(f"{message}set {VARIABLE}, and send that token.", status=403)
    # A web page can point its own name at 127.0.0.1, and then read the answers.
    elif not _is_local(headers.get("host", "")):
        message = f"Ask for {LOCAL} or localhost. To serve under another name, set {VARIABLE}."
        raise Refusal(message, status=403)
