"""The manual: its examples print what it shows, its lists are current, and its links resolve.

A `text` block shows the output of the last command or Python block before it. There `...` stands
for anything that is cut, and the amount of white space does not count.
"""

import json
import re
import shlex
import shutil
import sys
from contextlib import ExitStack, chdir
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import urlsplit

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from docs import generate
from outroll.api.synthetic import bike_shop
from outroll.cli.main import main
from tests.app.serving import Server
from tests.server.serving import serving
from tests.training.commands import run_command

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
GENERATED = {"options.md", "findings.md"}
WRITTEN = sorted(path for path in DOCS.glob("*.md") if path.name not in GENERATED)
MOST_WORDS = 15_000
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
SHOP_FILES = "shop.csv", "held-out.csv", "bike.outroll"
# The quick tier also runs on the lowest versions, where a trained model has other digits.
SMOKE, QUICK = "files.md", {"methods.md", "model-file.md", "reference.md", "validation.md"}


def read(path):
    return path.read_text(encoding="utf-8")


def commands(block):
    """Each starts at the margin, and goes on in indented lines."""
    return re.split(r"\n(?=\S)", block.replace("\\\n", "").strip())


def shows(shown, printed):
    parts = (r"\s*".join(map(re.escape, part.split())) for part in shown.split("..."))
    return re.fullmatch(".*?".join(parts), " ".join(printed.split())) is not None


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """What the first example leaves for the other pages, without the cost of the demo."""
    folder = tmp_path_factory.mktemp("shop")
    pd.DataFrame(bike_shop()).to_csv(folder / "shop.csv", index=False)
    _, training = commands(BLOCK.search(read(DOCS / "training.md"))[3])
    with chdir(folder), pytest.raises(SystemExit, match="0"):
        main(shlex.split(training)[1:])
    return folder


class Reader:
    """Follows a page from top to bottom."""

    def __init__(self, request, capsys, running):
        self.request, self.capsys, self.running = request, capsys, running
        self.names, self.answers, self.server = {}, [], None

    def follow(self, page):
        text, printed = read(page), ""
        if page.name != "training.md" and any(name in text for name in SHOP_FILES):
            shutil.copytree(self.request.getfixturevalue("shop"), ".", dirs_exist_ok=True)
        for language, name, block in BLOCK.findall(text):
            self.capsys.readouterr()
            match language:
                case "sh":
                    *_, printed = map(self.run, commands(block))
                case "python":
                    exec(block, self.names)
                    printed = self.capsys.readouterr().out
                case "text":
                    assert shows(block, printed), f"{page.name} shows\n{block}\nfor\n{printed}"
                case "csv":
                    Path(name).write_text(block, encoding="utf-8")
                case "r":  # It writes a public table, which may not be redistributed.
                    table = re.search(r'"(.+\.csv)"', block)[1]
                    shutil.copy(self.request.getfixturevalue("shared") / "data/scores" / table, ".")
                case _:
                    assert not language, f"nothing runs {language}"

    def run(self, command):
        match shlex.split(command, comments=True):
            case ["outroll", "app"]:
                app = Server(Path.cwd())
                return f"{app.link}\n{app.stop()}"
            case ["outroll", "serve", model]:
                self.server = self.running.enter_context(serving(model))
                return ""
            case ["outroll", *arguments]:
                status, output, errors = run_command(self.capsys, *arguments)
                assert status == command.endswith("# exits with 1"), errors
                return output + errors
            case ["curl", address, "-H", header, "-d" | "--data-binary", body]:
                body = read(Path(body[1:])) if body.startswith("@") else body
                headers = dict([header.split(": ")])
                status, answer = self.server.post(body, urlsplit(address).query, headers)
                assert status == 200, answer
                self.answers.append(answer)
                return json.dumps(answer)
            case ["cat", name]:
                return read(Path(name))
            case ["head", "-n", "1", name]:
                return Path(name).read_bytes().partition(b"\n")[0].decode()
        pytest.fail(f"nothing runs {command}")


@pytest.fixture
def reader(request, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as running:
        yield Reader(request, capsys, running)


def case(page):
    marks = [] if page.name in QUICK else [pytest.mark.simulation]
    return pytest.param(
        page, id=page.stem, marks=marks + [pytest.mark.smoke] * (page.name == SMOKE)
    )


@pytest.mark.parametrize("page", [case(page) for page in WRITTEN if page.name != "python.md"])
def test_the_examples(page, reader):
    reader.follow(page)


@pytest.mark.process
def test_the_examples_in_python(reader, monkeypatch):
    mlflow = Mock()  # It is no dependency.
    monkeypatch.setitem(sys.modules, "mlflow", mlflow)
    reader.follow(DOCS / "python.md")
    names = reader.names
    [(new, bought)], booster = names["judged"], names["booster"]
    expected = roc_auc_score(bought, booster.predict_proba(new)[:, 1])
    assert booster.evals_result_["valid_0"]["outroll_auc"][-1] == pytest.approx(expected)
    assert len(names["best_ten"]) == 10 and names["ev"]["mine"].auc > 0.5
    assert mlflow.log_metrics.call_args.args[0]["auc"] == names["run"].evaluation.best.auc.value
    chances = names["model"].predict_proba("held-out.csv")
    assert [row["probability"] for row in reader.answers[0]["rows"]] == chances.tolist()


def test_a_shown_output_differs_only_where_it_is_cut():
    assert shows("a 0.8... c\n...\nf", "a  0.81 c d\ne f\n")
    assert not shows("a 0.8 c", "a 0.81 c") and not shows("a", "a b") and not shows("b ...", "a b")


def test_the_readme_runs_the_tests_as_ci_does():
    blocks = BLOCK.findall(read(ROOT / "README.md"))
    _, quick, everything = (block for language, _, block in blocks if language == "sh")
    assert everything == f"{quick.strip()} --all\n"
    assert f"\n{everything}" in read(ROOT / ".ci" / "run")


def test_the_lists_are_current():
    assert generate.pages() == {name: read(DOCS / name) for name in GENERATED}, generate.__doc__


def test_the_reference_has_every_released_name():
    released = json.loads(read(ROOT / "tests" / "released" / "surface.json"))
    keys = [path for part in ("document", "group", "check") for path in released["json_keys"][part]]
    names = {*released["names"], *(key for path in keys for key in path.split("/"))}
    names.update(*released["attributes"].values())
    written = read(DOCS / "reference.md") + read(DOCS / "methods.md")
    assert names - set(re.findall(r"\w+", written)) == set()


def test_the_manual_is_short():
    assert sum(len(read(page).split()) for page in (ROOT / "README.md", *WRITTEN)) <= MOST_WORDS


def anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_links_resolve():
    broken = []
    for page in *ROOT.glob("*.md"), *DOCS.glob("*.md"), *ROOT.glob("benchmarks/**/*.md"):
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", read(page))):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
