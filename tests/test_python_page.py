"""docs/python.md: its Python runs, and its requests get the answer that it shows."""

import json
import re
import shlex
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from sklearn.metrics import roc_auc_score

from tests.server.serving import serving

pytestmark = pytest.mark.process

PAGE = (Path(__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("python"):
        if "mlflow" not in block:  # It is not installed.
            exec(block, names)
    new, booster = names["new"], names["booster"]
    expected = roc_auc_score(new.bought == "Ja", booster.predict_proba(new[["age"]])[:, 1])
    assert booster.evals_result_["valid_0"]["outroll_auc"][-1] == pytest.approx(expected)
    assert len(names["best_ten"]) == 10 and names["ev"]["mine"].auc > 0.7

    new.to_csv("new.csv", index=False)
    answers = []
    with serving("shop.outroll") as server:
        for line in re.findall("^curl .*", blocks("sh")[0].replace("\\\n", ""), re.MULTILINE):
            _, address, _, header, _, body = shlex.split(line)
            body = Path(body[1:]).read_text() if body.startswith("@") else body
            answers.append(server.post(body, urlsplit(address).query, dict([header.split(": ")])))
    (status, found), (_, of_csv) = answers
    [shown] = map(json.loads, blocks("json"))
    for holder, key in (shown, "threshold"), (shown["rows"][0], "probability"):
        holder[key] = pytest.approx(holder[key], abs=1e-3)
    assert (status, found) == (200, shown)
    chances = names["classifier"].predict_proba(new)[:, 0]
    assert [row["probability"] for row in of_csv["rows"]] == chances.tolist()
