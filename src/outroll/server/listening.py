"""Takes a port, and serves on it until the process is told to stop."""

import socket
from typing import Any

from fastapi import FastAPI

from outroll.messages.errors import InputError


def bare_app() -> FastAPI:
    """FastAPI's pages load their scripts from the network, and its telemetry can carry bodies."""
    silent: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
    return FastAPI(openapi_url=None, redirect_slashes=False, telemetry=silent)


def listen(host: str, port: int, is_default: bool) -> socket.socket:
    """Port 0 takes a free one, and so does a default port that is busy."""
    if not 0 <= port <= 65535:
        raise InputError("port-out-of-range", port_number=port)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if is_default and port:
            return listen(host, 0, False)
        text = error.strerror or str(error)
        raise InputError("cannot-listen", host_name=host, port_number=port, text=text) from None
    # Connections inherit it. Without it a short answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: Any, listener: socket.socket, seconds_to_finish: int = 2) -> None:
    """There is no access log, since an address may hold a token or a user's text."""
    import uvicorn

    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=seconds_to_finish,
    )
    uvicorn.Server(config).run([listener])
