import sqlite3
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import outroll
from outroll.engines.passes.rows import Rows
from outroll.model.words import Terms
from outroll.tables.read.reading import open_table
from outroll.training.features.prose import is_prose
from outroll.training.features.texts import encode_rows, learn_text
from tests.messages.checks import refused
from tests.training.samples import fields, findings, quick

ENGLISH = ["broken", "late", "rude"], ["lovely", "quick", "kind"], " "
LANGUAGES = {
    "English": (*ENGLISH, "abcdefghij"),
    "Russian": (["сломано", "поздно"], ["отлично", "быстро"], " ", "абвгдежзик"),
    "Chinese": (["损坏", "太慢"], ["很好", "满意"], "", "的一是在不了有和人这中大为上个国我以要他"),
}


def notes(rows, seed, language="English", lean=0.8):
    """Among idle words, each note has one that mostly goes with its outcome."""
    bad, good, space, letters = LANGUAGES[language]
    rng = np.random.default_rng(seed)
    idle = np.random.default_rng(0).choice(list(letters), (200, 4 if space else 2))
    words, left = ["".join(word) for word in idle], rng.random(rows) < 0.4
    texts = [
        space.join(rng.permutation([*rng.choice(words, 6), rng.choice(bad if is_bad else good)]))
        for is_bad in left == (rng.random(rows) < lean)
    ]
    return pd.DataFrame({"age": rng.integers(20, 80, rows), "note": texts, "left": left})


@cache
def model(language="English"):
    return quick(notes(900, 1, language), "left", test=notes(600, 2, language))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t  STOP, 'now'!", {"don't", "stop", "now", "!"}),
        ("Ｃafé cafe\u0301 Größe", {"café", "größe"}),
        ("很好ok👍", {"很", "好", "ok", "👍"}),
        ("बहुत अच्छा", {"बहुत", "अच्छा"}),
        ("... ", set()),
    ],
)
def test_a_text_is_cut_into_words(text, words):
    terms = Terms.of(pa.array([text, None]))
    assert {terms.spelled(word) for word in range(len(terms.words))} == words


@pytest.mark.parametrize("language", LANGUAGES)
def test_words_are_learnt_and_reasons_quote_them(language):
    run, new = model(language), notes(200, 3, language)
    assert float(run.evaluation.best.auc) > 0.74
    first = run.model.score(new, reasons=1)["Reason 1"]
    assert first.str.match(r"\w+ likely: note says '").mean() > 0.9
    for note, reason in zip(new.note, first, strict=True):
        assert all(quote in note for quote in reason.split("'")[1::2])
    bad = "|".join(word[0] if language == "Chinese" else word for word in LANGUAGES[language][0])
    assert first[new.note.str.contains(bad)].str.contains("More").mean() > 0.85


def test_the_rule_of_thumb_goes_by_one_word():
    rule, new = model().evaluation.training.rule, notes(600, 2)
    has_word = new.note.str.contains(rule.words.split("'")[-2])
    by_hand = roc_auc_score(new.left, has_word if " has " in rule.words else ~has_word)
    assert rule.column == "note" and float(rule.auc) == pytest.approx(by_hand) and by_hand > 0.55


def test_one_customers_many_rows_do_not_make_her_note_a_category(tmp_path):
    who = np.arange(3000) % 150
    table = pd.DataFrame({"CustomerID": who, "month": np.arange(3000) // 150, "age": who % 50})
    table["note"] = [f"call Mr Surname{one} back" if one % 2 else "no note" for one in who]
    table["left"] = np.random.default_rng(0).random(3000) < 0.2 + 0.5 * (who % 4 == 1)
    run = quick(table, "left", split_by="month", save=tmp_path / "m")
    assert "note" in run.model.columns
    assert b"urname" not in (tmp_path / "m").read_bytes() and "urname" not in str(run)


def test_it_is_as_good_as_tf_idf():
    old, new, words = notes(900, 1), notes(600, 2), TfidfVectorizer()
    peer = LogisticRegression().fit(words.fit_transform(old.note), old.left)
    theirs = roc_auc_score(new.left, peer.decision_function(words.transform(new.note)))
    assert float(model().evaluation.best.auc) > theirs - 0.02


def test_the_file_scores_alike_and_holds_no_word(tmp_path):
    run, new = model(), notes(50, 3)
    new.loc[:2, "note"] = [None, " ", "😀"]
    run.model.save(tmp_path / "m")
    loaded = outroll.load(tmp_path / "m")
    with pytest.warns(UserWarning):
        scores = run.model.predict_proba(new)
        assert (loaded.predict_proba(new) == scores).all()
        assert [loaded.predict_proba(new[n : n + 1])[0] for n in range(8)] == list(scores[:8])
    assert scores[0] == run.model.predict_proba(new[2:3].assign(age=new.age[0]))[0]
    assert not any(word.encode() in (tmp_path / "m").read_bytes() for word in ENGLISH[0])
    [driver] = [one for one in run.evaluation.training.drivers if one.column == "note"]
    assert driver.verdict == "differs"


def test_no_training_row_is_scored_by_a_fit_that_saw_it_or_its_customer():
    table = notes(300, 1, lean=0.5).loc[np.arange(900) // 3].reset_index(drop=True)
    table["note"] += [f" {word}" for word in np.tile(["one", "two", "three"], 300)]
    rows = Rows(table.left.to_numpy(), {}, clusters=np.arange(900) // 3, table=open_table(table))
    feature = learn_text([rows], "note", None, 0)
    assert roc_auc_score(table.left, feature.read(rows.table, "note")) > 0.9
    assert roc_auc_score(table.left, encode_rows([feature], rows)[0]) < 0.6
    assert not feature.is_telling


def test_random_words_are_left_out_unless_there_is_nothing_else():
    table = notes(600, 1, lean=0.5)
    assert fields(quick(table, "left"), "free-text")["columns"] == ["note"]
    alone = quick(table.drop(columns="age"), "left")
    assert alone.model.columns == ["note"] and alone.evaluation.best.dice.verdict == "undecided"


@pytest.mark.parametrize("share", [1, 0.4])
def test_a_text_that_gives_the_label_away_is_a_leak(share):
    table = notes(600, 1, lean=0.5)
    table.loc[table.left & (np.arange(600) < 600 * share), "note"] += " account closed"
    run = quick(table, "left")
    assert run.model.columns == ["age"] and findings(run, "leaky-feature")
    assert "note" in quick(table, "left", keep="note").model.columns


@pytest.mark.parametrize(
    "spell",
    [
        lambda a, b, n: f"{a.title()} {b.title()}",
        lambda a, b, n: f"{a.title()}, Mrs. {b.title()} {a[::-1].title()} ({b[::-1].title()})",
        lambda a, b, n: f"{a} {b}".upper(),
        lambda a, b, n: f"{n} {a} street, {b} on sea",
        lambda a, b, n: f"{a}.{b}@example.org",
        lambda a, b, n: f"{a}-{n}-{b}-{n}-{a}",
    ],
)
def test_names_addresses_and_codes_are_no_free_text(spell):
    words = [note.split() for note in notes(200, 1).note]
    cells = [spell(own[0], own[1], number) for number, own in enumerate(words)]
    assert not is_prose(open_table({"contact": cells}), "contact", kept=False)


def test_texts_in_another_language_make_no_list(tmp_path):
    with refused("broken-table"):
        model().model.score(notes(200, 3, "Russian"), tmp_path / "list.csv")
    model().model.score(notes(200, 3), tmp_path / "list.csv")


@pytest.mark.parametrize(
    "options",
    [
        {"split_by": "day"},
        {"folds": 2, "cluster": "family"},
        {"refit": True, "test": notes(300, 2).assign(day=1, family=1, w=1), "weight": "w"},
        {"learners": "ensemble", "effort": "quick"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_it_takes_every_design(options, tmp_path):
    table = notes(700, 1).assign(day=np.arange(700), family=np.arange(700) // 3, w=[1, 2] * 350)
    unused = [one for one in ("day", "family", "w") if one not in map(str, options.values())]
    run = quick(table, "left", ignore=unused, save=tmp_path / "m", **options)
    new, loaded = notes(400, 3), outroll.load(tmp_path / "m")
    assert 0.7 < float(run.evaluation.best.auc) < 0.87
    assert roc_auc_score(new.left, loaded.predict_proba(new)) > 0.72
    assert "note" in str(outroll.check(loaded, new).to_dict())


def test_its_training_rows_are_known_again(tmp_path):
    old = notes(900, 1)
    model().model.save(tmp_path / "m")
    seen, fresh = (
        outroll.evaluate("left", data=one, model=tmp_path / "m") for one in (old, notes(900, 5))
    )
    assert (seen.best.dice.verdict, fresh.best.dice.verdict) == ("undecided", "better")
    assert quick(old, "left", test=old[:300]).evaluation.training.twins.share == 1


def test_a_database_gets_the_text_and_not_its_score(tmp_path):
    new = notes(30, 3)
    model().model.save(tmp_path / "m")
    for one in model().model, outroll.load(tmp_path / "m"):
        one.score(new, tmp_path / "shop.db", out_table="scores", append=True)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        written = pd.read_sql("SELECT * FROM scores", connection)
    assert written.note.tolist() == 2 * new.note.tolist()
    assert written.model_fingerprint.nunique() == 1


def test_it_can_be_trained_again():
    result = outroll.retrain(model().model, notes(600, 6), earlier=notes(900, 1))
    assert result.verdict != "replace"
