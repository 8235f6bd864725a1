"""A proxy on the same machine makes a server public, so its requests need the token."""

import json

import pytest

from tests.server.serving import JSON, serving

FORWARDED = {
    "Forwarded": "for=192.0.2.7",
    "X-Forwarded-For": "192.0.2.7",
    "x-forwarded-proto": "https",
    "X-Real-IP": "192.0.2.7",
    "Via": "1.1 proxy",
    "CF-Connecting-IP": "192.0.2.7",
    "True-Client-IP": "192.0.2.7",
    "X-Original-Host": "shop.example",
}


@pytest.mark.parametrize("header", FORWARDED)
def test_without_a_token_a_forwarded_request_is_refused(server, model, header):
    row, headers = dict.fromkeys(model.columns), JSON | {header: FORWARDED[header]}
    for status, answer in (
        server.post(row, "", headers),
        server.ask("GET", "/openapi.json", None, headers),
    ):
        assert (status, answer["code"]) == (403, "forwarded-request")
    assert server.post(row, "", JSON | {"X-Request-ID": "7", "User-Agent": "via"})[0] == 200


@pytest.mark.process
def test_with_the_token_it_is_answered(model_file, model):
    headers = JSON | FORWARDED | {"Authorization": "Bearer open-sesame"}
    with serving(model_file, token="open-sesame") as server:
        assert server.post(json.dumps(dict.fromkeys(model.columns)), "", headers)[0] == 200
