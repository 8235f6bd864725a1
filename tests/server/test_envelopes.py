"""The bodies that MLflow's and KServe's clients send."""

import json

import pandas as pd
import pytest

from tests.server.serving import JSON
from tests.server.test_refusals import ROW

ROWS = [ROW, ROW | {"age": 63, "spend": None}]
SPLIT = {"columns": list(ROW), "index": [7, 9], "data": [list(row.values()) for row in ROWS]}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/score", {"dataframe_records": ROWS}),
        ("/score", {"dataframe_split": SPLIT}),
        ("/score", {"instances": ROWS}),
        ("/invocations", {"inputs": ROWS, "params": {}}),
        ("/invocations", {"inputs": {key: [row[key] for row in ROWS] for key in ROW}}),
        ("/invocations", {"dataframe_split": SPLIT, "params": None}),
        ("/v1/models/shop:predict", {"instances": ROWS, "parameters": {}}),
    ],
)
def test_an_envelope_scores_like_the_library(server, model, path, body):
    expected = model.predict_proba(pd.DataFrame(ROWS)).tolist()
    status, answer = server.ask("POST", path, json.dumps(body), JSON)
    assert status == 200 and answer["predictions"] == expected
    assert [row["probability"] for row in answer["rows"]] == expected


@pytest.mark.parametrize(
    ("body", "row"),
    [
        ({"instances": SPLIT["data"]}, 1),
        ({"dataframe_split": {"data": SPLIT["data"]}}, None),
        ({"dataframe_split": SPLIT | {"data": [SPLIT["data"][0], [1]]}}, 2),
        ({"dataframe_split": SPLIT | {"columns": ["age"] * len(ROW)}}, None),
        ({"inputs": {key: [value] for key, value in ROW.items()} | {"age": [1, 2]}}, None),
        ({"inputs": [{"name": "age", "shape": [1], "datatype": "FP64", "data": [40]}]}, None),
        ({"dataframe_records": ROWS, "params": {"reasons": 3}}, None),
        ({"dataframe_records": ROWS, "instances": ROWS}, None),
    ],
)
def test_nothing_in_an_envelope_is_guessed_or_ignored(server, body, row):
    status, answer = server.post(body)
    assert (status, answer["code"], answer["row"]) == (422, "bad-json", row)


def test_one_row_may_have_a_key_like_an_envelope(server):
    assert server.post(ROW | {"instances": [1, 2]}) == server.post(ROW)
    assert "predictions" not in server.post({"rows": ROWS})[1]
