"""The papers that a methods paragraph may cite, and their numbering."""

import re

PAPERS = {
    "austin": "Austin PC, Steyerberg EW. The Integrated Calibration Index (ICI) and related "
    "metrics for quantifying the calibration of logistic regression models. Stat Med. "
    "2019;38:4051–4065.",
    "bonett": "Bonett DG, Price RM. Adjusted Wald confidence interval for a difference of binomial "
    "proportions based on paired data. J Educ Behav Stat. 2012;37:479–488.",
    "breiman": "Breiman L. Random forests. Mach Learn. 2001;45:5–32.",
    "brier": "Brier GW. Verification of forecasts expressed in terms of probability. Mon Weather "
    "Rev. 1950;78:1–3.",
    "cox": "Cox DR. Two further applications of a model for binary regression. Biometrika. "
    "1958;45:562–565.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics. "
    "1988;44:837–845.",
    "ecb": "European Central Bank. Instructions for reporting the validation results of internal "
    "models: IRB Pillar I models for credit risk. February 2019.",
    "hanley": "Hanley JA, McNeil BJ. The meaning and use of the area under a receiver operating "
    "characteristic (ROC) curve. Radiology. 1982;143:29–36.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat. "
    "1979;6:65–70.",
    "ke": "Ke G, Meng Q, Finley T, et al. LightGBM: a highly efficient gradient boosting decision "
    "tree. Adv Neural Inf Process Syst. 2017;30:3146–3154.",
    "mann": "Mann HB, Whitney DR. On a test of whether one of two random variables is "
    "stochastically larger than the other. Ann Math Stat. 1947;18:50–60.",
    "mcnemar": "McNemar Q. Note on the sampling error of the difference between correlated "
    "proportions or percentages. Psychometrika. 1947;12:153–157.",
    "newcombe": "Newcombe RG. Confidence intervals for an effect size measure based on the "
    "Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Stat Med. "
    "2006;25:559–573.",
    "obuchowski": "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics. "
    "1997;53:567–578.",
    "platt": "Platt JC. Probabilistic outputs for support vector machines and comparisons to "
    "regularized likelihood methods. In: Advances in Large Margin Classifiers. MIT Press; "
    "1999:61–74.",
    "rubin": "Rubin DB. The Bayesian bootstrap. Ann Stat. 1981;9:130–134.",
    "vickers": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating "
    "prediction models. Med Decis Making. 2006;26:565–574.",
    "wilson": "Wilson EB. Probable inference, the law of succession, and statistical inference. "
    "J Am Stat Assoc. 1927;22:209–212.",
    "youden": "Youden WJ. Index for rating diagnostic tests. Cancer. 1950;3:32–35.",
    "zou": "Zou GY, Donner A. Construction of confidence limits about effect measures: a general "
    "approach. Stat Med. 2008;27:1693–1702.",
}


class Citations:
    """Numbers papers in the order in which they are first cited."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def numbered(self, text: str) -> str:
        """With each `[name]` of a paper as `[1]`. The text must be ours, and not a user's."""
        return re.sub(r"\[([a-z]+)\]", lambda found: f"[{self._number(found[1])}]", text)

    @property
    def references(self) -> tuple[str, ...]:
        return tuple(PAPERS[paper] for paper in self._numbers)

    def _number(self, paper: str) -> int:
        return self._numbers.setdefault(paper, len(self._numbers) + 1)
