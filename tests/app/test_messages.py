"""The app names controls and the endpoint parameters, and neither names a flag."""

import html
import re
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import outroll
from outroll.api.synthetic import bike_shop
from outroll.app.controls import CHOICES, CONTROLS
from outroll.app.voice import (
    FOR_A_CHECK,
    FOR_A_LIST,
    FOR_A_RETRAINING,
    FOR_A_TABLE,
    FOR_FOUR_COUNTS,
    FOR_ORDERS,
    WITHOUT_FORM,
)
from outroll.messages.catalogue import ENGLISH
from outroll.messages.fields import few, type_of
from outroll.messages.message import Message
from outroll.messages.templates import Slot, parsed
from outroll.messages.terms import Terms
from outroll.messages.voices import Remedy
from outroll.server.refusals import SERVER

KEYS = [key for key in ENGLISH.entries if not key.startswith("say-")]


def made_up(key):
    """A message with each field's own name for a text, and 2 for a number."""
    sentences = list(map(parsed, ENGLISH.entries[key]))
    slots = [part for one in sentences for part in one.parts if isinstance(part, Slot)]
    numbers = {slot.field for slot in slots if re.search(r"^[^|]*[\d,]|^[dg]$", slot.style)}
    lists = {slot.field for slot in slots if slot.style in ("and", "or", "sentences", "lines")}

    def value(field):
        is_text = type_of(field) in ("column", "cell", "value", "name", "file", "text", "word")
        if field == "terms":
            return Terms.PLAIN
        if type_of(field) == "option":
            return few(["gap"]) if field.endswith("s") else "gap"
        if field in lists:
            return few([field if is_text else 2])
        if field in numbers or not is_text:
            return 2
        return few([field]) if field.endswith("s") else field

    return Message(key, **{field: value(field) for one in sentences for field in one.fields})


@pytest.mark.parametrize(
    "voice", [FOR_A_TABLE, FOR_ORDERS, FOR_A_LIST, FOR_A_RETRAINING, WITHOUT_FORM, SERVER]
)
def test_no_entry_names_a_flag(voice):
    said = [made_up(key).spoken(voice) for key in KEYS]
    assert [text for text in said if re.search(r"--[a-z]|Ellipsis", text)] == []


@pytest.fixture(scope="module")
def forms(server, tmp_path_factory):
    """For each voice, the text of the forms that it speaks on."""
    table = tmp_path_factory.mktemp("forms") / "shop.xlsx"
    with pd.ExcelWriter(table) as book:
        for seed in 0, 1:
            frame = pd.DataFrame(bike_shop(600, seed))
            frame.assign(Age=frame.Age * (1 + 11 * seed)).to_excel(book, sheet_name=f"S{seed}")

    def screen(draft, **fields):
        server.post(f"{draft}/settings", **fields)
        return html.unescape(server.get(draft).text)

    draft, yes = server.upload(table), {"sheet": "S0", "label": "BikeBuyer", "positive": "Yes"}
    scores = screen(draft, **yes, has_scores="yes", scores=["Age", "Cars"])
    training = screen(draft, has_scores="no")
    run = server.run(draft, effort="quick")
    check = screen(server.upload(table, f"{run}/tables/check"), sheet="S0")
    calls = server.run(server.upload(table, f"{run}/tables/score"), sheet="S1")
    refused_list = html.unescape(server.get(calls).text)
    counts = screen(server.post("/counts").headers["location"])
    orders = screen(server.upload(table), sheet="S0", answer="is_orders=yes")
    database = table.with_name("shop.db")
    with closing(sqlite3.connect(database)) as connection:
        frame.to_sql("customers", connection)
    # Every form of a database has these controls, in place of that for the sheet.
    of_a_database = screen(server.upload(database))
    of_a_database = re.search(r'(?s)<label for="table">.*?</textarea>', of_a_database)[0]
    texts = {
        FOR_A_TABLE: scores + training,
        FOR_A_CHECK: check,
        FOR_A_LIST: refused_list,
        FOR_FOUR_COUNTS: counts,
        FOR_ORDERS: orders,
    }
    # A message on the screen is no control.
    return {voice: re.sub("“[^”]*”", "", text) + of_a_database for voice, text in texts.items()}


def test_every_remedy_that_is_offered_has_its_control(forms):
    assert {option for voice in forms for option in voice.options} == CONTROLS.keys()
    for voice, text in forms.items():
        for option in voice.options:
            for words in voice.labels[option], *CHOICES.get(option, {}).values():
                assert re.search(rf">\s*{re.escape(words)}", text), words


def test_every_control_that_an_entry_spells_out_is_on_a_form(forms):
    templates = " ".join(template for key in KEYS for template in ENGLISH.entries[key])
    buttons = "It is a true value", "Change and run again"  # of a question, and of the report
    for words in re.findall(r"“([A-Z][^”]*)”", templates):
        assert words in buttons or f">{words}" in forms[FOR_A_TABLE]


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("drop_missing", True, "tick “Leave out rows with no answer”"),
        ("ignore", "Age", "untick 'Age' under “Columns”"),
        ("keep", few(["ID", "Day"]), "tick 'ID' and 'Day' under “Columns”"),
        ("negative", "rest", "set “Counts as no” to “Every other answer”"),
        ("positive", "--ignore {0}", "set “Counts as yes” to '--ignore {0}'"),
        ("positive", ..., "choose one under “Counts as yes”"),
        ("missing", -9999, "type -9999 under “Also means empty”"),
        ("earns", ..., "fill in “A hit earns”"),
        ("threshold", 0.37, "type 0.37 as the report's threshold"),
        ("gap", None, "empty “Gap in days”"),
        ("folds", None, "change “Hold out”"),
    ],
)
def test_a_remedy_is_said_as_its_control(option, value, words):
    assert FOR_A_TABLE.offers(Remedy(option, value))
    assert FOR_A_TABLE.action([[Remedy(option, value)]]) == words


@pytest.mark.parametrize(
    ("voice", "remedy"),
    [
        (FOR_A_TABLE, Remedy("learner")),
        (FOR_A_TABLE, Remedy("threshold", "specificity>=0.9")),
        (FOR_A_LIST, Remedy("drop_missing", True)),
        (WITHOUT_FORM, Remedy("encoding")),
        (SERVER, Remedy("dates", "day-first")),
    ],
)
def test_a_remedy_that_cannot_be_followed_is_not_offered(voice, remedy):
    assert not voice.offers(remedy)


@pytest.mark.parametrize(
    ("labels", "keywords", "control"),
    [
        (["a", "b"], {}, "“Counts as yes”"),
        (["a", "b", "c"], {}, "“Every other answer”"),
        ([1, 2, 3], {}, "'>=2'"),
        (["1", ""], {}, "“An empty cell”"),
        (["1", "0", ""], {}, "tick “Leave out rows with no answer”"),
        ([1, 0], {"threshold": "profit"}, "“A hit earns”"),
    ],
)
def test_real_refusals_keep_their_remedies(labels, keywords, control):
    with pytest.raises(outroll.InputError) as refusal:
        outroll.train({"y": labels, "x": list(range(len(labels)))}, "y", **keywords)
    assert control in refusal.value.reason.spoken(FOR_A_TABLE)
