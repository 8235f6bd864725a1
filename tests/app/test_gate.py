"""Nobody else gets in."""

import re
import socket
import subprocess
import sys

import psutil
import pytest

from outroll.app.routes import downloads, drafts, home, managing, results, uploads
from outroll.app.screens import LARGEST_UPLOAD
from tests.app.serving import Server, is_running, wait_until


@pytest.fixture
def every_route(server, customers):
    modules = home, uploads, drafts, results, downloads, managing
    run_id = server.upload(customers).removeprefix("/runs/")
    blanks = {"run_id": run_id, "use": "score", "name": "app.css"}
    found = [(r.methods, r.path) for module in modules for r in module.router.routes]
    return [(method, path.format(**blanks)) for methods, path in found for method in methods]


def test_every_route_refuses_strangers(server, every_route):
    before, port = server.runs(), server.port
    strangers = [
        {"cookie": ""},
        {"cookie": f"outroll-{port}=guess"},
        {"cookie": f"outroll-{port}="},
        {"host": f"example.invalid:{port}"},
        {"host": f"127.0.0.1:{port + 1}"},
        {"origin": "http://example.invalid"},
        {"origin": f"http://127.0.0.1:{port + 1}"},
        {"origin": "null"},
    ]
    for method, path in [*every_route, ("GET", "/nowhere"), ("GET", "/?token=guess%C3%A9")]:
        for headers in strangers:
            assert server.request(method, path, **headers).status == 403, (path, headers)
    assert server.runs() == before
    assert server.request("GET", "/", origin=server.address).status == 200


def test_the_token_becomes_a_cookie_that_no_script_can_read(server):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", server.link)
    welcome = server.request("GET", server.link.removeprefix(server.address), cookie="")
    assert (welcome.status, welcome.headers["location"]) == (303, "/")
    assert "HttpOnly" in welcome.headers["set-cookie"]


def test_it_listens_on_the_loopback_alone(server):
    process = psutil.Process(server.process.pid)
    sockets = getattr(process, "net_connections", None) or process.connections
    assert [one.laddr.ip for one in sockets() if one.status == "LISTEN"] == ["127.0.0.1"]


@pytest.mark.parametrize(
    "path", ["/runs/..", "/runs/%2e%2e/details", "/static/..%2fgate.py", "/static/gate.py", "/docs"]
)
def test_an_address_is_no_path(server, path):
    assert server.request("GET", path).status == 404


def test_an_upload_past_the_limit_is_refused(server):
    response = server.request("POST", "/tables?name=a.csv", content_length=str(LARGEST_UPLOAD + 1))
    assert response.status == 413 and "2 GB" in response.text and "2 GB" in server.get("/").text


def test_an_upload_that_breaks_off_leaves_nothing(server):
    before = server.runs()
    head = f"POST /tables HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\nCookie: {server.cookie}\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"{head}Content-Length: 1000\r\n\r\na,b\n1,2\n".encode())
        wait_until(lambda: server.runs() != before)
    wait_until(lambda: server.runs() == before)


@pytest.mark.process
def test_a_busy_default_port_is_no_failure_but_a_chosen_one_is(start, tmp_path):
    first, second = start(None), start(None)
    assert first.port != second.port and second.get("/")
    command = [sys.executable, "-m", "outroll", "app", "--no-browser", "--dir", tmp_path]
    ended = subprocess.run([*command, "--port", str(first.port)], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (2, "") and "--port" in ended.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="a script stands in for the browser")
@pytest.mark.process
def test_the_browser_is_opened_with_a_link_that_works_once(tmp_path, monkeypatch):
    script = tmp_path / "browser"
    script.write_text(f'#!/bin/sh\necho "$1" > "{tmp_path}/opened"\n')
    script.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(script))
    server = Server(tmp_path / "app", opens_browser=True)
    opened = tmp_path / "opened"
    wait_until(lambda: opened.exists() and opened.read_text().endswith("\n"))
    path = opened.read_text().strip().removeprefix(server.address)
    assert [server.request("GET", path, cookie="").status for _ in range(2)] == [303, 403]
    workers = server.workers()
    assert "Traceback" not in server.stop()
    assert len(workers) == 2 and not any(map(is_running, workers))
