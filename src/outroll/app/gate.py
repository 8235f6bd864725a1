"""Lets in only the browser that was given the link."""

import secrets

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"

_REFUSAL = (
    "This browser has not been let in.\n\n"
    "Open the link that outroll printed when it started. It is a new one after every start.\n"
)
_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
    ),
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Gate:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port = app, port
        self._token = secrets.token_urlsafe(32)
        self._single_use: str | None = None
        # Browsers leave out port 80.
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        # Cookies know no ports, so two apps would overwrite each other's.
        self._cookie = f"outroll-{port}"

    def link(self) -> str:
        return f"http://{HOST}:{self._port}/?token={self._token}"

    def single_use_link(self) -> str:
        """For starting a browser, whose arguments the machine's other users can read."""
        self._single_use = secrets.token_urlsafe(32)
        return f"http://{HOST}:{self._port}/?token={self._single_use}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = {name.decode() for name, _ in message["headers"]}
                usual = [(k.encode(), v.encode()) for k, v in _HEADERS.items() if k not in own]
                message["headers"] = [*message["headers"], *usual]
            await send(message)

        answer = self._own_answer(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_with_headers)

    def _own_answer(self, request: Request) -> Response | None:
        host = request.headers.get("host")
        origin = request.headers.get("origin", f"http://{host}")
        if host not in self._hosts or origin != f"http://{host}":
            return PlainTextResponse(_REFUSAL, 403)
        has_cookie = _same(request.cookies.get(self._cookie), self._token)
        token = request.query_params.get("token")
        if token is not None and (request.method, request.scope["path"]) == ("GET", "/"):
            if _same(token, self._single_use):
                self._single_use, token = None, self._token
            if has_cookie or _same(token, self._token):
                welcome = RedirectResponse("/", 303)
                welcome.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
                return welcome
        return None if has_cookie else PlainTextResponse(_REFUSAL, 403)


def _same(given: str | None, secret: str | None) -> bool:
    return bool(given and secret and secrets.compare_digest(given.encode(), secret.encode()))
