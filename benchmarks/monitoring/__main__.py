"""`python -m benchmarks.monitoring [PART...]` measures the alarms, advice and speed of checks."""

import argparse
from pathlib import Path

from benchmarks.monitoring import advice, alarms, beside_score, peers


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.monitoring", description=__doc__)
    parser.add_argument("parts", nargs="*", help="alarms, advice, score, peers or speed")
    parser.add_argument(
        "--work", type=Path, default=Path(".venv-monitors"), help="for the peers' environments"
    )
    asked = parser.parse_args()
    parts = {
        "alarms": alarms.false_alarms,
        "advice": advice.following,
        "score": beside_score.times,
        "peers": lambda: peers.alarms(asked.work),
        "speed": lambda: peers.speed(asked.work),
    }
    if unknown := set(asked.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}")
    for name in asked.parts or parts:
        for place, cells in enumerate(parts[name]()):
            print(f"| {' | '.join(cells)} |", flush=True)
            if not place:
                print(f"|{' --- |' * len(cells)}")
        print()


if __name__ == "__main__":
    main()
