"""Run by AutoGluon's own interpreter: fits FOLDER/training.csv and scores FOLDER/held_out.csv."""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor

folder, seconds = Path(sys.argv[1]), float(sys.argv[2])
training, held_out = (pd.read_csv(folder / f"{part}.csv") for part in ("training", "held_out"))
with tempfile.TemporaryDirectory() as models:
    start = time.perf_counter()
    predictor = TabularPredictor("is_positive", eval_metric="roc_auc", path=models, verbosity=0)
    predictor.fit(
        training,
        presets="best_quality",
        num_stack_levels=0,
        dynamic_stacking=False,
        time_limit=seconds,
    )
    answer = {
        "probabilities": predictor.predict_proba(held_out)[1].tolist(),
        "seconds": time.perf_counter() - start,
        "models": predictor.model_names(),
    }
(folder / "answer.json").write_text(json.dumps(answer))
