"""`python -m benchmarks.coverage [RUNS]` prints the tables of the README beside it."""

import argparse
from concurrent.futures import ProcessPoolExecutor

from benchmarks.coverage import (
    calibrating,
    checking,
    operating,
    rivals,
    row_values,
    tables,
    training,
    trials,
)
from benchmarks.coverage.grid import GRID
from benchmarks.coverage.measuring import measure
from benchmarks.coverage.worlds.examining import LEARNER, examine
from benchmarks.coverage.worlds.processes import WORLDS
from outroll.training.learners.catalogue import BUILT_IN

TRIALS = {
    trial.__name__: trial
    for module in (trials, calibrating, operating, row_values, training, rivals, checking)
    for trial in module.TRIALS
}


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.coverage", description=__doc__)
    add = parser.add_argument
    add("runs", nargs="?", type=int, default=200, help="samples in each cell or world")
    add("--trial", action="append", choices=TRIALS, help="only this trial")
    add("--world", action="append", choices=["all", *WORLDS], help="only this world")
    add("--learner", default=LEARNER, choices=["all", *BUILT_IN], help="in the worlds")
    add("--first-seed", type=int, default=0, help="in the worlds: that of the first run")
    asked = parser.parse_args()
    if asked.trial or not asked.world:
        print_trials(asked.trial or TRIALS, asked.runs)
    if asked.world or not asked.trial:
        names = asked.world if asked.world and "all" not in asked.world else WORLDS
        print_worlds(names, range(asked.first_seed, asked.first_seed + asked.runs), asked.learner)


def print_trials(names, runs):
    with ProcessPoolExecutor() as pool:
        jobs = [
            (cell, pool.submit(measure, TRIALS[name], cell, runs))
            for name in names
            for cell in GRID
        ]
    results = {}
    for cell, job in jobs:
        for title, found in job.result().items():
            results.setdefault(title, {})[cell] = found
    for table in (tables.intervals, tables.verdicts, tables.shortfalls, tables.power):
        print(table(results), end="\n\n", flush=True)


def print_worlds(names, seeds, learner):
    with ProcessPoolExecutor() as pool:
        jobs = {
            world: [pool.submit(examine, world, seed, learner) for seed in seeds]
            for world in map(WORLDS.get, names)
        }
    print(tables.worlds({world: [job.result() for job in runs] for world, runs in jobs.items()}))


if __name__ == "__main__":
    main()
