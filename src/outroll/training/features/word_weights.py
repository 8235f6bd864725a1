"""A logistic regression on the parts of texts, weighted by how rare each part is."""

import numpy as np

from outroll.model.features import Floats
from outroll.model.words import Lexicon, Terms
from outroll.stats.calibration.logistic import sigmoid
from outroll.training.splits import Mask

# A part that fewer texts have says little, and could point to one person.
_FEWEST_TEXTS = 3
# From the stiffest fit to the loosest.
_PENALTIES = (3.0, 1.0, 0.3)
_STEPS = 30


class WordFit:
    """Texts × terms and terms × parts stay apart, since their product is ten times as large."""

    def __init__(self, terms: Terms, is_positive: Mask, weights: Floats | None) -> None:
        from scipy.sparse import csr_array

        hashes, part = np.unique(terms.hashes, return_inverse=True)
        of_term = np.bincount(terms.terms, minlength=len(terms))
        texts = np.bincount(part, of_term[terms.owners]).clip(max=terms.count)
        is_known = texts >= _FEWEST_TEXTS
        rarities = (np.log((1 + terms.count) / (1 + texts)) + 1) * is_known
        sizes, is_used = terms.strengths * rarities[part], is_known[part]
        self._hashes, self._rarities = hashes[is_known], rarities[is_known]
        self.parts = len(self._hashes)

        owners, owner = np.unique(terms.owners[is_used], return_inverse=True)
        cells = owner, (np.cumsum(is_known) - 1)[part[is_used]]
        self._of_terms = csr_array((sizes[is_used], cells), (len(owners), self.parts))
        shares = 1 / terms.lengths(sizes)[terms.rows]
        every = csr_array((shares, (terms.rows, terms.terms)), (terms.count, len(terms)))
        self._of_texts = every[:, owners]
        self._has_part, self._has_term = self._of_terms.sign().T, self._of_texts.sign().T
        self._is_positive = is_positive
        self._mass = np.ones(terms.count) if weights is None else weights / weights.mean()

    def scores(self, weights: Floats) -> Floats:
        """Of all texts, without the intercept, which comes last among the weights."""
        return self._of_texts @ (self._of_terms @ weights[:-1])

    def lexicon(self, weights: Floats) -> Lexicon:
        return Lexicon(self._hashes, self._rarities, weights[:-1])

    def best_penalty(self, is_judged: Mask) -> float:
        least, best = np.inf, _PENALTIES[0]
        for penalty in _PENALTIES:
            weights = self.weights(~is_judged, penalty)
            if (loss := self._loss(self.scores(weights) + weights[-1], is_judged)) >= least:
                break
            least, best = loss, penalty
        return best

    def weights(self, among: Mask, penalty: float) -> Floats:
        from scipy.optimize import minimize

        # Parts that lean to one class are held back less (Wang and Manning 2012).
        scales = np.append(np.sqrt(np.abs(self._leanings(among))), 1)

        def loss(point: Floats) -> tuple[float, Floats]:
            log_odds, own = self.scores(point * scales) + point[-1], point[:-1]
            errors = (sigmoid(log_odds) - self._is_positive) * self._mass * among
            slopes = self._of_terms.T @ (self._of_texts.T @ errors) * scales[:-1] + penalty * own
            total = self._loss(log_odds, among) + penalty / 2 * float(own @ own)
            return total, np.append(slopes, errors.sum())

        options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-4}
        start = np.zeros(self.parts + 1)
        return scales * minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x

    def _leanings(self, among: Mask) -> Floats:
        """The log of how much commoner each part is among the positives than among the others."""
        shares = []
        for side in among & self._is_positive, among & ~self._is_positive:
            texts = self._has_part @ (self._has_term @ side.astype(np.float64))
            shares.append(texts * (among.sum() + 2) / (side.sum() + 1) + 2)
        return np.log(shares[0] / shares[1])

    def _loss(self, log_odds: Floats, among: Mask) -> float:
        losses = np.logaddexp(0, np.where(self._is_positive, -log_odds, log_odds))
        return float(losses @ (self._mass * among))
