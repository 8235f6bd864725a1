"""Snapshots equal brute force, know nothing of the future, and cope with real lists of orders."""

import datetime
import json
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

import outroll
from outroll.tables.read.reading import open_table
from outroll.tables.snapshots.recognising import order_columns
from outroll.tables.snapshots.sorting import stable_sort
from tests.messages.checks import refused
from tests.tables.orders import brute_force, daily_lines, day, found, made, random_lines, shop

CDNOW = "data/campaigns/cdnow_orders.csv"


def as_csv(path, lines, delimiter=","):
    rows = [lines[0], *(line.values() for line in lines)]
    cells = (("" if cell is None else str(cell) for cell in row) for row in rows)
    path.write_text("".join(delimiter.join(row) + "\n" for row in cells), encoding="utf-8")
    return path


def assert_same(one, other):
    assert one._past.to_pylist() == other._past.to_pylist()
    assert one._today.to_pylist() == other._today.to_pylist()


def features_up_to(result, as_of):
    rows = result.past.drop_columns("bought").to_pylist()
    return [row for row in rows if row["as_of"] <= as_of]


@pytest.mark.parametrize(("seed", "within"), [(0, 60), (1, 90), (2, 7), (3, 130), (4, 30)])
def test_they_equal_brute_force(seed, within):
    lines = random_lines(seed, 700)
    result = made(lines, within)
    rows = [*result.past.to_pylist(), *result.now.to_pylist()]
    for as_of in {row["as_of"] for row in rows}:
        expected = brute_force(lines, as_of, within)
        own = [row for row in rows if row["as_of"] == as_of]
        assert [row["customer"] for row in own] == sorted(expected)
        for row in own:
            wanted = expected[row["customer"]]
            if as_of == result.summary.today:
                del wanted["bought"]
            assert row == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("seed", range(25))
def test_no_order_on_or_after_a_date_changes_a_feature_as_of_it(seed):
    rng = np.random.default_rng(seed)
    last = {"customer": "000", "date": day(399), "total": 1.0, "channel": "web"}
    lines = [*random_lines(seed), last, last | {"date": day(-900)}]
    traits = {"customer": [f"{n:03}" for n in range(40)], "joined": [day(-n) for n in range(40)]}
    before = made(lines, join=traits)
    as_of = rng.choice([period.as_of for period in before.summary.periods])

    # Other customers, a new commonest spelling, huge amounts, a typing error and a new order.
    later = random_lines(seed + 100, 600, range((as_of - day(0)).days, 400), customers=40)
    for line in later:
        line["channel"] = str(rng.choice(["WEB", " Shop", "aaa"]))
        line["total"] = line["total"] and line["total"] * 1e9 / 7
    later += [last, last | {"date": as_of}, last | {"date": day(9000)}]
    kept = [line for line in lines if line["date"] < as_of]
    after = made(list(rng.permutation(kept + later)), join=traits)
    assert features_up_to(after, as_of) == features_up_to(before, as_of) != []
    assert after.past != before.past


@pytest.mark.parametrize("within", [1, 7, 45, 99])
def test_outcomes_are_complete_and_do_not_overlap(within):
    summary = made(daily_lines(), within).summary
    dates = [period.as_of for period in summary.periods]
    assert all((later - earlier).days == within for earlier, later in pairwise(dates))
    assert dates[0] >= day(within) and dates[-1] == day(199 - within)
    assert len(dates) == min(12, 199 // within - 1) and summary.today == day(200)


def test_the_summary_counts_what_the_tables_hold():
    result = made(lines := random_lines(0))
    document, past = json.loads(json.dumps(result.to_dict())), result.past.to_pydict()
    assert (document["lines"], document["rows"]) == (len(lines), len(result.past))
    assert document["customers"] == len(result.now)
    assert document["orders"] == sum(result.now["total_orders"].to_pylist())
    assert document["share_bought"] == pytest.approx(np.mean(past["bought"]))
    assert [one["as_of"] for one in document["periods"]] == sorted(set(map(str, past["as_of"])))
    assert {one["code"] for one in document["findings"]} == {"returns", "empty-amounts"}


@pytest.mark.parametrize("number", [-45_000, -19_358, -300, 240, 560, 66_000, 2_900_000])
def test_a_mistyped_date_is_left_out_and_named(number):
    lines = daily_lines()
    result = made([*lines, lines[3] | {"date": day(number)}])
    assert_same(result, made(lines))
    [finding] = result.findings
    assert finding.code == "odd-order-dates" and finding.fields["rows"] == 1
    assert str(day(number)) in finding.message


def test_a_stand_in_for_no_date_may_be_in_most_rows():
    lines = daily_lines()
    assert_same(made(lines + [lines[0] | {"date": datetime.date(1900, 1, 1)}] * 300), made(lines))


def test_a_last_period_that_is_cut_short_is_no_outcome():
    lines = random_lines(0, 3000, range(300))
    trickle = [lines[0] | {"date": day(number)} for number in range(303, 345, 4)]
    result = made(lines + trickle)
    assert_same(result, made(lines))
    assert found(result)["odd-order-dates.late"]["rows"] == len(trickle)


def test_sparse_and_seasonal_shops_lose_no_order():
    seasons = [number for number in range(3 * 365 + 3) if number % 365 < 50]
    for seed in range(20):
        for lines in random_lines(seed, 80), random_lines(seed, 300, seasons):
            assert made(lines, 120).summary.lines == len(lines)


def test_a_hole_in_the_list_is_no_outcome():
    result = made([line for line in daily_lines(400) if not day(215) < line["date"] < day(285)])
    assert day(219) not in [period.as_of for period in result.summary.periods]
    assert found(result)["empty-periods"]["date_words"] == [str(day(219))]


def test_too_short_a_history_is_refused_with_a_remedy_that_works():
    with refused("too-few-days", ("within", 66), needed=201):
        made(daily_lines(), 100)
    assert len(made(daily_lines(), 66).summary.periods) == 2
    assert "one-snapshot" in found(made(daily_lines(), 99))


@pytest.mark.parametrize("clock", [" 23:59:59", "T00:00:00", "T23:30:00-08:00", "T00:30:00+09:00"])
def test_an_order_belongs_to_the_day_on_its_own_clock(clock):
    lines = daily_lines()
    assert_same(made([line | {"date": f"{line['date']}{clock}"} for line in lines]), made(lines))


def test_stored_times_keep_their_zone():
    orders = pa.Table.from_pylist(daily_lines())
    evening = orders["date"].to_numpy().astype("datetime64[s]") + np.timedelta64(27, "h")
    zoned = pa.array(evening).cast(pa.timestamp("s", "America/Los_Angeles"))
    assert_same(made(orders.set_column(1, "date", zoned)), made(orders))


def test_rows_without_a_customer_or_a_date_are_left_out():
    lines = daily_lines()
    odd = [{"customer": None}, {"customer": " "}, {"customer": "NULL"}, {"date": None}]
    result = made(lines + [lines[5] | change for change in odd])
    assert_same(result, made(lines))
    counts = [(one.code, one.fields["column"], one.fields["rows"]) for one in result.findings]
    assert counts == [("unusable-orders", "customer", 3), ("unusable-orders", "date", 1)]


def test_spellings_of_one_customer_meet():
    spellings = ["007", " 007 ", "7", "Ann@example.com", "ann@example.com", "aB", "Ab"]
    lines = [line | {"customer": spellings[n % 7]} for n, line in enumerate(daily_lines())]
    assert made(lines).now["customer"].to_pylist() == ["007", "7", "Ab", "aB", "ann@example.com"]


def test_a_negative_quantity_is_a_return():
    lines = [line | {"Qty": 1 if n % 3 else -1} for n, line in enumerate(daily_lines())]
    signed = [line | {"total": line["total"] * line["Qty"]} for line in lines]
    assert_same(made(lines), made(signed))
    assert made(lines, amount=None).past["bought"] == made(signed).past["bought"]
    assert made(lines, amount=None).summary.orders == 133


@pytest.mark.parametrize("price", ["UnitPrice", "Price", "price_each"])
def test_a_price_is_multiplied_by_the_quantity(price):
    lines = [line | {"Quantity": [3, 1, -2][n % 3]} for n, line in enumerate(daily_lines())]
    totals = made([line | {"total": line["total"] * line["Quantity"]} for line in lines])
    priced = pa.Table.from_pylist(lines).rename_columns(["customer", "date", price, "Quantity"])
    result = made(priced, amount=price)
    assert_same(result, totals)
    assert "unit-prices" in found(result) and "unit-prices" not in found(totals)
    assert order_columns(open_table(priced)).amount == price


@pytest.mark.parametrize(("guest", "count"), [("0", 150), ("Guest", 12), ("4711", 2000)])
def test_a_placeholder_is_no_customer(guest, count):
    lines = [line | {"customer": str(line["customer"] + 100)} for line in shop(200, 300)]
    guests = [lines[n % len(lines)] | {"customer": guest} for n in range(count)]
    result = made(lines + guests)
    assert_same(result, made(lines))
    assert found(result)["placeholder-ids"]["rows"] == count


def test_a_first_customer_and_a_large_order_are_no_placeholders():
    lines = shop(200, 300)
    result = made(lines + [lines[-1]] * 2000)
    assert "placeholder-ids" not in found(result) and result.now["customer"][0].as_py() == 0


@pytest.mark.parametrize(
    ("column", "words"),
    [("Order Status", ["paid", "Cancelled", "paid", "refunded"]), ("is_cancelled", [False, True])],
)
def test_a_cancelled_line_is_no_order_once_that_is_known(column, words):
    lines = random_lines(0, 700)
    lines = [line | {"total": abs(line["total"] or 1)} for line in lines]
    result = made([line | {column: words[n % len(words)]} for n, line in enumerate(lines)])
    assert found(result)["cancelled-orders"]["rows"] == len(lines[1::2])
    assert result.now.column_names == made(lines).now.column_names
    for row in [*result.past.to_pylist()[::7], *result.now.to_pylist()[::7]]:
        as_of, who = row["as_of"], row["customer"]
        open_ones = [one for one in lines[1::2] if 0 < (as_of - one["date"]).days <= 30]
        wanted = brute_force(lines[::2] + open_ones, as_of, 60)[who]
        own = {name: value for name, value in row.items() if name != "usual_channel"}
        assert own == pytest.approx({name: wanted[name] for name in own}, abs=1e-4)


def test_a_cancelled_subscription_undoes_no_order():
    lines = daily_lines()
    marked = [line | {"status": ["active", "cancelled"][n % 2]} for n, line in enumerate(lines)]
    assert made(marked).past["bought"] == made(lines).past["bought"]


def test_the_total_of_an_order_counts_once():
    lines = daily_lines()
    doubled = pa.Table.from_pylist(lines * 2)
    assert "repeated-amounts.added" in found(made(doubled))
    renamed = doubled.rename_columns(["customer", "date", "order total"])
    assert_same(made(renamed, amount="order total"), made(lines))


def test_other_columns_may_be_of_any_type():
    cells = {"note": None, "gift": True, "weight": float("nan"), "slot": datetime.time(9)}
    now = made([line | cells for line in daily_lines()]).now.to_pylist()[0]
    assert [now[f"usual_{name}"] for name in cells] == [None, True, None, datetime.time(9)]


def test_columns_that_describe_no_customer_are_left_out():
    lines = [
        line | {"OrderNo": n, "Ref": f"R{n}", "shipped": str(day(n + 9)), "Pay type": "card"}
        for n, line in enumerate(daily_lines())
    ]
    result = made(lines)
    assert [name for name in result.now.column_names if "usual" in name] == ["usual_Pay_type"]
    assert found(result) == {
        "order-columns-left-out.dates": {"columns": ["shipped"]},
        "order-columns-left-out.naming": {"columns": ["OrderNo", "Ref"]},
    }


@pytest.mark.parametrize(
    ("change", "options", "code"),
    [
        (lambda line: {"customer": None}, {}, "no-orders.empty"),
        (lambda line: {"total": -5}, {}, "no-orders.negative"),
        (lambda line: {"customer": str(line["date"])}, {}, "no-orders.repeats"),
        (lambda line: {"date": str(line["date"]).replace("03-07", "13-77")}, {}, "stray-cell"),
        (lambda line: {}, {"amount": "Customer"}, "one-column-twice"),
        (lambda line: {}, {"date": "day"}, "unknown-column"),
        (lambda line: {}, {"id": None}, "not-a-column-name"),
        *((lambda line: {}, {"within": days}, "bad-value") for days in (0, 1.5, "90", None)),
        (lambda line: {}, {"join": {"customer": ["c1", "c1 "]}}, "bad-traits.repeated"),
        (lambda line: {}, {"join": {"customer": ["x"]}}, "bad-traits.unmatched"),
    ],
)
def test_bad_input_is_refused(change, options, code):
    with refused(code):
        made([line | change(line) for line in daily_lines()], **options)


def test_traits_are_joined_although_a_spreadsheet_has_dropped_the_zeros():
    traits = {
        "Customer": [2, 1, 77],
        "zip": ["01067", "80331", "1"],
        "income": ["1,200.50", "900", ""],
        "joined": [day(-10), day(-20), None],
        "bought": ["a", "b", "c"],
    }
    result = made(random_lines(0), join=traits)
    rows = result.now.select(["zip", "income", "days_since_joined", "bought (2)"]).to_pylist()
    since = (result.summary.today - day(0)).days
    assert [tuple(row.values()) for row in rows[:3]] == [
        (None,) * 4,
        ("80331", 900, since + 20, "b"),
        ("01067", 1200.5, since + 10, "a"),
    ]
    assert found(result)["customers-without-traits"]["count"] == 23


def test_traits_that_know_the_future_are_left_out():
    lines, rng = shop(300), np.random.default_rng(0)
    now = {name: np.array(cells) for name, cells in made(lines).now.to_pydict().items()}
    today, recency, size = made(lines).summary.today, now["days_since_last_order"], 300
    honest = {
        "age": rng.integers(18, 80, size),
        "region": rng.choice(["north", "south"], size),
        "income": now["average_order_amount"] + rng.normal(0, 10, size),
        "signup": [today - datetime.timedelta(int(n)) for n in now["days_since_first_order"]],
    }
    knowing = {
        "lifetime_value": now["total_amount"] * 1.19,
        "visits": now["total_orders"],
        "status": np.where(recency > 120, "lapsed", "active"),
        "last_seen": [today - datetime.timedelta(int(n)) for n in recency],
    }
    result = made(lines, join={"customer": now["customer"], **honest, **knowing})
    assert [one.fields["column"] for one in result.findings] == list(knowing)
    assert result.now.column_names[-4:] == ["age", "region", "income", "days_since_signup"]

    # The same, on every line of the orders.
    place = {customer: row for row, customer in enumerate(now["customer"])}
    rows = [place[line["customer"]] for line in lines]
    more = {"region": honest["region"], "visits": knowing["visits"], "status": knowing["status"]}
    orders = pa.Table.from_pylist(lines).to_pydict() | {n: v[rows] for n, v in more.items()}
    result = made(pa.table(orders))
    assert [one.fields["column"] for one in result.findings] == ["visits", "status"]
    assert result.now.column_names[-2:] == ["last_order_amount", "usual_region"]


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_files_are_written_as_the_orders_are(tmp_path, ending):
    lines = [line | {"total": f"{line['total'] + 0.5}".replace(".", ",")} for line in daily_lines()]
    lines = [line | {"customer": "00" + line["customer"][1]} for line in lines]
    total = {"customer": "Summe", "date": None, "total": "22000,0"}
    orders = as_csv(tmp_path / "orders.csv", [*lines, total], ";")
    made(orders, out=tmp_path / f"past.{ending}", now=tmp_path / f"now.{ending}")
    now, past = (open_table(tmp_path / f"{name}.{ending}") for name in ("now", "past"))
    assert now.texts("customer") == [f"00{n}" for n in range(10)]
    assert now.numbers("total_amount").sum() == 22_000 and now.kind("as_of") == "date"
    assert past.columns == [*now.columns, "bought"]


def test_no_input_and_no_other_work_is_replaced(tmp_path):
    orders = as_csv(tmp_path / "orders.csv", daily_lines())
    traits = as_csv(tmp_path / "traits.csv", [{"customer": "c1", "age": 30}])
    past, notes = tmp_path / "past.csv", tmp_path / "notes.csv"
    notes.write_text("Call Ann back.")
    for now, code in (orders, "unwritable"), (traits, "unwritable"), (past, "same-output"):
        with refused(code):
            made(orders, join=traits, out=past, now=now, overwrite=True)
    with refused("not-replaceable"):
        made(orders, out=past, now=notes)
    assert not past.exists() and notes.read_text() == "Call Ann back."
    made(orders, out=past, now=notes, overwrite=True)
    assert len(open_table(notes)) == 10


def test_traits_may_be_another_sheet(tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(path := tmp_path / "shop.xlsx") as book:
        orders = [{name: str(cell) for name, cell in line.items()} for line in daily_lines()]
        traits = [{"customer": f"c{n}", "age": 20 + n} for n in range(10)]
        for name, lines in ("Orders", orders), ("People", traits):
            sheet = book.add_worksheet(name)
            for number, row in enumerate([lines[0], *(line.values() for line in lines)]):
                sheet.write_row(number, 0, list(row))
    with refused("bad-traits.sheet", "join_sheet"):
        made(path, join=path)
    assert made(path, join_sheet="People")._today["age"].to_pylist() == list(range(20, 30))


def test_keys_too_large_to_pack_are_sorted_too():
    keys, order = stable_sort(np.array([2**62, 5, 2**62, 5]))
    assert (keys.tolist(), order.tolist()) == ([5, 5, 2**62, 2**62], [1, 3, 0, 2])


def subscribers():
    """They order every 30 days until they leave, and many leave at once."""
    rng = np.random.default_rng(0)
    starts, lives = rng.integers(0, 730, 500), rng.exponential(400, 500) * (rng.random(500) < 0.6)
    return [
        {"Kd": customer, "date": day(when), "total": round(rng.gamma(2, 20), 2)}
        for customer, (start, life) in enumerate(zip(starts, lives, strict=True))
        for when in range(start, min(730, start + int(life) + 1), 30)
    ]


@pytest.mark.parametrize("orders", [lambda: shop(id="Kd"), subscribers])
def test_train_needs_only_the_label(tmp_path, orders):
    past, now = tmp_path / "past.csv", tmp_path / "now.csv"
    made(orders(), 90, id="Kd", out=past, now=now)
    run = outroll.train(past, "bought", learners="logistic", effort="quick")
    design = run.evaluation.to_dict()["training"]["design"]
    assert (design["kind"], design["column"]) == ("panel", "as_of")
    assert not {"Kd", "as_of"} & set(run.model.columns)
    assert "leaky-feature" not in [finding.code for finding in run.evaluation.findings]
    run.model.score(now, tmp_path / "calls.csv")
    assert len(open_table(tmp_path / "calls.csv")) == 500


def test_time_that_has_passed_is_no_change_of_unit(shared, tmp_path):
    result = made(shared / CDNOW, 180, id="customer_id", amount="dollar_value")
    run = outroll.train(result.past, "bought", learners="logistic", effort="quick")
    findings = run.model.score(result.now, tmp_path / "calls.csv")
    assert not {"broken-column", "other-customers"} & {finding.code for finding in findings}


def test_the_last_quarter_of_cdnow_is_ranked_as_well_as_by_hand(shared):
    result = made(shared / CDNOW, 90, id="customer_id", amount="dollar_value")
    run = outroll.train(result.past, "bought", learners="logistic", effort="quick")
    last = run.evaluation.to_dict()["training"]["backtest"][-1]
    assert last["period"] == "1998-04-01" and last["auc"]["value"] >= 0.84


@pytest.mark.parametrize(
    "names", [("customer", "date", "total"), ("Kundennr", "Bestelldatum", "Betrag")]
)
def test_a_list_of_orders_is_recognised(names):
    orders = pa.Table.from_pylist(shop(100)).rename_columns(names)
    rows = np.arange(len(orders))
    more = {"shipped": orders[1], "order_id": rows, "gift": rows % 2}
    assert order_columns(open_table(orders)) == names
    assert order_columns(open_table(more | orders.to_pydict())) == names


def test_tables_of_customers_are_not_taken_for_orders():
    lines = shop(100)
    panel = [{"customer": n, "date": day(30 * m), "total": n} for n in range(20) for m in range(24)]
    calls = [line | {"answered": n % 2} for n, line in enumerate(lines)]
    once = list({line["customer"]: line for line in lines}.values())
    for table in *map(pa.Table.from_pylist, (panel, calls, once)), made(lines).past:
        assert order_columns(open_table(table)) is None


@pytest.mark.simulation
def test_only_the_orders_among_the_shared_tables_are_taken_for_orders(shared):
    taken = {}
    for path in [*shared.glob("data/**/*.*"), *shared.glob("cases/**/*.*")]:
        try:
            table = open_table(path)
        except outroll.InputError:
            continue
        if columns := order_columns(table):
            taken[path] = columns
    assert taken == {shared / CDNOW: ("customer_id", "date", "dollar_value")}
