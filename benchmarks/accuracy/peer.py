"""AutoGluon's bagged preset, in an environment of its own, since it pins much of ours."""

import hashlib
import json
import subprocess
import venv
from pathlib import Path

import numpy as np
import pandas as pd

SECONDS = 60
PACKAGES = ("torch==2.13.0", "autogluon.tabular[lightgbm,catboost,xgboost,fastai]==1.6.3")


def interpreter(work: Path) -> Path:
    environment = work / "environment"
    if not (installed := work / "installed").exists():
        venv.create(environment, with_pip=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", *PACKAGES], check=True)
        installed.touch()
    return environment / "bin/python"


def fit_and_score(
    work: Path, training: pd.DataFrame, held_out: pd.DataFrame
) -> tuple[np.ndarray, float]:
    """The held-out probabilities and the seconds taken. `work` keeps them for the same rows."""
    texts = {"training": training.to_csv(index=False), "held_out": held_out.to_csv(index=False)}
    folder = work / hashlib.sha256(repr((texts, SECONDS, PACKAGES)).encode()).hexdigest()[:16]
    if not (folder / "answer.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for part, text in texts.items():
            (folder / f"{part}.csv").write_text(text, encoding="utf-8")
        script = Path(__file__).with_name("autogluon_fit.py")
        subprocess.run([interpreter(work), "-I", script, folder, str(SECONDS)], check=True)
    answer = json.loads((folder / "answer.json").read_text())
    return np.array(answer["probabilities"]), answer["seconds"]
