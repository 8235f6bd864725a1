import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import outroll
from outroll.cli.main import main
from tests.messages.checks import refused
from tests.samples import assert_same, scored

PDS = {"AAA": 0.0005, "AA": 0.002, "A": 0.01, "BB": 0.05, "C": 0.3}


def loans(rows=3000):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"rating": rng.choice(list(PDS), rows), "shop": rng.choice(3, rows)})
    table["pd"] = table.rating.map(PDS) * rng.uniform(0.8, 1.2, rows)
    return table.assign(bad=(rng.random(rows) < table.pd) & (table.rating != "AAA"))


def grades(table, **options):
    return outroll.evaluate("bad", "pd", data=table, grade="rating", **options).best.grades


def test_fifteen_defaults_in_a_thousand_at_one_percent():
    model = outroll.evaluate(np.arange(1000) < 15, np.full(1000, 0.01), grade=["B"] * 1000).best
    (found,) = model.to_dict()["grades"]
    assert found.pop("observed")["value"] == 0.015
    assert found.pop("p_value") == pytest.approx(0.0632284, abs=5e-8)
    assert found == {"grade": "B", "rows": 1000, "positives": 15, "mean_score": 0.01}


def test_each_group_has_its_grades_as_pandas_counts_them():
    table = loans()
    evaluation = outroll.evaluate("bad", "pd", data=table, grade="rating", by="shop")
    for sample, rows in (evaluation, table), (evaluation.groups["1"], table[table.shop == 1]):
        assert [grade.grade for grade in sample.best.grades] == list(PDS)
        for grade in sample.best.grades:
            own = rows[rows.rating == grade.grade]
            bad, count = own.bad.sum(), len(own)
            p_value = stats.beta(bad + 0.5, count - bad + 0.5).cdf(own.pd.mean())
            assert (grade.rows, grade.positives) == (count, bad)
            found = grade.mean_score, grade.observed.value, grade.p_value
            assert found == pytest.approx((own.pd.mean(), bad / count, p_value))
    assert evaluation.best.grades[0].positives == 0 < evaluation.best.grades[0].observed.high
    frame = evaluation.to_frame("grades")
    assert frame[frame.group.notna()].rows.sum() == frame[frame.group.isna()].rows.sum() == 3000


def test_numbers_keep_their_order_and_blanks_come_last():
    table = loans().replace({"rating": {"AAA": "10", "AA": "9", "A": "", "BB": "2", "C": "1"}})
    assert [grade.grade for grade in grades(table)] == ["1", "2", "9", "10", "(missing)"]


def test_counts_are_rows_and_a_grade_of_absent_rows_is_absent():
    table = loans(600).assign(n=lambda t: (np.arange(600) % 3) * (t.rating != "A"))
    counted, expanded = grades(table, count="n"), grades(table.loc[table.index.repeat(table.n)])
    assert len(counted) == 4
    assert_same(*([grade.to_dict() for grade in found] for found in (counted, expanded)))


def test_heavy_weights_and_copies_in_clusters_are_no_more_evidence():
    table = loans().assign(w=1000.0, loan=np.arange(3000))
    plain = [grade.p_value for grade in grades(table)]
    assert [grade.p_value for grade in grades(table, weight="w")] == pytest.approx(plain)
    copied = grades(pd.concat([table] * 4), cluster="loan")
    assert [grade.p_value for grade in copied] == pytest.approx(plain, abs=0.01)


def test_a_prevalence_restates_the_rates_but_not_the_counts():
    table = loans(40_000)
    sample = table[table.bad | (table.index % 10 == 0)]
    worst = grades(sample, prevalence=table.bad.mean())[-1]
    assert worst.positives / worst.rows > 0.7
    assert worst.observed.low < 0.3 < worst.observed.high
    assert 0.01 < worst.p_value < 0.99


def test_points_are_told_as_given_and_not_tested():
    table = loans().assign(pd=lambda t: 500 - 30 * np.log(t.pd))
    found = grades(table, lower=True)
    assert [grade.grade for grade in found] == list(PDS)
    assert found[0].mean_score == pytest.approx(table.pd[table.rating == "AAA"].mean())
    assert {grade.p_value for grade in found} == {None}


def test_a_pd_of_zero_fails_only_with_a_default():
    found = outroll.evaluate([0, 0, 1, 0], [0.0] * 4, grade=list("aabb")).best.grades
    assert [grade.p_value for grade in found] == [None, 0]


def test_the_grade_is_no_candidate_for_the_score_but_may_be_named_as_it():
    table = loans()[["bad", "pd"]].assign(rating=lambda t: t.pd.round(1))
    assert outroll.evaluate("bad", data=table, grade="rating").best.name == "pd"
    found = outroll.evaluate("bad", "rating", data=table, grade="rating").best.grades
    assert [grade.mean_score for grade in found] == [float(grade.grade) for grade in found]


def test_too_many_grades_are_refused_and_the_deciles_need_none():
    labels, scores = scored(500)
    with refused("too-many-grades", ("grade", None), most=100):
        outroll.evaluate(labels, scores, grade=scores)
    model = outroll.evaluate(labels, scores).best
    assert model.grades is None and len(model.deciles) == 10
    with refused("unequal-lengths", rows=3, name="grade"):
        outroll.evaluate(labels, scores, grade=[1, 2, 3])


def test_the_command_shows_them_in_text_json_and_a_page_without_rows(tmp_path, capsys):
    name, page = "<b>[red]C", tmp_path / "page.html"
    loans().replace({"rating": {"C": name}}).to_csv(tmp_path / "loans.csv", index=False)

    def printed(*flags):
        given = "evaluate", str(tmp_path / "loans.csv"), "--label", "bad", "--score", "pd"
        with pytest.raises(SystemExit, match="0"):
            main([*given, "--grade", "rating", *flags])
        return capsys.readouterr().out

    assert "Of 5 grades" in printed("--report", str(page), "--no-rows")
    assert '<th scope="row">&lt;b&gt;[red]C</th>' in page.read_text(encoding="utf-8")
    assert name in printed("--full")
    assert json.loads(printed("--json"))["models"][0]["grades"][-1]["grade"] == name


@pytest.mark.parametrize(
    ("defaults", "severity"), [(50, None), (63, "note"), (70, "warning")], ids=str
)
def test_a_grade_fails_only_beyond_what_their_number_explains(defaults, severity):
    p_value = stats.beta.cdf(0.05, defaults + 0.5, 1000 - defaults + 0.5)
    assert severity == ("warning" if p_value < 0.05 / 10 else "note" if p_value < 0.05 else None)
    chances = np.repeat(np.arange(1, 11) / 20, 1000)
    labels = np.arange(10_000) % 1000 < np.where(
        chances == 0.05, defaults, (1000 * chances).round()
    )
    findings = outroll.evaluate(labels, chances, grade=(20 * chances).round()).findings
    found = [one.severity for one in findings if one.code == "grade-fails"]
    assert found == [severity] * bool(severity)
