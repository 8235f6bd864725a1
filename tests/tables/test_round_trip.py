"""Random tables, written in random dialects, must read back as they were."""

import csv
import datetime
import gzip
import io
import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from outroll.tables.read.reading import open_table, read_batches

WORDS = ["NA", "Süd", "North West", "a;b", "Ray, Bob", '5" disk', "x|y", "=1+1", "#3", "O'Neil"]
NAMES = ["Käufer", "Yearly Income", "a;b", "x (1, 2)", 'the "best"', "[p]", "drop table", "größe"]
DATE_FORMATS = ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y"]


def random_column(rng, kind, rows, mark):
    """The true values, and their cells. The first row leaves no doubt about the conventions."""
    local = str.maketrans(".,", ",.") if mark == "," else {}
    if kind == "float":
        values = [rng.gauss(0, 1) * 10.0 ** rng.randint(-20, 12) for _ in range(rows)]
        cells = [repr(value).translate(local) for value in values]
    elif kind == "money":
        values = [rng.randint(-(10**8), 10**8) / 100 for _ in range(rows)]
        dress = rng.choice(["{}", "{} €", "${}"])
        cells = [dress.format(f"{value:,.2f}".translate(local)) for value in values]
    elif kind == "thousands":
        values = [2_000_000] + [rng.randint(0, 99_999) for _ in range(rows - 1)]
        cells = [f"{value:,}".translate(local) for value in values]
    elif kind == "percent":
        permilles = [rng.randint(0, 1000) for _ in range(rows)]
        values = [permille / 1000 for permille in permilles]
        cells = [f"{permille / 10:.1f} %".translate(local) for permille in permilles]
    elif kind == "date":
        first, spelling = datetime.date(2020, 1, 25), rng.choice(DATE_FORMATS)
        values = [first + datetime.timedelta(rng.randint(0, 2000) * bool(i)) for i in range(rows)]
        cells = [value.strftime(spelling) for value in values]
    else:
        words = ["Yes", "No"] if kind == "label" else rng.sample(WORDS, 4)
        chosen = [words[1 + (words[1] == "NA")], *rng.choices(words, k=rows - 1)]
        cells = [rng.choice(["{}", " {} "]).format(rng.choice([w, w.upper()])) for w in chosen]
        return [word.lower() for word in chosen], cells
    for row in range(1, rows):
        if rng.random() < 0.1:
            values[row], cells[row] = None, rng.choice(["", "NA", "?", " "])
    return values, cells


def random_file(rng):
    rows, mark = rng.randint(4, 60), rng.choice(".,")
    kinds = ["label", "float"]
    kinds += rng.choices(["money", "thousands", "percent", "date", "word"], k=rng.randint(0, 5))
    rng.shuffle(kinds)
    names = rng.sample(NAMES, len(kinds))
    values, cells = zip(*(random_column(rng, kind, rows, mark) for kind in kinds), strict=True)
    grid = [names, *map(list, zip(*cells, strict=True))]
    for _ in range(rng.randint(0, 2)):
        grid.insert(rng.randint(1, len(grid)), rng.choice([[], [""] * len(names)]))
    if rng.random() < 0.4:
        padding = [""] * (len(names) - 1) * rng.randint(0, 1)
        grid = [["Kundenliste, März", *padding], *[[]] * rng.randint(0, 1), *grid]
    left, right = [""] * (rng.random() < 0.2), [""] * (rng.random() < 0.2)
    delimiter, end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    text = io.StringIO(newline="")
    if rng.random() < 0.15:
        text.write(f"sep={delimiter}{end}")
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting)
    writer.writerows(row and left + row + right for row in grid)
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    content = gzip.compress(content) if rng.random() < 0.2 else content
    return content, names, kinds, values


def check(tables, name, kind, expected):
    if kind in ("label", "word"):
        assert tables[0].kind(name) == "text"
        found = [table.categories(name) for table in tables]
        assert [each.names[code].lower() for each in found for code in each.codes] == expected
    elif kind == "date":
        assert tables[0].kind(name) == "date"
        dates = np.concatenate([table.dates(name) for table in tables])
        assert_array_equal(dates, np.array(expected, "datetime64[s]"))
    else:
        assert tables[0].kind(name) == "number"
        numbers = np.concatenate([table.numbers(name) for table in tables])
        assert_array_equal(numbers, np.array(expected, float))


@pytest.mark.parametrize(
    "seed", [*range(30), *(pytest.param(s, marks=pytest.mark.simulation) for s in range(30, 300))]
)
def test_random_table_in_a_random_dialect(write, seed):
    rng = random.Random(seed)
    content, names, kinds, values = random_file(rng)
    path = write(content)
    for tables in ([open_table(path)], list(read_batches(path, rows=rng.randint(3, 30)))):
        assert tables[0].columns == names
        assert not any(table.findings for table in tables)
        for name, kind, expected in zip(names, kinds, values, strict=True):
            check(tables, name, kind, expected)
