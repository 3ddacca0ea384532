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


def judge(claim: str, differences: Mapping[str, pd.Series | None], spec: str) -> dict[str, str]:
    """A row of a table of claims. The claim is that every named difference is above 0.

    The row shows the difference that speaks most against it. None stands for a difference that the
    run did not measure: the claim can then fail on the others, but cannot hold.
    """
    found = {name: estimate(values) for name, values in differences.items() if values is not None}
    if not found:
        return {"Claim": claim, "Difference": "", "Measured": "", "Verdict": "not tested"}
    order = ["fails", "undecided", "holds"]
    name = min(found, key=lambda key: (order.index(found[key].verdict), found[key].mean))
    verdict, measured = found[name].verdict, format(found[name], spec)
    if len(found) < len(differences):
        name += f" ({len(found)} of {len(differences)} run)"
        verdict = verdict if verdict == "fails" else "not tested"
    elif len(found) > 1:
        name += f" (weakest of {len(found)})"
    return {"Claim": claim, "Difference": name, "Measured": measured, "Verdict": verdict}


def paired_differences(comparison: pd.DataFrame) -> pd.DataFrame:
    """Each pipeline's mean accuracy in points, and its difference from ours, seed by seed."""
    features = comparison["vectors"].where(comparison["vectors"] == "sentences", "words")
    table = comparison.assign(features=features, accuracy=100 * comparison["accuracy"])
    pair = ["corpus", "features", "n_labels", "seed"]
    ours = table.query("selection == 'suggest_labels' and classifier == 'GraphClassifier'")
    table = table.merge(
        ours[[*pair, "accuracy"]].drop_duplicates(pair), on=pair, suffixes=("", "_ours")
    )
    table["difference"] = table["accuracy"] - table["accuracy_ours"]
    pipelines = table.groupby(["corpus", "n_labels", "vectors", "selection", "classifier"])
    return pipelines.agg(
        accuracy=("accuracy", "mean"),
        difference=("difference", lambda values: format(estimate(values), "+.1f")),
    ).round(1)
