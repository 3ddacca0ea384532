"""Judging a paper's claims by paired differences."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats


@dataclass(frozen=True)
class Estimate:
    """A mean over `n` trials, and its 95% confidence interval."""

    mean: float
    low: float
    high: float
    n: int

    def __format__(self, spec: str) -> str:
        if self.n < 2:
            return "too few trials"
        text = f"{self.mean:{spec}} [{self.low:{spec}},\N{NO-BREAK SPACE}{self.high:{spec}}]"
        return text.replace("-", "\N{MINUS SIGN}")

    @property
    def verdict(self) -> str:
        """On the claim that the mean is above 0."""
        return "holds" if self.low > 0 else "fails" if self.high < 0 else "undecided"


def estimate(values: ArrayLike) -> Estimate:
    """Student's t interval. Give it per-trial differences for a paired one. NaN is left out."""
    sample = np.asarray(values, dtype=np.float64)
    sample = sample[~np.isnan(sample)].round(10)  # rounding error is no evidence
    if len(sample) < 2:
        return Estimate(sample[0] if len(sample) else np.nan, np.nan, np.nan, len(sample))
    mean = sample.mean()
    margin = stats.t.ppf(0.975, len(sample) - 1) * stats.sem(sample)
    return Estimate(mean, mean - margin, mean + margin, len(sample))


def judge(claim: str, differences: Mapping[str, pd.Series], spec: str) -> dict[str, str]:
    """A row of a table of claims. The claim is that every named difference is above 0.

    The row shows the difference that speaks most against it. With none, the run did not test it.
    """
    estimates = {name: estimate(values) for name, values in differences.items()}
    if not estimates:
        return {"Claim": claim, "Difference": "", "Measured": "", "Verdict": "not tested"}
    order = ["fails", "undecided", "holds"]
    name = min(
        estimates, key=lambda key: (order.index(estimates[key].verdict), estimates[key].mean)
    )
    weakest = estimates[name]
    if len(estimates) > 1:
        name += f" (weakest of {len(estimates)})"
    measured = format(weakest, spec)
    return {"Claim": claim, "Difference": name, "Measured": measured, "Verdict": weakest.verdict}
