"""Bad requests, who may ask, and what is logged."""

import asyncio
import gzip
import io
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outroll.messages.catalogue import ENGLISH
from outroll.server import load, routes
from outroll.server.access import token_for
from tests.server.serving import CSV, JSON, serving
from tests.training.commands import run_command

ROW = {"age": 40, "spend": 50.5, "postcode": "01234", "plan": "2", "joined": "2022-02-01"}
ROW |= {"noise": 0.25, "member": 1}
HEADER, LINE = pd.DataFrame([ROW]).to_csv(index=False).splitlines()


@pytest.mark.parametrize(
    ("bad", "column", "code"),
    [
        (ROW | {"age": "old"}, "age", "stray-cell"),
        (ROW | {"age": "x in \0row 7"}, "age", "stray-cell"),
        (ROW | {"age": True}, "age", "stray-cell"),
        (ROW | {"age": 2**60 + 1}, "age", "too-many-digits"),
        (ROW | {"joined": "2022-13-45"}, "joined", "stray-cell"),
        (ROW | {"plan": ["2"]}, "plan", "no-single-value"),
        (ROW | {"plan": "x" * 1_000_001}, "plan", "no-single-value"),
        ({key: ROW[key] for key in ROW if key != "spend"}, "spend", "key-missing"),
        ({"AGE": 1, "Age": 2}, "age", "unclear-column"),
        (7, None, "bad-json"),
    ],
    ids=lambda given: str(given)[-20:],
)
def test_a_bad_row_is_named_with_its_column(server, bad, column, code):
    status, refusal = server.post([ROW, bad, ROW])
    assert (status, refusal["column"], refusal["row"]) == (422, column, 2)
    assert refusal["code"] == code and "--" not in refusal["error"]


def test_a_bad_line_is_named_with_its_column(server):
    status, refusal = server.post(f"{HEADER}\n{LINE}\n\nold{LINE[2:]}\n{LINE}", "", CSV)
    assert (status, refusal["column"], refusal["row"]) == (422, "age", 2)
    assert "line 4" in refusal["error"]
    assert (refusal["code"], refusal["remedies"]) == ("stray-cell", [])  # It cannot say `missing`.
    refusal = server.post(f"{HEADER}\n\n{LINE},7", "", CSV)[1]
    assert "line 3" in refusal["error"] and refusal["row"] is None
    status, refusal = server.post(f"{HEADER.replace('plan', 'tariff')}\n{LINE}", "", CSV)
    assert (status, refusal["column"], refusal["row"]) == (422, "plan", None)


@pytest.mark.parametrize(
    ("body", "query", "headers", "status", "code"),
    [
        ("", "", JSON, 422, "bad-json"),
        ('{"age": ', "", JSON, 422, "bad-json"),
        (b'{"age": "\xff"}', "", JSON, 422, "bad-json"),
        ("9" * 5000, "", JSON, 422, "bad-json"),
        ("[" * 200_000, "", JSON, 422, "bad-json"),
        ([], "", JSON, 422, "empty-request"),
        ('{"age": 1, "plan": 2, "age": 3}', "", JSON, 422, "bad-json"),
        ({"rows": [ROW], "reasons": 3}, "", JSON, 422, "bad-json"),
        (ROW, "reasons=0", JSON, 422, "bad-reasons"),
        (ROW, "reasons=many", JSON, 422, "bad-reasons"),
        (ROW, "reasons=1&reasons=2", JSON, 422, "bad-query"),
        (ROW, "threshold=0.3", JSON, 422, "bad-query"),
        (ROW, "delimiter=tab", JSON, 422, "bad-query"),
        ("", "", CSV, 422, "empty-file"),
        (HEADER, "", CSV, 422, "empty-request"),
        (f"{HEADER}\n{LINE},7", "", CSV, 422, "under-no-heading"),
        (gzip.compress(f"{HEADER}\n{LINE}".encode(), mtime=0), "", CSV, 422, "not-text"),
        (HEADER, "", {"Content-Type": "text/csv; charset=rot13"}, 422, "bad-value"),
        (ROW, "", {"Content-Type": "text/plain"}, 415, "wrong-content-type"),
        (ROW, "", {}, 415, "wrong-content-type"),
        (ROW, "", JSON | {"Content-Encoding": "gzip"}, 415, "wrong-content-type"),
        ([0] * 100_001, "", JSON, 413, "request-too-large"),
        (f"{HEADER}\n" + f"{LINE}\n" * 100_001, "", CSV, 413, "request-too-large"),
        (ROW, "", JSON | {"Host": "shop.example:8000"}, 403, "foreign-host"),
        (ROW, "", JSON | {"Host": "localhost.shop.example"}, 403, "foreign-host"),
    ],
    ids=lambda given: repr(given)[:20],
)
def test_a_bad_request_gets_its_status_and_cause(server, body, query, headers, status, code):
    found, refusal = server.post(body, query, headers)
    assert (found, refusal["code"]) == (status, code) and "--" not in refusal["error"]
    assert not refusal["error"][0].islower()


def test_the_remedies_for_a_csv_work(server):
    expected, text = server.chances(ROW), f"{HEADER},note\n{LINE},üà"
    refusal = server.post(text.replace(",", "~"), "", CSV)[1]
    assert refusal["remedies"] == [{"option": "delimiter", "value": None}]
    assert "?delimiter" in refusal["error"]
    assert server.chances(text.replace(",", "~"), "delimiter=~", CSV) == expected
    refusal = server.post(text.encode("cp850"), "", CSV)[1]
    assert refusal["remedies"] == [{"option": "encoding", "value": None}]
    assert "charset in Content-Type" in refusal["error"]
    stated = {"Content-Type": "text/csv; charset=cp850"}
    assert server.chances(text.encode("cp850"), "", stated) == expected
    assert server.chances(ROW, "", JSON | {"Host": "localhost:8000"}) == expected


@pytest.mark.parametrize("headers", [CSV, JSON])
def test_a_workbook_is_not_taken_for_text_in_another_encoding(server, headers):
    workbook = io.BytesIO()
    pd.DataFrame([ROW]).to_excel(workbook, engine="xlsxwriter")
    refusal = server.post(workbook.getvalue(), "", headers)[1]
    assert (refusal["code"], refusal["remedies"]) == ("not-text", [])


def test_a_csv_without_a_header_is_told_to_have_one(server):
    remedy = ENGLISH.entries["columns-found.numbered"][-1].removeprefix("{only server} ")
    assert server.post(f"{LINE}\n{LINE}\n{LINE}", "", CSV)[1]["error"].endswith(remedy)


@pytest.mark.parametrize("is_chunked", [False, True])
def test_an_oversized_body_gets_413(server, is_chunked):
    body = json.dumps(ROW).encode().ljust(load.MAX_BYTES)
    assert server.post(iter([body]) if is_chunked else body)[0] == 200
    assert server.post(iter([body, b" "]) if is_chunked else body + b" ")[0] == 413


TEXTS = st.text("0123456789.,-+:/eE%'=\t\n\"pT€ \0\ud800", max_size=12)
VALUES = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), TEXTS)


def test_no_cell_and_no_text_is_a_fault(server):
    @settings(max_examples=120)
    @given(st.dictionaries(st.sampled_from(sorted(ROW)), VALUES, max_size=2), TEXTS)
    def check(changes, text):
        assert server.post([ROW | changes], "reasons=2")[0] in (200, 422)
        body = f"{HEADER}\n{text}{LINE}\n{text}".encode(errors="replace")
        assert server.post(body, "", CSV)[0] in (200, 422)

    check()
    assert server.post(ROW | {"plan": "'\t" * 5000})[0] in (200, 422)


def test_clients_at_once_each_get_their_own_answer(server, model):
    rows = [ROW | {"age": age} for age in range(20, 68)]
    expected = model.predict_proba(rows).tolist()

    def ask(place):
        assert server.post(ROW | {"age": "?!"})[0] == 422
        return server.chances(rows[place], "reasons=1" * (place % 2))[0]

    with ThreadPoolExecutor(16) as clients:
        assert list(clients.map(ask, range(len(rows)))) == expected


def test_there_is_health_and_no_page(server):
    assert server.ask("GET", "/health") == (200, {"status": "ok"})
    assert [server.ask("GET", path)[0] for path in ("/", "/docs", "/redoc")] == [404] * 3
    assert server.ask("GET", "/score")[0] == 405


def test_nothing_is_logged_and_a_client_may_leave(server):
    with closing(server.connect()) as connection:
        connection.request("POST", "/score", b'{"plan": "Meier', JSON | {"Content-Length": "99"})
    server.post(ROW | {"age": "Meier"}, "Meier=1")
    server.post(ROW | {"age": "Meier"})
    assert server.post(ROW | {"plan": "Meier"})[0] == 200 and server.logged() == ""


def test_a_fault_is_logged_without_its_message(model, monkeypatch, capsys):
    monkeypatch.setattr(routes, "answer", lambda _, rows, *rest: int(rows.part.text("plan", 0)))
    headers = [(b"host", b"localhost"), (b"content-type", b"application/json")]
    scope = {"type": "http", "method": "POST", "path": "/score", "query_string": b""}
    sent = []

    async def receive():
        return {"type": "http.request", "body": json.dumps(ROW | {"plan": "Meier"}).encode()}

    async def send(message):
        sent.append(message)

    asyncio.run(routes.endpoint(model, None)(scope | {"headers": headers}, receive, send))
    log = capsys.readouterr().err
    assert sent[0]["status"] == 500 and "ValueError" in log and "Meier" not in log + str(sent)


@pytest.mark.process
def test_a_token_is_asked_of_every_client_and_the_server_stops_when_told(model_file):
    with serving(model_file, token="open-sesame") as server:
        for wrong in "", "open-sesame", "Bearer open", "Basic open-sesame", "Bearer é":
            assert server.post(ROW, "", JSON | {"Authorization": wrong})[0] == 401
        assert [server.ask("GET", path)[0] for path in ("/openapi.json", "/health")] == [401, 200]
        right = JSON | {"Authorization": "Bearer open-sesame", "Host": "shop.example"}
        assert server.post(ROW, "", right)[0] == 200
        assert server.ask("GET", "/openapi.json", None, right)[1]["components"]["securitySchemes"]
        server.process.terminate()
        assert server.process.wait(60) == 143 and "sesame" not in server.logged()


def test_another_host_needs_a_token(capsys, monkeypatch):
    monkeypatch.setenv("OUTROLL_TOKEN", " ")
    # There is no such model, so nothing would listen even if the check failed.
    status, _, error = run_command(capsys, "serve", "absent.outroll", "--host", "0.0.0.0")
    assert status == 2 and "OUTROLL_TOKEN" in error
    monkeypatch.setenv("OUTROLL_TOKEN", "open-sesame")
    assert token_for("0.0.0.0") == "open-sesame"


def test_a_busy_port_is_refused(capsys, model_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, error = run_command(
            capsys, "serve", model_file, "--port", taken.getsockname()[1]
        )
    assert status == 2 and "--port" in error
