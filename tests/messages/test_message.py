"""One message, as each front says it."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from outroll.messages import catalogue
from outroll.messages.catalogue import Catalogue
from outroll.messages.errors import InputError
from outroll.messages.fields import FROM_ROWS, PERSONAL, few
from outroll.messages.message import Message
from outroll.messages.places import line_of
from outroll.messages.voices import PYTHON, TERMINAL, Remedy, Voice, speaking

ENTRIES = {
    "stray": (
        "{column}: {cell} in {place} is odd, like {rows} {rows:row|rows} over {high_value:.1f}.",
        "If it means empty, {do --missing $cell}.",
        "Leave it out with {--ignore ($column)}, or {undo --folds}.",
        "{Do --dates day-first|month-first}.",
        "Try {hint_name}.",
        "{only terminal} See {--full True}.",
    ),
    "classes": ("It has {cells}.", "{Do --positive $cell --negative rest}."),
    "outer": ("Test rows: {cause}", "{Do --anyway True}."),
}


@pytest.fixture(autouse=True)
def entries(monkeypatch):
    for key, said in ENTRIES.items():
        monkeypatch.setitem(catalogue.ENGLISH.entries, key, said)


def stray(cell="n/a", rows=1200):
    place, rows = line_of(12345, "a.csv"), np.int64(rows)
    fields = {"high_value": 2.25001, "hint_name": None}
    return Message("stray", column="Age", cell=cell, place=place, rows=rows, **fields)


def test_the_terminal_says_flags_and_python_keywords():
    cause = "'Age': 'n/a' in line 12345 of a.csv is odd, like 1,200 rows over 2.3. "
    assert stray().spoken(TERMINAL) == cause + (
        "If it means empty, pass --missing n/a. Leave it out with --ignore, or leave out --folds. "
        "Pass --dates day-first or --dates month-first. See --full."
    )
    assert stray().spoken(PYTHON) == cause + (
        "If it means empty, pass missing='n/a'. Leave it out with `ignore`, or leave out `folds`. "
        "Pass dates='day-first' or dates='month-first'."
    )
    assert "like 1 row over" in str(stray(rows=1))


def test_an_error_speaks_python_unless_a_front_says_otherwise():
    error = InputError("classes", cells=few("abcd", 2), cell=">= 7")
    assert str(error) == "It has 'a', 'b' and 2 more. Pass positive='>= 7', negative='rest'."
    with speaking(TERMINAL):
        assert str(error).endswith('Pass --positive ">= 7" --negative rest.')


def test_fields_and_remedies_are_data_at_any_depth_and_in_any_process():
    error = pickle.loads(pickle.dumps(InputError(stray()).within("outer")))
    assert error.code == "stray"
    assert (error.fields["column"], error.fields["row"]) == ("Age", 12345)
    assert error.remedies == [
        ("missing", "n/a"),
        ("ignore", "Age"),
        ("folds", None),
        ("dates", "day-first"),
        ("dates", "month-first"),
        ("full", True),
        ("anyway", True),
    ]


def test_a_front_drops_the_sentences_whose_options_it_lacks():
    class Narrow(Voice):
        front = "server"

        def offers(self, remedy):
            return remedy == Remedy("missing", "n/a")

    assert stray().spoken(Narrow()).endswith("2.3. If it means empty, pass --missing n/a.")


def test_cells_are_withheld_by_their_type_even_from_remedies():
    message = stray("ann@example.com").within("outer")
    assert b"ann@" not in pickle.dumps(message.without(PERSONAL))
    assert "'Age': (withheld) in line 12345" in str(message.without(PERSONAL))
    assert "2.3" in str(message.without(PERSONAL))
    assert "2.3" not in str(message.without(FROM_ROWS))


def test_a_cell_is_never_read_as_a_template_or_run_by_a_shell():
    said = stray("{rows}|$(ls)\n").spoken(TERMINAL)
    assert "'{rows}|$(ls)\\n' in line" in said and "--missing '{rows}|$(ls)\\n'." in said


def test_text_in_a_field_without_a_type_is_a_fault():
    with pytest.raises(TypeError):
        str(Message("classes", cells=[], cell=1).within("place.cell", cell=1, place="Ann"))


def test_another_language_is_another_folder(tmp_path):
    folder = shutil.copytree(Path(catalogue.__file__).with_name("en"), tmp_path / "de")
    common = folder / "common.toml"
    common.write_text(
        common.read_text("utf-8").replace("line {row} of", "Zeile {row} von"), "utf-8"
    )
    assert line_of(3, "a.csv").spoken(Voice(Catalogue(folder))) == "Zeile 3 von a.csv"
