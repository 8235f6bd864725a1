"""What the endpoint answers, against `outroll score`."""

import json
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outroll
from outroll.server.answers import answer
from outroll.server.rows import read_csv, read_json
from outroll.tables.options import ReadOptions
from tests.server.serving import CSV, serving
from tests.training.samples import LEARNERS, customers, unwarned

NEW = customers(60, seed=1).assign(member=[0, 1] * 30)
NEW.loc[3, "postcode"], NEW.loc[4, "age"], NEW.loc[5, "age"] = "99999", 500, -1
ROWS = json.loads(NEW.to_json(orient="records"))
ROW = ROWS[0]
SAVED = Path(__file__).parents[1] / "model" / "saved"


@pytest.mark.parametrize("form", ["rows", "list", "csv", "german csv"])
def test_the_answers_are_those_of_score_to_the_bit(server, model, tmp_path, form):
    NEW.to_csv(tmp_path / "new.csv", index=False)
    findings = unwarned(model).score(tmp_path / "new.csv", tmp_path / "out.parquet", reasons=3)
    expected = pd.read_parquet(tmp_path / "out.parquet")
    status, found = {
        "rows": lambda: server.post({"rows": ROWS}, "reasons=3"),
        "list": lambda: server.post(ROWS, "reasons=3"),
        "csv": lambda: server.post(NEW.to_csv(index=False), "reasons=3", CSV),
        "german csv": lambda: server.post(
            f"Kunden\r\n\r\n{NEW.to_csv(sep=';', decimal=',')}".encode("utf-16"), "reasons=3", CSV
        ),
    }[form]()
    assert (status, found["positive"], found["threshold"]) == (200, "yes", 0.4)
    rows = pd.DataFrame(found["rows"])
    assert list(rows.probability) == list(expected["Scored Probabilities"])
    assert list(rows.label) == list(expected["Scored Labels"])
    reasons = expected.filter(like="Reason")
    if form == "german csv":  # They are spelt like its cells.
        reasons = reasons.replace(r"(?<=\d)\.(?=\d)", ",", regex=True)
    reasons = reasons.to_numpy()
    assert list(rows.reasons) == [list(filter(pd.notna, row)) for row in reasons]
    codes = [finding["code"] for finding in found["findings"]]
    assert codes == [finding.code for finding in findings] == ["out-of-range", "unseen-category"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [*LEARNERS, "ensemble", "visits"])
def test_every_kind_of_model_and_column_scores_alike_alone_and_together(name):
    model = outroll.load(SAVED / f"{name}.outroll")
    table = SAVED / ("visits.csv" if name == "visits" else "rows.csv")
    expected = model.predict_proba(table).tolist()
    rows = pd.read_csv(table, dtype=str, keep_default_na=False).to_dict("records")

    def chances(read):
        answered = json.loads(b"".join(answer(model, read, None, False)))
        return [row["probability"] for row in answered["rows"]]

    assert chances(read_csv(table.read_bytes(), ReadOptions())) == expected
    for row, chance in zip(rows, expected, strict=True):
        body = json.dumps(row).encode()
        assert chances(read_json(body, model._scorer.features, ReadOptions())) == [chance]


@pytest.mark.parametrize(
    ("column", "spellings"),
    [
        ("member", [1, True, "1", 1.0, "yes", "TRUE"]),
        ("plan", ["1", 1, 1.0]),
        ("postcode", ["01234", 1234]),
        ("spend", [None, float("nan"), "", "NA", -1]),
        ("spend", [1.234, "1,2340"]),
        ("spend", [1234, "1234", "1.234,0"]),
        ("joined", ["2022-02-01", "01/02/2022", "1 Feb 2022", 1643673600]),
    ],
)
def test_spellings_of_one_value_score_alike(server, column, spellings):
    rows = [ROW | {column: value} for value in spellings]
    [first], *others = map(server.chances, rows)
    assert others == [[first]] * len(others) and server.chances(rows) == [first] * len(rows)


def test_a_json_number_is_never_a_thousand(server):
    alone, beside_text = ([ROW | {"spend": 1.234}, ROW | {"spend": x}] for x in (343, "343"))
    assert server.chances(alone) == server.chances(beside_text)


CELLS = {
    "spend": [1.234, 343, "343", "1.234", "1,234", "0.5", "0,5", "39%", None, -1, "1.234,5"],
    "joined": ["01/02/2022", "13/02/2022", "02/13/2022", "01.02.2022", "2022-02-01", "22-03-04"],
    "plan": [1, "1", True, "None", None, "family", "FAMILY", 2.0],
    "member": [True, 0, "no", 0.5, "1.000", None],
}
ODD_ROWS = st.fixed_dictionaries({name: st.sampled_from(cells) for name, cells in CELLS.items()})


def test_no_row_s_answer_depends_on_the_other_rows(server):
    known, compared = {}, []

    @settings(max_examples=150)
    @given(st.sampled_from(sorted(CELLS)), st.lists(ODD_ROWS, min_size=1, max_size=3))
    def check(column, changes):
        rows = [ROW | {column: change[column]} for change in changes]
        status, found = server.post(rows)
        assert status in (200, 422)
        for row, scored in zip(rows, found.get("rows", ()), strict=False):
            compared.append(repr(row) in known)
            assert known.setdefault(repr(row), scored) == scored

    check()
    assert sum(compared) > 100


@pytest.mark.parametrize("as_csv", [False, True])
def test_a_request_that_contradicts_training_s_order_of_dates_is_refused(server, as_csv):
    def post(*dates):
        rows = [ROW | {"joined": date} for date in dates]
        return server.post(pd.DataFrame(rows).to_csv(), "", CSV) if as_csv else server.post(rows)

    status, refusal = post("02/13/2022", "01/02/2022")
    assert (status, refusal["column"], refusal["row"]) == (422, "joined", 2)
    assert (refusal["code"], refusal["remedies"]) == ("ambiguous-in-request", [])
    assert post("2022-02-13", "2022-01-02")[0] == 200


def test_a_doubtful_decimal_mark_can_be_stated(server):
    body = pd.DataFrame([ROW | {"spend": 1.234}]).to_csv(index=False)
    status, refusal = server.post(body, "", CSV)
    assert (status, refusal["column"], refusal["row"]) == (422, "spend", 1)
    assert "?decimal=." in refusal["error"]
    queries = ["{option}={value}".format(**remedy) for remedy in refusal["remedies"]]
    assert queries == ["decimal=.", "decimal=,"]
    assert server.chances(body, queries[0], CSV) == server.chances(ROW | {"spend": 1.234})


def test_a_csv_s_rows_say_which_line_they_are(server):
    header, *lines = NEW[:3].to_csv(index=False).splitlines()
    body = "\n".join([header, lines[0], "", lines[1], lines[2], "Total", ""])
    _, found = server.post(body, "", CSV)
    assert [row["line"] for row in found["rows"]] == [2, 4, 5]
    assert found["findings"][0]["code"] == "footer-skipped"


def test_keys_are_matched_like_columns_and_others_are_ignored(server):
    odd = {key.upper(): value for key, value in ROW.items()} | {"more": {"nested": [1]}}
    assert server.chances([odd, ROW]) == server.chances(ROW) * 2


def test_the_schema_describes_requests_and_answers(server, model):
    status, document = server.ask("GET", "/openapi.json")
    schemas = document["components"]["schemas"]
    assert status == 200 and schemas["Row"]["required"] == model.columns

    def check(instance, holder):
        schema = holder["content"]["application/json"]["schema"]
        jsonschema.validate(instance, schema | {"components": document["components"]})

    score = document["paths"]["/score"]["post"]
    for body in {"rows": ROWS}, ROWS, ROW:
        check(body, score["requestBody"])
    with pytest.raises(jsonschema.ValidationError):
        check([ROW | {"age": "old"}], score["requestBody"])
    _, found = server.post(NEW.to_csv(), "reasons=1", CSV)
    check(found, score["responses"]["200"])
    described = schemas["Scores"]["properties"]
    assert {*found, "predictions"} == set(described)
    for key in "rows", "findings":
        assert set(found[key][0]) == set(described[key]["items"]["properties"])
    assert set(server.post({})[1]) == set(schemas["Refusal"]["properties"])
    check(server.post({})[1], score["responses"]["422"])


@pytest.mark.process
def test_another_row_of_json_never_settles_a_comma(tmp_path):
    outroll.train(customers(), "bought", learners="logistic", save=tmp_path / "m.outroll")
    row = json.loads(customers().iloc[0].to_json(date_format="iso"))
    with serving(tmp_path / "m.outroll") as server:
        for others in [], [7.25], ["7,25"], ["1.234"]:
            status, refusal = server.post([row | {"spend": cell} for cell in (*others, "7,250")])
            assert (status, refusal["column"]) == (422, "spend")
        assert server.post([row | {"spend": cell} for cell in ("1.234", "1,234.5")])[0] == 200
