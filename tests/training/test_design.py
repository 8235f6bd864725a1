"""With no flag, the held-out rows are those that the model will really meet."""

import numpy as np
import pandas as pd
import pytest

import outroll
from tests.messages.checks import refused
from tests.samples import codes
from tests.training.commands import run_command

ROWS = 900


def people(rows=ROWS, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"age": rng.integers(18, 80, rows), "income": rng.lognormal(10.8, 0.5, rows).round(-1)}
    )
    return table.assign(y=rng.random(rows) < (table.age - 10) / 100)


def days(span=300, rows=ROWS, start="2023-01-01"):
    offsets = np.random.default_rng(1).integers(0, span, rows)
    return pd.Series(pd.Timestamp(start) + pd.to_timedelta(offsets, "D"))


def repeated(times=5):
    """A customer's rows differ in the basket alone, and her outcome is a toss of a coin."""
    rng, one = np.random.default_rng(7), people(ROWS // times)
    table = one.assign(y=rng.random(len(one)) < 0.4).loc[np.repeat(one.index, times)]
    return table.assign(basket=rng.random(ROWS).round(3)).reset_index(names="who")


def panel():
    who, quarter = np.divmod(np.arange(ROWS), 4)
    as_of = np.datetime64("2023-01") + 3 * quarter
    return people().assign(customer_id=who, as_of=as_of.astype("M8[D]").astype(str))


def trained(table, **options):
    return outroll.train(table, "y", **{"learners": "logistic", **options})


def design(table, **options):
    found = trained(table, **options).evaluation.training.design
    return found.kind, found.column


def held_out(tmp_path, table, **options):
    run = trained(table.assign(line_id=table.index), scored=tmp_path / "held.parquet", **options)
    return run, table.index.isin(pd.read_parquet(tmp_path / "held.parquet").line_id)


@pytest.mark.parametrize("name", ["date", "ContactDate", "Bestelldatum", "as_of", "quarter_end"])
def test_the_latest_rows_are_held_out_and_their_place_in_time_is_not_learnt(tmp_path, name):
    table = people().assign(**{name: days()})
    run, is_held = held_out(tmp_path, table)
    assert table[name][is_held].min() > table[name][~is_held].max()
    assert is_held.mean() == pytest.approx(0.3, abs=0.01)
    assert run.evaluation.to_dict()["training"]["design"]["kind"] == "time"
    assert run.evaluation.training.design.reason in " ".join(str(run).split())
    weeks_on = table.assign(**{name: table[name] + pd.Timedelta(weeks=500)})
    assert list(run.model.predict_proba(weeks_on)) == list(run.model.predict_proba(table))


@pytest.mark.filterwarnings("error")
def test_a_weekday_and_a_season_that_recur_are_learnt(tmp_path):
    date = days(1500, 3000)
    chances = 0.15 + 0.35 * (date.dt.day_of_week > 4) + 0.35 * (date.dt.month > 8)
    table = pd.DataFrame({"date": date, "y": np.random.default_rng(0).random(3000) < chances})
    model = outroll.load(trained(table, learners="boosted-trees", save=tmp_path / "m").saved)
    later = pd.DataFrame({"date": ["2031-03-04", "2031-03-08", "2031-11-04", "2031-11-08"]})
    assert model.predict_proba(later) == pytest.approx([0.15, 0.5, 0.5, 0.85], abs=0.15)
    assert (
        outroll.check(
            model, pd.DataFrame({"date": days(1500, 3000, "2030-01-01")})
        ).population.verdict
        == "same"
    )


@pytest.mark.parametrize(
    "spelt",
    [
        lambda date: {"period": date.dt.to_period("Q").astype(str)},
        lambda date: {"timestamp": date.astype("M8[s]").astype("int64")},
        lambda date: {"date": date.where(date.index % 4 > 0)},
    ],
    ids=["quarters", "unix", "some undated"],
)
def test_time_in_other_spellings(spelt):
    assert design(people().assign(**spelt(days(900))))[0] == "time"


@pytest.mark.parametrize(
    ("name", "span"),
    [("BirthDate", 2000), ("x1", 20_000), ("CustomerSince", 3000), ("joined", 900)],
)
def test_a_customers_own_date_stays_a_feature_even_if_it_tells(name, span):
    date = days(span, start="1960-01-01")
    y = np.random.default_rng(3).random(ROWS) < date.rank(pct=True)
    run = trained(people().assign(y=y, **{name: date}))
    assert run.evaluation.training.design.kind == "random" and run.evaluation.best.auc > 0.75


@pytest.mark.parametrize("name", ["x1", "signup", "week"])
def test_the_rows_settle_a_date_in_doubt(name):
    rng, date = np.random.default_rng(4), days(280, 3000)
    week = (date - date.min()).dt.days // 7 + 1
    table = people(3000).assign(**{name: week if name == "week" else date})
    assert design(table)[0] == "random"
    moody = table.assign(y=rng.random(3000) < rng.choice([0.1, 0.8], 41)[(week + 1) // 2])
    found = trained(moody).evaluation.training.design
    assert (found.kind, found.column, found.in_doubt) == ("time", name, True)
    assert design(moody, keep=name) == ("random", None)


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("CustomerID", "{}"),
        ("Haushalt", "{}"),
        ("x", "c{}@example.org"),
        ("x", "C-{}"),
        ("x", "{}"),
    ],
)
def test_a_customer_stays_on_one_side(tmp_path, name, spelling):
    table = repeated()
    scattered = np.random.default_rng(0).permutation(9000)[table.pop("who")]
    table[name] = list(map(spelling.format, scattered))
    run, is_held = held_out(tmp_path, table, learners="boosted-trees")
    assert not set(table[name][is_held]) & set(table[name][~is_held])
    assert run.evaluation.training.design.kind == "cluster"
    assert run.evaluation.best.dice.verdict == "undecided"


def test_unknown_customers_are_no_one_customer(tmp_path):
    table = repeated().rename(columns={"who": "email"}).astype({"email": str})
    table.loc[:299, "email"] = np.resize(["unknown", None], 300)
    is_held = held_out(tmp_path, table)[1]
    assert 0.1 < is_held[:300:2].mean() < 0.5 and 0.1 < is_held[1:300:2].mean() < 0.5


def test_a_row_without_an_id_joins_the_customer_that_it_describes(tmp_path):
    table = repeated()
    who = table.pop("who")
    is_held = held_out(tmp_path, table.assign(customer_id=who.where(table.index % 6 > 0)))[1]
    assert not set(who[is_held]) & set(who[~is_held])


@pytest.mark.parametrize("name", ["ExportDate", "source"])
def test_copies_may_differ_in_one_column(tmp_path, name):
    table = repeated(3).drop(columns="basket")
    who, exports = table.pop("who"), ["2024-01-01", "2024-04-01", "2024-07-01"]
    table[name] = np.resize(exports if name == "ExportDate" else ["web", "crm", "shop"], ROWS)
    is_held = held_out(tmp_path, table)[1]
    assert not set(who[is_held]) & set(who[~is_held])


@pytest.mark.parametrize("options", [{"cluster": "customer_id"}, {"keep": "customer_id"}])
def test_naming_the_customer_does_not_bring_back_the_place_in_time(options):
    date = days()
    y = np.random.default_rng(0).random(ROWS) < date.rank(pct=True)
    table = people().assign(y=y, date=date, customer_id=np.arange(ROWS) // 4)
    assert trained(table, **options).evaluation.best.dice.verdict == "undecided"


def test_copies_stay_together_but_twins_with_ids_are_different_people():
    copies = repeated().drop(columns=["who", "basket"])
    assert design(copies) == ("cluster", None)
    assert design(copies.assign(ID=range(ROWS))) == ("random", None)
    coarse = people().assign(age=lambda t: t.age // 10, income=lambda t: t.income // 30_000)
    assert design(coarse.assign(y=coarse.age > 4), keep="age") == ("random", None)


@pytest.mark.parametrize("name", ["postcode", "product", "x"])
def test_a_shared_trait_stays_a_feature(name):
    rng = np.random.default_rng(5)
    place = rng.integers(0, 40, ROWS)
    table = people().assign(y=rng.random(ROWS) < rng.random(40)[place])
    run = trained(table.assign(**{name: [f"P{one}" for one in place]}))
    assert run.evaluation.training.design.kind == "random" and name in run.model.columns


@pytest.mark.parametrize(
    "options", [{}, {"split_by": "as_of"}, {"split_by": "as_of", "cluster": "customer_id"}]
)
def test_a_panel_is_split_by_time_and_keeps_every_row(options):
    evaluation = trained(panel(), **options).evaluation
    found = evaluation.training.design
    assert (found.kind, found.column, found.cluster) == ("panel", "as_of", "customer_id")
    assert (evaluation.training.rows, evaluation.rows) == (675, 225)
    assert "Obuchowski" in evaluation.best.auc.method
    assert not codes(evaluation) & {"shared-ids", "rows-dropped"}


def test_one_outcome_repeated_over_time_is_no_panel():
    table = repeated().rename(columns={"who": "customer_id"}).assign(date=days())
    run = trained(table, learners="boosted-trees")
    assert run.evaluation.training.design.kind == "cluster"
    assert run.evaluation.best.dice.verdict == "undecided"


def test_a_gap_leaves_out_the_days_before_the_held_out_rows(tmp_path):
    table = people().assign(date=days())
    run, is_held = held_out(tmp_path, table, gap=30)
    last = table.date[is_held].min() - pd.Timedelta(days=30)
    assert run.evaluation.training.rows == (table.date <= last).sum()
    with refused("gap-without-dates", "split_by"):
        trained(people(), gap=30)


def test_size_and_folds_follow_the_design(tmp_path):
    table = people().assign(date=days())
    assert held_out(tmp_path, table, test_size=0.5)[1].mean() == pytest.approx(0.5, abs=0.01)
    run, is_held = held_out(tmp_path, table, folds=4)
    assert table.date[is_held].min() > table.date[~is_held].max()
    assert [fold.rows for fold in run.evaluation.training.folds] == pytest.approx([180] * 4, abs=8)
    by_customer = repeated().rename(columns={"who": "customer_id"})
    run = trained(by_customer, folds=3, learners="boosted-trees")
    assert run.evaluation.training.design.kind == "cluster" and run.evaluation.best.auc < 0.62


def test_the_user_has_the_last_word(tmp_path, capsys):
    table = panel()
    assert design(table, random_split=True) == ("random", None)
    assert design(table, random_split=True, folds=3) == ("folds", None)
    assert design(table, cluster="customer_id") == ("cluster", "customer_id")
    assert design(table, keep="as_of") == ("panel", "as_of")
    assert design(table, test=table.assign(customer_id=-1 - table.index)) == ("given", None)
    assert design(table, ignore=["as_of", "customer_id"]) == ("panel", "as_of")
    table.to_csv(tmp_path / "t.csv", index=False)
    flags = "--label y --learner logistic --random-split --split-by as_of"
    status, _, err = run_command(capsys, "train", tmp_path / "t.csv", *flags.split())
    assert status == 2 and "--random-split and --split-by" in err


@pytest.mark.parametrize("column", ["index", "customer_id"])
def test_a_table_of_ids_alone_is_refused(column):
    ids = np.arange(ROWS) // (3 if column == "customer_id" else 1)
    with refused("no-features"):
        trained(people()[["y"]].assign(**{column: ids}))


@pytest.mark.filterwarnings("error")
def test_an_infinite_week_is_no_time():
    assert design(people().assign(week=np.resize([np.inf, *range(49)], ROWS)))[0] == "random"


def test_a_running_number_is_an_id_even_if_the_file_is_only_partly_sorted():
    table = people().sort_values("y").reset_index(drop=True)
    table.loc[::7, "y"] ^= True
    numbers = np.sort(np.random.default_rng(0).choice(10**6, ROWS, replace=False))
    assert "Ref" not in trained(table.assign(Ref=numbers)).model.columns
    by_income = people().drop_duplicates("income").sort_values("income")
    assert "income" in trained(by_income).model.columns


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("repeat_id", "cluster"),
        ("repeat_email", "cluster"),
        ("duplicates", "cluster"),
        ("dated", "time"),
    ],
)
def test_the_shared_traps_are_no_better_than_dice(shared, name, kind):
    path = shared / f"cases/design/{name}.csv"
    run = outroll.train(path, "Bought", learners="boosted-trees", value="tp=3,fp=-1")
    assert run.evaluation.training.design.kind == kind
    assert run.evaluation.best.dice.verdict != "better"
    assert run.evaluation.best.money.verdict != "worth it"


@pytest.mark.parametrize(
    ("name", "label", "positive"),
    [
        ("BikeBuyer", "BikeBuyer", None),
        ("titanic_train", "Survived", None),
        ("telescope", "Class", "g"),
        ("caravan", "Purchase", None),
        ("mlc_churn", "churn", None),
    ],
)
def test_real_tables_with_twins_and_families_keep_a_random_split(shared, name, label, positive):
    run = outroll.train(
        shared / f"data/tables/{name}.csv", label, positive=positive, learners="tree"
    )
    assert run.evaluation.training.design.kind == "random"
