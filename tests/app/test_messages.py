"""Messages name controls, never flags."""

import ast
import re
from pathlib import Path

import pytest

import outroll
from outroll.app import voice as messages
from outroll.app.voice import CONTROLS, flags_in, reworded

SOURCE = Path(outroll.__file__).parent


def source_texts():
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.JoinedStr):
                yield "".join(
                    p.value if isinstance(p, ast.Constant) else "'x'" for p in node.values
                )
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value


def test_no_text_of_the_library_keeps_a_flag():
    texts = [text for text in source_texts() if flags_in(text)]
    assert len(texts) > 100
    assert [text for text in texts if flags_in(reworded(text))] == []


def test_every_control_that_a_message_names_is_on_a_form():
    folder = Path(messages.__file__).parent
    forms = [*folder.glob("templates/**/*.html"), folder / "options.py", folder / "questions.py"]
    on_screens = "".join(path.read_text(encoding="utf-8") for path in forms)
    in_code = "".join(path.read_text(encoding="utf-8") for path in folder.glob("*.py"))
    named = {*CONTROLS.values(), *re.findall(r"“([A-Z][\w ]+)”", in_code)}
    assert [control for control in named if control not in on_screens] == []


@pytest.mark.parametrize(
    ("table", "keywords", "remedy"),
    [
        ({"y": ["a", "b"]}, {}, "are 'a' and 'b'. Choose one under “Counts as yes”."),
        ({"y": ["a", "b", "c"]}, {}, "all others, set “Counts as no” to “Every other answer”."),
        ({"y": [1, 2, 3]}, {}, 'such as ">=2" under “Counts as yes”, or set “Counts as no” to'),
        ({"y": ["1", ""]}, {}, "is the negative class, set “Counts as no” to “An empty cell”."),
        ({"y": ["1", "0", ""]}, {}, "Fill it in, or tick “Leave out rows with no answer”."),
        ({"y": [1, 0]}, {"threshold": "profit"}, "what is earned: fill in “A hit earns”."),
        ({"y": ["--ignore", "it's --by"]}, {}, "are '--ignore' and \"it's --by\". Choose one"),
    ],
)
def test_real_refusals(table, keywords, remedy):
    with pytest.raises(outroll.InputError) as refusal:
        outroll.train(table | {"x": list(range(len(table["y"])))}, "y", **keywords)
    assert remedy in reworded(str(refusal.value))


def test_a_remedy_without_a_control_is_left_out():
    message = "It failed in a.csv. Choose another with --learner. Or try again."
    assert reworded(message) == "It failed in a.csv. Or try again."
