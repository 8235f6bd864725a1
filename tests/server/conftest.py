import numpy as np
import pandas as pd
import pytest

import outroll
from tests.server.serving import serving
from tests.training.samples import customers


@pytest.fixture(scope="package")
def model_file(tmp_path_factory):
    """Trained on a file with decimal commas, the day first, a yes/no column and -1 for a gap."""
    folder, table = tmp_path_factory.mktemp("endpoint"), customers()
    table["joined"] = pd.to_datetime(table.joined).dt.strftime("%d/%m/%Y")
    table["member"] = (table.bought == "yes") ^ (np.arange(400) % 3 == 0)
    table["member"] *= 1
    table.loc[::50, "age"] = -1
    table.to_csv(folder / "t.csv", sep=";", decimal=",", index=False)
    options = {"learners": "logistic", "threshold": 0.4, "missing": -1}
    outroll.train(folder / "t.csv", "bought", save=folder / "m.outroll", **options)
    return folder / "m.outroll"


@pytest.fixture(scope="package")
def model(model_file):
    return outroll.load(model_file)


@pytest.fixture(scope="package")
def server(model_file):
    with serving(model_file) as running:
        yield running
