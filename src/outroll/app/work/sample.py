"""Tables of the synthetic bike shop, for trying the app without a file."""

from pathlib import Path

from outroll.api.synthetic import LABEL, bike_shop
from outroll.app.runs.run import Command
from outroll.app.runs.settings import Settings
from outroll.tables.read.reading import open_table
from outroll.tables.write.writing import write_table

# For each command, the file's name and the settings to begin with.
SAMPLES = {
    Command.TRAIN: ("Synthetic bike shop.csv", Settings(earning="120", cost="8")),
    Command.SCORE: ("Synthetic new customers.csv", Settings()),
    Command.CHECK: ("Synthetic next quarter.csv", Settings()),
}


def write_sample(command: Command, path: Path) -> None:
    seed = list(SAMPLES).index(command)
    columns = bike_shop(seed=seed) if command is Command.TRAIN else bike_shop(3000, seed)
    columns["ID"] = columns["ID"] + 10_000 * seed
    if command is Command.SCORE:
        del columns[LABEL]
    write_table(path, [open_table(columns).to_arrow()])
