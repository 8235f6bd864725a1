"""Subtotals are left out or refused, and a customer is never taken for one."""

import numpy as np
import pytest

from tests.messages.checks import refused

GROUPS = {"North": [120, 340, 75.5], "East": [410], "South": [98, 260, 333, 51]}
SIZE = sum(map(len, GROUPS.values()))


def sheet(total, above=False, last=""):
    lines, number = ["name;region;sales;y"], 0
    for region, amounts in GROUPS.items():
        rows = [f"c{number + at};{region};{amount};1" for at, amount in enumerate(amounts)]
        line = total.format(region=region, sales=sum(amounts), y=len(amounts))
        lines += [line, *rows] if above else [*rows, line]
        number += len(amounts)
    return "\n".join([*lines, last]).replace(".", ",")


@pytest.mark.parametrize(
    "total",
    [
        ";{region} Total;{sales};{y}",
        ";{region} Ergebnis;{sales};",
        "Total {region};;{sales};{y}",
        "Summe;;{sales};{y}",
        "Subtotal:;{region};{sales};{y}",
        "Total;;{sales};{y}",
    ],
)
@pytest.mark.parametrize("last", ["", "Grand Total;;1687.5;8"])
def test_subtotals_are_left_out(read, total, last):
    table = read(sheet(total, last=last))
    assert table.texts("name") == [f"c{number}" for number in range(SIZE)]
    assert [finding.code for finding in table.findings] == ["subtotals-skipped"]


def test_subtotals_above_their_groups(read):
    assert len(read(sheet(";{region} Total;{sales};{y}", above=True))) == SIZE


def test_a_subtotal_that_does_not_add_up_is_refused_by_its_line(read):
    content = sheet(";{region} Total;7777;")
    with refused("doubtful-subtotal", row=5):
        read(content)
    assert len(read(content.replace(" Total", ""))) == SIZE + len(GROUPS)


@pytest.mark.parametrize("name", ["Total", "Total Wine", "Colgate Total", "Sum"])
@pytest.mark.parametrize("at", [0, 3, 20, 40])
@pytest.mark.parametrize("sales", [6, 90_000])
def test_a_customer_may_be_called_total(read, name, at, sales):
    rows = [f"firm {n},{n % 9 + 1},{n % 2}" for n in range(40)]
    rows.insert(at, f"{name},{sales},1")
    table = read("\n".join(["name,sales,y", *rows]))
    assert (table.texts("name")[at], len(table), table.findings) == (name, 41, [])


def test_a_customer_called_total_among_subtotals(read):
    table = read(sheet(";{region} Total;{sales};{y}").replace("c1;", "Total;"))
    assert (len(table), table.texts("name")[1]) == (SIZE, "Total")


@pytest.mark.parametrize("seed", range(5))
def test_a_category_may_have_the_word(read, seed):
    random, rows = np.random.default_rng(seed), ["damage,claim,repair,cars,y"]
    for _ in range(300):
        cars, y = random.integers(1, 5), random.integers(2)
        if random.random() < 0.2:
            rows.append(f"Total loss,{random.integers(9000, 30_000)},,{cars},{y}")
        else:
            rows.append(f"Dent,{random.integers(5000)},{random.integers(900)},{cars},{y}")
    table = read("\n".join(rows))
    assert (len(table), table.findings) == (300, [])


def test_subtotals_in_a_file_of_many_runs_never_stay_silently(read, short_runs):
    rows = ["id,region,sales"]
    for group in range(30):
        rows += [f"{group}{n},R{group},{100 + n}" for n in range(5)] + [f",R{group} Total,510"]
    assert len(read("\n".join(rows))) == 150
