"""The workbook as the person who calls sees it, on the screen and on paper."""

import itertools
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import outroll
from outroll.model.call_list.options import ListOptions
from outroll.model.call_list.scoring import score_file
from outroll.tables.options import ReadOptions
from tests.messages.checks import refused
from tests.monitoring.samples import model, shoppers
from tests.tables import sheets
from tests.training.commands import run_command

OUTCOME = "Outcome: bought"
NUMBERS = range(60)
NAMES = [f"Anna-Lena Number{n}" for n in NUMBERS]
PHONES = [f"+49 171 23456{n:02}" for n in NUMBERS]
EMAILS = [f"anna.number{n}@example.org" for n in NUMBERS]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new(**columns):
    return shoppers(60, 1)[["age", "idle", "plan"]].assign(**columns)


def who(table, **options):
    model().score(table, "calls.xlsx", top=20, **options)
    headings = list(sheets.values("calls.xlsx"))
    return headings[1 : headings.index(OUTCOME)]


@pytest.mark.parametrize(
    "headings",
    [
        ("Last Name", "CustomerID", "Phone Number", "E-mail"),
        ("Nachname", "Kundennummer", "Telefon", "Mailadresse"),
        ("Prénom", "id_client", "Téléphone", "Courriel"),
        ("Apellidos", "ID", "Móvil", "Correo"),
        ("Cognome", "ID", "Cellulare", "Posta"),
        ("氏名", "ID", "電話番号", "メール"),
    ],
    ids=lambda headings: headings[3],
)
def test_who_and_how_to_reach_them_come_first(headings):
    name, id, phone, email = headings
    bare = [f"5550100{n:02}" for n in NUMBERS]  # Only the heading says what these are.
    table = new(**{email: EMAILS, "note": "x", phone: bare, name: NAMES, id: NUMBERS})
    assert who(table) == [name, id, phone, email]
    model().score(table, "calls.csv", top=20)
    assert list(pd.read_csv("calls.csv")) == [*table, "Scored Labels", "Scored Probabilities"]


def test_cells_tell_where_a_heading_does_not_or_misleads():
    table = new(
        **{"PhoneService": "Yes", "Email": "No", "Mobile GB": 2.5, "Product Name": "Bike"},
        **{"Fax": PHONES, "Agent e-mail": EMAILS, "since": "2024-03-01", "turnover": 12345678},
        **{"x1": EMAILS, "x2": PHONES, "Do not call": "no"},
    )
    assert who(table) == ["x2", "x1", "Do not call"]


def test_first_columns_say_who_unless_they_are_the_label_and_named_ones_keep_their_order():
    table = pd.concat([pd.DataFrame({"ref": NAMES, "bought": "no"}), new(tel=PHONES)], axis=1)
    assert who(table) == ["ref", "tel"]
    assert who(table, columns="tel,age,ref") == ["tel", "age", "ref"]


def test_nobody_on_a_list_is_plainly_marked_no():
    model().score(new(name=NAMES), "calls.xlsx", top=50)
    cells = sheets.cells("calls.xlsx")
    labels, chances = cells["Scored Labels"], sheets.values("calls.xlsx")["Scored Probabilities"]
    assert [cell.value for cell in labels] == ["yes" if p >= 0.2 else "no" for p in chances]
    assert {(cell.value, "on the list" in cell.number_format) for cell in labels} == {
        ("yes", False),
        ("no", True),
    }
    assert list(cells)[-1] == "Scored Labels"
    # Where all rows are written, the label is what tells whom to call.
    model().score(new(name=NAMES), "all.xlsx")
    cells = sheets.cells("all.xlsx")
    assert list(cells)[:5] == ["Rank", "name", OUTCOME, "Scored Probabilities", "Scored Labels"]
    assert {cell.number_format for cell in cells["Scored Labels"]} == {"@"}


def drop_down(path, sheet="List"):
    book = openpyxl.load_workbook(path)
    [rule] = book[sheet].data_validations.dataValidation
    [(name, cells)] = book.defined_names[rule.formula1].destinations
    return str(rule.sqref), [cell.value for (cell,) in book[name][cells]]


@pytest.mark.parametrize(
    ("classes", "offered"),
    [(("=won, at last", 'lost "it"'), None), (("1", "0"), None), (("x", "blank"), ["x", "No"])],
)
def test_the_outcome_is_empty_and_offers_the_labels_answers(classes, offered):
    named = replace(model(), positive=classes[0], negative=classes[1])
    named.score(new(name=NAMES, bought="no"), "calls.xlsx", top=20, control="25%")
    found = sheets.values("calls.xlsx")
    assert (set(found[OUTCOME]), set(found["bought"])) == ({None}, {"no"})
    assert drop_down("calls.xlsx") == ("C2:C16", offered or list(classes))
    assert drop_down("calls.xlsx", "Control")[0] == "C2:C6"


@pytest.mark.parametrize(
    ("money", "words"),
    [
        ({"earns": 1200, "costs": 8.5}, "Each 'yes' earns €1,200, and each contact costs €8.50."),
        (
            {"earns": "0.3*age-2", "costs": 0.125},
            "Each 'yes' earns 0.3 × its 'age' less €2, and each contact costs €0.125.",
        ),
        (
            {"value": "tp=-1,fp=-1,fn=-9"},
            "With a contact, each 'yes' is worth −€1 and any other −€1. "
            "Without, each 'yes' is worth −€9 and any other €0.",
        ),
    ],
)
def test_about_says_the_money_in_words(money, words):
    model().score(new(), "calls.xlsx", currency="€", **money)
    assert sheets.facts("calls.xlsx")["Values"] == words


def test_a_model_keeps_its_currency_and_a_list_may_name_another(capsys):
    shoppers(600).drop(columns="p").to_csv("t.csv", index=False)
    train = "train t.csv --label bought --learner logistic --currency CHF --save m.outroll"
    assert run_command(capsys, *train.split())[0] == 0
    score = ["score", "m.outroll", "t.csv", "--top", "5", "--earns", "90", "--costs", "8", "--out"]
    for more, sign in ([], "CHF\u00a0"), (["--currency", "£"], "£"):
        assert f"value is {sign}" in run_command(capsys, *score, "calls.xlsx", *more)[1]
        assert sheets.cells("calls.xlsx")["Expected Value"][0].number_format == f'"{sign}"#,##0.00'
    assert outroll.check("m.outroll", "t.csv")._theme.currency == "CHF"
    with refused("currency-without-workbook"):
        model().score(new(), "calls.csv", currency="£")
    with refused("unusable-currency"):
        model().score(new(), "calls.xlsx", currency="12")


def test_warnings_come_first_in_about_and_the_printed_list_points_to_them():
    findings = model().score(shoppers(600, 1, older=1), "calls.xlsx", top=500, earns=20, costs=5)
    book, facts = openpyxl.load_workbook("calls.xlsx"), sheets.facts("calls.xlsx")
    assert list(facts)[:3] == ["Warnings", "Not all pay", "other-customers"]
    assert [facts[one.code] for one in findings] == [one.message for one in findings]
    assert "warnings" in book["List"].oddHeader.left.text
    model().score(new(), "calls.xlsx", top=5)
    assert "Warnings" not in sheets.facts("calls.xlsx")
    assert "warnings" not in openpyxl.load_workbook("calls.xlsx")["List"].oddHeader.left.text


def test_a_caution_can_stand_in_for_the_comparison_of_customers(tmp_path):
    options = ListOptions.parse(model(), top=500)
    options = replace(options, cautions=("They are older.",), compares_customers=False)
    score_file(model(), shoppers(600, 1, older=1), tmp_path / "calls.xlsx", options, ReadOptions())
    facts = sheets.facts("calls.xlsx")
    assert facts["Take care"] == "They are older." and "other-customers" not in facts


def test_the_next_list_does_not_replace_one_with_outcomes_in_it(tmp_path):
    for _ in range(2):
        model().score(new(id=NUMBERS), "calls.xlsx", top=20)
    sheets.fill_in("calls.xlsx", lambda id: "yes")
    with refused("not-replaceable"):
        model().score(new(id=NUMBERS), "calls.xlsx", top=20)
    assert set(sheets.values("calls.xlsx")[OUTCOME]) == {"yes"}


@pytest.mark.process
def test_it_prints_legibly_with_what_a_caller_needs(tmp_path):
    others = {f"other{n}": "unprinted" for n in range(20)}
    table = new(**others, name=NAMES, id=NUMBERS, phone=PHONES, email=EMAILS)
    money = {"earns": 20, "costs": 5, "currency": "€"}
    model().score(table, "calls.xlsx", top=60, reasons=3, control="5%", **money)
    pages, found = (
        sheets.as_libreoffice_prints(tmp_path / "calls.xlsx"),
        sheets.values("calls.xlsx"),
    )
    texts = [" ".join(word[0] for word in words) for _, _, words in pages]
    of_list = [text for text in texts if "calls.xlsx, List" in text]
    assert len(of_list) > 1 and "Do not contact" in texts[len(of_list)]
    assert all(word in text for text in of_list for word in ("phone", "Outcome:", "Reason", "€"))
    assert all(cell in " ".join(of_list) for cell in found["phone"] + found["email"])
    assert not any(word in " ".join(of_list) for word in ("unprinted", "###", "Labels"))
    for width, height, words in pages:
        boxes = np.array([word[1:] for word in words])
        assert width > height and (boxes[:, 3] - boxes[:, 1]).min() > 8  # with the space for a g
        for a, b in itertools.combinations(words, 2):
            shared = [min(a[end], b[end]) - max(a[end - 2], b[end - 2]) for end in (3, 4)]
            assert min(shared) < 2, (a, b)  # Two lines share a point or so.


def test_columns_too_wide_for_one_page_are_not_shrunk_to_it():
    table = new(**{f"long heading {n}": NAMES for n in range(20)})
    model().score(table, "calls.xlsx", top=5, columns=list(table))
    sheet = openpyxl.load_workbook("calls.xlsx")["List"]
    assert sheet.page_setup.scale == 75 and sheet.print_title_cols.startswith("$A:")
