"""Runs with long names, and the address of each screen that shows them."""

import json
import shutil

import pandas as pd

from tests.app.layout.pages import ARM, LABEL, MARKERS, REGION, YES, campaign, customers, patients
from tests.app.serving import wait_until
from tests.tables.orders import shop

FILE = "customers_of_all_northern_branches_spring_campaign_2024_final_v2"
LEARNT = {"label": LABEL, "positive": YES, "effort": "quick"}
COUNTS = {"tp": "119", "fn": "181", "fp": "112", "tn": "2588"}
MONEY = {"earning": "12000", "cost": "3000", "currency": "CHF"}


def make_screens(server, folder):
    def upload(frame, to="/tables", name=""):
        frame.to_csv(path := folder / f"{FILE}{name}.csv", index=False)
        return server.upload(path, to)

    def led_to(address):
        return server.post(address).headers["location"]

    model = server.run(upload(customers(600, others=10)), by=REGION, **LEARNT, **MONEY)
    new = customers(30, 1, others=10).drop(columns=LABEL)
    later = customers(600, 1, others=10)
    calls = server.run(upload(new, f"{model}/tables/score", "_new"), top="10", control="20%")
    check = server.run(upload(later, f"{model}/tables/check", "_later"), label=LABEL)
    retraining = led_to(f"{check}/advice/retrain")
    wait_until(lambda: json.loads(server.get(f"{retraining}/progress").text)["is_over"])
    counts = server.run(led_to("/counts"), **COUNTS, **MONEY)
    server.post(f"{counts}/name", name="The counts that the agency sent us after the campaign")
    copies = [f"20240101-000000-00000{number}" for number in range(4)]
    for copy in copies:
        shutil.copytree(server.folder / counts.lstrip("/"), server.folder / "runs" / copy)

    with pd.ExcelWriter(folder / f"{FILE}.xlsx") as book:
        for name in "Customers of the north, spring", "Customers_of_the_south_autumn":
            customers(20).to_excel(book, sheet_name=name, index=False)
    trial = upload(campaign(200), name="_trial")
    server.post(f"{trial}/settings", treatment=ARM, **LEARNT)
    markers = upload(patients(100), name="_markers")
    server.post(f"{markers}/settings", has_scores="yes", scores=MARKERS, label=LABEL, positive=YES)
    in_doubt = server.run(led_to("/counts"), **COUNTS, earning="120", cost="40,000")
    server.post(f"{model}/threshold", threshold="0.4")
    compared = "&".join(f"run={run.removeprefix('/runs/')}" for run in (model, *copies))
    return {
        "start": "/",
        "sheets": server.upload(folder / f"{FILE}.xlsx"),
        "table": trial,
        "scores": markers,
        "orders": upload(pd.DataFrame(shop(150, 500))),
        "counts": in_doubt,
        "report": model,
        "its page": f"{model}/page",
        "lists": f"{model}/lists",
        "new customers": upload(new, f"{model}/tables/score"),
        "list": calls,
        "customer": f"{model}/customer",
        "checks": f"{model}/checks",
        "later table": upload(later, f"{model}/tables/check"),
        "later trial": led_to(f"{check}/advice/trial"),
        "check": check,
        "retraining": retraining,
        "retraining again": led_to(f"{retraining}/repeat"),
        "details": f"{model}/details",
        "sql": f"{model}/sql",
        "side by side": f"/compare?{compared}",
        "delete": f"{model}/delete",
        "trouble": "/runs/gone",
    }
