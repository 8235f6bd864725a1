"""`outroll serve` in a process of its own, on a free port of 127.0.0.1, and a client for it."""

import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import IO

JSON, CSV = {"Content-Type": "application/json"}, {"Content-Type": "text/csv"}


@dataclass
class Server:
    port: int
    process: subprocess.Popen | None = None
    log: IO[bytes] | None = None

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=120)

    def ask(self, method, path, body=None, headers=None):
        with closing(self.connect()) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def post(self, body, query="", headers=JSON):
        if isinstance(body, list | dict):
            body = json.dumps(body)
        body = body.encode() if isinstance(body, str) else body
        return self.ask("POST", f"/score?{query}", body, headers)

    def chances(self, body, query="", headers=JSON):
        status, answer = self.post(body, query, headers)
        assert status == 200, answer
        return [row["probability"] for row in answer["rows"]]

    def logged(self):
        self.log.seek(0)
        return self.log.read().decode()


@contextmanager
def serving(model, token=""):
    command = [sys.executable, "-m", "outroll", "serve", str(model), "--port", "0"]
    environment = os.environ | {"OUTROLL_TOKEN": token}
    with (
        tempfile.TemporaryFile("a+b") as log,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            found = re.search(rb"http://127\.0\.0\.1:(\d+)/score", process.stdout.readline())
            assert found, Server(0, process, log).logged()
            yield Server(int(found[1]), process, log)
        finally:
            process.terminate()
