"""The routes. Nothing that a request holds is logged."""

import asyncio
import json
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from email.message import Message
from functools import lru_cache
from typing import Any, cast

from fastapi import FastAPI, Request, Response
from starlette.types import Receive, Scope, Send

from outroll.messages.errors import InputError
from outroll.model.explain.reasons import MOST_REASONS, Reasons
from outroll.model.trained import TrainedModel
from outroll.server.access import check_access
from outroll.server.answers import answer
from outroll.server.listening import bare_app
from outroll.server.load import Limits, Load
from outroll.server.refusals import PARAMETERS, STATUSES, refusal
from outroll.server.rows import read_csv, read_json
from outroll.server.schema import openapi
from outroll.tables.options import ReadOptions

_JSON, _CSV = "application/json", "text/csv"
# The last two are where MLflow's and KServe's clients post to.
_SCORING_PATHS = ("/score", "/invocations", "/v1/models/{name}:predict")
_HEADERS = {
    401: {"www-authenticate": "Bearer"},
    408: {"connection": "close"},
    503: {"retry-after": "1"},
}


def endpoint(model: TrainedModel, token: str | None, limits: Limits | None = None) -> FastAPI:
    app, load = bare_app(), Load(limits or Limits())
    document = json.dumps(openapi(model, token is not None))

    async def score(request: Request, send: Send) -> None:
        check_access(request.headers, token)
        (kind, charset), options = _content_type(request), _options(request)
        with load.admitted(request, send) as exchange:
            await exchange.reply(_slices(model, await exchange.body(), kind, charset, **options))

    async def schema(request: Request, send: Send) -> None:
        check_access(request.headers, token)
        await Response(document, media_type=_JSON)(request.scope, request.receive, send)

    async def health(request: Request) -> Response:
        return Response('{"status": "ok"}', media_type=_JSON)

    guarded_score, guarded_schema = cast(Any, (_Guarded(score), _Guarded(schema)))
    for path in _SCORING_PATHS:
        app.add_route(path, guarded_score, ["POST"])
    app.add_route("/openapi.json", guarded_schema, ["GET"])
    app.add_route("/health", health, ["GET"])
    for status in 404, 405:
        app.add_exception_handler(status, _lost)
    return app


def warm_up(model: TrainedModel) -> None:
    """Loads and compiles what the first request would wait for."""
    body = json.dumps(dict.fromkeys(model.columns)).encode()
    for _ in range(2):  # Once reasons have loaded Numba, the scores take kernels too.
        list(_slices(model, body, _JSON, None, reasons="1"))


def _slices(
    model: TrainedModel,
    body: bytes,
    kind: str,
    charset: str | None,
    reasons: str | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
) -> Iterator[bytes]:
    reading = ReadOptions(delimiter=delimiter, decimal=decimal, encoding=charset)
    explainer = None if reasons is None else _explainer(model, reasons)
    features = model._scorer.features
    rows = read_csv(body, reading) if kind == _CSV else read_json(body, features, reading)
    yield from answer(model, rows, explainer, decimal is not None)


@lru_cache(MOST_REASONS)
def _explainer(model: TrainedModel, count: str) -> Reasons:
    is_whole = count.isdecimal() and len(count) < 10
    return Reasons(model._scorer, int(count) if is_whole else count)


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


@dataclass(frozen=True)
class _Guarded:
    """A route that sends its own answer. Whatever stops it before that becomes a refusal."""

    handler: Callable[[Request, Send], Awaitable[None]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            return await self.handler(Request(scope, receive), send)
        except InputError as error:
            refused = _refused(error)
        except asyncio.CancelledError:  # Uvicorn's, once the time to finish is over.
            refused = _refused(InputError("server-stopping"))
        except Exception as fault:
            # Without its message, which may quote a cell.
            lines = "".join(traceback.format_tb(fault.__traceback__))
            print(f"outroll: a fault, {type(fault).__name__}, in\n{lines}", file=sys.stderr)
            refused = _refused(InputError("server-fault"))
        await refused(scope, receive, send)


async def _lost(request: Request, error: Any) -> Response:
    document = json.dumps(refusal(InputError("no-such-route")))
    return Response(document, error.status_code, error.headers, _JSON)


def _refused(error: InputError) -> Response:
    status = STATUSES.get(error.code, 422)
    return Response(json.dumps(refusal(error)), status, _HEADERS.get(status), _JSON)
