"""--dates settles what a file leaves open, in every command and format."""

import json

import numpy as np
import pandas as pd
import pytest

import outroll
from outroll.cli.main import main
from tests.messages.checks import refused

SPELLINGS = {"day-first": "%d/%m/%Y", "month-first": "%m/%d/%Y"}
WRITERS = {".csv": "to_csv", ".parquet": "to_parquet", ".xlsx": "to_excel"}


@pytest.fixture(scope="module")
def plain():
    rng = np.random.default_rng(0)
    month, day = rng.integers(1, 13, (2, 300))
    since = [f"2024-{m:02d}-{d:02d}" for m, d in zip(month, day, strict=True)]
    return pd.DataFrame({"since": since, "y": (rng.random(300) < month / 14).astype(int)})


def printed(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code, *capsys.readouterr()


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("order", SPELLINGS)
def test_the_remedy_gives_what_dates_with_the_year_first_give(
    plain, order, suffix, tmp_path, capsys
):
    file, saved, out = tmp_path / f"a{suffix}", tmp_path / "m.outroll", tmp_path / "out.csv"
    frame = plain.assign(since=pd.to_datetime(plain["since"]).dt.strftime(SPELLINGS[order]))
    getattr(frame, WRITERS[suffix])(file, index=False)
    run = outroll.train(plain, "y", learners="logistic", save=saved)
    truth = {
        ("train", file, "--label", "y", "--learner", "logistic"): run.evaluation,
        ("evaluate", file, "--model", saved): outroll.evaluate(data=plain, model=saved),
    }
    for command, evaluation in truth.items():
        status, _, error = printed(capsys, *command)
        assert status == 2 and f"--dates {order}" in error
        _, document, _ = printed(capsys, *command, "--dates", order, "--json")
        assert json.loads(document)["models"] == evaluation.to_dict()["models"]
    _, document, _ = printed(capsys, "check", saved, file, "--dates", order, "--json")
    assert json.loads(document)["population"] == outroll.check(saved, plain).to_dict()["population"]
    printed(capsys, "score", saved, file, "--dates", order, "--out", out)
    expected = run.model.predict_proba(plain)
    assert pd.read_csv(out)["Scored Probabilities"].to_numpy() == pytest.approx(expected, abs=1e-12)
    assert np.array_equal(run.model.predict_proba(frame, dates=order), expected)


def test_a_date_against_the_flag_and_an_unknown_order_are_refused():
    table = {"since": ["01/02/2024", "25/02/2024"] * 10, "y": [0, 0, 1, 1] * 5}
    with refused("against-notation", ("dates", "day-first"), row=2):
        outroll.train(table, "y", dates="month-first")
    with refused("bad-value", option="dates"):
        outroll.train(table, "y", dates="dmy")
