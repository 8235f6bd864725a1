"""The opening sheet after training, which is for somebody who runs nothing."""

import html
import re

import numpy as np
import pytest

import outroll
from outroll.messages.voices import TERMINAL, speaking
from outroll.report.page.amending import hosted, without_rows
from tests.report.browsing import payload_of
from tests.report.test_page_still import page_of, words_of

LEARNERS = ["logistic", "tree"]
YES, NO = "Bought a bicycle in the spring campaign", "Bought nothing at all in that campaign"
ORDERS = "Orders in the last two years, as the branch recorded them"


def synthetic_customers(seed):
    rng = np.random.default_rng(seed)
    orders, age = rng.integers(0, 8, 900), rng.integers(20, 70, 900)
    bought = rng.random(900) < 1 / (1 + np.exp(2 - 0.5 * orders + 0.04 * (age - 20)))
    return {"y": np.where(bought, YES, NO), ORDERS: orders, "age": age, "leak": bought * 1.0}


HELD_OUT = synthetic_customers(1)


@pytest.fixture(scope="module")
def trained():
    """Flagging so many loses money, which is a warning with a learner's name and a flag."""
    settings = {"earns": 40, "costs": 20, "threshold": "top=80%", "require": "worth-it"}
    return outroll.train(
        synthetic_customers(0), "y", positive=YES, test=HELD_OUT, learners=LEARNERS, **settings
    ).evaluation


def plain_warnings_of(page):
    return html.unescape(re.sub("<[^>]*>", " ", re.search('(?s)"plain">(.*?)</ul>', page)[1]))


def test_codes_and_remedies_are_in_a_fold_and_the_app_keeps_its_own(trained, tmp_path):
    warnings = [one for one in trained.findings if one.severity == "warning"]
    assert {"leaky-feature", "loses-money"} <= {one.code for one in warnings}
    with speaking(TERMINAL):
        page = page_of(trained, tmp_path)
        assert all(one.code in page and one.message in words_of(page) for one in warnings)
    plain, framed = plain_warnings_of(page), plain_warnings_of(hosted(page, trained.findings))
    assert "the model" in plain and "--" not in plain and "`keep`" not in plain
    assert "`keep`" in framed and "threshold='profit'" in framed
    assert not any(name in plain + framed for name in [*LEARNERS, "loses-money"])
    assert "data-without-rows" not in without_rows(page)
    assert plain_warnings_of(without_rows(page)) == plain


def test_the_profit_chart_has_the_rule_where_it_earns(trained, tmp_path):
    rule = trained.training.rule
    rows = [row for rows in trained.plot("profit").to_dict()["datasets"].values() for row in rows]
    assert {row.get("series") for row in rows} == {None, trained.best.name, "Rule of thumb"}
    worth, orders = np.where(HELD_OUT["y"] == YES, 20, -20), HELD_OUT[ORDERS]
    real = {(int((orders >= cut).sum()), worth[orders >= cut].sum()) for cut in range(9)}
    of_rule = [row for row in rows if row.get("series") == "Rule of thumb"]
    assert rule.column == ORDERS and {(round(900 * r["x"]), r["y"]) for r in of_rule} == real

    page_of(trained, tmp_path)
    drawn = payload_of(tmp_path / "page.html")["ruleOfThumb"]
    tp, fp = (drawn["curve"][cell][drawn["place"]] for cell in ("tp", "fp"))
    assert 20 * (tp - fp) == rule.profit.value
    assert "curve" not in trained.to_dict()["training"]["rule"]


def test_the_methods_name_the_rule_and_the_customers_where_they_apply(trained):
    restated = outroll.evaluate(HELD_OUT["leak"], HELD_OUT["age"], earns=9, costs=1, customers=7000)
    first, second = (one.to_dict()["publication"]["methods"] for one in (trained, restated))
    assert "rule on one column" in first and "rule on one column" not in second
    assert "7,000 customers" in second and "customers" not in first


def test_the_sheet_names_no_learner_code_or_flag(read, trained, tmp_path, pdftotext):
    with speaking(TERMINAL):
        page_of(trained, tmp_path)
    reader = read(tmp_path / "page.html", closed=True)
    (sheet,) = reader.printed(pdftotext, 216, 279)
    text = " ".join(sheet)
    assert all(part in text for part in ("rule of thumb?", "ROC curve", "Rule of thumb", "failed"))
    unwanted = [*LEARNERS, *(one.code for one in trained.findings), "--", "Which model"]
    assert [word for word in unwanted if word in text] == []
    rates = [trained.best.metrics[key].value for key in ("fallout", "recall")]
    assert reader.marker("roc") == pytest.approx(rates, abs=0.01)
    for kind, count in ("roc", 1), ("profit", 2):
        lines = f"[data-chart={kind}] .mark-line path[stroke^='var(--series']"
        assert reader.page.locator(lines).count() == count

    judged = reader.text("#rule-verdict")
    reader.type_threshold(0.6)
    assert re.fullmatch(
        r"Judged at threshold ≈[\d.]+, not at 0.6", reader.text("#rule-verdict .scope")
    )
    assert reader.text("#rule-verdict").endswith(judged)
    (sheet,) = reader.printed(pdftotext, 216, 279)
    assert " ".join(sheet).count("not at 0.6") == 2
    reader.type_into("#earns", "50")
    assert "not with the amounts typed here. A hit earns 40" in reader.text("#rule-verdict")
    reader.page.click("#money [data-restore]")
    reader.type_threshold(0.6)
    reader.page.click("#reset")
    assert reader.text("#rule-verdict") == judged

    reader.page.click("#open-all")
    assert trained.best.name in reader.text("#models #best-verdict")
    dots = reader.page.locator("#more-rows circle")
    assert dots.count() == len(trained.training.learning_curve) > 1


def test_a_crowded_sheet_is_still_one(read, tmp_path, pdftotext):
    table = synthetic_customers(0) | {"day": np.datetime64("2020-01-01") + np.arange(900)}
    outroll.train(
        table,
        "y",
        positive=YES,
        learners=LEARNERS,
        split_by="day",
        earns="0.5*age+20",
        costs=20,
        fixed_cost=100,
        threshold="top=80%",
        require=["worth-it", "better-than-rule", "auc.low>=0.9"],
        title="The spring campaign, as the regional offices in the north have planned it for us",
        currency="CHF",
        report=tmp_path / "page.html",
    )
    reader = read(tmp_path / "page.html", closed=True)
    assert reader.text("#row-values") == "A hit earns 0.5*age+20, acting costs CHF 20"
    for a4_or_letter in (210, 297), (216, 279):
        assert len(reader.printed(pdftotext, *a4_or_letter)) == 1


def test_the_sheet_says_which_grade_fails(show):
    chances, defaults = np.repeat([0.01, 0.03, 0.1], 1000), np.arange(3000) % 1000
    defaults = defaults < np.repeat([10, 60, 100], 1000)
    grades = np.repeat(["A", "B", "C"], 1000)
    reader = show(outroll.evaluate(defaults, chances, grade=grades, terms="credit"))
    said = reader.text("#findings .plain")
    assert "1 of 3 grades fails" in said
    assert "In 'B', the mean PD is 3.00% and the bad rate is 6.00%." in said
