"""Many clients at once. A client here is two queues, so that no test depends on a clock."""

import asyncio
import itertools
import json
import signal
import socket
import threading
from contextlib import closing, suppress

import pandas as pd
import pytest

from outroll.server import answers, routes
from outroll.server.load import Limits
from tests.server.serving import CSV, JSON, serving
from tests.server.test_refusals import HEADER, LINE, ROW

ONE = json.dumps(ROW).encode()
MEDIUM, LARGE = ONE.ljust(20_000), ONE.ljust(200_000)


class Client:
    def __init__(self, app, body, is_whole=True, is_reading=True):
        self.incoming, self.sent, self.is_reading = asyncio.Queue(), [], is_reading
        self.incoming.put_nowait({"type": "http.request", "body": body, "more_body": not is_whole})
        headers = [(b"host", b"localhost"), (b"content-type", b"application/json")]
        scope = {"type": "http", "method": "POST", "path": "/score", "headers": headers}
        scope["query_string"] = b""
        self.task = asyncio.create_task(app(scope, self.incoming.get, self.send))

    async def send(self, message):
        if not self.is_reading:
            await asyncio.Event().wait()
        self.sent.append(message)

    async def status(self):
        await asyncio.wait_for(self.task, 60)
        return self.sent[0]["status"] if self.sent else None

    def leave(self):
        self.incoming.put_nowait({"type": "http.disconnect"})


@pytest.fixture
def endless(monkeypatch):
    """The work on a body of many rows never ends. It tells of its slices."""
    slices, real = threading.Semaphore(0), routes.answer

    def answer(model, rows, *rest):
        if len(rows.part) == 1:
            yield from real(model, rows, *rest)
            return
        while True:
            slices.release()
            yield b""

    async def begun():
        assert await asyncio.to_thread(slices.acquire, timeout=60)

    monkeypatch.setattr(routes, "answer", answer)
    return json.dumps([ROW, ROW]).encode().ljust(len(LARGE)), begun


def test_smaller_requests_pass_a_large_one_and_one_that_is_left_ends(model, endless):
    async def clients(app):
        large = Client(app, endless[0])
        await endless[1]()
        behind = Client(app, LARGE)
        assert [await Client(app, body).status() for body in (ONE, MEDIUM)] == [200, 200]
        assert not behind.task.done()
        large.leave()
        assert await large.status() is None and await behind.status() == 200

    asyncio.run(clients(routes.endpoint(model, None)))


def test_work_that_outlasts_the_shutdown_gets_503(model, endless):
    async def clients(app):
        large = Client(app, endless[0])
        await endless[1]()
        large.task.cancel()
        assert await large.status() == 503

    asyncio.run(clients(routes.endpoint(model, None)))


def test_what_waits_is_bounded_and_room_comes_back(model):
    async def clients(app):
        stalled = [Client(app, LARGE, is_whole=False) for _ in range(2)]
        refused = Client(app, MEDIUM)
        assert await refused.status() == 503
        assert (b"retry-after", b"1") in refused.sent[0]["headers"]
        assert await Client(app, ONE).status() == 200
        stalled += [Client(app, LARGE, is_whole=False) for _ in range(2)]
        assert await Client(app, ONE).status() == 503
        for client in stalled:
            client.leave()
            await client.status()
        again = [Client(app, LARGE), Client(app, LARGE)]
        assert [await client.status() for client in again] == [200, 200]

    limits = Limits(requests=4, bytes=2 * len(LARGE), idle_seconds=120)
    asyncio.run(clients(routes.endpoint(model, None, limits)))


@pytest.mark.parametrize("limits", [Limits(idle_seconds=0.05), Limits(transfer_seconds=0.05)])
def test_a_client_that_stalls_loses_its_place(model, limits):
    async def clients(app):
        stalled, deaf = Client(app, LARGE, is_whole=False), Client(app, LARGE, is_reading=False)
        assert await Client(app, LARGE).status() == 200
        assert await stalled.status() == 408 and await deaf.status() is None
        assert (b"connection", b"close") in stalled.sent[0]["headers"]

    asyncio.run(clients(routes.endpoint(model, None, limits)))


def test_slices_give_the_list_of_score(model, monkeypatch):
    rows = pd.DataFrame([ROW | {"age": age % 90 - 1, "spend": age * 2.5} for age in range(150)])
    monkeypatch.setattr(answers.time, "monotonic", itertools.count().__next__)
    explainer = routes.Reasons(model._scorer, 2)
    read = routes.read_csv(rows.to_csv(index=False).encode(), routes.ReadOptions(decimal="."))
    pieces = list(answers.answer(model, read, explainer, True))
    monkeypatch.undo()
    found = pd.DataFrame(json.loads(b"".join(pieces))["rows"])
    with pytest.warns(UserWarning):
        expected = model.score(rows, reasons=2, anyway=True)
    assert len(pieces) > 5 and list(found.line) == list(range(2, 152))
    assert list(found.probability) == list(expected["Scored Probabilities"])
    assert list(found.reasons) == expected[["Reason 1", "Reason 2"]].to_numpy().tolist()


@pytest.mark.process
@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows ends a process at once")
def test_a_request_under_way_is_answered_after_sigterm(model_file):
    body = "\n".join([HEADER, *[LINE] * 5000]).encode()
    with serving(model_file) as server, closing(server.connect()) as connection:
        headers = CSV | {"Content-Length": str(len(body))}
        connection.request("POST", "/score?reasons=3", body[:100], headers)
        assert server.ask("POST", "/score", ONE, JSON)[0] == 200
        server.process.terminate()
        with suppress(ConnectionError):
            while server.process.poll() is None:
                socket.create_connection(("127.0.0.1", server.port)).close()
        # Longer than the app waits for its own requests.
        with suppress(Exception):
            server.process.wait(3)
        connection.send(body[100:])
        response = connection.getresponse()
        assert response.status == 200 and len(json.loads(response.read())["rows"]) == 5000
        server.process.wait(60)
        assert "Traceback" not in server.logged()
