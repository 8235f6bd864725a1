"""The cells of the grid, and how a sample is drawn in each."""

import zlib
from typing import NamedTuple

import numpy as np
from scipy import special

from benchmarks.coverage.populations import population

_CLUSTER_COUNTS = {"large clusters": 12, "idle clusters": 12, "five clusters": 5}
# How much of the variance behind a row's label, and behind its score, its cluster shares.
_SHARED = {
    "small clusters": (0.7, 0.5),
    "large clusters": (0.05, 0.1),
    "idle clusters": (0, 0),
    "five clusters": (0.05, 0.1),
}


class Sample(NamedTuple):
    labels: np.ndarray
    scores: np.ndarray
    weaker: np.ndarray  # correlated 0.6
    twin: np.ndarray  # exactly as good, and correlated 0.99
    columns: dict


class Cell(NamedTuple):
    shape: str
    auc: float
    share: float
    # The odds at which flagging pays, over those of a random case. At 1 both baselines tie.
    stakes: float
    design: str = "plain"
    positives: int = 100  # on average

    def __str__(self):
        design = "" if self.design == "plain" else f", {self.design}"
        return f"{self.shape} {self.auc}, {self.positives:,} in {self.rows:,}{design}"

    @property
    def rows(self):
        return round(self.positives / self.share)

    @property
    def truth(self):
        return population(self.shape, self.auc, self.share)

    @property
    def weaker_truth(self):
        return population(self.shape, round(0.5 + 0.8 * (self.auc - 0.5), 6), self.share)

    @property
    def value(self):
        return {"tp": 1.0, "fp": -self.stakes * self.share / (1 - self.share)}

    @property
    def threshold(self):
        """Where flagging starts to pay."""
        return self.value["fp"] / (self.value["fp"] - 1)

    def rng(self, run):
        return np.random.default_rng([zlib.crc32(repr(self).encode()), run])

    def draw(self, rng):
        while True:
            sample = self._draw(rng)
            if 2 <= sample.labels.sum() <= self.rows - 2:
                return sample

    def _draw(self, rng):
        rows, columns, kept = self.rows, {}, slice(None)
        noise = rng.normal(size=(4, 5 * rows if self.design == "mild weights" else rows))
        if self.design in _SHARED:
            cluster = np.arange(rows) // 4
            if count := _CLUSTER_COUNTS.get(self.design):
                sizes = np.linspace(1, 3, count)
                cluster = rng.choice(count, rows, p=sizes / sizes.sum())
            shared = np.repeat(_SHARED[self.design], [1, 3])[:, None]
            common = rng.normal(size=(4, cluster.max() + 1))[:, cluster]
            noise = np.sqrt(shared) * common + np.sqrt(1 - shared) * noise
            columns["cluster"] = cluster
        labels = special.ndtr(noise[0]) < self.share
        scores = self.truth.draw(labels, noise[1])
        if self.design == "wild weights":
            columns["weight"] = rng.lognormal(0, 1.5, rows)
        elif self.design == "mild weights":
            # High scores are likelier to be sampled, so the weights cannot be ignored.
            weight = rng.uniform(1, 4, len(labels)) * np.where(noise[1] > 0.5, 1, 1.5)
            kept = np.flatnonzero(rng.random(len(labels)) < 1 / weight)[:rows]
            labels, scores, noise = labels[kept], scores[kept], noise[:, kept]
            columns["weight"] = weight[kept]
        weaker = self.weaker_truth.draw(labels, 0.6 * noise[1] + 0.8 * noise[2])
        twin = self.truth.draw(labels, 0.99 * noise[1] + np.sqrt(1 - 0.99**2) * noise[3])
        return Sample(labels, scores, weaker, twin, columns)


NOISE = Cell("normal", 0.5, 0.2, 1)
FRIENDLY = Cell("normal", 0.8, 0.2, 1.7)
NEAR_PERFECT = Cell("normal", 0.98, 0.01, 10)
HIDDEN = Cell("mixed", 0.99, 0.2, 1.7)
MAILING = Cell("normal", 0.8, 0.3, 0.155)  # tp=120,fp=-8
RARE = Cell("normal", 0.8, 0.005, 8)
DESIGNS = ("mild weights", "wild weights", "small clusters", "large clusters")

_PLAIN = (
    *(NOISE, FRIENDLY, NEAR_PERFECT, HIDDEN, MAILING, RARE),
    Cell("normal", 0.62, 0.5, 1),
    Cell("skewed", 0.8, 0.05, 3),
    Cell("skewed", 0.95, 0.5, 1),
    Cell("tied", 0.8, 0.3, 1.3),
    Cell("tied", 0.95, 0.05, 3),
    Cell("mixed", 0.8, 0.05, 3),
)
_DESIGNED = [
    cell._replace(design=design)
    for design in DESIGNS
    for cell in (NOISE, FRIENDLY, Cell("mixed", 0.95, 0.1, 3))
]
GRID = (
    *(cell._replace(positives=10) for cell in (NOISE, FRIENDLY, NEAR_PERFECT)),
    *(cell._replace(positives=count) for count in (20, 100) for cell in (*_PLAIN, *_DESIGNED)),
    FRIENDLY._replace(design="idle clusters"),
    *(cell._replace(positives=1000) for cell in (NOISE, HIDDEN)),
    *(FRIENDLY._replace(design=d, positives=1000) for d in ("plain", *DESIGNS, "idle clusters")),
    FRIENDLY._replace(design="five clusters", positives=1000),
)
