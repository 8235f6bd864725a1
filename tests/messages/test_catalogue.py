"""The catalogue and the source agree, without either being run."""

import ast
import re
from functools import cache
from pathlib import Path

import outroll
from outroll.messages.catalogue import ENGLISH
from outroll.messages.templates import parsed
from tests.released import surface

SOURCE = Path(outroll.__file__).parent
TREES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in SOURCE.rglob("*.py")}
TEMPLATES = {key: said for key, said in ENGLISH.entries.items() if not key.startswith("say-")}
FLAG = re.compile(r"(?<![\w-])(?<!var\()--[a-z]")  # CSS has var(--name)


def texts_in(node):
    return [
        part.value
        for part in ast.walk(node)
        if isinstance(part, ast.Constant) and isinstance(part.value, str)
    ]


def makers():
    """The names whose first argument is a key."""
    names = {"InputError", "Finding", "Message", "within"}
    classes = [n for tree in TREES.values() for n in ast.walk(tree) if isinstance(n, ast.ClassDef)]
    for _ in range(2):
        names |= {one.name for one in classes if names & set(map(ast.unparse, one.bases))}
    return names


@cache
def calls():
    """Each place that makes a message, with the maker's name, its possible keys and its fields."""
    found, names = [], makers()
    for path, tree in TREES.items():
        for node in ast.walk(tree):
            if not isinstance(node, ast.Call) or not node.args:
                continue
            maker, key = getattr(node.func, "id", getattr(node.func, "attr", None)), node.args[0]
            keys = [key.body, key.orelse] if isinstance(key, ast.IfExp) else [key]
            keys = [one.value for one in keys if isinstance(one, ast.Constant)]
            if maker in names:
                fields = {one.arg for one in node.keywords} - {"severity", "flatters"}
                place = f"{path.relative_to(SOURCE)}:{node.lineno}"
                found.append(
                    (place, maker, keys, fields | {"cause"} if maker == "within" else fields)
                )
    return found


def test_every_message_has_its_template_and_the_fields_for_it():
    faults = []
    for place, maker, keys, given in calls():
        for key in keys:
            if key not in TEMPLATES:
                faults.append(f"{place}: no entry {key}")
                continue
            needed = set().union(*(parsed(one).fields for one in TEMPLATES[key]))
            if None not in given and needed - given:  # None stands for **fields
                faults.append(f"{place}: {key} lacks {needed - given}")
            if maker == "Finding" and key.partition(".")[0] not in ENGLISH.findings:
                faults.append(f"{place}: {key} is not declared as a finding")
    assert calls() and not faults


def test_every_template_is_used():
    texts = {text for tree in TREES.values() for text in texts_in(tree)}
    # A variant may be chosen by a word, as in f"not-a.{kind}".
    unused = [key for key in TEMPLATES if not {key, key.partition(".")[0] + "."} & texts]
    causes = [f"{code}.cause" for code, one in ENGLISH.findings.items() if one.undermines]
    assert sorted(unused) == sorted(causes)


def test_a_template_names_an_option_only_in_a_placeholder():
    for key, said in TEMPLATES.items():
        for sentence in map(parsed, said):
            words = "".join(part for part in sentence.parts if isinstance(part, str))
            assert not FLAG.search(words), key


def test_templates_name_real_options():
    flags = {flag.split()[0] for command in surface.flags().values() for flag in command}
    for key, said in TEMPLATES.items():
        for mention in (one for sentence in map(parsed, said) for one in sentence.mentions):
            assert mention.verb.lower() in ("", "do", "undo"), key
            for option, _ in mention.settings:
                assert f"--{option.replace('_', '-')}" in flags, key


def test_only_the_command_line_and_the_messages_name_a_flag():
    named = [
        f"{path.relative_to(SOURCE)}: {text}"
        for path, tree in TREES.items()
        if path.relative_to(SOURCE).parts[0] not in ("cli", "messages")
        for text in texts_in(tree)
        if FLAG.search(text)
    ]
    assert not named
