"""A CSV output opens wherever its input did."""

import codecs
import csv

import pytest

TOWNS = ["Süd", "a|b", 'c;"d"|']


def rows_of(path, delimiter):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream, delimiter=delimiter))


def saved(path, delimiter, encoding):
    with path.open("w", encoding=encoding, newline="") as stream:
        rows = [[n % 2, n % 3, TOWNS[n % 3]] for n in range(90)]
        csv.writer(stream, delimiter=delimiter).writerows([["y", "x", "town"], *rows])
    return path


@pytest.mark.parametrize("options", [[], ["--top", 80], ["--top", 80, "--reasons", 1]])
@pytest.mark.parametrize(
    ("name", "delimiter", "encoding", "out_name", "expected"),
    [
        ("t.csv", ",", "utf-8", "o.csv", ","),
        ("t.csv", ",", "utf-8-sig", "o.csv", ","),
        ("t.csv", ";", "utf-8", "o.csv", ";"),
        ("t.csv", ";", "cp1252", "o.csv", ";"),
        ("t.csv", "|", "utf-8", "o.csv", "|"),
        ("t.csv", "\t", "utf-8", "o.csv", "\t"),
        ("t.txt", "\t", "utf-16", "o.csv", ","),
        ("t.csv", ";", "utf-8-sig", "o.tsv", "\t"),
    ],
)
def test_score(run, model, tmp_path, options, name, delimiter, encoding, out_name, expected):
    data, out = saved(tmp_path / name, delimiter, encoding), tmp_path / out_name
    assert run("score", model, data, "--out", out, *options)[0] == 0
    assert out.read_bytes().startswith(codecs.BOM_UTF8) == (encoding != "utf-8")
    assert {(row["x"], row["town"]) for row in rows_of(out, expected)} == set(
        zip("012", TOWNS, strict=True)
    )


def test_held_out_rows(run, tmp_path):
    data, out = saved(tmp_path / "t.csv", ";", "utf-8-sig"), tmp_path / "o.csv"
    assert run("train", data, "--label", "y", "--learner", "logistic", "--scored", out)[0] == 0
    assert out.read_bytes().startswith(codecs.BOM_UTF8)
    assert {row["town"] for row in rows_of(out, ";")} == set(TOWNS)
