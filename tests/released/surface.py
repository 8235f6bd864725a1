"""Describes the public surface of the installed outroll, in the form of surface.json.

Run as a module, it writes that file anew, but for the attributes that must stay.
"""

import inspect
import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import typer

import outroll
from outroll.cli.main import program
from outroll.messages.catalogue import ENGLISH
from tests.samples import leaves
from tests.tables.orders import made, random_lines
from tests.training.samples import customers


@cache
def runs():
    """Between them these fill every part of the JSON document."""
    table = customers().assign(shop=np.arange(400) % 50, w=1 + np.arange(400) % 3)
    options = {"learners": ["logistic", "tree"], "by": "postcode", "weight": "w", "cluster": "shop"}
    options |= {"value": "tp=9,fp=-4", "threshold": "profit", "require": "auc>0.5"}
    options |= {"reference": "logistic"}
    trial = {"learners": "logistic", "effort": "quick", "earns": 9, "costs": 0.1}
    scores = {"y": [0, 1] * 20, "s": np.arange(40) / 40, "n": [2] * 40}
    return (
        outroll.train(table, "bought", folds=2, **options),
        outroll.evaluate("y", "s", data=scores, count="n", grade="n", threshold="specificity>=0.9"),
        outroll.evaluate(
            "y", "s", data=scores, value={"tp": np.arange(40), "fp": -4}, threshold=0.5
        ),
        outroll.train(
            table.assign(t=np.arange(400) % 2), "bought", treatment="t", **trial
        ).evaluation,
        outroll.train(customers(), "bought", learners="ensemble", effort="quick").evaluation,
        outroll.train(
            table, "bought", learners="logistic", split_by="joined", by="plan"
        ).evaluation,
    )


def objects():
    run = runs()[0]
    evaluation, best = run.evaluation, run.evaluation.best
    return {
        "Run": run,
        "Model": run.model,
        "Evaluation": evaluation,
        "group": evaluation.groups["01234"],
        "model result": best,
        "operating point": best.at(0.5),
        "curves": best.curves(),
        "Estimate": best.auc,
        "dice": best.dice,
        "choice": best.choice,
        "money": best.money,
        "values": best.money.values,
        "expected value": runs()[2].best.money.expected_value,
        "calibration": best.calibration,
        "reliability bin": best.calibration.bins[0],
        "decile": best.deciles[0],
        "grade": runs()[1].best.grades[0],
        "comparison": evaluation.comparisons[0],
        "profit comparison": evaluation.comparisons[0].profit,
        "at bound": runs()[1].best.at_bound,
        "at thresholds": evaluation.comparisons[0].at_thresholds,
        "swap": evaluation.comparisons[0].at_thresholds.only_a,
        "non-inferiority": evaluation.non_inferiority[0],
        "gap": evaluation.gaps[0],
        "finding": evaluation.findings[0],
        "requirement": evaluation.requirements[0],
        "training": evaluation.training,
        "driver": evaluation.training.drivers[0],
        "band": evaluation.training.drivers[0].bands[0],
        "odds ratio": evaluation.training.odds_ratios[0],
        **check_objects(),
        "Retraining": retrained(),
        "Snapshots": snapshots(),
        "Export": exported(),
    }


@cache
def snapshots():
    return made(random_lines(0))


@cache
def exported():
    return outroll.export(runs()[0].model, dialect="sqlite", table="customers")


@cache
def retrained():
    model = outroll.train(customers(), "bought", learners="logistic", effort="quick").model
    return outroll.retrain(model, customers(seed=1), value="tp=9,fp=-4", require="keep")


@cache
def checked():
    table = customers().assign(shop=np.arange(400) % 50, w=1, half=np.arange(400) // 200)
    return outroll.check(runs()[0].model, table, period="half", require="holds")


def check_objects():
    check = checked()
    return {
        "Check": check,
        "population": check.population,
        "shift": check.population.columns[0],
        "band of a shift": check.population.columns[0].bands[0],
        "expected": check.expected,
        "performance": check.performance,
        "advice": check.advice,
        "period": check.periods[0],
    }


def adapters():
    """What scikit-learn is handed. Unlike results, these can be changed."""
    table = customers()
    return {
        "Classifier": outroll.Classifier("logistic").fit(table[["age"]], table.bought),
        "scorer": outroll.scorer("auc"),
    }


def attributes(found=None):
    return {
        title: sorted(name for name in dir(one) if not name.startswith("_"))
        for title, one in (found or objects()).items()
    }


def signatures():
    # Of the classes, users make only these two.
    names = [name for name in outroll.__all__ if name.islower()] + ["Classifier", "Estimate"]
    functions = {name: getattr(outroll, name) for name in names}
    methods = {
        "Model": ("predict", "predict_proba", "save", "score"),
        "Evaluation": ("plot", "to_dict", "to_frame", "to_html", "to_text"),
        "model result": ("at", "curves"),
        "Check": ("to_dict", "to_html", "to_text"),
    }
    for title, names in methods.items():
        functions |= {f"{title}.{name}": getattr(objects()[title], name) for name in names}
    return {
        name: [
            f"{p.kind.description} {p.replace(annotation=p.empty)}"
            for p in inspect.signature(function).parameters.values()
        ]
        for name, function in functions.items()
    }


def flags():
    """Each flag, or argument by its place, with its default and whether it repeats."""

    def described(place, p):
        return " ".join(
            [
                *(p.opts if p.opts[0].startswith("-") else [f"argument {place}"]),
                "required" if p.required else f"default {p.default}",
                *["repeats"] * (p.multiple or p.nargs != 1),
                *["takes no value"] * getattr(p, "is_flag", False),
            ]
        )

    return {
        name: sorted(described(place, p) for place, p in enumerate(command.params, 1))
        for name, command in typer.main.get_command(program([])).commands.items()
    }


def json_keys():
    run, *evaluations = runs()
    documents = {"result": [one.to_dict() for one in (run.evaluation, *evaluations)]}
    paths = {re.sub(r"/\d+", "", path) for path in leaves(documents | run.model.held_out)}
    of_check = {re.sub(r"/\d+", "", path) for path in leaves(checked().to_dict())}
    # A group repeats the keys of the whole, and so does a period.
    in_groups = {path.replace("/groups", "") for path in paths if "/groups/" in path}
    return {
        "document": sorted(p[8:] for p in paths if p.startswith("/result") and "/groups/" not in p),
        "group": sorted({path.split("/")[2] for path in in_groups}),
        "check": sorted(
            path[1:] for path in of_check if path.count("/") < 3 or "/periods/" not in path
        ),
        "retraining": sorted({re.sub(r"/\d+", "", p)[1:] for p in leaves(retrained().to_dict())}),
        "snapshots": sorted({re.sub(r"/\d+", "", p)[1:] for p in leaves(snapshots().to_dict())}),
        "export": sorted(exported().to_dict()),
        "held_out": sorted(path[1:] for path in paths if not path.startswith("/result")),
    }


def endpoint():
    """The paths, options and keys of `outroll serve`, less the model's own columns."""
    from outroll.server.schema import openapi

    def keys(schema):
        for key, part in schema.get("properties", {}).items():
            yield key
            yield from (f"{key}/{inner}" for inner in keys(part.get("items", {})))

    document = openapi(runs()[0].model, has_token=True)
    score, schemas = document["paths"]["/score"]["post"], document["components"]["schemas"]
    return {
        "paths": [f"{verb} {path}" for path, verbs in document["paths"].items() for verb in verbs],
        "options": [parameter["name"] for parameter in score["parameters"]],
        "request": [
            *keys(score["requestBody"]["content"]["application/json"]["schema"]["anyOf"][0])
        ],
        "answer": [*keys(schemas["Scores"])],
        "refusal": [*keys(schemas["Refusal"])],
    }


def finding_codes():
    return sorted(ENGLISH.findings)


if __name__ == "__main__":
    parts = signatures, flags, json_keys, endpoint, finding_codes
    path = Path(__file__).with_name("surface.json")
    released = json.loads(path.read_text(encoding="utf-8"))
    released |= {"names": outroll.__all__} | {part.__name__: part() for part in parts}
    path.write_text(json.dumps(released, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
