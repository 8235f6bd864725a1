"""The routes. Nothing that a request holds is logged."""

import asyncio
import json
import sys
import traceback
from collections.abc import Awaitable, Callable
from email.message import Message
from functools import partial
from typing import Any

from fastapi import FastAPI, Request, Response

from outroll.messages.errors import InputError
from outroll.model.explain.reasons import Reasons
from outroll.model.trained import TrainedModel
from outroll.server.access import check_access
from outroll.server.answers import answer
from outroll.server.listening import bare_app
from outroll.server.refusals import PARAMETERS, STATUSES, refusal
from outroll.server.rows import read_csv, read_json
from outroll.server.schema import openapi
from outroll.tables.options import ReadOptions

MAX_BYTES = 10_000_000
# Up to this, handing the work to a thread costs more than the others lose by waiting.
_SMALL_BYTES = 8_000
_JSON, _CSV = "application/json", "text/csv"

Handler = Callable[[Request], Awaitable[Response]]


def endpoint(model: TrainedModel, token: str | None) -> FastAPI:
    app = bare_app()
    document = json.dumps(openapi(model, token is not None))
    # Large requests take turns, since each needs many times its size in memory.
    one_at_a_time = asyncio.Lock()

    async def score(request: Request) -> Response:
        check_access(request.headers, token)
        kind, charset = _content_type(request)
        options, body = _options(request), await _body(request)
        work = partial(_scored, model, body, kind, charset, **options)
        if len(body) <= _SMALL_BYTES and "reasons" not in options:
            return Response(work(), media_type=_JSON)
        async with one_at_a_time:
            return Response(await asyncio.to_thread(work), media_type=_JSON)

    async def schema(request: Request) -> Response:
        check_access(request.headers, token)
        return Response(document, media_type=_JSON)

    async def health(request: Request) -> Response:
        return Response('{"status": "ok"}', media_type=_JSON)

    app.add_route("/score", _guarded(score), ["POST"])
    app.add_route("/openapi.json", _guarded(schema), ["GET"])
    app.add_route("/health", health, ["GET"])
    for status in 404, 405:
        app.add_exception_handler(status, _lost)
    return app


def warm_up(model: TrainedModel) -> None:
    """Loads and compiles what the first request would wait for."""
    _scored(model, json.dumps(dict.fromkeys(model.columns)).encode(), _JSON, None, reasons="1")


def _scored(
    model: TrainedModel,
    body: bytes,
    kind: str,
    charset: str | None,
    reasons: str | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
) -> str:
    reading = ReadOptions(delimiter=delimiter, decimal=decimal, encoding=charset)
    explainer = None
    if reasons is not None:
        is_whole = reasons.isdecimal() and len(reasons) < 10
        explainer = Reasons(model._scorer, int(reasons) if is_whole else reasons)
    features = model._scorer.features
    rows = read_csv(body, reading) if kind == _CSV else read_json(body, features, reading)
    return json.dumps(answer(model, rows, explainer, decimal is not None), allow_nan=False)


def _content_type(request: Request) -> tuple[str, str | None]:
    header = Message()
    header["content-type"] = request.headers.get("content-type", "")
    is_packed = request.headers.get("content-encoding", "identity").lower() != "identity"
    if header.get_content_type() not in (_JSON, _CSV) or is_packed:
        raise InputError("wrong-content-type")
    return header.get_content_type(), header.get_content_charset()


def _options(request: Request) -> dict[str, str]:
    given = request.query_params
    for name in given:
        if name not in PARAMETERS:
            raise InputError("bad-query.unknown", name=name, words=PARAMETERS)
        if len(given.getlist(name)) > 1:
            raise InputError("bad-query.twice", word=name)
    return dict(given)


async def _body(request: Request) -> bytes:
    """Counted as it comes, since a chunked body does not state its length."""
    body, size, has_more = bytearray(), int(request.headers.get("content-length", 0)), True
    while has_more and max(size, len(body)) <= MAX_BYTES:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise InputError("body-cut-off")
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
    if max(size, len(body)) > MAX_BYTES:
        raise InputError("request-too-large.bytes", megabytes=MAX_BYTES // 10**6)
    return bytes(body)


def _guarded(handler: Handler) -> Handler:
    async def guarded(request: Request) -> Response:
        try:
            return await handler(request)
        except InputError as error:
            return _refused(error)
        except Exception as fault:
            # Without its message, which may quote a cell.
            lines = "".join(traceback.format_tb(fault.__traceback__))
            print(f"outroll: a fault, {type(fault).__name__}, in\n{lines}", file=sys.stderr)
            return _refused(InputError("server-fault"))

    return guarded


async def _lost(request: Request, error: Any) -> Response:
    document = json.dumps(refusal(InputError("no-such-route")))
    return Response(document, error.status_code, error.headers, _JSON)


def _refused(error: InputError) -> Response:
    status = STATUSES.get(error.code, 422)
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    return Response(json.dumps(refusal(error)), status, headers, _JSON)
