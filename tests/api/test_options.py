"""The table of options agrees with the signatures, the lower packages and the Python voice."""

import inspect
import subprocess
import sys

import numpy as np
import pytest

import outroll
from outroll.api.options import OPTIONS, options_of
from outroll.evaluation.settings.options import AucInterval, Options
from outroll.messages.terms import Terms
from outroll.messages.voices import PYTHON, TERMINAL, Remedy
from outroll.model.sql.dialects import DIALECTS
from outroll.tables.options import ReadOptions
from outroll.training.effort import EFFORTS
from outroll.training.learners.catalogue import BUILT_IN
from tests.messages.checks import refused
from tests.training.commands import run_command

SAMPLE = [0, 1, 0, 1], [0.1, 0.9, 0.4, 0.3]
NEEDED = {"snapshots": {"id": "who", "date": "day"}, "export": {"table": "customers"}}


def defaults(function, *without):
    parameters = inspect.signature(function).parameters
    return {name: one.default for name, one in parameters.items() if name not in without}


def declared(verb):
    return {
        keyword: inspect.Parameter.empty if one.required else one.default
        for keyword, one in options_of(verb).items()
        if PYTHON.offers(Remedy(one.name))
    }


SIGNATURES = {
    "evaluate": defaults(outroll.evaluate, "data"),
    "train": defaults(outroll.train, "data"),
    "check": defaults(outroll.check, "reference", "data"),
    "retrain": defaults(outroll.retrain, "model", "new"),
    "snapshots": defaults(outroll.snapshots, "orders"),
    "export": defaults(outroll.export, "model"),
    "score": defaults(outroll.Model.score, "self", "data", "reading") | defaults(ReadOptions),
}


@pytest.mark.parametrize("verb", SIGNATURES)
def test_a_verb_has_the_keywords_and_defaults_of_the_table(verb):
    # Without `out`, Python returns the frame or the SQL.
    returns_it = verb in ("score", "snapshots", "export")
    assert SIGNATURES[verb] == declared(verb) | ({"out": None} if returns_it else {})


@pytest.mark.parametrize("function", [outroll.Classifier, Options.parse])
def test_what_takes_some_of_train_s_options_has_its_defaults(function):
    assert defaults(function).items() <= declared("train").items()


def test_python_s_voice_offers_just_the_real_keywords():
    keywords = set().union(*SIGNATURES.values())
    for name, option in OPTIONS.items():
        spellings = {option.for_verb(verb).keyword for verb in option.verbs} & keywords
        assert PYTHON.offers(Remedy(name)) == bool(spellings), name
        assert not spellings or PYTHON.setting(Remedy(name)).strip("`") in spellings, name


def test_the_names_that_the_table_repeats_are_the_library_s():
    known = {"effort": EFFORTS, "normalize": ("zscore", "minmax", "none"), "terms": Terms}
    known |= {"auc_interval": AucInterval, "dialect": DIALECTS}
    choices = {name: one.choices for name, one in OPTIONS.items() if one.choices}
    assert choices == {name: tuple(words) for name, words in known.items()}
    assert ", ".join(BUILT_IN) in OPTIONS["learner"].help


@pytest.mark.parametrize("name", [n for n, one in OPTIONS.items() if one.choices or one.range])
def test_a_declared_check_refuses_before_a_file_is_read(name):
    option = OPTIONS[name]
    beyond = [option.range.least - 1, option.range.most * 2, np.nan] if option.range else []
    verb = option.verbs[0]
    arguments = ["absent"] if verb in NEEDED else ["absent", "absent"]
    for given in "odd", ["odd"], *beyond, *[None] * option.required:
        with refused("bad-value", option=name) as caught:
            getattr(outroll, verb)(*arguments, **NEEDED.get(verb, {}) | {name: given})
        assert option.flag in caught.value.reason.spoken(TERMINAL)
        assert f"`{name}`" in str(caught.value)


def test_numpy_s_numbers_are_taken_and_an_unknown_keyword_is_not():
    found = outroll.evaluate(*SAMPLE, confidence=np.float32(0.75), seed=np.int64(3))
    assert type(found.confidence) is float
    with pytest.raises(TypeError, match="weights"):
        outroll.evaluate(*SAMPLE, weights=[1, 2, 3, 4])


@pytest.mark.parametrize("verb", SIGNATURES)
def test_the_help_has_every_flag_and_the_everyday_ones_first(capsys, monkeypatch, verb):
    monkeypatch.setenv("COLUMNS", "200")
    status, text, _ = run_command(capsys, verb, "--help")
    end = text.index("--help")
    for one in options_of(verb).values():
        assert (status, text.index(f" {one.flag} ") < end) == (0, one.everyday), one.name


@pytest.mark.process
def test_the_table_loads_no_library():
    program = "import sys, outroll.api.options; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
